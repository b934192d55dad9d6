# Has nodes added half an hour before this namespace's runs need them, for at most 64 cores and 256 GiB.
apiVersion: simsize.dev/v1alpha1
kind: CapacityPlan
metadata: {name: sims}
spec:
  maxGroups: 3
  horizon: 30m
  warm: {priorityClassName: simsize-placeholder, limits: {cpu: 64, memory: 256Gi}}
