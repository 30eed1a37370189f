AWSTemplateFormatVersion: "2010-09-10"  # schema-enum
Output: {}  # unknown-field
Parameters:
  Untyped: {Default: a}  # missing-field
  Misspelt: {Type: string}  # cfn-parameter
  Outside: {Type: String, AllowedValues: [a, b], Default: c}  # cfn-parameter
  Unlike: {Type: String, AllowedPattern: "[a-z]+", Default: a1}  # cfn-parameter
  Switch: {Type: String, AllowedValues: [true, false], Default: "true"}
  Listed: {Type: CommaDelimitedList, AllowedValues: [a, b], Default: "a, b"}
  Image: {Type: "AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>", Default: /images/web}
  Both: {Type: String}
Mappings:
  Flat: {a: 1}  # wrong-type
Resources:
  Both: {Type: AWS::SQS::Queue}  # cfn-logical-id
  Machine: {Type: AWS::EC2::Instance, Properties: {ImageId: !Ref Image}, CreationPolicy: {ResourceSignal: {Count: "1"}}}
  Kept: {Type: AWS::SQS::Queue, DeletionPolicy: Keep}  # schema-enum
  Outdented: {Type: AWS::SQS::Queue, QueueName: jobs}  # unknown-field
  Noted: {Type: AWS::SQS::Queue, Metadata: {Note: !Ref Nothing}}  # cfn-undefined-reference
  NoMapping: {Type: AWS::SQS::Queue, Properties: [a]}  # wrong-type
  Typeless: {Properties: {}}  # missing-field
Outputs:
  Empty: {Description: a}  # missing-field
  Counted: {Value: 5, Export: {Name: !Sub "${AWS::StackName}-count"}}
