//! The built-in rules across a resource's fields. `cross_field.yaml` has their logic.

use std::sync::LazyLock;

use super::catalogue::example;
use crate::cursor::Scope;
use crate::document::Node;
use crate::finding::rules;
use crate::rules::{Identity, RuleSet};

rules! {
    /// Each `TargetOriginId` of a CloudFront distribution is the `Id` of one of its origins or origin groups.
    CLOUDFRONT_ORIGIN = Error("cfn-cloudfront-origin", 1, example!(
        "AWS::CloudFront::Distribution",
        "DistributionConfig:",
        "  Enabled: true",
        "  Origins: [{Id: assets, DomainName: assets.example.com, S3OriginConfig: {}}]",
        "  DefaultCacheBehavior: {TargetOriginId: web, ViewerProtocolPolicy: allow-all, CachePolicyId: policy}"
    ));

    /// An alarm's `Period` is 10, 20, 30 or a multiple of 60 seconds, and at least 60 in an `AWS/` namespace.
    ALARM_PERIOD = Error("cfn-alarm-period", 1, example!(
        "AWS::CloudWatch::Alarm", "Namespace: AWS/SQS", "MetricName: NumberOfMessagesSent", "Period: 30", "Statistic: Sum",
        "Threshold: 1", "EvaluationPeriods: 1", "ComparisonOperator: GreaterThanThreshold"
    ));

    /// A Lambda function whose code is written in `ZipFile` has a Node.js or Python runtime.
    INLINE_CODE_RUNTIME = Error("cfn-inline-code-runtime", 1, example!(
        "AWS::Lambda::Function", "Role: arn:aws:iam::123456789012:role/jobs", "Handler: index.run", "Runtime: java21",
        "Code: {ZipFile: 'class Jobs {}'}"
    ));

    /// A state machine's `StartAt`, `Next` and `Default` name states of the same `States`, in a `Definition` or a
    /// `DefinitionString`.
    STATE_NAME = Error("cfn-state-name", 1, example!(
        "AWS::StepFunctions::StateMachine", "RoleArn: arn:aws:iam::123456789012:role/jobs",
        "Definition: {StartAt: Begin, States: {Done: {Type: Succeed}}}"
    ));

    /// Each key of a DynamoDB table or index is a `HASH` or a `RANGE` key, and is among the `AttributeDefinitions`.
    TABLE_KEY = Error("cfn-table-key", 1, example!(
        "AWS::DynamoDB::Table", "BillingMode: PAY_PER_REQUEST", "KeySchema: [{AttributeName: id, KeyType: HASH}]",
        "AttributeDefinitions: [{AttributeName: Id, AttributeType: S}]"
    ));
}

static RULE_SET: LazyLock<RuleSet> =
    LazyLock::new(|| RuleSet::from_bytes(include_bytes!("cross_field.yaml")).unwrap_or_default());

pub(super) fn check(scope: &Scope, resource: Node<'_>, identity: Identity<'_>) {
    RULE_SET.visit(scope, resource, identity);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_of_the_file_is_documented() {
        let file = RuleSet::from_bytes(include_bytes!("cross_field.yaml")).unwrap();
        let written: Vec<_> = file.descriptions().map(|rule| (&*rule.id, rule.severity)).collect();
        assert_eq!(written, RULES.iter().map(|rule| (rule.id, rule.severity)).collect::<Vec<_>>());
    }
}
