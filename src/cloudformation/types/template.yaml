# A template's sections. What needs more than a schema is checked in code.
typeName: a template
type: object
additionalProperties: false
properties:
  AWSTemplateFormatVersion: {type: string, enum: ["2010-09-09"]}
  Description: {type: string, maxLength: 1024}
  Transform: {type: [string, array, object], minLength: 1, items: {type: [string, object], minLength: 1}}
  Metadata: {type: object}
  Globals: {type: object}
  Hooks: {type: object}
  Conditions: {type: object}
  Rules: {type: object, additionalProperties: {$ref: "#/definitions/Rule"}}
  Parameters: {type: object, additionalProperties: {$ref: "#/definitions/Parameter"}}
  Mappings: {type: object, additionalProperties: {$ref: "#/definitions/Mapping"}}
  Resources: {type: object, additionalProperties: {$ref: "#/definitions/Resource"}}
  Outputs: {type: object, additionalProperties: {$ref: "#/definitions/Output"}}
definitions:
  Rule:
    type: object
    additionalProperties: false
    required: [Assertions]
    properties:
      RuleCondition: {}
      Assertions:
        type: array
        items:
          type: object
          required: [Assert]
          properties: {Assert: {}, AssertDescription: {type: string}}
  Parameter:
    type: object
    additionalProperties: false
    required: [Type]
    properties:
      Type: {type: string}
      Default: {type: string}
      Description: {type: string, maxLength: 4000}
      ConstraintDescription: {type: string}
      AllowedValues: {type: array, items: {type: string}}
      AllowedPattern: {type: string}
      MinLength: {type: integer}
      MaxLength: {type: integer}
      MinValue: {type: number}
      MaxValue: {type: number}
      NoEcho: {type: boolean}
  Mapping:
    type: object
    additionalProperties:
      type: object
      additionalProperties: {type: [string, number, boolean, array]}
  Output:
    type: object
    additionalProperties: false
    required: [Value]
    properties:
      Value: {type: string}
      Description: {type: string, maxLength: 1024}
      Condition: {type: string}
      Export:
        type: object
        additionalProperties: false
        required: [Name]
        properties: {Name: {type: string, minLength: 1, maxLength: 255}}
  Resource:
    type: object
    additionalProperties: false
    required: [Type]
    properties:
      Type: {type: string}
      Properties: {type: object}
      Condition: {type: string}
      DependsOn: {type: [string, array], items: {type: string}}
      Description: {type: string}
      Metadata: {type: object}
      Version: {type: string}
      DeletionPolicy: {type: string, enum: [Delete, Retain, RetainExceptOnCreate, Snapshot]}
      UpdateReplacePolicy: {type: string, enum: [Delete, Retain, Snapshot]}
      CreationPolicy: {$ref: "#/definitions/CreationPolicy"}
      UpdatePolicy: {$ref: "#/definitions/UpdatePolicy"}
      Connectors: {type: object}
      IgnoreGlobals: {type: [string, array], pattern: '^\*$', items: {type: string}}
  CreationPolicy:
    type: object
    additionalProperties: false
    properties:
      AutoScalingCreationPolicy:
        type: object
        additionalProperties: false
        properties: {MinSuccessfulInstancesPercent: {$ref: "#/definitions/Percent"}}
      ResourceSignal:
        type: object
        additionalProperties: false
        properties: {Count: {type: integer}, Timeout: {type: string}}
      StartFleet: {}
  UpdatePolicy:
    type: object
    additionalProperties: false
    properties:
      AutoScalingInstanceRefresh: {type: object}
      AutoScalingReplacingUpdate:
        type: object
        additionalProperties: false
        properties: {WillReplace: {type: boolean}}
      AutoScalingRollingUpdate:
        type: object
        additionalProperties: false
        properties:
          MaxBatchSize: {type: integer}
          MinActiveInstancesPercent: {$ref: "#/definitions/Percent"}
          MinInstancesInService: {type: integer}
          MinSuccessfulInstancesPercent: {$ref: "#/definitions/Percent"}
          PauseTime: {type: string}
          SuspendProcesses: {type: array, items: {type: string}}
          WaitOnResourceSignals: {type: boolean}
      AutoScalingScheduledAction:
        type: object
        additionalProperties: false
        properties: {IgnoreUnmodifiedGroupSizeProperties: {type: boolean}}
      CodeDeployLambdaAliasUpdate:
        type: object
        additionalProperties: false
        required: [ApplicationName, DeploymentGroupName]
        properties:
          AfterAllowTrafficHook: {type: string}
          ApplicationName: {type: string}
          BeforeAllowTrafficHook: {type: string}
          DeploymentGroupName: {type: string}
      EnableVersionUpgrade: {type: boolean}
      UseOnlineResharding: {type: boolean}
      StartAfterUpdate: {}
      StopBeforeUpdate: {}
  Percent: {type: integer, minimum: 0, maximum: 100}
