# Workers that follow a queue: one replica for every four tasks, ready ten minutes ahead, and none when it is quiet.
apiVersion: simsize.dev/v1alpha1
kind: SimulationPool
metadata: {name: workers}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: workers}
  replicas: {min: 0, max: 50}
  demand: {metric: tasks_waiting_or_running, labels: {queue: sims}, perReplica: 4}
  resources: {cpu: {min: 250m, max: 4}, memory: {min: 256Mi, max: 8Gi}}
  leadTime: 10m
