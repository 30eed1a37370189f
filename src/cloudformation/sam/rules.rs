//! The rules about SAM's resources.

use crate::cloudformation::rules::example;
use crate::finding::rules;

/// A template whose function has code, and these further lines of properties.
macro_rules! function {
    ($($property:literal),*) => {
        example!(before: "Transform: AWS::Serverless-2016-10-31\n", "AWS::Serverless::Function", "CodeUri: src/" $(, $property)*)
    };
}

rules! {
    /// A SAM resource has the properties that its others need, and none that they exclude. A function that is packed as
    /// a zip needs `Runtime` and `Handler`, in itself or in `Globals`.
    PROPERTIES = Error("cfn-sam-properties", 2, function!("Runtime: python3.13"));

    /// An event of a SAM function or state machine has what its `Type` needs. Its API, bucket or user pool is a resource
    /// of the template, its authorizer and model are that API's, and no other event has its method and path.
    EVENT = Error("cfn-sam-event", 2, function!(
        "Runtime: python3.13", "Handler: index.run", "Events: {Upload: {Type: S3, Properties: {Bucket: reports, Events: 's3:ObjectCreated:*'}}}"
    ));

    /// The authorizers, CORS, domain and routes of a SAM API are complete, and fit its OpenAPI definition.
    API = Error("cfn-sam-api", 2, example!(
        before: "Transform: AWS::Serverless-2016-10-31\n", "AWS::Serverless::Api", "StageName: live", "Auth: {DefaultAuthorizer: Users}"
    ));

    /// `Globals` has only the sections and properties that SAM lets resources inherit, and `IgnoreGlobals` names only
    /// those that are set there.
    GLOBALS = Error("cfn-sam-globals", 2, example!(
        before: "Transform: AWS::Serverless-2016-10-31\nGlobals: {Function: {Timeot: 5}}\n", "AWS::SQS::Queue", "QueueName: jobs"
    ));

    /// An item of `Policies` is a managed policy, a policy document, or one of SAM's policy templates with its
    /// parameters.
    POLICY_TEMPLATE = Error("cfn-sam-policy-template", 2, function!(
        "Runtime: python3.13", "Handler: index.run", "Policies: [{S3ReedPolicy: {BucketName: reports}}]"
    ));

    /// SAM adds resources such as `FunctionRole`, and the template cannot declare another under that logical id.
    LOGICAL_ID = Error("cfn-sam-logical-id", 2, function!(
        "Runtime: python3.13", "Handler: index.run\n  ExampleRole: {Type: AWS::SQS::Queue}"
    ));
}
