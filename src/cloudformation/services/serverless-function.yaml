rules:
  - id: cfn-sam-properties
    match: {kind: AWS::Serverless::Function, where: [{path: Properties.PackageType, notEquals: Image}]}
    validate:
      - {path: Properties.keys(), notIn: [ImageUri, ImageConfig], message: "`{value}` needs `PackageType: Image`"}

  - id: cfn-sam-properties
    match:
      kind: AWS::Serverless::Function
      where: [{path: Properties.PackageType, notEquals: Image}, {path: Properties.ImageUri, exists: false}]
    validate:
      - path: [Properties.Runtime, Properties.Handler]
        exists: true
        help: a function that is packed as a zip needs it, here or in `Globals`

  - id: cfn-sam-properties
    match: {kind: AWS::Serverless::Function, where: [{path: Properties.PackageType, equals: Image}]}
    validate:
      - {path: Properties.keys(), notIn: [Runtime, Handler], message: "a function from an image takes no `{value}`, not from `Globals` either"}
      - {path: "Properties.Layers[*]", exists: false, message: a function from an image takes no layers}
      - anyOf: [{path: Properties.ImageUri, exists: true}, {path: Metadata, exists: true}]
        message: a function from an image needs an `ImageUri`, or `Metadata` from which `sam build` makes one

  - id: cfn-sam-properties
    match: {kind: [AWS::Serverless::Function, AWS::Serverless::StateMachine], where: [{path: Properties.AutoPublishAlias, exists: false}]}
    validate:
      - path: Properties.keys()
        notIn: [ProvisionedConcurrencyConfig, VersionDeletionPolicy]
        message: "`{value}` needs `AutoPublishAlias`"
      - path: Properties.DeploymentPreference
        allOf: [{path: Enabled, exists: true, equals: false}]
        message: "`DeploymentPreference` needs `AutoPublishAlias`"

  - id: cfn-sam-properties
    match: {kind: AWS::Serverless::Function, where: [{path: Properties.TenancyConfig, exists: true}]}
    validate:
      - path: Properties.keys()
        notIn: [FunctionUrlConfig, ProvisionedConcurrencyConfig, SnapStart]
        message: "`{value}` does not work with `TenancyConfig`"
      - {path: Properties.Events.*.Type, in: [Api, HttpApi], message: "an event of the type `{value}` does not work with `TenancyConfig`"}

  - id: cfn-sam-properties
    match: {kind: AWS::Serverless::Function, where: [{path: Properties.CapacityProviderConfig, exists: true}]}
    validate:
      - path: Properties.keys()
        notIn: [ProvisionedConcurrencyConfig, VpcConfig]
        message: "`{value}` does not work with `CapacityProviderConfig`"

  - id: cfn-sam-properties
    match: {kind: AWS::Serverless::Function}
    each: Properties
    validate:
      - path: EventInvokeConfig.DestinationConfig.*
        anyOf: [{path: Destination, exists: true}, {path: Type, exists: true, in: [SQS, SNS]}]
        message: SAM makes only a queue or a topic itself, so this needs a `Destination`
      - path: DeploymentPreference
        anyOf: [{path: Type, exists: true}, {path: Enabled, exists: true, equals: false}]
        message: "`DeploymentPreference` needs a `Type`"
      - {path: Tags.keys(), notEquals: "lambda:createdBy", message: "SAM sets the tag `{value}` itself"}

  - id: cfn-sam-properties
    match: {kind: AWS::Serverless::*}
    validate:
      - path: [Properties.CodeUri, Properties.ContentUri, Properties.DefinitionUri]
        anyOf: [{not: {matches: "^s3:"}}, {matches: "^s3://[^/]+/."}]
        message: "`{value}` must be `s3://BUCKET/KEY`, or a local path"

  - id: cfn-sam-properties
    match: {kind: AWS::Serverless::StateMachine}
    each: Properties
    validate:
      - anyOf: [{path: Definition, exists: true}, {path: DefinitionUri, exists: true}]
        message: a state machine needs `Definition` or `DefinitionUri`
      - anyOf: [{path: keys(), notEquals: Definition}, {path: keys(), notEquals: DefinitionUri}]
        message: "`Definition` and `DefinitionUri` cannot both be set"
      - anyOf: [{path: keys(), notEquals: Role}, {path: keys(), notEquals: Policies}]
        message: "`Role` and `Policies` cannot both be set"

  - id: cfn-sam-properties
    match: {kind: [AWS::Serverless::Application, AWS::Serverless::CapacityProvider]}
    validate:
      - {path: [Properties.Location.ApplicationId, Properties.Location.SemanticVersion], notEquals: ""}
      - path: Properties.InstanceRequirements
        anyOf: [{path: keys(), notEquals: AllowedTypes}, {path: keys(), notEquals: ExcludedTypes}]
        message: "`AllowedTypes` and `ExcludedTypes` cannot both be set"

  - id: cfn-sam-properties
    match: {kind: AWS::Serverless::Connector}
    validate:
      - {path: "Properties.Permissions[0]", exists: true, message: a connector needs `Read` or `Write` in its `Permissions`}
      - path: [Properties.Source, Properties.Destination]
        anyOf: [{path: Id, exists: true}, {path: Type, exists: true}, {path: "[0]", exists: true}]
        message: each end of a connector needs an `Id`, or a `Type` with what identifies the resource
