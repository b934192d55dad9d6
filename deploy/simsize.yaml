# Rendered from charts/simsize by ./dev generate.
---
# Source: simsize/templates/placeholder-priority.yaml
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: simsize-placeholder
  labels:
    app.kubernetes.io/name: simsize
    app.kubernetes.io/instance: "simsize"
    app.kubernetes.io/component: users
    app.kubernetes.io/version: "0.1.0"
description: The placeholder pods of a CapacityPlan, which any ordinary pod displaces.
# Cluster Autoscaler adds no node for a pod below -10.
value: -5
preemptionPolicy: Never

---
# Source: simsize/templates/prometheus.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: simsize-prometheus
  namespace: "simsize-system"
  labels:
    app.kubernetes.io/name: simsize
    app.kubernetes.io/instance: "simsize"
    app.kubernetes.io/component: prometheus
    app.kubernetes.io/version: "0.1.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: simsize
      app.kubernetes.io/instance: "simsize"
      app.kubernetes.io/component: prometheus
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: simsize
              app.kubernetes.io/instance: "simsize"
              app.kubernetes.io/component: operator
      ports:
        - {port: http, protocol: TCP}

---
# Source: simsize/templates/operator-rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: simsize
  namespace: "simsize-system"
  labels:
    app.kubernetes.io/name: simsize
    app.kubernetes.io/instance: "simsize"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
---
# Source: simsize/templates/prometheus.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: simsize-prometheus
  namespace: "simsize-system"
  labels:
    app.kubernetes.io/name: simsize
    app.kubernetes.io/instance: "simsize"
    app.kubernetes.io/component: prometheus
    app.kubernetes.io/version: "0.1.0"
---
# Source: simsize/templates/prometheus.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: simsize-prometheus
  namespace: "simsize-system"
  labels:
    app.kubernetes.io/name: simsize
    app.kubernetes.io/instance: "simsize"
    app.kubernetes.io/component: prometheus
    app.kubernetes.io/version: "0.1.0"
