# The built-in rules across a resource's fields, in the format of `--rules`. `cross_field.rs` documents each id.
version: 1
rules:
  - id: cfn-cloudfront-origin
    match: {kind: AWS::CloudFront::Distribution}
    each: Properties.DistributionConfig
    project:
      origins: ["Origins[*].Id", "OriginGroups.Items[*].Id"]
    validate:
      - path: [DefaultCacheBehavior.TargetOriginId, "CacheBehaviors[*].TargetOriginId"]
        in: {ref: origins}
        message: "no origin or origin group has the id `{value}`"
        help: use an `Id` of `Origins` or `OriginGroups`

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

  - id: cfn-inline-code-runtime
    match:
      kind: AWS::Lambda::Function
      where: [{some: Properties.Code.keys(), equals: ZipFile}]
    validate:
      - path: Properties.Runtime
        exists: true
        matches: ^(nodejs|python)
        message: "`ZipFile` needs a Node.js or Python `Runtime`, and this function has {value}"
        help: upload other code to S3, and name it with `S3Bucket` and `S3Key`

  - id: cfn-state-name
    match: {kind: [AWS::StepFunctions::StateMachine, AWS::Serverless::StateMachine]}
    each: [Properties.Definition, Properties.DefinitionString.json()]
    nested: ["States.*.Branches[*]", States.*.ItemProcessor, States.*.Iterator]
    project:
      states: States.keys()
    validate:
      - path: [StartAt, States.*.Next, States.*.Default, "States.*.Choices[*].Next", "States.*.Catch[*].Next"]
        # A placeholder is filled in later.
        anyOf: [{in: {ref: states}}, {matches: '\$\{'}]
        message: "there is no state named `{value}`"
        help: name a key of the same `States`; a branch cannot reach the states around it

  - id: cfn-table-key
    match: {kind: [AWS::DynamoDB::Table, AWS::DynamoDB::GlobalTable]}
    each: Properties
    project:
      defined: AttributeDefinitions[*].AttributeName
    validate:
      - path: ["KeySchema[*]", "GlobalSecondaryIndexes[*].KeySchema[*]", "LocalSecondaryIndexes[*].KeySchema[*]"]
        allOf:
          - {path: KeyType, in: [HASH, RANGE]}
          - {path: AttributeName, in: {ref: defined}, message: "`AttributeDefinitions` does not define the key `{value}`"}
