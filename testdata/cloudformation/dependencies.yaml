Conditions:
  IsHome: !Equals [!Ref AWS::Region, eu-west-1]
Resources:
  First: {Type: AWS::SQS::Queue, DependsOn: Second}
  Second: {Type: AWS::SQS::Queue, Properties: {QueueName: !GetAtt Third.QueueName}}
  Third: {Type: AWS::SQS::Queue, Properties: {QueueName: !Sub "${First}"}}  # cfn-circular-dependency
  Here: {Type: AWS::SQS::Queue, Properties: {QueueName: !If [IsHome, !Ref There, a]}}
  There: {Type: AWS::SQS::Queue, Properties: {QueueName: !If [IsHome, b, !Ref Here]}}
  Lost: {Type: AWS::SQS::Queue, DependsOn: [Here, Nowhere]}  # cfn-undefined-reference
  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Statement: {Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: ecs.amazonaws.com}}}
  TakesAName: {Type: AWS::ECS::TaskDefinition, Properties: {TaskRoleArn: !Ref Role, ExecutionRoleArn: !Ref Role}}
  ByPattern: {Type: AWS::Lambda::Function, Properties: {Role: !Ref Role, Code: {}}}  # cfn-ref-is-no-arn
  ByDocumentation: {Type: AWS::Events::Rule, Properties: {ScheduleExpression: rate(1 day), Targets: [{Id: a, Arn: !Ref Here}]}}  # cfn-ref-is-no-arn
  Topic: {Type: AWS::SNS::Topic}
  RefIsAnArn: {Type: AWS::SNS::Subscription, Properties: {TopicArn: !Ref Topic, Protocol: sqs, Endpoint: !GetAtt Here.Arn}}
