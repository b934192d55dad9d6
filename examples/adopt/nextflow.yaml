# Nextflow's k8s executor. A task's script is a file that simsize cannot see, so pass what decides its size:
#
#   process ALIGN {
#     pod { [env: 'INPUT_BYTES', value: "${reads.size()}"] }
#     errorStrategy 'retry'
#     ...
#
# `simsize history import pipeline trace.txt` starts each process trained, without that parameter.
apiVersion: simsize.dev/v1alpha1
kind: SizingProfile
metadata: {name: pipeline}
spec:
  adopt:
    selector:
      matchExpressions: [{key: nextflow.io/processName, operator: Exists}]
    groupBy: [{label: nextflow.io/processName}]
    parameters: [{name: input_bytes, env: INPUT_BYTES}]
    mode: Apply
    # With a CPU limit too, Nextflow's pods are Guaranteed, and RaiseOnly could save nothing.
    limits: Managed
