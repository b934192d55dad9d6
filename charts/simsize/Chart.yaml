apiVersion: v2
name: simsize
description: A Kubernetes operator that sizes each simulation run from its parameters
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [simulation, autoscaling, batch, mpi]
