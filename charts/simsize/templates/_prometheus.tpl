{{/* The bundled Prometheus keeps pods' usage from every kubelet's cAdvisor, and nothing else. */}}
{{- define "simsize.prometheusConfig" -}}
global:
  scrape_interval: {{ .scrapeInterval }}
scrape_configs:
  - job_name: kubelet
    scheme: https
    metrics_path: /metrics/cadvisor
    authorization:
      credentials_file: /var/run/secrets/kubernetes.io/serviceaccount/token
    tls_config:
      ca_file: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
      insecure_skip_verify: {{ .insecureKubeletTls }}
    kubernetes_sd_configs:
      - role: node
    relabel_configs:
      - {source_labels: [__meta_kubernetes_node_name], target_label: node}
    metric_relabel_configs:
      - source_labels: [pod, __name__]
        regex: .+;container_(memory|cpu|network|fs_reads|fs_writes|pressure|spec|start_time)_.+
        action: keep
{{- end }}
