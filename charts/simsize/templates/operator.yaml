{{- $operator := list . "operator" }}
{{- $name := include "simsize.name" . }}
{{- $prometheus := .Values.prometheus }}
{{- /* Each file that Prometheus' client needs, by the middle word of its flag. */}}
{{- $files := dict }}
{{- range $file, $source := pick $prometheus "ca" "password" "token" }}
{{- if $source.key }}{{ $_ := set $files $file $source }}{{ end }}
{{- end }}
{{- if and (not $prometheus.url) (or $files $prometheus.token $prometheus.username $prometheus.headers $prometheus.matchers) }}
{{- fail "prometheus.headers, matchers, ca, username, password and token are for your own Prometheus: set prometheus.url too" }}
{{- end }}
{{- if and $prometheus.password (not $prometheus.username) }}
{{- fail "prometheus.password needs prometheus.username" }}
{{- end }}
{{- if and $prometheus.username $prometheus.token }}
{{- fail "set prometheus.username or prometheus.token, not both" }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "simsize.labels" $operator | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  # Only the holder of the Lease reconciles, so old and new pods may overlap, and admission is never left unanswered.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- include "simsize.selector" $operator | nindent 6 }}
  template:
    metadata:
      labels: {{- include "simsize.labels" $operator | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      {{- include "simsize.pod" . | nindent 6 }}
      # The operator shuts down within 10 s.
      terminationGracePeriodSeconds: 15
      # A preference, so that a cluster of one node still runs every replica.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "simsize.selector" $operator | nindent 14 }}
          # Counting the pods that a rollout is about to remove could put all the new ones on one node.
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: operator
          image: {{ include "simsize.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - "--listen={{ .Values.listenAddress }}:8080"
            - --pod-name=$(POD_NAME)
            - --log-level={{ .Values.logLevel }}
            - --log-format={{ .Values.logFormat }}
            {{- $url := $prometheus.url | default (printf "http://%s-prometheus.%s.svc:9090" $name .Release.Namespace) }}
            - {{ include "simsize.argument" (print "--prometheus-url=" $url) }}
            {{- range $header, $value := $prometheus.headers }}
            - {{ include "simsize.argument" (printf "--prometheus-header=%s=%s" $header $value) }}
            {{- end }}
            {{- range $label, $value := $prometheus.matchers }}
            - {{ include "simsize.argument" (printf "--prometheus-matcher=%s=%s" $label $value) }}
            {{- end }}
            {{- range .Values.pools.sharedMetrics }}
            - "--prometheus-shared-metric={{ . }}"
            {{- end }}
            {{- with $prometheus.username }}
            - {{ include "simsize.argument" (print "--prometheus-username=" .) }}
            {{- end }}
            {{- range $file, $_ := $files }}
            - --prometheus-{{ $file }}-file=/etc/simsize/prometheus/{{ $file }}
            {{- end }}
            {{- if $prometheus.token.serviceAccount }}
            - --prometheus-token-file=/var/run/secrets/kubernetes.io/serviceaccount/token
            {{- end }}
            {{- if .Values.webhook.enabled }}
            - --webhook-service={{ .Release.Namespace }}/{{ $name }}
            - "--webhook-listen={{ .Values.listenAddress }}:{{ .Values.webhook.port }}"
            {{- end }}
            {{- if .Values.launcher.enabled }}
            - --launcher-image=$(LAUNCHER_IMAGE)
            - --launcher-pull-policy={{ .Values.image.pullPolicy }}
            {{- end }}
          env:
            {{- if .Values.launcher.enabled }}
            # A variable, so that kustomize can rename it along with the operator's own image.
            - {name: LAUNCHER_IMAGE, value: {{ include "simsize.image" . | quote }}}
            {{- end }}
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            # glibc would keep up to eight heaps a core, each as large as the largest fit that it has seen.
            - {name: MALLOC_ARENA_MAX, value: "2"}
          ports:
            - {name: health, containerPort: 8080}
            {{- if .Values.webhook.enabled }}
            - {name: webhook, containerPort: {{ .Values.webhook.port }}}
            {{- end }}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 3
            timeoutSeconds: 3
          resources: {{- toYaml .Values.resources | nindent 12 }}
          {{- include "simsize.container" . | nindent 10 }}
      {{- with $files }}
          volumeMounts:
            - {name: prometheus, mountPath: /etc/simsize/prometheus, readOnly: true}
      volumes:
        - name: prometheus
          projected:
            sources:
              {{- range $file, $source := . }}
              - {{ if $source.secret }}secret{{ else }}configMap{{ end }}:
                  name: {{ $source.secret | default $source.configMap | quote }}
                  items: [{key: {{ quote $source.key }}, path: {{ $file }}}]
              {{- end }}
      {{- end }}
