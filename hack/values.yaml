# The chart's values on the test cluster.
image: {repository: localhost/simsize, tag: dev, pullPolicy: Never}
# The tests of faults run a second.
replicas: 1
prometheus:
  bundled:
    # This is its timeout too, and a busy kubelet takes over a second to answer.
    scrapeInterval: 2s
    nodeExporterNamespace: default
    resources: {requests: {cpu: 200m}}
    image: {repository: localhost/prometheus, tag: dev, pullPolicy: Never}