data:
  prometheus.yaml: |
    global:
      scrape_interval: 10s
      evaluation_interval: 10s
    rule_files: [alerts.yaml]
    scrape_configs:
      - job_name: kubelet
        scheme: https
        metrics_path: /metrics/cadvisor
        authorization:
          credentials_file: /var/run/secrets/kubernetes.io/serviceaccount/token
        tls_config:
          ca_file: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
          insecure_skip_verify: false
        kubernetes_sd_configs:
          - role: node
        relabel_configs:
          - {source_labels: [__meta_kubernetes_node_name], target_label: node}
        metric_relabel_configs:
          - source_labels: [pod, id, __name__]
            regex: (.+;.*|;/);container_(memory|cpu|network|fs_reads|fs_writes|pressure|spec|start_time)_.+|.*;machine_.+
            action: keep
      - job_name: simsize
        kubernetes_sd_configs:
          - role: pod
            namespaces: {names: ["simsize-system"]}
            selectors:
              - role: pod
                label: app.kubernetes.io/name=simsize,app.kubernetes.io/instance=simsize,app.kubernetes.io/component=operator
        relabel_configs:
          - {source_labels: [__meta_kubernetes_pod_container_port_name, __meta_kubernetes_pod_phase], regex: health;Running, action: keep}
          - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
          - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}
      - job_name: queues
        # A pod cannot claim another's namespace, or fill the store.
        honor_labels: false
        sample_limit: 2000
        # From version 3, a simple exporter that names no content type is refused without this. Version 2 refuses the key.
        fallback_scrape_protocol: PrometheusText0.0.4
        kubernetes_sd_configs:
          - role: pod
            selectors: [{role: pod, label: simsize.dev/scrape=true}]
        relabel_configs:
          - {source_labels: [__meta_kubernetes_pod_container_port_name, __meta_kubernetes_pod_phase], regex: metrics;Running, action: keep}
          - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
          - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}
        metric_relabel_configs:
          # Only kubelets may say what pods and nodes use, and only the operator how it fares.
          - {source_labels: [__name__], regex: (container|machine|node|simsize)_.*, action: drop}
  alerts.yaml: |
    # Prometheus' own rule format, so `rule_files` can load this as it is. The rules expect the series of one cluster.
    groups:
      - name: simsize
        rules:
          - alert: SimsizeHasNoLeader
            # This also covers having no replica, or none that is scraped.
            expr: absent(simsize_leader == 1)
            for: 5m
            labels: {severity: critical}
            annotations:
              summary: No simsize replica leads, so no run starts. Check the operator's pods.
              description: >-
                Sweeps and pools stand still, and finished pods keep their finalizer. In the operator's namespace, run
                `kubectl get pods,leases` and read the pods' logs. If a pod does hold the Lease, check that it is scraped.
    
          - alert: SimsizeHasSeveralLeaders
            expr: sum(simsize_leader) > 1
            # A pod that is gone can leave its last sample in view for five minutes.
            for: 10m
            labels: {severity: critical}
            annotations:
              summary: Several simsize replicas lead. Look for a second installation.
              description: >-
                Installations in different namespaces do not share a Lease, and so act on the same objects. Find them with
                `kubectl get leases --all-namespaces --field-selector metadata.name=simsize`, and keep one. If there is
                only one, check that its pods are not scraped twice.
    
          - alert: SimsizeReplicaDown
            expr: up{job="simsize"} == 0
            for: 15m
            labels: {severity: warning}
            annotations:
              summary: A simsize replica does not answer scrapes. Check its pod.
              description: >-
                Run `kubectl describe pod --namespace {{ $labels.namespace }} {{ $labels.pod }}`. If it was killed for
                memory, raise the chart's resources.limits.memory. If it is healthy, list this Prometheus in
                networkPolicy.metricsFrom.
    
          - alert: SimsizeCannotQueryPrometheus
            # Only the leader's answers are acted on.
            expr: max(simsize_prometheus_up and simsize_leader == 1) == 0
            for: 15m
            labels: {severity: warning}
            annotations:
              summary: simsize gets no usage from its Prometheus. Run `simsize doctor`.
              description: >-
                Runs go on at the sizes learnt so far, but pools cannot follow demand. Check that Prometheus is running,
                and the chart's prometheus.url and credentials. A SimulationJob's Measuring condition gives the cause.
    
          - alert: SimsizeReconcilesFailing
            # The window is shorter than the wait, so one burst of errors cannot fire this.
            expr: >-
              sum by (kind) (rate(simsize_reconcile_errors_total[10m]))
              / sum by (kind) (rate(simsize_reconcile_duration_seconds_count[10m])) > 0.1
            for: 15m
            labels: {severity: warning}
            annotations:
              summary: simsize keeps failing to reconcile {{ $labels.kind }} objects. Read the leader's log.
              description: >-
                {{ $value | humanizePercentage }} of passes fail. The log names the object and the cause, and
                `simsize doctor` finds missing permissions.
    
          - alert: SimsizeAdmissionSlow
            expr: histogram_quantile(0.99, sum by (le) (rate(simsize_admission_duration_seconds_bucket[5m]))) > 0.25
            for: 10m
            labels: {severity: warning}
            annotations:
              summary: simsize's webhook is nearing its timeout. Give the operator more CPU.
              description: >-
                One review in a hundred takes over {{ $value | humanizeDuration }}, and a pod that waits 1 s is created
                unsized. Raise the chart's resources.requests.cpu or replicas, and remove any CPU limit.
    
          - alert: SimsizeTooManyOomKills
            # Independent kills at the risk asked pass twice their expected number plus 5 in under one window in 1,000.
            expr: >-
              sum by (run_namespace) (increase(simsize_attempts_total{outcome="oom"}[6h]))
              > 2 * sum by (run_namespace) (increase(simsize_oom_kills_allowed_total[6h])) + 5
            for: 15m
            labels: {severity: warning}
            annotations:
              summary: Runs in {{ $labels.run_namespace }} are killed for memory too often. Check their profiles.
              description: >-
                {{ $value | printf "%.0f" }} attempts were killed in six hours, over twice the risk asked. Find them with
                `simsize runs`. Make whatever drives their memory a parameter, or raise the SizingProfile's memory.min,
                or its memory.max if they die at that size.
    
          - alert: SimsizeResourcesNotReady
            expr: max by (kind) (simsize_resources{state="not_ready"}) > 0
            for: 30m
            labels: {severity: warning}
            annotations:
              summary: A {{ $labels.kind }} is not ready. Read its Ready condition.
              description: >-
                Run `kubectl get {{ $labels.kind }} --all-namespaces`, then `kubectl describe` on those that are not ready.
                The condition's message says what to correct.
    
          - alert: SimsizeResourcesBlocked
            expr: max by (kind) (simsize_resources{state="blocked"}) > 0
            for: 30m
            labels: {severity: warning}
            annotations:
              summary: A {{ $labels.kind }} is blocked. Read its Blocked condition.
              description: >-
                Run `kubectl describe {{ $labels.kind }} --all-namespaces`. A job waits for an image, a quota or a node
                with room. A pool needs a higher replicas.max.
