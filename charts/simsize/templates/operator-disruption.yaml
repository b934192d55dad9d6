{{- if .Values.podDisruptionBudget.enabled -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "simsize.metadata" . | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "simsize.selector" (list . "operator") | nindent 6 }}
  # With these two, neither a lone replica nor a crashing one can hold up a drain for ever.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
{{- end }}
