{{ include "simsize.account" (list . "operator" dict) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "simsize.name" . }}
  labels: {{- include "simsize.labels" (list . "operator") | nindent 4 }}
rules:
  # Users own the spec, and the operator the status.
  - apiGroups: [simsize.dev]
    resources: [capacityplans, loadpolicies, simulationjobs, simulationpools]
    verbs: [get, list, watch]
  - apiGroups: [simsize.dev]
    resources: [capacityplans/status, loadpolicies/status, simulationjobs/status, simulationpools/status, sizingprofiles/status]
    verbs: [patch]
  # One annotation on a job lets its sweep go on after a restore from backup.
  - {apiGroups: [simsize.dev], resources: [simulationjobs], verbs: [patch]}
  # A job's profile is created when it is missing.
  - {apiGroups: [simsize.dev], resources: [sizingprofiles], verbs: [get, list, watch, create]}
  # Finished runs are stored in chunks, and old chunks are thinned out.
  - {apiGroups: [simsize.dev], resources: [runhistories], verbs: [get, list, watch, create, update, delete]}
  # One Job an attempt, deleted once it is recorded.
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch, create, delete]}
  # An attempt is judged from its pods, and a patch then removes the finalizer that held them. Adopted pods are watched.
  # Each replica also puts its public certificate on its own pod.
  - {apiGroups: [""], resources: [pods], verbs: [list, watch, patch]}
  # A running pod is grown in place before it is killed for memory.
  - {apiGroups: [""], resources: [pods/resize], verbs: [patch]}
  {{- if .Values.webhook.enabled }}
  # The operator keeps its one webhook configuration, which exists only while a profile or a pool sizes pods.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [simsize]
    verbs: [get, create, patch, delete]
  {{- end }}
  # A pool sets its target's replicas, and nothing else of it, unless an HPA already does.
  {{- range .Values.pools.targets }}
  - {apiGroups: [{{ quote .apiGroup }}], resources: ["{{ .resource }}/scale"], verbs: [get, patch]}
  {{- end }}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch]}
  # A plan keeps a Deployment of placeholders for each group, once it has seen that runs can displace them.
  - {apiGroups: [apps], resources: [deployments], verbs: [list, create, patch, delete]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [get]}
  # A sweep's CSV is read, and its ledger is written.
  - {apiGroups: [""], resources: [configmaps], verbs: [get, create, update]}
  # The ranks of a run get a headless Service and an ssh key. No Secret can be read.
  - {apiGroups: [""], resources: [services, secrets], verbs: [create]}
  # These bound how large a run may be.
  - {apiGroups: [""], resources: [nodes, limitranges, resourcequotas], verbs: [list, watch]}
  # Only a Job's events say why it has no pod.
  - {apiGroups: [""], resources: [events], verbs: [list]}
  # The operator's own events say what it does and why.
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "simsize.metadata" . | nindent 2 }}
rules:
  # The replicas elect a leader through one Lease. RBAC cannot limit `create` to a name.
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [simsize], verbs: [get, update]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "simsize.metadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "simsize.name" . }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "simsize.name" . }}, namespace: {{ .Release.Namespace | quote }}}
