//! The `Policies` of a function or a state machine.

use super::rules::POLICY_TEMPLATE;
use crate::cloudformation::policy::{self, PolicyType};
use crate::cloudformation::template::Template;
use crate::cursor::Cursor;
use crate::document::ValueKind;
use crate::wording::{self, quote};

/// The parameters, and the templates that take just those.
#[rustfmt::skip]
const TEMPLATES: [(&[&str], &str); 32] = [
    (&[], "AMIDescribePolicy CloudFormationDescribeStacksPolicy CloudWatchDashboardPolicy \
           CloudWatchDescribeAlarmHistoryPolicy CloudWatchPutMetricPolicy CodePipelineLambdaExecutionPolicy \
           ComprehendBasicAccessPolicy CostExplorerReadOnlyPolicy EC2DescribePolicy EKSDescribePolicy \
           MobileAnalyticsWriteOnlyAccessPolicy OrganizationsListAccountsPolicy RekognitionDetectOnlyPolicy \
           RekognitionFacesPolicy RekognitionLabelsPolicy SESEmailTemplateCrudPolicy ServerlessRepoReadWriteAccessPolicy \
           TextractDetectAnalyzePolicy TextractGetResultPolicy TextractPolicy VPCAccessPolicy"),
    (&["AccessPoint", "FileSystem"], "EFSWriteAccessPolicy"),
    (&["BucketName"], "S3CrudPolicy S3FullAccessPolicy S3ReadPolicy S3WritePolicy"),
    (&["CertificateArn"], "AcmGetCertificatePolicy"),
    (&["ClusterId"], "ElasticMapReduceAddJobFlowStepsPolicy ElasticMapReduceCancelStepsPolicy \
           ElasticMapReduceModifyInstanceFleetPolicy ElasticMapReduceModifyInstanceGroupsPolicy \
           ElasticMapReduceSetTerminationProtectionPolicy ElasticMapReduceTerminateJobFlowsPolicy"),
    (&["CollectionId"], "RekognitionFacesManagementPolicy RekognitionNoDataAccessPolicy RekognitionReadPolicy \
           RekognitionWriteOnlyAccessPolicy"),
    (&["DeliveryStreamName"], "FirehoseCrudPolicy FirehoseWritePolicy"),
    (&["DomainName"], "ElasticsearchHttpPostPolicy"),
    (&["EndpointConfigName"], "SageMakerCreateEndpointConfigPolicy"),
    (&["EndpointName"], "SageMakerCreateEndpointPolicy"),
    (&["EventBusName"], "EventBridgePutEventsPolicy"),
    (&["FunctionName"], "AWSSecretsManagerRotationPolicy LambdaInvokePolicy"),
    (&["HostedZoneId"], "Route53ChangeResourceRecordSetsPolicy"),
    (&["IdentityName"], "SESBulkTemplatedCrudPolicy SESCrudPolicy SESSendBouncePolicy"),
    (&["IdentityName", "TemplateName"], "SESBulkTemplatedCrudPolicy_v2"),
    (&["ImageId"], "EC2CopyImagePolicy"),
    (&["KeyId"], "KMSDecryptPolicy KMSEncryptPolicy KMSEncryptPolicy_v2"),
    (&["LexiconName"], "PollyFullAccessPolicy"),
    (&["LogGroupName"], "FilterLogEventsPolicy"),
    (&["ParameterName"], "SSMParameterReadPolicy SSMParameterWithSlashPrefixReadPolicy"),
    (&["PinpointApplicationId"], "PinpointEndpointAccessPolicy"),
    (&["PipelineName"], "CodePipelineReadOnlyPolicy"),
    (&["QueueName"], "SQSPollerPolicy SQSSendMessagePolicy"),
    (&["RepositoryName"], "CodeCommitCrudPolicy CodeCommitReadPolicy"),
    (&["SecretArn"], "AWSSecretsManagerGetSecretValuePolicy"),
    (&["StateMachineName"], "StepFunctionsCallbackPolicy StepFunctionsExecutionPolicy StepFunctionsExecutionPolicy_v2"),
    (&["StreamName"], "KinesisCrudPolicy KinesisStreamReadPolicy"),
    (&["StreamName", "TableName"], "DynamoDBStreamReadPolicy"),
    (&["TableName"], "DynamoDBBackupFullAccessPolicy DynamoDBCrudPolicy DynamoDBReadPolicy \
           DynamoDBReconfigurePolicy DynamoDBRestoreFromBackupPolicy DynamoDBWritePolicy"),
    (&["TaskDefinition"], "EcsRunTaskPolicy"),
    (&["TopicName"], "SNSCrudPolicy SNSPublishMessagePolicy"),
    (&["WorkGroupName"], "AthenaQueryPolicy"),
];

fn templates() -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
    TEMPLATES.iter().flat_map(|(parameters, names)| names.split(' ').map(|name| (name, *parameters)))
}

pub(in crate::cloudformation) fn check_policies(template: &Template<'_>, properties: Cursor<'_>) {
    // With a role of its own, SAM does not read the policies.
    for item in policy::each(properties.entry("Policies")).filter(|_| properties.entry("Role").is_absent()) {
        match (item.entries().next(), item.len()) {
            _ if !item.entry("Statement").is_absent() => policy::document(template, item, PolicyType::Identity),
            (Some((name, arguments)), 1) => policy_template(name, arguments),
            (Some(_), _) => {
                item.report(
                    &POLICY_TEMPLATE,
                    "a policy has a `Statement`, or else one key that names a policy template",
                );
            }
            (None, _) => {}
        }
    }
}

fn policy_template(name: Cursor<'_>, arguments: Cursor<'_>) {
    let written = name.str().unwrap_or_default();
    let Some((_, parameters)) = templates().find(|(known, _)| *known == written) else {
        name.report(&POLICY_TEMPLATE, format!("SAM has no policy template {}", quote(written)))
            .maybe_help(wording::did_you_mean(written, templates().map(|(known, _)| known)));
        return;
    };
    let is_mapping = arguments.node().is_none_or(|node| node.kind() == ValueKind::Object);
    let arguments = arguments.must_be(is_mapping, &POLICY_TEMPLATE, || "a mapping of its parameters".to_owned());
    for parameter in parameters {
        arguments.entry(parameter).required(&POLICY_TEMPLATE);
    }
}
