apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: {{ include "simsize.name" . }}-placeholder
  labels: {{- include "simsize.labels" (list . "users") | nindent 4 }}
description: The placeholder pods of a CapacityPlan, which any ordinary pod displaces.
# Cluster Autoscaler adds no node for a pod below -10.
value: -5
preemptionPolicy: Never
