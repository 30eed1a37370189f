Parameters:
  Stage: {Type: String, AllowedValues: [dev, test, live]}
  Size: {Type: String, AllowedValues: [small, large]}
Conditions: {IsLive: !Equals [!Ref Stage, live]}
Rules: {NoTest: {Assertions: [{Assert: !Not [!Equals [!Ref Stage, test]]}]}}
Mappings:
  Delay: {dev: {small: 5, large: 6}, live: {small: 7, large: 5000}}
  Sparse: {dev: {small: 5}}
Resources:
  Small: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: !FindInMap [Delay, !Ref Stage, small]}}
  Large: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: !FindInMap [Delay, !Ref Stage, large]}}  # schema-range
  Both: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: !FindInMap [Delay, !Ref Stage, !Ref Size]}}  # schema-range
  Guarded: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: !If [IsLive, 1, !FindInMap [Delay, !Ref Stage, large]]}}
  Missing: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: !FindInMap [Sparse, !Ref Stage, small]}}  # cfn-mapping-key
---
Mappings:
  Regions: {eu-west-1: {Image: a}, t3.micro: {Image: b}, eu_west: {Image: c}}  # cfn-mapping-name
Conditions:
  Imported: !Equals [!ImportValue stage, live]  # cfn-misplaced-function
Resources:
  Jobs: {Type: AWS::SQS::Queue}
  Alerts: {Type: AWS::SNS::Topic, Properties: {TopicName: !ImportValue {Fn::Sub: "${Jobs}-topic"}}}  # cfn-misplaced-function
