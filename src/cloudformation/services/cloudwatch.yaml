rules:
  - id: cfn-alarm-period
    match: {kind: AWS::CloudWatch::Alarm}
    validate:
      - path: [Properties.Period, "Properties.Metrics[*].MetricStat.Period"]
        anyOf: [{in: [10, 20, 30]}, {multipleOf: 60}]
        message: "`Period` must be 10, 20, 30 or a multiple of 60, not {value}"

  - id: cfn-alarm-period
    match: {kind: AWS::CloudWatch::Alarm}
    validate:
      - path: Properties.Period
        anyOf: [{notIn: [10, 20, 30]}, {path: $.Properties.Namespace, not: {matches: ^AWS/}}]
      - path: Properties.Metrics[*].MetricStat
        anyOf: [{path: Period, notIn: [10, 20, 30]}, {path: Metric.Namespace, not: {matches: ^AWS/}}]
    message: "`Period` must be at least 60 for a metric in an `AWS/` namespace"
    help: only custom metrics have a higher resolution than a minute