---
# Source: simsize/templates/operator-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: simsize
  labels:
    app.kubernetes.io/name: simsize
    app.kubernetes.io/instance: "simsize"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
rules:
  # Users own the spec, and the operator the status.
  - apiGroups: [simsize.dev]
    resources: [capacityplans, loadpolicies, simulationjobs, simulationpools]
    verbs: [get, list, watch]
  - apiGroups: [simsize.dev]
    resources: [capacityplans/status, loadpolicies/status, simulationjobs/status, simulationpools/status, sizingprofiles/status]
    verbs: [patch]
  # One annotation on a job lets its sweep go on after a restore from backup.
  - {apiGroups: [simsize.dev], resources: [simulationjobs], verbs: [patch]}
  # A job's profile is created when it is missing.
  - {apiGroups: [simsize.dev], resources: [sizingprofiles], verbs: [get, list, watch, create]}
  # Finished runs are stored in chunks, and old chunks are thinned out.
  - {apiGroups: [simsize.dev], resources: [runhistories], verbs: [get, list, watch, create, update, delete]}
  # One Job an attempt, deleted once it is recorded.
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch, create, delete]}
  # An attempt is judged from its pods, and a patch then removes the finalizer that held them. Adopted pods are watched.
  # Each replica also puts its public certificate on its own pod.
  - {apiGroups: [""], resources: [pods], verbs: [list, watch, patch]}
  # A running pod is grown in place before it is killed for memory.
  - {apiGroups: [""], resources: [pods/resize], verbs: [patch]}
  # The operator keeps its one webhook configuration, which exists only while a profile or a pool sizes pods.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [simsize]
    verbs: [get, create, patch, delete]
  # A pool sets its target's replicas, and nothing else of it, unless an HPA already does.
  - {apiGroups: ["apps"], resources: ["deployments/scale"], verbs: [get, patch]}
  - {apiGroups: ["apps"], resources: ["statefulsets/scale"], verbs: [get, patch]}
  - {apiGroups: ["apps"], resources: ["replicasets/scale"], verbs: [get, patch]}
  - {apiGroups: [""], resources: ["replicationcontrollers/scale"], verbs: [get, patch]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch]}
  # A plan keeps a Deployment of placeholders for each group, once it has seen that runs can displace them.
  - {apiGroups: [apps], resources: [deployments], verbs: [list, create, patch, delete]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [get]}
  # A sweep's CSV is read, and its ledger is written.
  - {apiGroups: [""], resources: [configmaps], verbs: [get, create, update]}
  # The ranks of a run get a headless Service and an ssh key. No Secret can be read.
  - {apiGroups: [""], resources: [services, secrets], verbs: [create]}
  # These bound how large a run may be.
  - {apiGroups: [""], resources: [nodes, limitranges, resourcequotas], verbs: [list, watch]}
  # Only a Job's events say why it has no pod.
  - {apiGroups: [""], resources: [events], verbs: [list]}
  # The operator's own events say what it does and why.
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create, patch]}
---
# Source: simsize/templates/prometheus.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: simsize-prometheus
  labels:
    app.kubernetes.io/name: simsize
    app.kubernetes.io/instance: "simsize"
    app.kubernetes.io/component: prometheus
    app.kubernetes.io/version: "0.1.0"
