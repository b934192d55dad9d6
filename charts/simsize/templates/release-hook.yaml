{{- /* Once the operator is gone, nothing else would remove its webhook, its placeholders, or the finalizer that holds its pods. */}}
{{- $release := list . "release" }}
{{- $name := include "simsize.componentName" $release }}
{{- $hook := dict "helm.sh/hook" "post-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- include "simsize.account" (append $release $hook) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "simsize.labels" $release | nindent 4 }}
  annotations: {{- toYaml $hook | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list, patch]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list, delete]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations], resourceNames: [simsize], verbs: [delete]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "simsize.labels" $release | nindent 4 }}
  annotations:
    {{- toYaml $hook | nindent 4 }}
    helm.sh/hook-weight: "1"
spec:
  backoffLimit: 3
  template:
    metadata:
      labels: {{- include "simsize.labels" $release | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}
      restartPolicy: Never
      {{- include "simsize.pod" . | nindent 6 }}
      containers:
        - name: release
          image: {{ include "simsize.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [release]
          resources: {{- toYaml .Values.resources | nindent 12 }}
          {{- include "simsize.container" . | nindent 10 }}
