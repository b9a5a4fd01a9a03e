# Example alerts on what `gctop export` serves. Name this file under rule_files in prometheus.yml.
groups:
  - name: gctop
    rules:
      - alert: RuntimeNotAnswering
        expr: gctop_up == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} (pid {{ $labels.pid }}) has ended, or is stopped or stuck"

      - alert: Deadlock
        expr: gctop_deadlocks > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.name }} is deadlocked; see `gctop report {{ $labels.pid }}`"

      # An Erlang collection stops one process, not the node, so its advice speaks for it.
      - alert: TooMuchTimeInGC
        expr: >-
          (rate(gctop_gc_stopped_seconds_total{runtime!="erlang"}[5m])
            or rate(gctop_gc_seconds_total{runtime!="erlang"}[5m])) > 0.15
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} is stopped by GC {{ $value | humanizePercentage }} of the time"

      - alert: LongGCPauses
        expr: histogram_quantile(0.99, rate(gctop_gc_pause_seconds_bucket[10m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One pause in 100 of {{ $labels.name }} lasts {{ $value | humanizeDuration }}"

      - alert: LockContention
        expr: rate(gctop_lock_wait_seconds_total[5m]) > 2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanize }} threads of {{ $labels.name }} wait for {{ $labels.class }}"

      - alert: LastingAdvice
        expr: gctop_advice{rule!="deadlock"}
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.rule }} in {{ $labels.name }}; see `gctop report {{ $labels.pid }}`"

  - name: gctop-erlang
    rules:
      # At the atom limit the node crashes; at the others, spawning or opening a socket fails.
      - alert: ErlangNearLimit
        expr: >-
          gctop_runtime_items{figure=~"beam.(atoms|processes|ports)"}
            / gctop_runtime_limit_items > 0.9
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.figure }} of {{ $labels.name }} is at {{ $value | humanizePercentage }} of its limit"

      - alert: ErlangLimitWithinHours
        expr: >-
          predict_linear(gctop_runtime_items{figure=~"beam.(atoms|processes|ports)"}[1h], 4 * 3600)
            > gctop_runtime_limit_items
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.figure }} of {{ $labels.name }} reaches its limit within four hours"

      - alert: ErlangLongMailbox
        expr: min_over_time(gctop_runtime_items{figure="beam.longest_mailbox"}[5m]) > 10000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A process of {{ $labels.name }} is {{ $value }} messages behind; see `gctop report {{ $labels.pid }}`"
