//! The rules about templates. Several checks share most of them, so they are declared together.

use super::function::placed;
use crate::document::Node;
use crate::finding::{Finding, rules};
use crate::schema::INPUT_LIMIT;

/// A template whose resource `Example` has this type and these lines of properties, after the lines of `before`.
macro_rules! example {
    ($(before: $before:literal,)? $type:literal $(, $property:literal)*) => {
        concat!($($before,)? "Resources:\n  Example:\n    Type: ", $type, "\n    Properties:\n", $("      ", $property, "\n"),*)
    };
}
pub(super) use example;

rules! {
    /// No schema describes this resource type. Check its spelling, or pass a private type's schema with `--schema`.
    UNKNOWN_TYPE = Error("cfn-unknown-type", 1, example!("AWS::SQS::Queues", "QueueName: jobs"));

    /// A macro, a module or `aws cloudformation package` produces this part of the template, so what
    /// CloudFormation finally deploys is not checked.
    NOT_CHECKED = Warning("cfn-not-checked", 1,
        example!("Shop::Store::Shelf::MODULE", "Size: 5"));

    /// The template uses something that only a transform provides, and does not declare that transform.
    MISSING_TRANSFORM = Error("cfn-missing-transform", 1, example!("AWS::SQS::Queue", "DelaySeconds: !Length [a, b]"));

    /// A transform whose name is nearly that of one of AWS's is a misspelling, and no macro.
    UNKNOWN_TRANSFORM = Error("cfn-unknown-transform", 2,
        example!(before: "Transform: AWS::Serverless-2016-10-13\n", "AWS::SQS::Queue", "QueueName: jobs"));

    /// AWS has shut down the service of this resource type.
    RETIRED_TYPE = Error("cfn-retired-type", 2, example!("AWS::Evidently::Project", "Name: shop"));

    /// A module takes no `Tags`, `CreationPolicy` or `UpdatePolicy`, and the metadata `AWS::CloudFormation::Module` is
    /// CloudFormation's own.
    MODULE = Error("cfn-module", 2,
        "Resources:\n  Jobs: {Type: AWS::SQS::Queue, Metadata: {AWS::CloudFormation::Module: {}}}\n");

    /// A logical id has 1 to 255 letters and digits, and a resource and a parameter cannot share one.
    LOGICAL_ID = Error("cfn-logical-id", 1, "Resources:\n  job-queue:\n    Type: AWS::SQS::Queue\n");

    /// The name of a mapping and its second keys have only letters and digits. Its first keys may have `-` and `.` too.
    MAPPING_NAME = Error("cfn-mapping-name", 2,
        example!(before: "Mappings:\n  Stages: {prod: {max_delay: 5}}\n", "AWS::SQS::Queue", "QueueName: jobs"));

    /// CloudFormation reads a parameter and the template's `Description` as they are written, and imports a value before
    /// it knows any other import or resource, but after the conditions.
    MISPLACED_FUNCTION = Error("cfn-misplaced-function", 2,
        example!(before: "Parameters:\n  Name: {Type: String, Default: !Ref AWS::StackName}\n", "AWS::SQS::Queue", "QueueName: !Ref Name"));

    /// A template has at most 1 MiB, 1 to 500 resources, and at most 200 parameters, 200 mappings and 200 outputs.
    LIMIT = Error("cfn-limit", 1, "AWSTemplateFormatVersion: 2010-09-09\nResources: {}\n");

    /// A parameter has a type that CloudFormation knows, and its default and any value given with `--values` meet its
    /// constraints.
    PARAMETER = Error("cfn-parameter", 1,
        example!(before: "Parameters:\n  Delay: {Type: Number, MaxValue: 60, Default: 90}\n", "AWS::SQS::Queue", "DelaySeconds: !Ref Delay"));

    /// The values given with `--values` meet the assertions of the template's `Rules`.
    RULE_ASSERTION = Error("cfn-rule-assertion", 1,
        example!(before: "Rules:\n  Never:\n    Assertions: [{Assert: !Equals [a, b]}]\n", "AWS::SQS::Queue", "QueueName: jobs"));

    /// A tag, or a key that starts with `Fn::`, names an intrinsic function that works in this place.
    UNKNOWN_FUNCTION = Error("cfn-unknown-function", 1, example!("AWS::SQS::Queue", "QueueName: !Subs jobs"));

    /// An intrinsic function has the right number of arguments, each of the right type and in range.
    FUNCTION_ARGUMENT = Error("cfn-function-argument", 1, example!("AWS::SQS::Queue", "QueueName: !Select [2, [a, b]]"));

    /// A reference names a parameter, resource or mapping that exists whenever the reference is used.
    UNDEFINED_REFERENCE = Error("cfn-undefined-reference", 1, example!("AWS::SQS::Queue", "QueueName: !Ref Name"));

    /// A condition that is used is declared under `Conditions`.
    UNDEFINED_CONDITION = Error("cfn-undefined-condition", 1, example!("AWS::SQS::Queue", "DelaySeconds: !If [IsSlow, 60, 0]"));

    /// `Fn::GetAtt` and `${Resource.Attribute}` name an attribute that the resource's type has.
    UNKNOWN_ATTRIBUTE = Error("cfn-unknown-attribute", 1,
        example!(before: "Outputs:\n  Url: {Value: !GetAtt Example.Url}\n", "AWS::SQS::Queue", "QueueName: jobs"));

    /// The keys of `Fn::FindInMap` are in the mapping.
    MAPPING_KEY = Error("cfn-mapping-key", 1,
        example!(before: "Mappings:\n  Stages: {prod: {Delay: 5}}\n", "AWS::SQS::Queue", "DelaySeconds: !FindInMap [Stages, test, Delay]"));

    /// Resources cannot depend on each other in a circle, whether by `DependsOn`, `Ref`, `Fn::GetAtt` or `Fn::Sub`.
    /// Nor can conditions.
    CIRCULAR_DEPENDENCY = Error("cfn-circular-dependency", 1, example!("AWS::SQS::Queue", "QueueName: !Ref Example"));

    /// A resource with a `Condition` may not exist when something that refers to it does. With those parameters, the
    /// deployment fails. Give the user the same condition, or put the reference in an `Fn::If`.
    CONDITIONAL_REFERENCE = Warning("cfn-conditional-reference", 1, "\
Conditions:
  IsHome: !Equals [!Ref AWS::Region, eu-west-1]
Resources:
  Jobs: {Type: AWS::SQS::Queue, Condition: IsHome}
Outputs:
  Url: {Value: !Ref Jobs}
");

    /// `Ref` yields a name or a URL for this resource, and the property takes only an ARN. Use `Fn::GetAtt`.
    REF_IS_NO_ARN = Error("cfn-ref-is-no-arn", 1, "\
Resources:
  Jobs: {Type: AWS::SQS::Queue}
  Alerts:
    Type: AWS::SNS::Topic
    Properties:
      Subscription: [{Protocol: sqs, Endpoint: !Ref Jobs}]
");

    /// `Ref` yields an ID for this resource, and the property's pattern asks for an ARN. Some services take the ID all
    /// the same; `Fn::GetAtt` always works.
    REF_IS_AN_ID = Warning("cfn-ref-is-an-id", 1, example!(
        "AWS::Logs::LogGroup", "KmsKeyId: !Ref Key\n  Key: {Type: AWS::KMS::Key}"
    ));

    /// A property gets the form of identifier that it takes: an ARN, a name, a URL or a whole ID. A policy's `Resource` and
    /// `Principal` take ARNs.
    IDENTIFIER = Error("cfn-identifier", 2, example!(
        "AWS::IAM::InstanceProfile", "Roles: [arn:aws:iam::123456789012:role/jobs]"
    ));

    /// A reference yields the identifier of another sort of resource than the property takes, such as a subnet's ID for
    /// `VpcId`.
    WRONG_RESOURCE = Error("cfn-wrong-resource", 2, example!(
        "AWS::EC2::RouteTable", "VpcId: !Ref Gateway\n  Gateway: {Type: AWS::EC2::InternetGateway}"
    ));

    /// A name or an ARN holds `${Variable}` and has no `Fn::Sub`, so the service gets the braces.
    MISSING_SUB = Error("cfn-missing-sub", 2, example!("AWS::SQS::Queue", "KmsMasterKeyId: 'alias/${AWS::StackName}'"));

    /// A text names a parameter or resource as `${Variable}` and has no `Fn::Sub`, or an output names a secret. It is
    /// deployed as it is written.
    UNFILLED_TEXT = Warning("cfn-unfilled-text", 2, example!("AWS::SSM::Parameter", "Type: String", "Value: '${AWS::Region}'"));

    /// `{{resolve:ssm-secure:…}}` works only in a few passwords, such as that of an RDS database.
    SECURE_REFERENCE = Error("cfn-secure-reference", 2, example!("AWS::SQS::Queue", "QueueName: '{{resolve:ssm-secure:/name}}'"));

    /// A function yields a list where one value is needed, or one value where a list or a mapping is.
    RESULT_TYPE = Error("cfn-result-type", 1, example!("AWS::SQS::Queue", "QueueName: !GetAZs ''"));

    /// A dynamic reference has the form `{{resolve:SERVICE:KEY}}`, with `ssm`, `ssm-secure` or `secretsmanager`.
    DYNAMIC_REFERENCE = Error("cfn-dynamic-reference", 1, example!("AWS::SQS::Queue", "QueueName: '{{resolve:vault:name}}'"));

    /// The service sets this property, and a value in the template is ignored or refused.
    READ_ONLY = Warning("cfn-read-only", 1, example!("AWS::SQS::Queue", "QueueUrl: https://example.com/jobs"));

    /// Two outputs cannot export the same name.
    DUPLICATE_EXPORT = Error("cfn-duplicate-export", 1, example!(
        before: "Outputs:\n  A: {Value: a, Export: {Name: jobs}}\n  B: {Value: b, Export: {Name: jobs}}\n",
        "AWS::SQS::Queue", "QueueName: jobs"
    ));
}

/// `what` completes "… is not checked".
pub(crate) fn not_checked(at: Node<'_>, what: &str) -> Finding {
    placed(&NOT_CHECKED, at, format!("{what} is not checked"))
}

/// The search through the conditions has given up. `what` completes "… is not checked".
pub(super) fn undecided(at: Node<'_>, what: &str) -> Finding {
    let message = format!("{what} is not checked: deciding its conditions passes the limit on steps");
    placed(&INPUT_LIMIT, at, message).with_help("give some parameters a value, with `--values` or `--set`")
}
