# The chart's values on the test cluster.
image: {repository: localhost/simsize, tag: dev, pullPolicy: Never}
# A run must be able to have every core of the one node.
resources: {requests: {cpu: "0"}}
prometheus:
  bundled:
    # This is its timeout too, and a busy kubelet takes over a second to answer.
    scrapeInterval: 2s
    resources: {requests: {cpu: "0"}}
    image: {repository: localhost/prometheus, tag: dev, pullPolicy: Never}
