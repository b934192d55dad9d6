# Plain Jobs and CronJobs: label the pod template, and every number in its env and arguments is a parameter.
apiVersion: simsize.dev/v1alpha1
kind: SizingProfile
metadata: {name: solver}
spec:
  adopt:
    selector: {matchLabels: {app: solver}}
    mode: Apply
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: "0 2 * * *"
  jobTemplate:
    spec:
      backoffLimit: 3    # a pod that is killed for memory comes back larger
      template:
        metadata:
          labels: {app: solver}
        spec:
          restartPolicy: Never
          containers:
            - name: solver
              image: solver
              args: [--cells, "4000"]
              resources: {requests: {memory: 2Gi}, limits: {memory: 2Gi}}
