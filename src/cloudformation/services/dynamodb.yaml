rules:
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

  - id: cfn-dynamodb
    match: {kind: [AWS::DynamoDB::Table, AWS::DynamoDB::GlobalTable]}
    each: Properties
    project:
      defined: AttributeDefinitions[*].AttributeName
      keys:
        - KeySchema[*].AttributeName
        - GlobalSecondaryIndexes[*].KeySchema[*].AttributeName
        - LocalSecondaryIndexes[*].KeySchema[*].AttributeName
    validate:
      - path: AttributeDefinitions[*].AttributeName
        # A key that is not defined has its own finding.
        anyOf: [{in: {ref: keys}}, {some: "$.Properties.**.KeySchema[*].AttributeName", notIn: {ref: defined}}]
        message: "`{value}` is defined, but is no key of the table or of an index"
        help: DynamoDB takes definitions only for keys
      - {path: "AttributeDefinitions[*].AttributeType", in: [S, "N", B]}
      - {path: "KeySchema[0].KeyType", notEquals: RANGE, message: the first key of a table is its `HASH` key}
      - {path: "KeySchema[1].KeyType", notEquals: HASH, message: the second key of a table is its `RANGE` key}
      - path: ["GlobalSecondaryIndexes[*].IndexName", "LocalSecondaryIndexes[*].IndexName"]
        unique: true
        message: "two indexes are named `{value}`"

  - id: cfn-dynamodb
    match: {kind: AWS::DynamoDB::Table, where: [{path: Properties.BillingMode, notEquals: PAY_PER_REQUEST}]}
    validate:
      - path: [Properties.ProvisionedThroughput, "Properties.GlobalSecondaryIndexes[*].ProvisionedThroughput"]
        exists: true
        allOf: [{path: [ReadCapacityUnits, WriteCapacityUnits], ge: 1}]
        help: a table is provisioned unless its `BillingMode` is `PAY_PER_REQUEST`

  - id: cfn-dynamodb
    match: {kind: AWS::DynamoDB::Table, where: [{path: Properties.BillingMode, equals: PAY_PER_REQUEST}]}
    each: [Properties.ProvisionedThroughput, "Properties.GlobalSecondaryIndexes[*].ProvisionedThroughput"]
    validate:
      - path: [ReadCapacityUnits, WriteCapacityUnits]
        equals: 0
        message: a table that is paid per request has no provisioned throughput
