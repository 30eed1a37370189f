Resources:
  Site:
    Type: AWS::CloudFront::Distribution
    Properties:
      DistributionConfig:
        Enabled: true
        Origins: [{Id: a, DomainName: a.example.com, S3OriginConfig: {}}]
        DefaultCacheBehavior: {TargetOriginId: a, ViewerProtocolPolicy: allow-all, CachePolicyId: p}
        CacheBehaviors: [{PathPattern: /b, TargetOriginId: b, ViewerProtocolPolicy: allow-all, CachePolicyId: p}]  # cfn-cloudfront-origin
  UnknownOrigin:
    Type: AWS::CloudFront::Distribution
    Properties:
      DistributionConfig:
        Enabled: true
        Origins: [{Id: !Ref AWS::StackName, DomainName: a.example.com, S3OriginConfig: {}}]
        DefaultCacheBehavior: {TargetOriginId: a, ViewerProtocolPolicy: allow-all, CachePolicyId: p}
  Alarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      ComparisonOperator: GreaterThanThreshold
      EvaluationPeriods: 1
      Threshold: 1
      Metrics:
        - {Id: a, MetricStat: {Stat: Sum, Period: "20", Metric: {Namespace: Shop}}}
        - {Id: b, MetricStat: {Stat: Sum, Period: 20, Metric: {Namespace: !Ref AWS::StackName}}}
        - {Id: c, MetricStat: {Stat: Sum, Period: 20, Metric: {Namespace: AWS/SQS}}}  # cfn-alarm-period
        - {Id: d, MetricStat: {Stat: Sum, Period: 45, Metric: {Namespace: AWS/SQS}}}  # cfn-alarm-period
  Inline:
    Type: AWS::Lambda::Function
    Properties:
      Handler: index.run
      Role: !ImportValue role
      Runtime: ruby3.3  # cfn-inline-code-runtime
      Code: {ZipFile: !Sub "puts '${AWS::Region}'"}
  Branches:
    Type: AWS::StepFunctions::StateMachine
    Properties:
      RoleArn: !ImportValue role
      Definition:
        StartAt: Both
        States:
          Both:
            Type: Parallel
            Next: Done
            Branches:
              - StartAt: One
                States:
                  One: {Type: Pass, Parameters: {Next: data}, Next: Done}  # cfn-state-name
          Done: {Type: Succeed}
  InAString:
    Type: AWS::StepFunctions::StateMachine
    Properties:
      RoleArn: !ImportValue role
      DefinitionString: !Sub '{"StartAt": "A", "States": {"A": {"Type": "Task", "Resource": "${Inline.Arn}", "Next": "B"}}}'  # cfn-state-name
  Policy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - {Effect: Allow, Action: ["s3:Get*"], Resource: !Ref Site, Condition: {Bool: {"aws:SecureTransport": true}}}
          - {Efect: Allow, Action: "*", Resource: "*"}  # cfn-iam-policy
          - {Effect: Deny, Action: "*"}  # cfn-iam-policy
          - {Effect: Deny, Action: GetObject, Resource: "*"}  # cfn-iam-policy
