# Run with: promtool test rules alerts_test.yml
rule_files:
  - alerts.yml
tests:
  - interval: 1m
    input_series:
      - series: jitledger_findings{kind="leak",site="Leaks"}
        values: 1x30
      - series: jitledger_findings{kind="leak",site="Passing"}
        values: 1x5 stale
      - series: jitledger_findings{kind="churn",site="Churns"}
        values: 1x30
      - series: jitledger_site_jit_seconds_total{site="Churns"}
        values: 0+6x30
      - series: jitledger_findings{kind="churn",site="Calmed"}
        values: 1x30
      - series: jitledger_site_jit_seconds_total{site="Calmed"}
        values: 50x30
      - series: jitledger_site_jit_seconds_total{site="Leaks"}
        values: 0+6x30
      - series: jitledger_refreshed_timestamp_seconds
        values: 0+60x10 600x20
    alert_rule_test:
      - {eval_time: 10m, alertname: JitledgerLeak}
      - {eval_time: 10m, alertname: JitledgerChurn}
      - {eval_time: 15m, alertname: JitledgerMetricsStale}
      - eval_time: 25m
        alertname: JitledgerLeak
        exp_alerts:
          - exp_labels: {severity: warning, kind: leak, site: Leaks}
            exp_annotations: {summary: Leaks leaks generated code.}
      - eval_time: 25m
        alertname: JitledgerChurn
        exp_alerts:
          - exp_labels: {severity: warning, site: Churns}
            exp_annotations:
              summary: Churns compiles over and over, for more than 1% of a processor.
      - eval_time: 25m
        alertname: JitledgerMetricsStale
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: The jitledger export that wrote these metrics has stopped.}
