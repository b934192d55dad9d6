# Kubeflow's MPIJob. The workers hold the memory but the launcher has the command line, so put the parameters in the
# workers' env. A pod that is deleted while it runs teaches nothing, so set `cleanPodPolicy: None` and have each worker
# end when its MPI daemon does:
#
#   command: [sh, -c, "/usr/sbin/sshd -De & until pgrep orted; do sleep 1; done; while pgrep orted; do sleep 1; done"]
apiVersion: simsize.dev/v1alpha1
kind: SizingProfile
metadata: {name: mpi-workers}
spec:
  adopt:
    selector:
      matchLabels: {training.kubeflow.org/job-role: worker}
    parameters:
      - {name: box, env: BOX}
      - {name: workers, env: WORKERS}
    mode: Apply
