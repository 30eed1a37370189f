//! What the services refuse beyond their schemas. The YAML files here say it in the format of `--rules`.

mod comparisons;
mod rules;

use std::sync::OnceLock;

pub(super) use rules::RULES;

use crate::cursor::Scope;
use crate::document::Node;
use crate::rules::{Identity, RuleSet};

/// A file of rules, read when a resource of one of its services is first checked.
struct RuleFile {
    /// The middle parts of the types' names. With none, it is about every type.
    services: &'static [&'static str],
    text: &'static [u8],
    rules: OnceLock<RuleSet>,
}

macro_rules! files {
    ($($name:literal: $services:expr,)+) => {
        static FILES: [RuleFile; [$($name),+].len()] =
            [$(RuleFile { services: &$services, text: include_bytes!($name), rules: OnceLock::new() }),+];
    };
}

files! {
    "every-type.yaml": [],
    "api-gateway.yaml": ["ApiGateway"],
    "cloudfront.yaml": ["CloudFront"],
    "cloudwatch.yaml": ["CloudWatch"],
    "databases.yaml": ["ElastiCache", "RDS"],
    "developer-tools.yaml": ["CodeBuild", "CodePipeline"],
    "dynamodb.yaml": ["DynamoDB"],
    "ec2.yaml": ["ApplicationAutoScaling", "AutoScaling", "EC2", "EKS"],
    "ecs.yaml": ["ECS"],
    "instance-types.yaml": [
        "AmazonMQ", "AutoScaling", "DAX", "DocDB", "EC2", "EKS", "EMR", "ElastiCache", "Elasticsearch", "GameLift", "MemoryDB",
        "Neptune", "OpenSearchService", "RDS", "Redshift", "SageMaker",
    ],
    "lambda.yaml": ["Lambda", "Serverless"],
    "load-balancing.yaml": ["ElasticLoadBalancing", "ElasticLoadBalancingV2"],
    "management.yaml": ["GuardDuty", "SSM"],
    "messaging.yaml": ["Events", "SNS", "SQS", "Scheduler", "Serverless"],
    "route53.yaml": ["Route53"],
    "serverless-api.yaml": ["Serverless"],
    "serverless-events.yaml": ["Serverless"],
    "serverless-function.yaml": ["Serverless"],
    "step-functions.yaml": ["Serverless", "StepFunctions"],
    "storage.yaml": ["FSx", "S3"],
}

pub(super) fn check(scope: &Scope, resource: Node<'_>, identity: Identity<'_>) {
    let service = identity.kind.split("::").nth(1).unwrap_or_default();
    for file in FILES.iter().filter(|file| file.services.is_empty() || file.services.contains(&service)) {
        file.rules.get_or_init(|| RuleSet::from_bytes(file.text).unwrap_or_default()).visit(scope, resource, identity);
    }
    comparisons::check(identity.kind, scope.cursor(resource).entry("Properties"));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_of_the_files_is_documented() {
        for file in &FILES {
            for written in RuleSet::from_bytes(file.text).unwrap().descriptions() {
                let documented = crate::cloudformation::rules().find(|rule| rule.id == written.id);
                assert_eq!(documented.map(|rule| rule.severity), Some(written.severity), "{}", written.id);
            }
        }
    }

    #[test]
    fn each_file_is_read_for_the_services_that_it_matches() {
        for file in FILES.iter().filter(|file| !file.services.is_empty()) {
            let named = str::from_utf8(file.text).unwrap().lines().filter(|line| line.contains("kind:"));
            let kinds = named.flat_map(|line| line.split("where:").next().unwrap().split("AWS::").skip(1));
            for service in kinds.filter_map(|kind| kind.split("::").next()) {
                assert!(file.services.contains(&service), "{service}");
            }
        }
    }
}
