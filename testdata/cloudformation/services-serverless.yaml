Resources:
  Slow: {Type: AWS::Lambda::Function, Properties: {Role: !ImportValue r, Handler: a, Runtime: python3.13, Code: {ZipFile: a}, Timeout: 60}}
  Case1: {Type: AWS::Lambda::Function, Properties: {Role: !ImportValue r, Handler: a, Runtime: python3.13, Code: {ZipFile: a}, LoggingConfig: {LogFormat: Text, SystemLogLevel: WARN}}}  # cfn-lambda
  Case2: {Type: AWS::Lambda::Function, Properties: {Role: !ImportValue r, PackageType: Image, Code: {ImageUri: a}, Runtime: python3.13}}  # cfn-lambda
  Case3: {Type: AWS::Lambda::Function, Properties: {Role: !ImportValue r, Code: {S3Bucket: abc, S3Key: a}, Handler: a}}  # cfn-lambda
  Case4: {Type: AWS::Lambda::Function, Properties: {Role: !ImportValue r, Handler: a, Runtime: python3.13, Code: {ZipFile: a}, Environment: {Variables: {ONE: &long !Join ['', [&part aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, *part, *part, *part, *part, *part, *part, *part]], A1: *long, A2: *long, A3: *long, A4: *long, A5: *long, A6: *long, A7: *long}}}}  # cfn-lambda
  Patient: {Type: AWS::SQS::Queue, Properties: {VisibilityTimeout: 60}}
  Hasty: {Type: AWS::SQS::Queue}
  Ordered: {Type: AWS::SQS::Queue, Properties: {FifoQueue: true, VisibilityTimeout: 90}}
  Case8: {Type: AWS::Lambda::EventSourceMapping, Properties: {FunctionName: !Ref Slow, EventSourceArn: !GetAtt Patient.Arn}}
  Case9: {Type: AWS::Lambda::EventSourceMapping, Properties: {FunctionName: !Ref Slow, EventSourceArn: !GetAtt Hasty.Arn}}  # cfn-event-source
  Case10: {Type: AWS::Lambda::EventSourceMapping, Properties: {FunctionName: !Ref Slow, EventSourceArn: !GetAtt Ordered.Arn, BatchSize: 11, MaximumBatchingWindowInSeconds: 1}}  # cfn-event-source
  Case11: {Type: AWS::Lambda::EventSourceMapping, Properties: {FunctionName: !Ref Slow, EventSourceArn: !GetAtt Patient.Arn, BatchSize: 11}}  # cfn-event-source
  Case12: {Type: AWS::Lambda::EventSourceMapping, Properties: {FunctionName: !Ref Slow, EventSourceArn: !GetAtt Patient.Arn, StartingPosition: LATEST}}  # cfn-event-source
  Case13: {Type: AWS::SQS::Queue, Properties: {FifoQueue: true, RedrivePolicy: {deadLetterTargetArn: !GetAtt Ordered.Arn}}}
  Case14: {Type: AWS::SQS::Queue, Properties: {FifoQueue: true, RedrivePolicy: {deadLetterTargetArn: !GetAtt Hasty.Arn}}}  # cfn-queue
  Case15: {Type: AWS::SQS::Queue, Properties: {RedrivePolicy: {deadLetterTargetArn: !GetAtt Ordered.Arn}}}  # cfn-queue
  Case16: {Type: AWS::SQS::Queue, Properties: {ContentBasedDeduplication: true}}  # cfn-queue
  Case17: {Type: AWS::SQS::Queue, Properties: {QueueName: my jobs}}  # cfn-queue
  Case18: {Type: AWS::Events::Rule, Properties: {ScheduleExpression: cron(0/5 8-17 ? * MON-FRI *)}}
  Case19: {Type: AWS::Events::Rule, Properties: {ScheduleExpression: rate(10 minutes)}}
  Case20: {Type: AWS::Events::Rule, Properties: {ScheduleExpression: rate(1 minutes)}}  # cfn-schedule
  Case21: {Type: AWS::Events::Rule, Properties: {ScheduleExpression: rate(2 weeks)}}  # cfn-schedule
  Case22: {Type: AWS::Events::Rule, Properties: {ScheduleExpression: cron(0 3 * * * *)}}  # cfn-schedule
  Case23: {Type: AWS::Events::Rule, Properties: {ScheduleExpression: cron(0 24 * * ? *)}}  # cfn-schedule
  Case24: {Type: AWS::Events::Rule, Properties: {ScheduleExpression: daily}}  # schema-pattern
  Case25: {Type: AWS::StepFunctions::StateMachine, Properties: {RoleArn: !ImportValue r, Definition: {StartAt: A, States: {A: {Type: Wait, Seconds: 1, Next: B}, B: {Type: Map, End: true, ItemProcessor: {StartAt: C, States: {C: {Type: Succeed}}}}}}}}
  Case26: {Type: AWS::StepFunctions::StateMachine, Properties: {RoleArn: !ImportValue r, Definition: {StartAt: A, States: {A: {Type: Succeed}, B: {Type: Succeed}}}}}  # cfn-state-machine
  Case27: {Type: AWS::StepFunctions::StateMachine, Properties: {RoleArn: !ImportValue r, Definition: {StartAt: A, States: {A: {Type: Task, End: true}}}}}  # cfn-state-machine
  Case28: {Type: AWS::StepFunctions::StateMachine, Properties: {RoleArn: !ImportValue r, Definition: {StartAt: A, States: {A: {Type: Wait, End: true}}}}}  # cfn-state-machine
  Case29: {Type: AWS::StepFunctions::StateMachine, Properties: {RoleArn: !ImportValue r, Definition: {StartAt: A, States: {A: {Type: Finish}}}}}  # cfn-state-machine
  Case30: {Type: AWS::StepFunctions::StateMachine, Properties: {RoleArn: !ImportValue r, Definition: {StartAt: A, States: {A: {Type: Succeed, End: true}}}}}  # cfn-state-machine
  Case31: {Type: AWS::StepFunctions::StateMachine, Properties: {RoleArn: !ImportValue r, Definition: {StartAt: A, States: {A: {Type: Pass, End: true, Next: A}}}}}  # cfn-state-machine
  Shop: {Type: AWS::ApiGateway::RestApi, Properties: {Name: shop}}
  Blog: {Type: AWS::ApiGateway::RestApi, Properties: {Name: blog}}
  Tokens: {Type: AWS::ApiGateway::Authorizer, Properties: {RestApiId: !Ref Shop, Name: a, Type: TOKEN}}
  Case35: {Type: AWS::ApiGateway::Method, Properties: {RestApiId: !Ref Shop, ResourceId: a, HttpMethod: GET, AuthorizationType: CUSTOM, AuthorizerId: !Ref Tokens}}
  Case36: {Type: AWS::ApiGateway::Method, Properties: {RestApiId: !Ref Blog, ResourceId: a, HttpMethod: GET, AuthorizationType: CUSTOM, AuthorizerId: !Ref Tokens}}  # cfn-api-gateway
  Case37: {Type: AWS::ApiGateway::Method, Properties: {RestApiId: !Ref Shop, ResourceId: b, HttpMethod: GET, AuthorizationType: COGNITO_USER_POOLS, AuthorizerId: !Ref Tokens}}  # cfn-api-gateway
  Case38: {Type: AWS::ApiGateway::Stage, Properties: {RestApiId: !Ref Shop, MethodSettings: [{ResourcePath: '*', MetricsEnabled: true}]}}  # cfn-api-gateway
  Case39: {Type: AWS::CodePipeline::Pipeline, Properties: {RoleArn: !ImportValue r, ArtifactStore: {Type: S3, Location: abc}, Stages: [{Name: S30, Actions: [{Name: a, ActionTypeId: {Category: Source, Owner: AWS, Provider: S3, Version: '1'}, OutputArtifacts: [{Name: src}]}]}, {Name: D29, Actions: [{Name: a, ActionTypeId: {Category: Deploy, Owner: AWS, Provider: S3, Version: '1'}, InputArtifacts: [{Name: src}]}]}]}}
  Case40: {Type: AWS::CodePipeline::Pipeline, Properties: {RoleArn: !ImportValue r, ArtifactStore: {Type: S3, Location: abc}, Stages: [{Name: S30, Actions: [{Name: a, ActionTypeId: {Category: Source, Owner: AWS, Provider: S3, Version: '1'}, OutputArtifacts: [{Name: src}]}]}, {Name: D31, Actions: [{Name: a, ActionTypeId: {Category: Deploy, Owner: AWS, Provider: S3, Version: '1'}, InputArtifacts: [{Name: built}]}]}]}}  # cfn-pipeline
  Case41: {Type: AWS::CodePipeline::Pipeline, Properties: {RoleArn: !ImportValue r, ArtifactStore: {Type: S3, Location: abc}, Stages: [{Name: S30, Actions: [{Name: a, ActionTypeId: {Category: Source, Owner: AWS, Provider: S3, Version: '1'}, OutputArtifacts: [{Name: src}]}]}, {Name: S31, Actions: [{Name: a, ActionTypeId: {Category: Source, Owner: AWS, Provider: S3, Version: '1'}, OutputArtifacts: [{Name: more}]}]}]}}  # cfn-pipeline
  Unfilled:
    Type: AWS::StepFunctions::StateMachine
    Properties:
      RoleArn: !ImportValue r
      DefinitionSubstitutions: {First: !GetAtt Slow.Arn}
      Definition:
        StartAt: A
        States:
          A: {Type: Task, Resource: "${First}", Next: B}
          B: {Type: Task, Resource: "${Second}", End: true}  # cfn-state-machine
