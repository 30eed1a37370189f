rules:
  - id: cfn-api-gateway
    match: {kind: AWS::ApiGateway::RestApi, where: [{path: [Properties.Body, Properties.BodyS3Location], exists: false}]}
    validate:
      - {path: Properties.Name, exists: true, help: only an API with an OpenAPI definition can do without}

  - id: cfn-api-gateway
    match: {kind: [AWS::ApiGateway::Method, AWS::ApiGateway::Stage, AWS::ApiGateway::Resource]}
    project:
      api: Properties.RestApiId.target().key()
    validate:
      - path:
          - Properties.AuthorizerId.target().Properties.RestApiId.target().key()
          - Properties.DeploymentId.target().Properties.RestApiId.target().key()
          - Properties.ResourceId.target().Properties.RestApiId.target().key()
          - Properties.ParentId.target().Properties.RestApiId.target().key()
        equals: {ref: api}
        message: "this belongs to `{value}`, which is another API"

  - id: cfn-api-gateway
    match: {kind: AWS::ApiGateway::Method, where: [{path: Properties.AuthorizationType, equals: CUSTOM}]}
    validate:
      - {path: Properties.AuthorizerId, exists: true}
      - path: Properties.AuthorizerId.target().Properties.Type
        notEquals: COGNITO_USER_POOLS
        message: an authorizer of user pools needs the `AuthorizationType` `COGNITO_USER_POOLS`

  - id: cfn-api-gateway
    match: {kind: AWS::ApiGateway::Method, where: [{path: Properties.AuthorizationType, equals: COGNITO_USER_POOLS}]}
    validate:
      - {path: Properties.AuthorizerId, exists: true}
      - path: Properties.AuthorizerId.target().Properties.Type
        notIn: [TOKEN, REQUEST]
        message: a Lambda authorizer needs the `AuthorizationType` `CUSTOM`

  - id: cfn-api-gateway
    match: {kind: [AWS::ApiGateway::Authorizer, AWS::ApiGateway::Stage]}
    validate:
      - {path: Properties.AuthorizerResultTtlInSeconds, ge: 0, le: 3600}
      - path: Properties.MethodSettings[*]
        anyOf: [{path: ResourcePath, matches: ^/}, {path: keys(), in: [ResourcePath, HttpMethod]}]
        message: "`ResourcePath` starts with `/`; all resources are `/*`"
