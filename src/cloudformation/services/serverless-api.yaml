rules:
  - id: cfn-sam-api
    match: {kind: &apis [AWS::Serverless::Api, AWS::Serverless::HttpApi]}
    each: Properties
    project:
      authorizers: Auth.Authorizers.keys()
    validate:
      - anyOf: [{path: keys(), notEquals: DefinitionBody}, {path: keys(), notEquals: DefinitionUri}]
        message: "`DefinitionBody` and `DefinitionUri` cannot both be set"
      - path: Auth.DefaultAuthorizer
        anyOf: [{in: {ref: authorizers}}, {equals: AWS_IAM}]
        message: "`Authorizers` has none named `{value}`"
      - path: Domain.Route53
        anyOf: [{path: HostedZoneId, exists: true}, {path: HostedZoneName, exists: true}]
        message: "`Route53` needs `HostedZoneId` or `HostedZoneName`"
      - path: Cors
        anyOf: [{path: AllowCredentials, equals: false}, {path: AllowOrigin, exists: true, notEquals: "'*'"}]
        message: "`AllowCredentials` needs an `AllowOrigin` other than `'*'`"
      - path: EndpointConfiguration
        anyOf: [{path: keys(), notEquals: VPCEndpointIds}, {path: keys(), notEquals: VpcEndpointIds}]
        message: "`VPCEndpointIds` and `VpcEndpointIds` cannot both be set"

  - id: cfn-sam-api
    match: {kind: *apis, where: [{some: Properties.keys(), equals: DefinitionUri}]}
    validate:
      - path: Properties.keys()
        notIn: [Auth, Cors, CorsConfiguration, GatewayResponses, Models]
        message: "SAM cannot write `{value}` into a definition at `DefinitionUri`"
        help: include the definition in `DefinitionBody`, with `AWS::Include`
      - {path: Properties.MergeDefinitions, equals: false, message: "`MergeDefinitions` needs a `DefinitionBody`"}

  - id: cfn-sam-api
    match: {kind: AWS::Serverless::HttpApi, where: [{some: Properties.keys(), equals: DefinitionUri}]}
    validate:
      - path: Properties.keys()
        notIn: [Description, DisableExecuteApiEndpoint, Name, Tags]
        message: "SAM cannot write `{value}` into a definition at `DefinitionUri`"

  - id: cfn-sam-api
    match: {kind: AWS::Serverless::HttpApi}
    validate:
      - path: Properties.Auth.Authorizers.*
        anyOf: [{path: FunctionArn, exists: true}, {path: [JwtConfiguration, IdentitySource], exists: true}]
        message: an authorizer needs a `FunctionArn`, or else `JwtConfiguration` and `IdentitySource`

  - id: cfn-sam-api
    match: {kind: AWS::Serverless::WebSocketApi}
    each: Properties
    validate:
      - {path: Routes.*, exists: true, message: a WebSocket API needs a route}
      - path: Routes.keys()
        matches: '^([[:alnum:]]+|\$(connect|disconnect|default))$'
        message: "a route is `$connect`, `$disconnect`, `$default` or letters and digits, not `{value}`"
      - {path: StageName, notEquals: $default, message: a WebSocket API has no stage `$default`}
      - anyOf: [{path: Auth, exists: false}, {path: 'Routes["$connect"]', exists: true}]
        message: "`Auth` works on the route `$connect`, which this API lacks"
      - path: Auth
        allOf:
          - {anyOf: [{path: AuthType, notEquals: CUSTOM}, {path: AuthArn, exists: true}], message: "`CUSTOM` needs an `AuthArn`"}
          - {anyOf: [{path: AuthType, equals: CUSTOM}, {path: keys(), equals: AuthType}], message: only `CUSTOM` takes further settings}
