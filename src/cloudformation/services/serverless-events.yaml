rules:
  - id: cfn-sam-event
    match: {kind: [AWS::Serverless::Function, AWS::Serverless::StateMachine]}
    each: Properties.Events
    validate:
      - path: "*.Properties.DeadLetterConfig"
        allOf:
          - {anyOf: [{path: Arn, exists: true}, {path: Type, exists: true}], message: "`DeadLetterConfig` needs `Arn` or `Type`"}
          - anyOf: [{path: keys(), notEquals: Arn}, {path: keys(), notEquals: Type}]
            message: "`Arn` and `Type` cannot both be set"
      - path: "*.Properties"
        anyOf: [{path: keys(), notEquals: State}, {path: keys(), notEquals: Enabled}]
        message: "`State` and `Enabled` cannot both be set"
      - path:
          - "[Type=Schedule].Properties.Schedule"
          - "[Type=ScheduleV2].Properties.ScheduleExpression"
          - "[Type=Kinesis].Properties.StartingPosition"
          - "[Type=DynamoDB].Properties.StartingPosition"
          - "[Type=MSK].Properties.StartingPosition"
          - "[Type=SelfManagedKafka].Properties.KafkaBootstrapServers"
        exists: true
      - path: ["[Type=SelfManagedKafka].Properties.Topics[1]", "[Type=MQ].Properties.Queues[1]"]
        exists: false
        message: an event reads one topic or queue
      - path: "[Type=Cognito].Properties.Trigger"
        in: [
          CreateAuthChallenge, CustomEmailSender, CustomMessage, CustomSMSSender, DefineAuthChallenge, PostAuthentication,
          PostConfirmation, PreAuthentication, PreSignUp, PreTokenGeneration, UserMigration, VerifyAuthChallengeResponse,
        ]
        message: "a user pool has no trigger `{value}`"
      - path: "[Type=HttpApi].Properties"
        anyOf: [{path: [Path, Method], exists: true}, {path: [Path, Method], exists: false}, {path: Path, exists: true, equals: $default}]
        message: an `HttpApi` event has both `Path` and `Method`, or neither
      - path: "[Type=Api].Properties.Method"
        matches: (?i)^(any|get|head|post|put|patch|delete|options|x-amazon-apigateway-any-method)$
        message: "`{value}` is no method of HTTP"
      - path: "[Type=Api].Properties.RequestParameters[*]"
        anyOf: [&parameter {matches: '^method\.request\.(querystring|path|header)\.'}, {some: keys(), allOf: [*parameter]}]
        message: a request parameter is `method.request.querystring.NAME`, or the same with `path` or `header`
      - path: "[Type=Api].Properties.Auth"
        anyOf: [{path: OverrideApiAuth, equals: false}, {some: keys(), in: [Authorizer, ApiKeyRequired, ResourcePolicy]}]
        message: "`OverrideApiAuth` needs `Authorizer`, `ApiKeyRequired` or `ResourcePolicy`"

  - id: cfn-sam-event
    match: {kind: AWS::Serverless::Function}
    each:
      - Properties.Events[Type=MQ].Properties.SourceAccessConfigurations
      - Properties.Events[Type=DocumentDB].Properties.SourceAccessConfigurations
    validate:
      - {some: "[*].Type", equals: BASIC_AUTH, message: this event needs an item of the `Type` `BASIC_AUTH`}
      - {path: "[*].Type", in: [BASIC_AUTH, VIRTUAL_HOST], unique: true}
      - {path: "[*].URI", exists: true}

  - id: cfn-sam-event
    match: {kind: AWS::Serverless::Function}
    each: Properties.Events[Type=SelfManagedKafka].Properties.SourceAccessConfigurations
    validate:
      - anyOf:
          - {path: "[*].Type", notIn: [VPC_SUBNET, VPC_SECURITY_GROUP]}
          - allOf: [{some: "[*].Type", equals: VPC_SUBNET}, {some: "[*].Type", equals: VPC_SECURITY_GROUP}]
        message: "`VPC_SUBNET` and `VPC_SECURITY_GROUP` come together"
      - {path: ["[*].Type", "[*].URI"], exists: true}
