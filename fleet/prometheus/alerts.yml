# Alerts on the metrics of `jitledger export --format prometheus --follow`.
groups:
  - name: jitledger
    rules:
      - alert: JitledgerLeak
        expr: jitledger_findings{kind="leak"} > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.site }} leaks generated code."
      # A finding lasts as long as its process, so this also asks what the site costs now.
      - alert: JitledgerChurn
        expr: |
          rate(jitledger_site_jit_seconds_total[10m]) > 0.01
          and ignoring (kind) jitledger_findings{kind="churn"} > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.site }} compiles over and over, for more than 1% of a processor."
      - alert: JitledgerMetricsStale
        expr: time() - jitledger_refreshed_timestamp_seconds > 600
        labels:
          severity: warning
        annotations:
          summary: The jitledger export that wrote these metrics has stopped.
