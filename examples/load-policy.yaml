# Steers new runs toward the nodes of the pool `sim` that have most to spare, where memory matters most.
apiVersion: simsize.dev/v1alpha1
kind: LoadPolicy
metadata: {name: sim}
spec:
  nodeSelector: {matchLabels: {pool: sim}}
  mode: Apply
  judgements: [{expert: ops, more: Memory, less: Cpu, times: 2}]
