image:
  # -- Where you pushed the image that the Dockerfile builds.
  repository: simsize
  # -- Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
# -- Names of Secrets for pulling the images of this chart's own pods.
imagePullSecrets: []

# -- One replica leads and the rest stand by, but all answer the webhook. 0 stops the operator.
replicas: 2
# -- One of error, warn, info, debug and trace.
logLevel: info
# -- json, an object a line, or text.
logFormat: json
# -- Where the probes, the metrics and the webhook are answered: "[::]" on an IPv6-only cluster.
listenAddress: 0.0.0.0
resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 2Gi}
podAnnotations: {}

# -- These four apply to all of this chart's pods.
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

crds:
  # -- Install and upgrade the CRDs. Uninstalling keeps them, and so keeps what was learnt.
  install: true

launcher:
  # -- Measure runs exactly from inside their pods, which then pull simsize's image for an init container.
  # Runs of several ranks need it.
  enabled: true

webhook:
  # -- Size pods as they are created, for profiles in mode Apply and pools with `resources`. No other pod passes through it.
  enabled: true
  # -- The API server must be able to reach the operator's pod on this port.
  port: 8443

podDisruptionBudget:
  # -- Let a drain evict only one of the operator's pods at a time.
  enabled: false

networkPolicy:
  # -- Close the operator's pods to all but the webhook's callers, the bundled Prometheus and `metricsFrom`.
  enabled: false
  # -- Who else may read the metrics, as a NetworkPolicy's peers. List the Prometheus that a ServiceMonitor is for:
  # [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}].
  metricsFrom: []

serviceMonitor:
  # -- Have the Prometheus Operator scrape every replica, as the job `simsize`. It needs that operator's CRDs.
  enabled: false
  # -- The labels that your Prometheus selects ServiceMonitors by, such as {release: kube-prometheus-stack}.
  labels: {}

alerts:
  # -- Make a PrometheusRule of files/alerts.yaml. It needs the Prometheus Operator's CRDs.
  enabled: false
  # -- The labels that your Prometheus selects PrometheusRules by.
  labels: {}

dashboard:
  # -- Put files/dashboard.json in a ConfigMap with the label grafana_dashboard: "1", for Grafana's sidecar to load.
  enabled: false
  # -- More labels for the ConfigMap, where the sidecar looks for others.
  labels: {}

pools:
  # -- The kinds that pools may scale. Add your own, or {apiGroup: "*", resource: "*"} for any.
  targets:
    - {apiGroup: apps, resource: deployments}
    - {apiGroup: apps, resource: statefulsets}
    - {apiGroup: apps, resource: replicasets}
    - {apiGroup: "", resource: replicationcontrollers}
  # -- Metrics that a pool may read from any namespace, such as those of a shared queue.
  sharedMetrics: []

prometheus:
  # -- Your own Prometheus, Thanos, Mimir or VictoriaMetrics, with any path prefix. Empty: a small one is bundled.
  url: ""
  # -- Headers for every query, such as {X-Scope-OrgID: research}. They show in the pod's spec, so put no secret here.
  headers: {}
  # -- Labels that every series must have, such as {cluster: hpc}.
  matchers: {}
  # -- The CA of an https URL: {secret: NAME, key: KEY}, or {configMap: NAME, key: KEY}.
  ca: {}
  # -- The user of basic auth.
  username: ""
  # -- The password of basic auth: {secret: NAME, key: KEY}.
  password: {}
  # -- A bearer token, read again as it changes: {secret: NAME, key: KEY}, or {serviceAccount: true} for the operator's own.
  token: {}

  bundled:
    image:
      repository: prom/prometheus
      tag: v3.5.0
      pullPolicy: IfNotPresent
    scrapeInterval: 10s
    # -- Samples matter only until their run is recorded, and to warm pools up after a restart.
    retention: 2d
    # -- A PersistentVolumeClaim for the samples. Empty: they go with the pod.
    existingClaim: ""
    # -- Accept kubelet certificates that the cluster's CA did not sign, as on kind and most kubeadm clusters.
    insecureKubeletTls: false
    # -- The namespace of your node-exporter pods, to scrape them for a LoadPolicy. Empty: nodes are judged by cAdvisor alone.
    nodeExporterNamespace: ""
    # -- Let only the operator reach it, for it has no authentication and holds every namespace's usage.
    networkPolicy: true
    resources:
      requests: {cpu: 50m, memory: 128Mi}
      limits: {memory: 2Gi}
