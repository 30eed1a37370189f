Parameters:
  Stage: {Type: String, AllowedValues: [test, live]}
  Size: {Type: String}
  Delay: {Type: Number, Default: 901}
  Optional: {Type: String, Default: ""}
Rules:
  LiveIsLarge:
    RuleCondition: !Equals [!Ref Stage, live]
    Assertions: [{Assert: !Contains [[large, huge], !Ref Size]}]
Conditions:
  IsLive: !Equals [!Ref Stage, live]
  IsTest: {Fn::Equals: [test, {Ref: Stage}]}
  IsSmall: !Equals [!Ref Size, small]
  N: !Not [!Condition IsLive]
  IsLiveAtHome: !And [{Condition: IsLive}, !Equals [!Ref AWS::Region, eu-west-1]]
  HasOptional: !Not [!Equals [!Ref Optional, ""]]
  Circle: !Not [!Condition Circle]  # cfn-circular-dependency
  Early: !Equals [!Ref Live, a]  # cfn-undefined-reference
  Lonely: !Or [!Condition IsLive]  # cfn-function-argument
  Bare: IsLive  # cfn-function-argument
Resources:
  Live: {Type: AWS::SQS::Queue, Condition: IsLive, Properties: {DelaySeconds: !If [N, 901, 1]}}
  EitherStage: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: !If [IsLive, 1, !If [IsTest, 2, 901]]}}
  Asserted: {Type: AWS::SQS::Queue, Condition: IsLive, Properties: {DelaySeconds: !If [IsSmall, 901, 1]}}
  Reachable: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: !If [IsSmall, 901, 1]}}  # schema-range
  Defaulted: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: !Ref Delay}}  # schema-range?
  Guarded: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: !If [HasOptional, !Ref Optional, !Ref AWS::NoValue]}}
  Untaken: {Type: AWS::SQS::Queue, Condition: N, Properties: {QueueName: !If [N, a, !Ref Nothing]}}  # cfn-undefined-reference
  Undeclared: {Type: AWS::SQS::Queue, Condition: IsLife}  # cfn-undefined-condition
  Implied: {Type: AWS::SQS::Queue, Condition: IsLiveAtHome, DependsOn: Live}
  Perhaps: {Type: AWS::SQS::Queue, DependsOn: [Live]}  # cfn-conditional-reference?
  Never: {Type: AWS::SQS::Queue, Condition: IsTest, DependsOn: Live}  # cfn-undefined-reference
Outputs:
  InBranch: {Value: !If [IsTest, none, !Ref Live]}
