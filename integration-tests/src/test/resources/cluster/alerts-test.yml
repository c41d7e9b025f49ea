rule_files:
  - ../../../../../monitoring/prometheus-alerts.yml
evaluation_interval: 1m
tests:
  - name: counts that stand still
    interval: 1m
    input_series:
      - series: 'pinot_server_upsertKitDown_Value{table="t",instance="a"}'
        values: 0x30
      - series: 'pinot_server_upsertKitDroppedByPinot_Value{table="t",instance="a"}'
        values: 7x30
      - series: 'pinot_server_upsertKitEventsWithoutId_Value{table="t",instance="a"}'
        values: 7x30
      - series: 'pinot_server_upsertKitStrayKeys_Value{table="t",instance="a"}'
        values: 7x30
      - series: 'pinot_server_rowsWithErrors_Count{table="t",instance="a"}'
        values: 0+1x30
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples: []
  - name: a table that cannot start
    interval: 1m
    input_series:
      - series: 'pinot_server_upsertKitDown_Value{table="t",instance="a"}'
        values: 1x10
      - series: 'pinot_server_upsertKitSettingMistakes_Value{table="t",instance="a"}'
        values: 1x10
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="UpsertKitTableDown"}', value: 1}
          - {labels: '{alertname="UpsertKitSettingMistakes"}', value: 1}
  - name: its only server is gone
    interval: 1m
    input_series:
      - series: 'pinot_server_upsertKitDown_Value{table="t",instance="a"}'
        values: 0x5 stale
      - series: 'up{instance="a"}'
        values: 1x5 0x30
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="UpsertKitTableGone"}', value: 1}
  - name: one of two servers is gone
    interval: 1m
    input_series:
      - series: 'pinot_server_upsertKitDown_Value{table="t",instance="a"}'
        values: 0x5 stale
      - series: 'pinot_server_upsertKitDown_Value{table="t",instance="b"}'
        values: 0x30
      - series: 'up{instance="a"}'
        values: 1x5 0x30
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: []
  - name: a deleted table
    interval: 1m
    input_series:
      - series: 'pinot_server_upsertKitDown_Value{table="t",instance="a"}'
        values: 0x5 stale
      - series: 'up{instance="a"}'
        values: 1x30
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: []
  - name: counts that rise
    interval: 1m
    input_series:
      - series: 'pinot_server_upsertKitDroppedByPinot_Value{table="t",instance="a"}'
        values: 0x5 1x5
      - series: 'pinot_server_upsertKitUnappliedDiscarded_Value{table="t",instance="a"}'
        values: 0x5 1x5
      - series: 'pinot_server_upsertKitEventsWithoutId_Value{table="t",instance="a"}'
        values: 0x5 1x5
      - series: 'pinot_server_upsertKitStrayKeys_Value{table="t",instance="a"}'
        values: 0x5 1x5
      - series: 'pinot_server_upsertKitPartitionsAdded_Value{table="t",instance="a"}'
        values: 0x5 1x5
      - series: 'pinot_server_upsertKitEventsPastFutureLimit_Value{table="t",instance="a"}'
        values: 0x5 1x5
      - series: 'pinot_server_upsertKitLateEventsUnverifiable_Value{table="t",instance="a"}'
        values: 0x5 1x5
      - series: 'pinot_server_upsertKitLateDeletesFenced_Value{table="t",instance="a"}'
        values: 0x11
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples:
          - {labels: '{alertname="UpsertKitRowsDropped"}', value: 1}
          - {labels: '{alertname="UpsertKitUnappliedDiscarded"}', value: 1}
          - {labels: '{alertname="UpsertKitEventsWithoutId"}', value: 1}
          - {labels: '{alertname="UpsertKitStrayKeys"}', value: 1}
          - {labels: '{alertname="UpsertKitPartitionsAdded"}', value: 1}
          - {labels: '{alertname="UpsertKitFarFutureEvents"}', value: 1}
          - {labels: '{alertname="UpsertKitEventsSkipped"}', value: 1}
  - name: the first dropped row of a dedup table
    interval: 1m
    input_series:
      - series: 'pinot_server_upsertKitDown_Value{table="t",instance="a"}'
        values: 0x30
      - series: 'pinot_server_rowsWithErrors_Count{table="t",instance="a"}'
        values: _x20 1x9
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="UpsertKitDedupRowsDropped"}', value: 1}
  - name: one refusal
    interval: 1m
    input_series:
      - series: 'pinot_server_upsertKitRefusedBadJson_Value{table="t",instance="a"}'
        values: 0x11
      - series: 'pinot_server_upsertKitRefusedCorruptSketch_Value{table="t",instance="a"}'
        values: 0x11
      - series: 'pinot_server_upsertKitRefusedOverflow_Value{table="t",instance="a"}'
        values: 0x11
      - series: 'pinot_server_upsertKitRefusedExpressionFailed_Value{table="t",instance="a"}'
        values: 0x11
      - series: 'pinot_server_upsertKitRefusedTooLong_Value{table="t",instance="a"}'
        values: 0x11
      - series: 'pinot_server_upsertKitRefusedTooDeep_Value{table="t",instance="a"}'
        values: 0x5 1x5
      - series: 'pinot_server_upsertKitRefusedBadValue_Value{table="t",instance="a"}'
        values: 0x11
      - series: 'pinot_server_upsertKitRefusedRuleFailed_Value{table="t",instance="a"}'
        values: 0x11
      - series: 'pinot_server_upsertKitRefusedLosesTie_Value{table="t",instance="a"}'
        values: 0x11
      - series: 'pinot_server_upsertKitRefusedTooManyIds_Value{table="t",instance="a"}'
        values: 0x11
      - series: 'pinot_server_upsertKitRefusedTooFarAhead_Value{table="t",instance="a"}'
        values: 0x11
      - series: 'pinot_server_upsertKitRefusedCannotRetract_Value{table="t",instance="a"}'
        values: 0x11
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples:
          - {labels: '{alertname="UpsertKitEventsRefused"}', value: 1}
  - name: states that last
    interval: 1m
    input_series:
      - series: 'pinot_server_upsertKitAwaitedSegments_Value{table="t",instance="a"}'
        values: 1x70
      - series: 'pinot_server_upsertKitSpilledBytes_Value{table="t",instance="a"}'
        values: 1x70
      - series: 'pinot_server_upsertKitPlanFingerprint_Value{table="t",instance="a"}'
        values: 1x70
      - series: 'pinot_server_upsertKitPlanFingerprint_Value{table="t",instance="b"}'
        values: 2x70
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - {labels: '{alertname="UpsertKitEventsWait"}', value: 1}
          - {labels: '{alertname="UpsertKitIndexSpilled"}', value: 1}
          - {labels: '{alertname="UpsertKitPlansDiffer"}', value: 1}
