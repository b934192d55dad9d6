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
      - job_name: queues
        # A pod cannot claim another's namespace, or fill the store.
        honor_labels: false
        sample_limit: 2000
        kubernetes_sd_configs:
          - role: pod
            selectors: [{role: pod, label: simsize.dev/scrape=true}]
        relabel_configs:
          - {source_labels: [__meta_kubernetes_pod_container_port_name, __meta_kubernetes_pod_phase], regex: metrics;Running, action: keep}
          - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
          - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}
        metric_relabel_configs:
          # Only kubelets may say what pods and nodes use.
          - {source_labels: [__name__], regex: (container|machine|node)_.*, action: drop}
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
  # A job's profile is created when it is missing.
  - {apiGroups: [simsize.dev], resources: [sizingprofiles], verbs: [get, list, watch, create]}
  # Finished runs are stored in chunks, and old chunks are thinned out.
  - {apiGroups: [simsize.dev], resources: [runhistories], verbs: [get, list, watch, create, update, delete]}
  # One Job an attempt, deleted once it is recorded.
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch, create, delete]}
  # An attempt is judged from its pods, and a patch then removes the finalizer that held them. Adopted pods are watched.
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
  # It finds the pods that ask to be scraped for a pool's metric.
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
# Source: simsize/templates/webhook.yaml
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
    - {name: webhook, port: 443, targetPort: webhook}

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
  # A profile's history has one writer, so an old pod goes before a new one starts.
  replicas: 1
  strategy: {type: Recreate}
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
      containers:
        - name: operator
          image: "simsize:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - run
            - "--listen=0.0.0.0:8080"
            - --log-level=info
            - "--prometheus-url=http://simsize-prometheus.simsize-system.svc:9090"
            - --webhook-service=simsize-system/simsize
            - "--webhook-listen=0.0.0.0:8443"
            - --launcher-image=$(LAUNCHER_IMAGE)
            - --launcher-pull-policy=IfNotPresent
          env:
            # A variable, so that kustomize can rename it along with the operator's own image.
            - {name: LAUNCHER_IMAGE, value: "simsize:0.1.0"}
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
        checksum/config: d8ffe82395b7eefcfb82e8b3d42959cb84fed3e60557c99b7ab529b079cafeb8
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
