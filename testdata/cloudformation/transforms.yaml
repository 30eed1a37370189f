Transform: [AWS::Serverless-2016-10-31]
Globals:
  Function: {Runtime: python3.13, Handler: index.run, AutoPublishAlias: live, VpcConfig: {SubnetIds: [subnet-00000001]}}
Resources:
  Worker:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: src/
      Role: null
      VpcConfig: {SecurityGroupIds: [sg-00000001]}
      Timout: 5  # unknown-field
  Shelf: {Type: Shop::Store::Shelf::MODULE}  # cfn-not-checked?
  Included:
    Type: AWS::SSM::Parameter
    Properties:
      Type: String
      Fn::Transform: {Name: AWS::Include, Parameters: {Location: "s3://a/b"}}  # cfn-not-checked?
  Packaged: {Type: AWS::Lambda::Function, Properties: {Role: !GetAtt WorkerRole.Arn, Code: src/}}  # cfn-not-checked?
Outputs:
  Added: {Value: !Sub "${Worker.Alias} ${WorkerRole} ${ShelfBucket.Arn} ${Shelf.Bucket}"}
  NotAdded: {Value: !Ref Other}  # cfn-undefined-reference
---
Transform:  # wrong-type
Resources:
  Jobs: {Type: AWS::SQS::Queue, Count: 3}  # unknown-field
---
Transform: Count  # cfn-not-checked?
Resources:
  Jobs: {Type: AWS::SQS::Queue, Count: 3}  # unknown-field?
---
Transform: null  # wrong-type
Resources:
  Jobs: {Type: AWS::SQS::Queue, Count: 3}  # unknown-field
---
Transform:
  - AWS::Serverless-2016-10-13  # cfn-unknown-transform
  - AWS::Serverless  # cfn-unknown-transform
  - AWS::LanguageExtension  # cfn-unknown-transform
Resources:
  Table: {Type: AWS::Serverless::SimpleTable, Count: 3}  # unknown-field
  Shelf: {Type: Shop::Store::Shelf::MODULE, UpdatePolicy: {}}  # cfn-not-checked? cfn-module
