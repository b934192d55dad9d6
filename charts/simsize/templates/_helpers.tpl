{{/* The start of every object's name, short enough for a suffix. */}}
{{- define "simsize.name" -}}
{{- ternary .Release.Name (printf "%s-simsize" .Release.Name) (contains "simsize" .Release.Name) | trunc 48 | trimSuffix "-" -}}
{{- end }}

{{- define "simsize.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{/* The next three take (list $ COMPONENT). */}}
{{- define "simsize.selector" -}}
app.kubernetes.io/name: simsize
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "simsize.labels" -}}
{{ include "simsize.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
{{- end }}

{{- define "simsize.componentName" -}}
{{ include "simsize.name" (first .) }}{{ if ne (last .) "operator" }}-{{ last . }}{{ end }}
{{- end }}

{{/* The metadata of an object that goes with the operator's Deployment. */}}
{{- define "simsize.metadata" -}}
name: {{ include "simsize.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "simsize.labels" (list . "operator") | nindent 2 }}
{{- end }}

{{/* The same with the labels that another program finds it by, which win over the chart's. Takes (list $ LABELS). */}}
{{- define "simsize.labelledMetadata" -}}
{{ include "simsize.metadata" (first .) | fromYaml | merge (dict "labels" (deepCopy (last .))) | toYaml }}
{{- end }}

{{/* A component's ServiceAccount, bound to the ClusterRole of its name. Takes (list $ COMPONENT ANNOTATIONS). */}}
{{- define "simsize.account" -}}
{{- $component := slice . 0 2 }}
{{- $name := include "simsize.componentName" $component -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ (first .).Release.Namespace | quote }}
  labels: {{- include "simsize.labels" $component | nindent 4 }}
  {{- with last . }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels: {{- include "simsize.labels" $component | nindent 4 }}
  {{- with last . }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ (first .).Release.Namespace | quote }}}
{{- end }}

{{/* What all of the chart's pods have in common. With the next, it meets Pod Security `restricted`. */}}
{{- define "simsize.pod" -}}
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
enableServiceLinks: false
{{- with .Values.imagePullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $field, $value := pick .Values "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- if $value }}
{{ $field }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end }}

{{- define "simsize.container" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}

{{/* One argument, which Kubernetes passes on as typed. */}}
{{- define "simsize.argument" -}}
{{ replace "$" "$$" . | toJson }}
{{- end }}
