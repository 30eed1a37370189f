Parameters: {Subnet: {Type: AWS::EC2::Subnet::Id}}
Resources:
  Store: {Type: AWS::S3::Bucket}
  Jobs: {Type: AWS::SQS::Queue}
  Runner: {Type: AWS::IAM::Role, Properties: {AssumeRolePolicyDocument: {Statement: {Effect: Allow, Action: 'sts:AssumeRole', Principal: {Service: a}}}}}
  Net: {Type: AWS::EC2::VPC, Properties: {CidrBlock: 10.7.0.0/16}}
  Part: {Type: AWS::EC2::Subnet, Properties: {VpcId: !Ref Net, CidrBlock: 10.7.1.0/24}}
  Routes: {Type: AWS::EC2::RouteTable, Properties: {VpcId: !GetAtt Part.VpcId}}
  Case6: {Type: AWS::EC2::RouteTable, Properties: {VpcId: !Ref Part}}  # cfn-wrong-resource
  Case7: {Type: AWS::EC2::RouteTable, Properties: {VpcId: !Ref Subnet}}  # cfn-wrong-resource
  Case8: {Type: AWS::EC2::SubnetRouteTableAssociation, Properties: {SubnetId: !Ref Part, RouteTableId: !Ref Net}}  # cfn-wrong-resource
  Case9: {Type: AWS::EC2::Subnet, Properties: {VpcId: !Ref Net, CidrBlock: 10.7.2.0/24, AvailabilityZone: !Select [0, !GetAZs ''], AvailabilityZoneId: a}}  # schema-forbids
  Case10: {Type: AWS::EC2::NetworkInterface, Properties: {SubnetId: !Ref Part, GroupSet: [sg-00000001]}}
  Case11: {Type: AWS::EC2::SecurityGroupEgress, Properties: {GroupId: web, IpProtocol: -1, CidrIp: 10.0.0.0/8}}  # cfn-identifier
  Case12: {Type: AWS::IAM::InstanceProfile, Properties: {Roles: [!Ref Runner]}}
  Case13: {Type: AWS::IAM::InstanceProfile, Properties: {Roles: [!GetAtt Runner.Arn]}}  # cfn-identifier
  Case14: {Type: AWS::SQS::QueuePolicy, Properties: {Queues: [!GetAtt Jobs.Arn], PolicyDocument: {Statement: [{Effect: Allow, Action: 's3:*', Principal: '*'}]}}}  # cfn-identifier
  Case15: {Type: AWS::SNS::Subscription, Properties: {TopicArn: !ImportValue t, Protocol: sqs, Endpoint: !GetAtt Jobs.QueueName}}  # cfn-identifier
  Case16: {Type: AWS::IAM::InstanceProfile, Properties: {Roles: ['arn:aws:iam::1:role/a']}}  # cfn-identifier
  Case17: {Type: AWS::IAM::ManagedPolicy, Properties: {PolicyDocument: {Statement: [{Effect: Allow, Action: 's3:*', Resource: [!GetAtt Store.Arn, !Sub '${Store.Arn}/*', !Sub 'arn:aws:s3:::${Store}']}]}}}
  Case18: {Type: AWS::IAM::ManagedPolicy, Properties: {PolicyDocument: {Statement: [{Effect: Allow, Action: 's3:*', Resource: !Ref Store}]}}}  # cfn-identifier
  Case19: {Type: AWS::IAM::ManagedPolicy, Properties: {PolicyDocument: {Statement: [{Effect: Allow, Action: 's3:*', Resource: [!Sub '${Store}/*']}]}}}  # cfn-identifier
  Case20: {Type: AWS::IAM::ManagedPolicy, Properties: {PolicyDocument: {Statement: [{Effect: Allow, Action: 's3:*', Resource: '*', Sid: read-all}]}}}  # cfn-policy-statement
  Case21: {Type: AWS::S3::BucketPolicy, Properties: {Bucket: !GetAtt Store.Arn, PolicyDocument: {Statement: [{Effect: Allow, Action: 's3:*', Principal: '*', Resource: !GetAtt Store.Arn}]}}}  # cfn-identifier
  Case22: {Type: AWS::S3::BucketPolicy, Properties: {Bucket: a-1, PolicyDocument: {Statement: [{Effect: Allow, Action: 's3:*', Principal: {AWS: !Ref Runner}, Resource: !GetAtt Store.Arn}]}}}  # cfn-identifier
  Case23: {Type: AWS::S3::BucketPolicy, Properties: {Bucket: a-2, PolicyDocument: {Statement: [{Effect: Allow, Action: 's3:*', Principal: {AWS: runner}, Resource: !GetAtt Store.Arn}]}}}  # cfn-policy-statement
  Case24: {Type: AWS::S3::BucketPolicy, Properties: {Bucket: a-3, PolicyDocument: {Statement: [{Effect: Allow, Action: 's3:*', Principal: {AWS: !Ref AWS::AccountId}, Resource: '*'}]}}}  # cfn-policy-statement
  Case25: {Type: AWS::IAM::ManagedPolicy, Properties: {PolicyDocument: {Statement: [{Effect: Allow, Action: 's3:*', Resource: 'arn:${AWS::Partition}:s3:::a'}]}}}  # cfn-missing-sub
  Case26: {Type: AWS::IAM::ManagedPolicy, Properties: {PolicyDocument: {Statement: [{Effect: Allow, Action: 's3:*', Resource: 'arn:aws:s3:::a/${aws:username}'}]}}}
  Case27: {Type: AWS::SSM::Parameter, Properties: {Type: String, Value: '${Store}'}}  # cfn-unfilled-text?
  Case28: {Type: AWS::SSM::Parameter, Properties: {Type: String, Value: !ImportValue {Fn::Sub: '${Subnet}'}}}
  Case29: {Type: AWS::SSM::Parameter, Properties: {Type: String, Value: '{{resolve:ssm-secure:/a}}'}}  # cfn-secure-reference
  Case30: {Type: AWS::IAM::User, Properties: {LoginProfile: {Password: '{{resolve:ssm-secure:/a}}'}}}
Outputs:
  Secret: {Value: "{{resolve:secretsmanager:a}}"}  # cfn-unfilled-text?
