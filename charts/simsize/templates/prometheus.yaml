{{- if not .Values.prometheus.url }}
{{- $prometheus := list . "prometheus" }}
{{- $name := include "simsize.componentName" $prometheus }}
{{- $values := .Values.prometheus.bundled }}
{{- $config := include "simsize.prometheusConfig" . }}
{{- $alerts := .Files.Get "files/alerts.yaml" | trim }}
{{- include "simsize.account" (append $prometheus dict) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "simsize.labels" $prometheus | nindent 4 }}
rules:
  # Kubelets are scraped directly. Going through the API server needs nodes/proxy, which can run commands in any pod.
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
  - {apiGroups: [""], resources: [nodes/metrics], verbs: [get]}
  # It finds the operator's pods, and those that ask to be scraped for a pool's metric.
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "simsize.labels" $prometheus | nindent 4 }}
data:
  prometheus.yaml: | {{- $config | nindent 4 }}
  alerts.yaml: | {{- $alerts | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "simsize.labels" $prometheus | nindent 4 }}
spec:
  selector: {{- include "simsize.selector" $prometheus | nindent 4 }}
  ports:
    - {name: http, port: 9090, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "simsize.labels" $prometheus | nindent 4 }}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "simsize.selector" $prometheus | nindent 6 }}
  template:
    metadata:
      labels: {{- include "simsize.labels" $prometheus | nindent 8 }}
      annotations:
        checksum/config: {{ print $config $alerts | sha256sum }}
    spec:
      serviceAccountName: {{ $name }}
      {{- include "simsize.pod" . | nindent 6 }}
      containers:
        - name: prometheus
          image: "{{ $values.image.repository }}:{{ $values.image.tag }}"
          imagePullPolicy: {{ $values.image.pullPolicy }}
          args:
            - --config.file=/etc/prometheus/prometheus.yaml
            - --storage.tsdb.path=/prometheus
            - --storage.tsdb.retention.time={{ $values.retention }}
          ports:
            - {name: http, containerPort: 9090}
          livenessProbe:
            httpGet: {path: /-/healthy, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /-/ready, port: http}
            periodSeconds: 3
            timeoutSeconds: 3
          resources: {{- toYaml $values.resources | nindent 12 }}
          {{- include "simsize.container" . | nindent 10 }}
          volumeMounts:
            - {name: config, mountPath: /etc/prometheus, readOnly: true}
            - {name: samples, mountPath: /prometheus}
      volumes:
        - name: config
          configMap: {name: {{ $name }}}
        - name: samples
          {{- with $values.existingClaim }}
          persistentVolumeClaim: {claimName: {{ quote . }}}
          {{- else }}
          emptyDir: {}
          {{- end }}
{{- if $values.networkPolicy }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "simsize.labels" $prometheus | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "simsize.selector" $prometheus | nindent 6 }}
  ingress:
    - from:
        - podSelector:
            matchLabels: {{- include "simsize.selector" (list . "operator") | nindent 14 }}
      ports:
        - {port: http, protocol: TCP}
{{- end }}
{{- end }}
