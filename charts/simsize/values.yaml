image:
  # -- Where you pushed the image that the Dockerfile builds.
  repository: simsize
  # -- Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
# -- Names of Secrets for pulling the images of this chart's own pods.
imagePullSecrets: []

# -- One of error, warn, info, debug and trace.
logLevel: info
# -- Where the probes and the webhook are answered: "[::]" on an IPv6-only cluster.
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
