# JobSet. Each replicated Job is a kind of its own, and a pod's completion index is among its parameters.
apiVersion: simsize.dev/v1alpha1
kind: SizingProfile
metadata: {name: jobsets}
spec:
  adopt:
    selector:
      matchLabels: {app: coupled-model}    # in each replicated Job's pod template
      matchExpressions: [{key: jobset.sigs.k8s.io/jobset-name, operator: Exists}]
    groupBy: [{label: jobset.sigs.k8s.io/replicatedjob-name}]
    mode: Apply
