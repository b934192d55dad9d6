# Prometheus' own rule format, so `rule_files` can load this as it is. The rules expect the series of one cluster.
groups:
  - name: simsize
    rules:
      - alert: SimsizeHasNoLeader
        # This also covers having no replica, or none that is scraped.
        expr: absent(simsize_leader == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No simsize replica leads, so no run starts. Check the operator's pods.
          description: >-
            Sweeps and pools stand still, and finished pods keep their finalizer. In the operator's namespace, run
            `kubectl get pods,leases` and read the pods' logs. If a pod does hold the Lease, check that it is scraped.

      - alert: SimsizeHasSeveralLeaders
        expr: sum(simsize_leader) > 1
        # A pod that is gone can leave its last sample in view for five minutes.
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Several simsize replicas lead. Look for a second installation.
          description: >-
            Installations in different namespaces do not share a Lease, and so act on the same objects. Find them with
            `kubectl get leases --all-namespaces --field-selector metadata.name=simsize`, and keep one. If there is
            only one, check that its pods are not scraped twice.

      - alert: SimsizeReplicaDown
        expr: up{job="simsize"} == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A simsize replica does not answer scrapes. Check its pod.
          description: >-
            Run `kubectl describe pod --namespace {{ $labels.namespace }} {{ $labels.pod }}`. If it was killed for
            memory, raise the chart's resources.limits.memory. If it is healthy, list this Prometheus in
            networkPolicy.metricsFrom.

      - alert: SimsizeCannotQueryPrometheus
        # Only the leader's answers are acted on.
        expr: max(simsize_prometheus_up and simsize_leader == 1) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: simsize gets no usage from its Prometheus. Run `simsize doctor`.
          description: >-
            Runs go on at the sizes learnt so far, but pools cannot follow demand. Check that Prometheus is running,
            and the chart's prometheus.url and credentials. A SimulationJob's Measuring condition gives the cause.

      - alert: SimsizeReconcilesFailing
        # The window is shorter than the wait, so one burst of errors cannot fire this.
        expr: >-
          sum by (kind) (rate(simsize_reconcile_errors_total[10m]))
          / sum by (kind) (rate(simsize_reconcile_duration_seconds_count[10m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: simsize keeps failing to reconcile {{ $labels.kind }} objects. Read the leader's log.
          description: >-
            {{ $value | humanizePercentage }} of passes fail. The log names the object and the cause, and
            `simsize doctor` finds missing permissions.

      - alert: SimsizeAdmissionSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(simsize_admission_duration_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: simsize's webhook is nearing its timeout. Give the operator more CPU.
          description: >-
            One review in a hundred takes over {{ $value | humanizeDuration }}, and a pod that waits 1 s is created
            unsized. Raise the chart's resources.requests.cpu or replicas, and remove any CPU limit.

      - alert: SimsizeTooManyOomKills
        # Independent kills at the risk asked pass twice their expected number plus 5 in under one window in 1,000.
        expr: >-
          sum by (run_namespace) (increase(simsize_attempts_total{outcome="oom"}[6h]))
          > 2 * sum by (run_namespace) (increase(simsize_oom_kills_allowed_total[6h])) + 5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Runs in {{ $labels.run_namespace }} are killed for memory too often. Check their profiles.
          description: >-
            {{ $value | printf "%.0f" }} attempts were killed in six hours, over twice the risk asked. Find them with
            `simsize runs`. Make whatever drives their memory a parameter, or raise the SizingProfile's memory.min,
            or its memory.max if they die at that size.

      - alert: SimsizeResourcesNotReady
        expr: max by (kind) (simsize_resources{state="not_ready"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A {{ $labels.kind }} is not ready. Read its Ready condition.
          description: >-
            Run `kubectl get {{ $labels.kind }} --all-namespaces`, then `kubectl describe` on those that are not ready.
            The condition's message says what to correct.

      - alert: SimsizeResourcesBlocked
        expr: max by (kind) (simsize_resources{state="blocked"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A {{ $labels.kind }} is blocked. Read its Blocked condition.
          description: >-
            Run `kubectl describe {{ $labels.kind }} --all-namespaces`. A job waits for an image, a quota or a node
            with room. A pool needs a higher replicas.max.
