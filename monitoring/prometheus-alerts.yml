groups:
  - name: pinot-upsert-kit
    rules:
      - alert: UpsertKitSettingMistakes
        expr: pinot_server_upsertKitSettingMistakes_Value > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "The settings of {{ $labels.table }} have mistakes"
          description: "A restart may take the table down. Run upsert-kit check --controller."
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
          description: "Run upsert-kit refused on the log of refused events."
      - alert: UpsertKitEventsSkipped
        expr: >-
          increase(pinot_server_upsertKitLateEventsUnverifiable_Value[15m])
          + increase(pinot_server_upsertKitLateDeletesFenced_Value[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.table }} skips late events on {{ $labels.instance }}"
          description: "Their keys' history is missing at their times. See the exceptions in docs/event-time.md."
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
