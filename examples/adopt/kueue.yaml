# Kueue charges its quota for a Job's template, so that is what simsize sizes in a Job that names a queue.
apiVersion: simsize.dev/v1alpha1
kind: SizingProfile
metadata: {name: queued}
spec:
  adopt:
    selector: {matchLabels: {app: queued-solver}}
    mode: Apply
---
apiVersion: batch/v1
kind: Job
metadata:
  name: solve
  labels: {kueue.x-k8s.io/queue-name: sims}
spec:
  suspend: true
  template:
    metadata:
      labels: {app: queued-solver}
    spec:
      restartPolicy: Never
      containers:
        - name: solver
          image: solver
          args: [--cells, "2000"]
          resources: {requests: {memory: 8Gi}, limits: {memory: 8Gi}}