rules:
  # Kubelets are scraped directly. Going through the API server needs nodes/proxy, which can run commands in any pod.
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
  - {apiGroups: [""], resources: [nodes/metrics], verbs: [get]}
  # It finds the operator's pods, and those that ask to be scraped for a pool's metric.
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
---
# Source: simsize/templates/user-roles.yaml
# Whoever may view a namespace may read its sweeps and what was learnt from them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: simsize-view
  labels:
    app.kubernetes.io/name: simsize
    app.kubernetes.io/instance: "simsize"
    app.kubernetes.io/component: users
    app.kubernetes.io/version: "0.1.0"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [simsize.dev]
    resources: [capacityplans, simulationjobs, simulationpools, sizingprofiles, runhistories]
    verbs: [get, list, watch]
---
# Source: simsize/templates/user-roles.yaml
# Whoever may create Jobs there may run sweeps, and import or purge history. `edit` includes `view`, and `admin` both.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: simsize-edit
  labels:
    app.kubernetes.io/name: simsize
    app.kubernetes.io/instance: "simsize"
    app.kubernetes.io/component: users
    app.kubernetes.io/version: "0.1.0"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [simsize.dev]
    resources: [capacityplans, simulationjobs, simulationpools, sizingprofiles, runhistories]
    verbs: [create, update, patch, delete, deletecollection]

---
# Source: simsize/templates/operator-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: simsize
  labels:
    app.kubernetes.io/name: simsize
    app.kubernetes.io/instance: "simsize"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: simsize}
subjects:
  - {kind: ServiceAccount, name: simsize, namespace: "simsize-system"}
---
# Source: simsize/templates/prometheus.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: simsize-prometheus
  labels:
    app.kubernetes.io/name: simsize
    app.kubernetes.io/instance: "simsize"
    app.kubernetes.io/component: prometheus
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: simsize-prometheus}
subjects:
  - {kind: ServiceAccount, name: simsize-prometheus, namespace: "simsize-system"}
---
# Source: simsize/templates/operator-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: simsize
  namespace: "simsize-system"
  labels:
    app.kubernetes.io/name: simsize
    app.kubernetes.io/instance: "simsize"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
rules:
  # The replicas elect a leader through one Lease. RBAC cannot limit `create` to a name.
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [simsize], verbs: [get, update]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
---
# Source: simsize/templates/operator-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: simsize
  namespace: "simsize-system"
  labels:
    app.kubernetes.io/name: simsize
    app.kubernetes.io/instance: "simsize"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: simsize}
subjects:
  - {kind: ServiceAccount, name: simsize, namespace: "simsize-system"}

---
# Source: simsize/templates/operator-network.yaml
apiVersion: v1
kind: Service
metadata:
  name: simsize
  namespace: "simsize-system"
  labels:
    app.kubernetes.io/name: simsize
    app.kubernetes.io/instance: "simsize"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: simsize
    app.kubernetes.io/instance: "simsize"
    app.kubernetes.io/component: operator
  ports:
    - {name: metrics, port: 8080, targetPort: health}
    - {name: webhook, port: 443, targetPort: webhook}

---
# Source: simsize/templates/prometheus.yaml
apiVersion: v1
kind: Service
metadata:
  name: simsize-prometheus
  namespace: "simsize-system"
  labels:
    app.kubernetes.io/name: simsize
    app.kubernetes.io/instance: "simsize"
    app.kubernetes.io/component: prometheus
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: simsize
    app.kubernetes.io/instance: "simsize"
    app.kubernetes.io/component: prometheus
  ports:
    - {name: http, port: 9090, targetPort: http}
