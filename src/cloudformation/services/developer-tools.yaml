rules:
  - id: cfn-pipeline
    match: {kind: AWS::CodePipeline::Pipeline}
    each: Properties
    project:
      made: Stages[*].Actions[*].OutputArtifacts[*].Name
    validate:
      - path: Stages[0].Actions[*].ActionTypeId.Category
        equals: Source
        message: "the first stage has only `Source` actions, and no `{value}`"
      - {path: "Stages[*].Name", unique: true, message: "two stages are named `{value}`"}
      - {path: "Stages[*]", allOf: [{path: "Actions[*].Name", unique: true}], message: "two actions of a stage are named `{value}`"}
      - {path: "Stages[*].Actions[*].OutputArtifacts[*].Name", unique: true, message: "two actions make the artifact `{value}`"}
      - {path: "Stages[*].Actions[*].InputArtifacts[*].Name", in: {ref: made}, message: "no action makes the artifact `{value}`"}
      - path: Stages[*].Actions[*]
        allOf:
          - anyOf: [{path: ActionTypeId.Category, notIn: [Source, Approval]}, {path: "InputArtifacts[0]", exists: false}]
            message: a `Source` or `Approval` action takes no input artifact
          - anyOf: [{path: ActionTypeId.Category, notEquals: Source}, {path: "OutputArtifacts[0]", exists: true}]
            message: a `Source` action needs an output artifact
          - anyOf: [{path: ActionTypeId.Provider, notEquals: CodeBuild}, {path: "InputArtifacts[0]", exists: true}]
            message: a CodeBuild action needs an input artifact

  - id: cfn-pipeline
    match: {kind: AWS::CodePipeline::Pipeline}
    project:
      first: Properties.Stages[0].Name
    validate:
      - path: Properties.Stages[*]
        anyOf: [{path: Name, in: {ref: first}}, {path: "Actions[*].ActionTypeId.Category", notEquals: Source}]
        message: only the first stage has `Source` actions

  - id: cfn-pipeline
    match: {kind: AWS::CodeBuild::Project}
    validate:
      - path: ["Properties[Type=S3].Location", "Properties.SecondarySources[Type=S3].Location", "Properties.SecondaryArtifacts[Type=S3].Location"]
        exists: true
        help: name the bucket
