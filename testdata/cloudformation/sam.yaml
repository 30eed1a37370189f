Transform: AWS::Serverless-2016-10-31
Globals:
  Function: {Runtime: python3.13, Handler: index.run, Timeout: 10, Role: null}  # cfn-sam-globals
  Table: {}  # cfn-sam-globals
Resources:
  Plain: {Type: AWS::Serverless::Function}
  Own: {Type: AWS::Serverless::Function, Properties: {Role: !GetAtt PlainRole.Arn, AutoPublishAlias: live}}
  Case2: {Type: AWS::Serverless::Function, Properties: {Role: !Ref PlainRole}}  # cfn-ref-is-no-arn
  Case3: {Type: AWS::Serverless::Function, Properties: {Role: !GetAtt OwnRole.Arn}}  # cfn-undefined-reference
  Case4: {Type: AWS::Serverless::Function, Properties: {Description: !Ref Own.Alias, Environment: {Variables: {API: !Ref ServerlessRestApi}}}}
  Case5: {Type: AWS::Serverless::Function, Properties: {Description: !Ref ServerlessHttpApi}}  # cfn-undefined-reference
  Case6: {Type: AWS::Serverless::Function, Properties: {Description: !GetAtt PlainRole.Name}}  # cfn-unknown-attribute
  Case7: {Type: AWS::Serverless::Function, Properties: {Arn: a}}  # unknown-field
  Case8: {Type: AWS::Serverless::Function, Properties: {Runtime: go1.x}}  # cfn-retired-runtime
  Case9: {Type: AWS::Serverless::Function, Properties: {ImageUri: a}}  # cfn-sam-properties
  Case10: {Type: AWS::Serverless::Function, Properties: {CodeUri: 's3://builds'}}  # cfn-sam-properties
  Case11: {Type: AWS::Serverless::Function, Properties: {DeploymentPreference: {Type: AllAtOnce}}}  # cfn-sam-properties
  Case12: {Type: AWS::Serverless::Function, Properties: {Policies: [AWSLambdaExecute, {S3ReadPolicy: {BucketName: a}}, {VPCAccessPolicy: {}}]}}
  Case13: {Type: AWS::Serverless::Function, Properties: {Policies: {S3ReadPolicy: {Bucket: a}}}}  # cfn-sam-policy-template
  Case14: {Type: AWS::Serverless::Function, Properties: {Policies: [{Statement: [{Effect: Allow, Action: 'a:b', Resource: !Ref Plain}]}]}}  # cfn-identifier
  Shop: {Type: AWS::Serverless::Api, Properties: {StageName: live, Auth: {Authorizers: {Users: {UserPoolArn: a}}}}}
  Jobs: {Type: AWS::SQS::Queue, Properties: {VisibilityTimeout: 5}}
  Case17: {Type: AWS::Serverless::Function, Properties: {Events: {On: {Type: Api, Properties: {Path: /, Method: get}}}}}
  Case18: {Type: AWS::Serverless::Function, Properties: {Events: {On: {Type: Api, Properties: {Path: /, Method: GET}}}}}  # cfn-sam-event
  Case19: {Type: AWS::Serverless::Function, Properties: {Events: {On: {Type: Api, Properties: {Path: /, Method: get, RestApiId: !Ref Shop, Auth: {Authorizer: Users}}}}}}
  Case20: {Type: AWS::Serverless::Function, Properties: {Events: {On: {Type: Api, Properties: {Path: /a, Method: get, RestApiId: !Ref Shop, Auth: {Authorizer: User}}}}}}  # cfn-sam-event
  Case21: {Type: AWS::Serverless::Function, Properties: {Events: {On: {Type: Api, Properties: {Path: /b, Method: get, RestApiId: !ImportValue api}}}}}  # cfn-sam-event
  Case22: {Type: AWS::Serverless::Function, Properties: {Events: {On: {Type: Api, Properties: {Path: /c, Method: get, RequestModel: {Model: Order}}}}}}  # cfn-sam-event
  Case23: {Type: AWS::Serverless::Function, Properties: {Events: {On: {Type: API, Properties: {Path: /d, Method: get}}}}}  # schema-enum
  Case24: {Type: AWS::Serverless::Function, Properties: {Events: {On: {Type: SQS, Properties: {Queue: !GetAtt Jobs.Arn, BatchSize: "5"}}}}}  # cfn-event-source
  Case25: {Type: AWS::Serverless::Function, Properties: {Events: {On: {Type: Kinesis, Properties: {Stream: !ImportValue a}}}}}  # cfn-sam-event
  Case26: {Type: AWS::Serverless::Function, Properties: {Events: {On: {Type: Schedule, Properties: {Schedule: rate(1 day), DeadLetterConfig: {}}}}}}  # cfn-sam-event
  Case27: {Type: AWS::Serverless::Function, Properties: {Events: {On: {Type: Schedule, Properties: {Schedule: rate(1 days)}}}}}  # cfn-schedule
  Case28: {Type: AWS::Serverless::Api, Properties: {StageName: live, DefinitionUri: api.yaml, Cors: "'*'"}}  # cfn-sam-api
  Case29: {Type: AWS::Serverless::Api, Properties: {StageName: live, Cors: {AllowCredentials: true}}}  # cfn-sam-api
  Case30: {Type: AWS::Serverless::WebSocketApi, Properties: {RouteSelectionExpression: a, Routes: {$other: {FunctionArn: a}}}}  # cfn-sam-api
  Case31: {Type: AWS::Serverless::StateMachine, Properties: {Name: a}}  # cfn-sam-properties
  Image: {Type: AWS::Serverless::Function, IgnoreGlobals: [Runtime, Handler], Properties: {PackageType: Image, ImageUri: a}}
  Bare: {Type: AWS::Serverless::Function, IgnoreGlobals: "*", Properties: {Handler: a}}  # cfn-sam-properties
  Typo: {Type: AWS::Serverless::Function, IgnoreGlobals: [Timeot]}  # cfn-sam-globals