---
# Source: simsize/templates/operator.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: simsize
  namespace: "simsize-system"
  labels:
    app.kubernetes.io/name: simsize
    app.kubernetes.io/instance: "simsize"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 2
  # Only the holder of the Lease reconciles, so old and new pods may overlap, and admission is never left unanswered.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      app.kubernetes.io/name: simsize
      app.kubernetes.io/instance: "simsize"
      app.kubernetes.io/component: operator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: simsize
        app.kubernetes.io/instance: "simsize"
        app.kubernetes.io/component: operator
        app.kubernetes.io/version: "0.1.0"
    spec:
      serviceAccountName: simsize
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      enableServiceLinks: false
      # The operator shuts down within 10 s.
      terminationGracePeriodSeconds: 15
      # A preference, so that a cluster of one node still runs every replica.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: simsize
              app.kubernetes.io/instance: "simsize"
              app.kubernetes.io/component: operator
          # Counting the pods that a rollout is about to remove could put all the new ones on one node.
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: operator
          image: "simsize:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - run
            - "--listen=0.0.0.0:8080"
            - --pod-name=$(POD_NAME)
            - --log-level=info
            - --log-format=json
            - "--prometheus-url=http://simsize-prometheus.simsize-system.svc:9090"
            - --webhook-service=simsize-system/simsize
            - "--webhook-listen=0.0.0.0:8443"
            - --launcher-image=$(LAUNCHER_IMAGE)
            - --launcher-pull-policy=IfNotPresent
          env:
            # A variable, so that kustomize can rename it along with the operator's own image.
            - {name: LAUNCHER_IMAGE, value: "simsize:0.1.0"}
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            # glibc would keep up to eight heaps a core, each as large as the largest fit that it has seen.
            - {name: MALLOC_ARENA_MAX, value: "2"}
          ports:
            - {name: health, containerPort: 8080}
            - {name: webhook, containerPort: 8443}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 3
            timeoutSeconds: 3
          resources:
            limits:
              memory: 2Gi
            requests:
              cpu: 50m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError

---
# Source: simsize/templates/prometheus.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: simsize-prometheus
  namespace: "simsize-system"
  labels:
    app.kubernetes.io/name: simsize
    app.kubernetes.io/instance: "simsize"
    app.kubernetes.io/component: prometheus
    app.kubernetes.io/version: "0.1.0"
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels:
      app.kubernetes.io/name: simsize
      app.kubernetes.io/instance: "simsize"
      app.kubernetes.io/component: prometheus
  template:
    metadata:
      labels:
        app.kubernetes.io/name: simsize
        app.kubernetes.io/instance: "simsize"
        app.kubernetes.io/component: prometheus
        app.kubernetes.io/version: "0.1.0"
      annotations:
        checksum/config: 6e7d8d1f8b6f498354ab4d5bef8332d3bea79b0656aebe6cba4e4fd446ab5052
    spec:
      serviceAccountName: simsize-prometheus
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      enableServiceLinks: false
      containers:
        - name: prometheus
          image: "prom/prometheus:v3.5.0"
          imagePullPolicy: IfNotPresent
          args:
            - --config.file=/etc/prometheus/prometheus.yaml
            - --storage.tsdb.path=/prometheus
            - --storage.tsdb.retention.time=2d
          ports:
            - {name: http, containerPort: 9090}
          livenessProbe:
            httpGet: {path: /-/healthy, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /-/ready, port: http}
            periodSeconds: 3
            timeoutSeconds: 3
          resources:
            limits:
              memory: 2Gi
            requests:
              cpu: 50m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: config, mountPath: /etc/prometheus, readOnly: true}
            - {name: samples, mountPath: /prometheus}
      volumes:
        - name: config
          configMap: {name: simsize-prometheus}
        - name: samples
          emptyDir: {}
