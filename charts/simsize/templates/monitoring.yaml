{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "simsize.labelledMetadata" (list . .Values.serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "simsize.selector" (list . "operator") | nindent 6 }}
  # The alerts know the job as `simsize`, whatever the release is called.
  jobLabel: app.kubernetes.io/name
  endpoints:
    - port: metrics
{{- end }}
{{- if .Values.alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "simsize.labelledMetadata" (list . .Values.alerts.labels) | nindent 2 }}
spec: {{- .Files.Get "files/alerts.yaml" | trim | nindent 2 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
{{- $labels := merge (dict) .Values.dashboard.labels (dict "grafana_dashboard" "1") }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "simsize.labelledMetadata" (list . $labels) | nindent 2 }}
data:
  # The sidecar writes the keys of all ConfigMaps into one folder, so this one is named for the project.
  simsize.json: | {{- .Files.Get "files/dashboard.json" | trim | nindent 4 }}
{{- end }}
