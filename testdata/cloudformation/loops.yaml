Transform: AWS::LanguageExtensions
Parameters:
  Teams: {Type: CommaDelimitedList}
Resources:
  Fn::ForEach::Queues:
    - Delay
    - [1, "9-01"]
    - Queue&{Delay}:
        Type: AWS::SQS::Queue
        Properties: {DelaySeconds: !Ref Delay}  # wrong-type
  Fn::ForEach::Topics:
    - Team
    - !Ref Teams
    - Topic${Team}:
        Type: AWS::SNS::Topic
        Properties: {TopicName: !Sub "${Team}", Title: a}  # unknown-field
  Counted: {Type: AWS::SQS::Queue, Properties: {MessageRetentionPeriod: !Length [a, b]}}  # schema-range
  Machine:
    Type: AWS::StepFunctions::StateMachine
    Properties:
      RoleArn: !ImportValue role
      DefinitionString: !ToJsonString {StartAt: B, States: {A: {Type: Task, End: true, Resource: !Ref Counted}}}  # cfn-state-name
Outputs:
  FromUnknownLoop: {Value: !Ref TopicSales}
  Fn::ForEach::Arns:
    - Name
    - [Queue1, Queue901]
    - ${Name}Arn: {Value: !GetAtt [!Ref Name, Arn]}
  Unrolled: {Value: !GetAtt Queue901.Url}  # cfn-unknown-attribute
