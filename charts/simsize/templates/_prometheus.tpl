{{/*
The bundled Prometheus keeps pods' and nodes' usage from every kubelet's cAdvisor, the operator's metrics, and those of
pods that ask for it.
*/}}
{{- define "simsize.prometheusConfig" -}}
{{- $values := .Values.prometheus.bundled -}}
global:
  scrape_interval: {{ $values.scrapeInterval }}
  evaluation_interval: {{ $values.scrapeInterval }}
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: kubelet
    scheme: https
    metrics_path: /metrics/cadvisor
    authorization:
      credentials_file: /var/run/secrets/kubernetes.io/serviceaccount/token
    tls_config:
      ca_file: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
      insecure_skip_verify: {{ $values.insecureKubeletTls }}
    kubernetes_sd_configs:
      - role: node
    relabel_configs:
      - {source_labels: [__meta_kubernetes_node_name], target_label: node}
    metric_relabel_configs:
      - source_labels: [pod, id, __name__]
        regex: (.+;.*|;/);container_(memory|cpu|network|fs_reads|fs_writes|pressure|spec|start_time)_.+|.*;machine_.+
        action: keep
  - job_name: simsize
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [{{ quote .Release.Namespace }}]}
        selectors:
          - role: pod
            label: app.kubernetes.io/name=simsize,app.kubernetes.io/instance={{ .Release.Name }},app.kubernetes.io/component=operator
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_container_port_name, __meta_kubernetes_pod_phase], regex: health;Running, action: keep}
      - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}
  {{- with $values.nodeExporterNamespace }}
  - job_name: node-exporter
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [{{ quote . }}]}
        selectors: [{role: pod, label: "app.kubernetes.io/name in (node-exporter, prometheus-node-exporter)"}]
    metric_relabel_configs:
      - {source_labels: [__name__], regex: node_(cpu|disk|memory|netstat|network|pressure|procs|schedstat)_.+, action: keep}
  {{- end }}
  - job_name: queues
    # A pod cannot claim another's namespace, or fill the store.
    honor_labels: false
    sample_limit: 2000
    {{- if regexMatch "^v?[3-9]\\." $values.image.tag }}
    # From version 3, a simple exporter that names no content type is refused without this. Version 2 refuses the key.
    fallback_scrape_protocol: PrometheusText0.0.4
    {{- end }}
    kubernetes_sd_configs:
      - role: pod
        selectors: [{role: pod, label: simsize.dev/scrape=true}]
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_container_port_name, __meta_kubernetes_pod_phase], regex: metrics;Running, action: keep}
      - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}
    metric_relabel_configs:
      # Only kubelets may say what pods and nodes use, and only the operator how it fares.
      - {source_labels: [__name__], regex: (container|machine|node|simsize)_.*, action: drop}
{{- end }}
