# Argo Workflows. A pod's own annotations name its step with the workflow's unique name, so give each template a label.
apiVersion: simsize.dev/v1alpha1
kind: SizingProfile
metadata: {name: workflows}
spec:
  adopt:
    selector:
      matchExpressions:
        - {key: workflows.argoproj.io/workflow, operator: Exists}
        - {key: step, operator: Exists}
    container: main
    groupBy: [{label: step}]
    parameters: [{name: cells, arg: --cells}]
    mode: Apply
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: solve}
spec:
  entrypoint: solve
  arguments:
    parameters: [{name: cells, value: "4000"}]
  templates:
    - name: solve
      metadata:
        labels: {step: solve}
      retryStrategy: {limit: "3", backoff: {duration: 5s}}
      container:
        image: solver
        command: [solver]
        args: [--cells, "{{workflow.parameters.cells}}"]
        resources: {requests: {memory: 2Gi}, limits: {memory: 2Gi}}
