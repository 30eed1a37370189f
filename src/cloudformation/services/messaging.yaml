rules:
  - id: cfn-queue
    match: {kind: AWS::SQS::Queue, where: [{path: Properties.FifoQueue, equals: true}]}
    validate:
      - {path: Properties.QueueName, matches: '\.fifo$', message: the name of a FIFO queue ends with `.fifo`}
      - path: Properties.RedrivePolicy.deadLetterTargetArn.target().Properties
        anyOf: [{path: FifoQueue, exists: true, equals: true}, {path: ServiceToken, exists: true}, {path: TemplateURL, exists: true}]
        message: the dead-letter queue of a FIFO queue must be one too

  - id: cfn-queue
    match: {kind: AWS::SQS::Queue, where: [{path: Properties.FifoQueue, notEquals: true}]}
    validate:
      - {path: Properties.QueueName, not: {matches: '\.fifo$'}, message: "a name that ends with `.fifo` needs `FifoQueue: true`"}
      - path: Properties.keys()
        notIn: [ContentBasedDeduplication, DeduplicationScope, FifoThroughputLimit]
        message: "`{value}` needs `FifoQueue: true`"
      - path: Properties.RedrivePolicy.deadLetterTargetArn.target().Properties.FifoQueue
        equals: false
        message: a standard queue cannot have a FIFO queue for its dead letters

  - id: cfn-queue
    match: {kind: AWS::SQS::Queue}
    validate:
      - path: Properties.QueueName
        matches: '^[\w-]*(\.fifo)?$'
        message: "a queue's name has letters, digits, `-` and `_`, unlike `{value}`"

  - id: cfn-queue
    match: {kind: AWS::SNS::Topic, where: [{path: Properties.FifoTopic, equals: true}]}
    validate:
      - {path: Properties.TopicName, matches: '\.fifo$', message: the name of a FIFO topic ends with `.fifo`}

  - id: cfn-schedule
    match: {kind: [AWS::Events::Rule, AWS::Scheduler::Schedule, AWS::Serverless::Function, AWS::Serverless::StateMachine]}
    each:
      - Properties.ScheduleExpression
      - Properties.Events[Type=Schedule].Properties.Schedule
      - Properties.Events[Type=ScheduleV2].Properties.ScheduleExpression
    validate:
      - matches: '^((rate|cron|at) ?\(.*\))?$'
        message: "a schedule is `rate(…)` or `cron(…)`, not `{value}`"
      - anyOf: [{not: {matches: '^rate\(.*\)$'}}, {matches: '^rate\( *0*[1-9]\d* +(minute|hour|day)s? *\)$'}]
        message: "a rate is a whole number of minutes, hours or days, unlike `{value}`"
      - anyOf: [{not: {matches: '^cron\(.*\)$'}}, {matches: '^cron\( *(\S+ +){5}\S+ *\)$'}]
        message: "`{value}` needs six fields"
        help: they are minutes, hours, day of the month, month, day of the week and year
      - anyOf:
          - not: {matches: '^cron\( *(\S+ +){5}\S+ *\)$'}
          - matches: '^cron\( *\S+ +\S+ +(\? +\S+ +[^? ]+|[^? ]+ +\S+ +\?) '
        message: "`{value}` needs a `?` for either the day of the month or the day of the week"
      - not: {matches: '^cron\( *(([6-9]\d|\d{3,}) |\S+ +(2[4-9]|[3-9]\d|\d{3,}) )'}
        message: "`{value}` has a minute above 59 or an hour above 23"

  - id: cfn-schedule
    match: {kind: [AWS::Events::Rule, AWS::Serverless::Function, AWS::Serverless::StateMachine]}
    each: [Properties.ScheduleExpression, "Properties.Events[Type=Schedule].Properties.Schedule"]
    validate:
      - not: {matches: '^rate\((1 (minute|hour|day)s|([2-9]|\d\d+) (minute|hour|day))\)$'}
        message: "the unit of `{value}` must be singular for 1, and plural for more"
      - {not: {matches: '^at\('}, message: "only EventBridge Scheduler takes `at(…)`"}

  - id: cfn-schedule
    match: {kind: AWS::Events::Rule}
    validate:
      - {path: "Properties.Targets[*].Id", unique: true, message: "two targets have the id `{value}`"}
