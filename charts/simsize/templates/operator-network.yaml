{{- $operator := list . "operator" -}}
apiVersion: v1
kind: Service
metadata: {{- include "simsize.metadata" . | nindent 2 }}
spec:
  selector: {{- include "simsize.selector" $operator | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: health}
    {{- /* The operator registers the webhook itself, with certificates of its own, so nothing here can drift. */}}
    {{- if .Values.webhook.enabled }}
    - {name: webhook, port: 443, targetPort: webhook}
    {{- end }}
{{- if .Values.networkPolicy.enabled }}
{{- $scrapers := .Values.networkPolicy.metricsFrom }}
{{- if not .Values.prometheus.url }}
{{- $bundled := include "simsize.selector" (list . "prometheus") | fromYaml }}
{{- $scrapers = append $scrapers (dict "podSelector" (dict "matchLabels" $bundled)) }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "simsize.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "simsize.selector" $operator | nindent 6 }}
  # Probes need no rule, since a pod's own node can always reach it.
  policyTypes: [Ingress]
  {{- if or .Values.webhook.enabled $scrapers }}
  ingress:
    {{- if .Values.webhook.enabled }}
    # From anywhere, since no selector can name the API server.
    - ports: [{port: webhook, protocol: TCP}]
    {{- end }}
    {{- /* A rule with an empty `from` would let everyone in. */}}
    {{- with $scrapers }}
    - ports: [{port: health, protocol: TCP}]
      from: {{- toYaml . | nindent 8 }}
    {{- end }}
  {{- end }}
{{- end }}
