{{- /* Helm never upgrades a chart's crds/ folder, so these are templates. */}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
{{- $kept := dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep")) }}
---
{{ $.Files.Get $path | fromYaml | merge $kept | toYaml }}
{{- end }}
{{- end }}
