# For each alert, series on which it fires after an hour, and series on which it stays quiet all that hour.
# There is a sample a minute, in promtool's notation: 1x60 stays at 1, and 0+2x60 grows by 2 a minute.
# The values are quoted because YAML would read 0x60 as a hexadecimal number.

SimsizeHasNoLeader:
  fires:
    every replica stands by:
      simsize_leader{pod="a"}: "0x60"
      simsize_leader{pod="b"}: "0x60"
    the only replica is gone:
      simsize_leader{pod="a"}: "1x30 stale"
  quiet:
    another replica takes over:
      simsize_leader{pod="a"}: "1x30 stale"
      simsize_leader{pod="b"}: "0x32 1x28"

SimsizeHasSeveralLeaders:
  fires:
    two installations lead:
      simsize_leader{namespace="one"}: "1x60"
      simsize_leader{namespace="two"}: "1x60"
  quiet:
    the old leader's last sample lingers:
      simsize_leader{pod="a"}: "1x30"
      simsize_leader{pod="b"}: "0x30 1x30"

SimsizeReplicaDown:
  fires:
    one replica of two stops answering:
      up{job="simsize",pod="a"}: "1x60"
      up{job="simsize",pod="b"}: "1x30 0x30"
  quiet:
    a replica restarts, and another program is down:
      up{job="simsize",pod="a"}: "1x30 0x5 1x25"
      up{job="queues",pod="b"}: "0x60"

SimsizeCannotQueryPrometheus:
  fires:
    the leader cannot, though a standby can:
      simsize_leader{pod="a"}: "1x60"
      simsize_leader{pod="b"}: "0x60"
      simsize_prometheus_up{pod="a"}: "0x60"
      simsize_prometheus_up{pod="b"}: "1x60"
  quiet:
    only a standby cannot:
      simsize_leader{pod="a"}: "1x60"
      simsize_leader{pod="b"}: "0x60"
      simsize_prometheus_up{pod="a"}: "1x60"
      simsize_prometheus_up{pod="b"}: "0x60"

SimsizeReconcilesFailing:
  fires:
    a fifth of one kind's passes fail, beside many good ones of another:
      simsize_reconcile_errors_total{kind="SimulationPool"}: "0+2x60"
      simsize_reconcile_duration_seconds_count{kind="SimulationPool"}: "0+10x60"
      simsize_reconcile_errors_total{kind="Pod"}: "0x60"
      simsize_reconcile_duration_seconds_count{kind="Pod"}: "0+1000x60"
  quiet:
    a twentieth fail:
      simsize_reconcile_errors_total{kind="Pod"}: "0+1x60"
      simsize_reconcile_duration_seconds_count{kind="Pod"}: "0+20x60"
    all fail in one burst:
      simsize_reconcile_errors_total{kind="Pod"}: "0x20 50x40"
      simsize_reconcile_duration_seconds_count{kind="Pod"}: "0x20 50x40"

SimsizeAdmissionSlow:
  fires:
    a twentieth of reviews take over a quarter of a second:
      simsize_admission_duration_seconds_bucket{le="0.128"}: "0+95x60"
      simsize_admission_duration_seconds_bucket{le="0.256"}: "0+95x60"
      simsize_admission_duration_seconds_bucket{le="0.512"}: "0+100x60"
      simsize_admission_duration_seconds_bucket{le="+Inf"}: "0+100x60"
  quiet:
    one review in a thousand does:
      simsize_admission_duration_seconds_bucket{le="0.128"}: "0+999x60"
      simsize_admission_duration_seconds_bucket{le="0.256"}: "0+999x60"
      simsize_admission_duration_seconds_bucket{le="0.512"}: "0+1000x60"
      simsize_admission_duration_seconds_bucket{le="+Inf"}: "0+1000x60"
    there are no reviews:
      simsize_admission_duration_seconds_bucket{le="0.512"}: "0x60"
      simsize_admission_duration_seconds_bucket{le="+Inf"}: "0x60"

SimsizeTooManyOomKills:
  fires:
    one namespace has four times its kills, beside one with plenty to spare:
      simsize_attempts_total{run_namespace="a",outcome="oom"}: "0+1x60"
      simsize_oom_kills_allowed_total{run_namespace="a"}: "0+0.25x60"
      simsize_attempts_total{run_namespace="b",outcome="oom"}: "0x60"
      simsize_oom_kills_allowed_total{run_namespace="b"}: "0+5x60"
  quiet:
    kills are near the risk asked, and other failures do not count:
      simsize_attempts_total{run_namespace="a",outcome="oom"}: "0+3x60"
      simsize_attempts_total{run_namespace="a",outcome="failed"}: "0+50x60"
      simsize_oom_kills_allowed_total{run_namespace="a"}: "0+2x60"
    a small sweep has three unlucky kills:
      simsize_attempts_total{run_namespace="a",outcome="oom"}: "0x10 3x50"
      simsize_oom_kills_allowed_total{run_namespace="a"}: "0x10 0.2x50"

SimsizeResourcesNotReady:
  fires:
    both replicas report the same profile:
      simsize_resources{pod="a",kind="SizingProfile",state="not_ready"}: "1x60"
      simsize_resources{pod="b",kind="SizingProfile",state="not_ready"}: "1x60"
  quiet:
    it is corrected within half an hour:
      simsize_resources{kind="SizingProfile",state="not_ready"}: "1x20 0x40"
      simsize_resources{kind="SizingProfile",state="ready"}: "0x20 1x40"

SimsizeResourcesBlocked:
  fires:
    both replicas report the same job:
      simsize_resources{pod="a",kind="SimulationJob",state="blocked"}: "1x60"
      simsize_resources{pod="b",kind="SimulationJob",state="blocked"}: "1x60"
  quiet:
    a node comes within half an hour:
      simsize_resources{kind="SimulationJob",state="blocked"}: "1x20 0x40"
      simsize_resources{kind="SimulationJob",state="ready"}: "0x20 1x40"
