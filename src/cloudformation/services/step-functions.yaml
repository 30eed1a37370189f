rules:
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

  - id: cfn-state-machine
    match: {kind: [AWS::StepFunctions::StateMachine, AWS::Serverless::StateMachine]}
    each: [Properties.Definition, Properties.DefinitionString.json()]
    nested: ["States.*.Branches[*]", States.*.ItemProcessor, States.*.Iterator]
    validate:
      - {path: [StartAt, States], exists: true}
      - {path: States.*.Type, exists: true}
      - path: States.*.Type
        anyOf: [{in: [Task, Pass, Choice, Wait, Succeed, Fail, Parallel, Map]}, {matches: '\$\{'}]
        help: the types are `Task`, `Pass`, `Choice`, `Wait`, `Succeed`, `Fail`, `Parallel` and `Map`
        message: "a state cannot have the `Type` `{value}`"
      - path: ["States[Type=Task].Resource", "States[Type=Choice].Choices[0]", "States[Type=Parallel].Branches"]
        exists: true
      - path: ["States[Type=Task]", "States[Type=Pass]", "States[Type=Wait]", "States[Type=Parallel]", "States[Type=Map]"]
        allOf:
          - anyOf: [{path: Next, exists: true}, {path: End, exists: true, notEquals: false}]
            message: "a state needs `Next` or `End: true`"
          - anyOf: [{path: Next, exists: false}, {path: End, notEquals: true}]
            message: "a state cannot have both `Next` and `End: true`"
      - path: ["States[Type=Choice].keys()", "States[Type=Succeed].keys()", "States[Type=Fail].keys()"]
        notIn: [Next, End]
        message: "a `Choice`, `Succeed` or `Fail` state has no `{value}`"
      - path: States[Type=Wait]
        anyOf:
          - {path: Seconds, exists: true}
          - {path: SecondsPath, exists: true}
          - {path: Timestamp, exists: true}
          - {path: TimestampPath, exists: true}
        message: a `Wait` state needs `Seconds`, `Timestamp` or a path to one
      - path: States[Type=Map]
        anyOf: [{path: ItemProcessor, exists: true}, {path: Iterator, exists: true}]
        message: a `Map` state needs an `ItemProcessor`
      - {path: ["States.*.Retry[*].ErrorEquals", "States.*.Catch[*].ErrorEquals", "States.*.Catch[*].Next"], exists: true}
