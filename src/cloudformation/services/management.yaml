rules:
  - id: cfn-ssm-document
    match: {kind: AWS::SSM::Document, where: [{path: Properties.DocumentType, in: [Command, Automation, Session]}]}
    each: Properties.Content
    validate:
      - anyOf: [{path: schemaVersion, exists: true}, {matches: .}]
        message: a document needs a `schemaVersion`
      - {path: ["mainSteps[*].name", "mainSteps[*].action"], exists: true}
      - {path: "mainSteps[*].name", unique: true, message: "two steps are named `{value}`"}

  - id: cfn-guardduty
    match: {kind: AWS::GuardDuty::Detector, where: [{some: Properties.keys(), equals: Features}]}
    validate:
      - {path: Properties.keys(), notEquals: DataSources, message: "`DataSources` and `Features` cannot both be set"}
