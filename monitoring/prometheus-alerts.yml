# docs/alerts.md says what to do for each.
groups:
  - name: pinot-upsert-kit
    rules:
      - alert: UpsertKitTableDown
        expr: pinot_server_upsertKitDown_Value > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.table }} cannot start on {{ $labels.instance }}"
          description: "The server's log has the cause."
      - alert: UpsertKitTableGone
        expr: >-
          count by (table) (last_over_time(pinot_server_upsertKitDown_Value[1d]) and on (instance) up == 0)
          unless count by (table) (pinot_server_upsertKitDown_Value == 0)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "No server runs {{ $labels.table }}"
          description: "Its servers do not answer."
      - alert: UpsertKitSettingMistakes
        expr: pinot_server_upsertKitSettingMistakes_Value > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "The settings of {{ $labels.table }} have mistakes"
          description: "It goes on by its last good rules. Run upsert-kit check --controller."
      - alert: UpsertKitEventsWait
        expr: pinot_server_upsertKitAwaitedSegments_Value > 0
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.table }} does not consume on {{ $labels.instance }}"
          description: "Its events wait for a missing segment, which the server's log names."
      - alert: UpsertKitPlansDiffer
        expr: count by (table) (count_values by (table) ("plan", pinot_server_upsertKitPlanFingerprint_Value)) > 1
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "Servers merge {{ $labels.table }} by different rules"
          description: "That is expected until a change of rules has finished. Otherwise run upsert-kit verify."
      - alert: UpsertKitEventsRefused
        expr: >-
          increase(pinot_server_upsertKitRefusedBadJson_Value[15m])
          + increase(pinot_server_upsertKitRefusedCorruptSketch_Value[15m])
          + increase(pinot_server_upsertKitRefusedOverflow_Value[15m])
          + increase(pinot_server_upsertKitRefusedExpressionFailed_Value[15m])
          + increase(pinot_server_upsertKitRefusedTooLong_Value[15m])
          + increase(pinot_server_upsertKitRefusedTooDeep_Value[15m])
          + increase(pinot_server_upsertKitRefusedBadValue_Value[15m])
          + increase(pinot_server_upsertKitRefusedRuleFailed_Value[15m])
          + increase(pinot_server_upsertKitRefusedLosesTie_Value[15m])
          + increase(pinot_server_upsertKitRefusedTooManyIds_Value[15m])
          + increase(pinot_server_upsertKitRefusedTooFarAhead_Value[15m])
          + increase(pinot_server_upsertKitRefusedCannotRetract_Value[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.table }} refuses events on {{ $labels.instance }}"
          description: "Run upsert-kit refused --controller."
      - alert: UpsertKitEventsSkipped
        expr: >-
          increase(pinot_server_upsertKitLateEventsUnverifiable_Value[15m])
          + increase(pinot_server_upsertKitLateDeletesFenced_Value[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.table }} skips late events on {{ $labels.instance }}"
          description: "Their keys' history is missing at their times. See the exceptions in docs/event-time.md."
      - alert: UpsertKitRowsDropped
        expr: increase(pinot_server_upsertKitDroppedByPinot_Value[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "Pinot drops rows of {{ $labels.table }} on {{ $labels.instance }}"
          description: "It cannot decode or transform them. Run upsert-kit refused --controller."
      - alert: UpsertKitDedupRowsDropped
        expr: >-
          (pinot_server_rowsWithErrors_Count unless pinot_server_rowsWithErrors_Count offset 15m
          or increase(pinot_server_rowsWithErrors_Count[15m])) > 0
          and on (table, instance) (pinot_server_upsertKitDown_Value unless pinot_server_upsertKitDroppedByPinot_Value)
        labels:
          severity: warning
        annotations:
          summary: "Pinot drops rows of {{ $labels.table }} on {{ $labels.instance }}"
          description: "It cannot decode or transform them. The server's log has them."
      - alert: UpsertKitUnappliedDiscarded
        expr: increase(pinot_server_upsertKitUnappliedDiscarded_Value[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} no longer keeps some unapplied events of {{ $labels.table }}"
          description: "They were too old or too many. Export the rest with upsert-kit refused."
      - alert: UpsertKitEventsWithoutId
        expr: increase(pinot_server_upsertKitEventsWithoutId_Value[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.table }} gets events without an id"
          description: "A repeat of one counts twice. Check the producers."
      - alert: UpsertKitPartitionsAdded
        expr: pinot_server_upsertKitPartitionsAdded_Value > 0
        labels:
          severity: critical
        annotations:
          summary: "The topic of {{ $labels.table }} has gained partitions"
          description: "Keys that have moved get a second row. Run upsert-kit verify, and rebuild the table."
      - alert: UpsertKitStrayKeys
        expr: increase(pinot_server_upsertKitStrayKeys_Value[1h]) > 0
        labels:
          severity: critical
        annotations:
          summary: "Keys of {{ $labels.table }} come in more than one partition"
          description: "Partition the topic by the primary key, and run upsert-kit verify."
      - alert: UpsertKitFarFutureEvents
        expr: increase(pinot_server_upsertKitEventsPastFutureLimit_Value[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.table }} gets events from the future"
          description: "Their times are ahead of the clock. Check the producers' clocks and units."
      - alert: UpsertKitIndexSpilled
        expr: pinot_server_upsertKitSpilledBytes_Value > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The key index of {{ $labels.table }} has spilled to disk on {{ $labels.instance }}"
          description: "Raise its cap, or choose index.layout compact."
