rules:
  # Those that Lambda had stopped creating by 2026-12-17, the date of the bundled schemas.
  - id: cfn-retired-runtime
    match: &functions {kind: [AWS::Lambda::Function, AWS::Serverless::Function]}
    validate:
      - path: Properties.Runtime
        notIn: [
          dotnetcore1.0, dotnetcore2.0, dotnetcore2.1, dotnetcore3.1, go1.x, java8, nodejs, nodejs4.3, nodejs4.3-edge,
          nodejs6.10, nodejs8.10, nodejs10.x, nodejs12.x, nodejs14.x, provided, python2.7, python3.6, python3.7, ruby2.5, ruby2.7,
        ]
        message: "Lambda no longer creates functions with `{value}`"
        help: move to a current runtime; that for Go and other compiled code is `provided.al2023`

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

  - id: cfn-lambda
    match: *functions
    validate:
      - path: Properties.Environment.Variables.keys()
        notIn: [
          _HANDLER, _X_AMZN_TRACE_ID, AWS_ACCESS_KEY, AWS_ACCESS_KEY_ID, AWS_DEFAULT_REGION, AWS_EXECUTION_ENV,
          AWS_LAMBDA_FUNCTION_MEMORY_SIZE, AWS_LAMBDA_FUNCTION_NAME, AWS_LAMBDA_FUNCTION_VERSION,
          AWS_LAMBDA_INITIALIZATION_TYPE, AWS_LAMBDA_LOG_GROUP_NAME, AWS_LAMBDA_LOG_STREAM_NAME, AWS_LAMBDA_RUNTIME_API,
          AWS_REGION, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN, LAMBDA_RUNTIME_DIR, LAMBDA_TASK_ROOT,
        ]
        message: "Lambda sets `{value}` itself, and refuses it here"
      - path: Properties.Timeout
        anyOf: [{le: 1800}, {path: $.Properties.CapacityProviderConfig, exists: true}]
        message: only a function with a `CapacityProviderConfig` can have a `Timeout` of {value} seconds
      - path: Properties.LoggingConfig
        anyOf: [{path: LogFormat, notEquals: Text}, {path: keys(), notIn: [ApplicationLogLevel, SystemLogLevel]}]
        message: a log level needs the `LogFormat` `JSON`
      - path: Properties.Runtime
        anyOf: [{path: $.Properties.SnapStart.ApplyOn, notEquals: PublishedVersions}, {not: {matches: '^(python3\.(8|9|10|11)|dotnet6|java8\.al2)$'}}]
        message: "SnapStart does not work with `{value}`"

  - id: cfn-lambda
    match: {kind: AWS::Lambda::Function, where: [{path: Properties.PackageType, equals: Image}]}
    validate:
      - {path: Properties.keys(), notIn: [Handler, Runtime], message: "a function from an image takes no `{value}`"}
      - {path: "Properties.Layers[*]", exists: false, message: a function from an image takes no layers}

  - id: cfn-lambda
    match:
      kind: AWS::Lambda::Function
      where: [{path: Properties.PackageType, notEquals: Image}, {some: Properties.Code.keys(), in: [S3Bucket, ZipFile]}]
    validate:
      - {path: Properties.Handler, exists: true, help: only a function from an image can do without}
      - anyOf: [{path: Properties.Runtime, exists: true}, {path: Properties.Code.ZipFile, exists: true}]
        message: a function that is packed as a zip needs a `Runtime`

  - id: cfn-event-source
    match: {kind: AWS::Lambda::EventSourceMapping, where: [{path: Properties.EventSourceArn.target().Type, equals: AWS::SQS::Queue}]}
    project:
      timeout: Properties.FunctionName.target().Properties.Timeout
    validate:
      - path: Properties.EventSourceArn.target().Properties
        anyOf:
          - {path: VisibilityTimeout, exists: true, ge: {ref: timeout}}
          - allOf: [{path: VisibilityTimeout, exists: false}, {path: $.Properties.FunctionName.target().Properties.Timeout, le: 30}]
        message: &too-short the queue's `VisibilityTimeout`, 30 by default, cannot be below the function's `Timeout`
      - path: Properties.BatchSize
        anyOf: [{le: 10}, {path: $.Properties.EventSourceArn.target().Properties.FifoQueue, equals: false}]
        message: &fifo-batch a batch from a FIFO queue has at most 10 messages
      - path: Properties.BatchSize
        anyOf: [{le: 10}, {path: $.Properties.MaximumBatchingWindowInSeconds, exists: true, ge: 1}]
        message: a batch of more than 10 messages needs `MaximumBatchingWindowInSeconds`

  - id: cfn-event-source
    match: {kind: AWS::Serverless::Function}
    each: Properties.Events[Type=SQS].Properties
    project:
      timeout: $.Properties.Timeout
    validate:
      - path: Queue.target().Properties
        anyOf:
          - {path: VisibilityTimeout, exists: true, ge: {ref: timeout}}
          - allOf: [{path: VisibilityTimeout, exists: false}, {path: $.Properties.Timeout, le: 30}]
        message: *too-short
      - anyOf: [{path: BatchSize, le: 10}, {path: Queue.target().Properties.FifoQueue, equals: false}]
        message: *fifo-batch

  - id: cfn-event-source
    match:
      kind: AWS::Lambda::EventSourceMapping
      where:
        - anyOf:
            - {path: Properties.EventSourceArn.target().Type, equals: AWS::SQS::Queue}
            - {path: Properties.EventSourceArn, matches: "^arn:[^:]*:sqs:"}
    validate:
      - {path: Properties.keys(), notEquals: StartingPosition, message: a queue has no `StartingPosition`}

  - id: cfn-event-source
    match:
      kind: AWS::Lambda::EventSourceMapping
      where:
        - anyOf:
            - {path: Properties.EventSourceArn.target().Type, in: [AWS::Kinesis::Stream, AWS::DynamoDB::Table]}
            - {path: Properties.EventSourceArn, matches: "^arn:[^:]*:(kinesis|dynamodb|kafka):"}
    validate:
      - {path: Properties.StartingPosition, exists: true, help: a stream is read from `TRIM_HORIZON` or `LATEST`}
