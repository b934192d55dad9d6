{{- /* The operator registers the webhook itself, with a certificate of its own, so nothing here can drift. */}}
{{- if .Values.webhook.enabled }}
{{- $operator := list . "operator" -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "simsize.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "simsize.labels" $operator | nindent 4 }}
spec:
  selector: {{- include "simsize.selector" $operator | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
{{- end }}
