AWSTemplateFormatVersion: 2010-09-09
Resources:
  Converted:
    Type: AWS::SQS::Queue
    Properties: {DelaySeconds: "5", FifoQueue: "False", QueueName: 123, SqsManagedSseEnabled: yes}
  BareLetters:
    Type: AWS::DynamoDB::Table
    Properties:
      KeySchema: [{AttributeName: y, KeyType: HASH}]
      AttributeDefinitions: [{AttributeName: y, AttributeType: N}]
      BillingMode: PAY_PER_REQUEST
  Mistyped:
    Type: AWS::SQS::Queue
    Properties:
      DelaySeconds: soon  # wrong-type
      FifoQueue: n  # wrong-type
      VisibilityTimeout: "99999"  # schema-range
      QueueName:  # wrong-type
      Tags: !Ref Converted  # cfn-result-type
      Delay: 1  # unknown-field
      KmsMasterKeyId: a
      KmsMasterKeyId: b  # duplicate-key
  Network:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: main  # value-format
      CidrBlock: 10.0.0.0  # value-format
