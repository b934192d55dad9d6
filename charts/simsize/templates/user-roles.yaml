# Whoever may view a namespace may read its sweeps and what was learnt from them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "simsize.name" . }}-view
  labels:
    {{- include "simsize.labels" (list . "users") | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [simsize.dev]
    resources: [capacityplans, simulationjobs, simulationpools, sizingprofiles, runhistories]
    verbs: [get, list, watch]
---
# Whoever may create Jobs there may run sweeps, and import or purge history. `edit` includes `view`, and `admin` both.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "simsize.name" . }}-edit
  labels:
    {{- include "simsize.labels" (list . "users") | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [simsize.dev]
    resources: [capacityplans, simulationjobs, simulationpools, sizingprofiles, runhistories]
    verbs: [create, update, patch, delete, deletecollection]
