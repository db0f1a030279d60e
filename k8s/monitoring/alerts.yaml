apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: ingot
spec:
  groups:
    - name: ingot
      rules:
        - alert: IngotLagging
          expr: |
            sum by (namespace, app) (flink_taskmanager_job_task_operator_pendingRecords)
              > 600 * sum by (namespace, app) (rate(flink_taskmanager_job_task_operator_ingot_rowsRead[10m])) + 1000
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: "{{ $labels.app }} is more than ten minutes of reading behind its topic"
        - alert: IngotEventTimeStalled
          expr: time() - min by (namespace, app) (flink_taskmanager_job_task_operator_ingot_watermark > 0) / 1000 > 2 * 3600
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: "{{ $labels.app }} has closed no window of the last two hours: a partition is behind, or its broker is down"
        - alert: IngotCommitStalled
          expr: max by (namespace, app) (flink_taskmanager_job_task_operator_ingot_commitRunningMillis) > 5 * 60 * 1000
          labels:
            severity: critical
          annotations:
            summary: "{{ $labels.app }} has waited five minutes for Druid or deep storage to take a commit"
        - alert: IngotCheckpointsStalled
          expr: sum by (namespace, app) (increase(flink_jobmanager_job_numberOfCompletedCheckpoints{app=~"ingot.*"}[20m])) == 0
          for: 10m
          labels:
            severity: critical
          annotations:
            summary: "{{ $labels.app }} completes no checkpoint, so it publishes nothing"
        - alert: IngotRestarting
          expr: sum by (namespace, app) (increase(flink_jobmanager_job_numRestarts{app=~"ingot.*"}[30m])) > 5
          labels:
            severity: warning
          annotations:
            summary: "{{ $labels.app }} keeps restarting; Flink's web UI shows the exception"
