Parameters: {Stage: {Type: String}}
Conditions:
  IsLive: !Equals [!Ref Stage, live]
  IsDev: !Equals [!Ref Stage, dev]
  IsHome: !Equals [!Ref AWS::Region, home]
Resources:
  Live: {Type: AWS::SQS::Queue, Condition: IsLive, Properties: {QueueName: jobs}}
  Dev: {Type: AWS::SQS::Queue, Condition: IsDev, Properties: {QueueName: jobs}}
  Home: {Type: AWS::SQS::Queue, Condition: IsHome, Properties: {QueueName: jobs}}  # cfn-duplicate-resource?
  Always: {Type: AWS::SQS::Queue, Properties: {QueueName: jobs}}  # cfn-duplicate-resource
  Topic: {Type: AWS::SNS::Topic, Properties: {TopicName: jobs}}
  Store: {Type: AWS::S3::Bucket, Properties: {BucketName: !Sub "${Stage}-store"}}
  Again: {Type: AWS::S3::Bucket, Properties: {BucketName: !Join [-, [!Ref Stage, store]]}}  # cfn-duplicate-resource
  Imported: {Type: AWS::S3::Bucket, Properties: {BucketName: !ImportValue one}}
  AlsoImported: {Type: AWS::S3::Bucket, Properties: {BucketName: !ImportValue two}}
---
Resources:
  Net: {Type: AWS::EC2::VPC, Properties: {CidrBlock: 10.7.0.0/16}}
  More: {Type: AWS::EC2::VPCCidrBlock, Properties: {VpcId: !Ref Net, CidrBlock: 10.9.0.0/16}}
  Case2: {Type: AWS::EC2::Subnet, Properties: {VpcId: !Ref Net, CidrBlock: 10.7.0.0/23}}
  Case3: {Type: AWS::EC2::Subnet, Properties: {VpcId: !Ref Net, CidrBlock: 10.9.0.0/24}}
  Case4: {Type: AWS::EC2::Subnet, Properties: {VpcId: !Ref Net, CidrBlock: 10.7.1.0/24}}  # cfn-subnet-range
  Case5: {Type: AWS::EC2::Subnet, Properties: {VpcId: !Ref Net, CidrBlock: 10.8.0.0/24}}  # cfn-subnet-range
  Case6: {Type: AWS::EC2::Subnet, Properties: {VpcId: !Ref Net, CidrBlock: 10.7.5.0/30}}  # cfn-subnet-range
  Case7: {Type: AWS::EC2::Subnet, Properties: {VpcId: vpc-00000001, CidrBlock: 10.7.1.0/24}}
  Case8: {Type: AWS::EC2::VPCEndpoint, Properties: {VpcId: !Ref Net, ServiceName: a, PrivateDnsEnabled: true}}
  Case9: {Type: AWS::EC2::VPCEndpoint, Properties: {VpcId: !Ref Net, ServiceName: a}}
  Case10: {Type: AWS::EC2::VPCEndpoint, Properties: {VpcId: !Ref Net, ServiceName: a, PrivateDnsEnabled: true}}  # cfn-duplicate-resource
  Case11: {Type: AWS::Logs::SubscriptionFilter, Properties: {LogGroupName: a, FilterPattern: b, DestinationArn: !ImportValue c}}
  Case12: {Type: AWS::Logs::SubscriptionFilter, Properties: {LogGroupName: a, FilterPattern: b, DestinationArn: !ImportValue c}}
  Case13: {Type: AWS::Logs::SubscriptionFilter, Properties: {LogGroupName: a, FilterPattern: b, DestinationArn: !ImportValue c}}
  Case14: {Type: AWS::Logs::SubscriptionFilter, Properties: {LogGroupName: a, FilterPattern: b, DestinationArn: !ImportValue c}}
  Case15: {Type: AWS::Logs::SubscriptionFilter, Properties: {LogGroupName: a, FilterPattern: b, DestinationArn: !ImportValue c}}
  Case16: {Type: AWS::Logs::SubscriptionFilter, Properties: {LogGroupName: a, FilterPattern: b, DestinationArn: !ImportValue c}}  # cfn-duplicate-resource
