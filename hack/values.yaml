# The chart's values on the test cluster.
image: {repository: localhost/simsize, tag: dev, pullPolicy: Never}
prometheus:
  bundled:
    image: {repository: localhost/prometheus, tag: dev, pullPolicy: Never}
