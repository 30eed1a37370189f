Parameters:
  Zones: {Type: CommaDelimitedList}
  Stage: {Type: String}
Mappings:
  Sizes:
    N: {Delay: 901, Names: [a, b]}
    012345670123: {Delay: 1, Names: [c]}
Resources:
  Jobs: {Type: AWS::SQS::Queue}
  Stack: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: "https://example.com/t.yaml"}}
  Custom: {Type: Custom::Thing, Properties: {ServiceToken: !ImportValue token, Anything: [1, true]}}
  Joined: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: !Join ["", [9, !Ref AWS::NoValue, "01"]]}}  # schema-range
  Picked: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: !Select [1, !Split [",", "1,901"]]}}  # schema-range
  Filled: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: !Sub ["9${A}", {A: "01"}]}}  # schema-range
  Mapped: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: !FindInMap [Sizes, N, Delay]}}  # schema-range
  Account: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: !FindInMap [Sizes, "012345670123", Delay]}}
  Encoded: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: {Fn::Base64: "1"}}}  # wrong-type
  Subnet:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: !ImportValue vpc
      CidrBlock: !Select [3, !Cidr [10.0.0.0/22, 4, 8]]
      AvailabilityZone: !Select [0, {Fn::GetAZs: null}]
Outputs:
  Escaped: {Value: !Sub "${!Literal} ${AWS::Region} ${Jobs.Arn} ${Stack.Outputs.Any} ${Custom.Any}"}
  Long: {Value: {Fn::GetAtt: [Stack, Outputs.Any]}}
  Dangling: {Value: !Sub "${Job}"}  # cfn-undefined-reference
  Attribute: {Value: !Sub "${Jobs.Url}"}  # cfn-unknown-attribute
  Undotted: {Value: !GetAtt Jobs}  # cfn-function-argument
  ListInText: {Value: !Sub "${Zones}"}  # cfn-function-argument
  ListAsValue: {Value: !FindInMap [Sizes, !Ref Stage, Names]}  # cfn-result-type
  NoColumn: {Value: !FindInMap [Sizes, !Ref Stage, Name]}  # cfn-mapping-key
  NoMap: {Value: !FindInMap [Size, a, b]}  # cfn-undefined-reference
  JoinsText: {Value: !Join [",", !Ref Stage]}  # cfn-function-argument
  TooFew: {Value: !Join [","]}  # cfn-function-argument
  Negative: {Value: !Select [-1, !Ref Zones]}  # cfn-function-argument
  NoRoom: {Value: !Select [0, !Cidr [10.0.0.0/22, 5, 8]]}  # cfn-function-argument
  Misplaced: {Value: !Equals [a, b]}  # cfn-unknown-function
  Misspelt: {Value: {Fn::Joint: [",", []]}}  # cfn-unknown-function
