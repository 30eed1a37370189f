//! What `Globals` and `IgnoreGlobals` may name.

use super::rules::GLOBALS;
use crate::cloudformation::function::{Term, placed};
use crate::cloudformation::rules::MISSING_TRANSFORM;
use crate::cloudformation::template::{Declaration, Template};
use crate::document::{Node, ValueKind};
use crate::finding::Finding;
use crate::wording::{self, quote};

/// Each section, with the properties that resources of its type can inherit.
const SECTIONS: [(&str, &str); 10] = [
    (
        "Api",
        "AccessLogSetting AlwaysDeploy Auth BinaryMediaTypes CacheClusterEnabled CacheClusterSize CanarySetting Cors \
         DefinitionUri Domain EndpointAccessMode EndpointConfiguration GatewayResponses MergeDefinitions MethodSettings \
         MinimumCompressionSize Name OpenApiVersion PropagateTags SecurityPolicy TracingEnabled Variables",
    ),
    (
        "CapacityProvider",
        "InstanceRequirements KmsKeyArn LoggingConfig ManagedResourceTags OperatorRole PropagateTags ScalingConfig Tags \
         VpcConfig",
    ),
    (
        "Function",
        "Architectures AssumeRolePolicyDocument AutoPublishAlias AutoPublishAliasAllProperties CapacityProviderConfig \
         CodeSigningConfigArn CodeUri DeadLetterQueue DeploymentPreference Description DurableConfig Environment \
         EphemeralStorage EventInvokeConfig FileSystemConfigs FunctionScalingConfig FunctionUrlConfig Handler KmsKeyArn \
         Layers LoggingConfig MemorySize PermissionsBoundary PropagateTags ProvisionedConcurrencyConfig \
         PublishToLatestPublished RecursiveLoop ReservedConcurrentExecutions RolePath Runtime RuntimeManagementConfig \
         SnapStart SourceKMSKeyArn Tags TenancyConfig Timeout Tracing VersionDeletionPolicy VpcConfig",
    ),
    (
        "HttpApi",
        "AccessLogSettings Auth CorsConfiguration DefaultRouteSettings Domain FailOnWarnings PropagateTags RouteSettings \
         StageVariables Tags",
    ),
    ("LayerVersion", "PublishLambdaVersion"),
    (
        "MicrovmImage",
        "AdditionalOsCapabilities BaseImageArn BaseImageVersion BuildRoleArn CpuConfigurations EgressNetworkConnectors \
         EnvironmentVariables Hooks Logging PropagateTags Resources Tags",
    ),
    ("NetworkConnector", "OperatorRole PropagateTags Tags"),
    ("SimpleTable", "SSESpecification"),
    ("StateMachine", "PropagateTags"),
    (
        "WebSocketApi",
        "AccessLogSettings ApiKeySelectionExpression DefaultRouteSettings DisableExecuteApiEndpoint \
         DisableSchemaValidation Domain FailOnWarnings IpAddressType PropagateTags RouteSelectionExpression RouteSettings \
         StageVariables Tags",
    ),
];

/// The values are checked in the resources that inherit them.
pub(in crate::cloudformation) fn check_globals(template: &Template<'_>, globals: Node<'_>) -> Vec<Finding> {
    if !template.transforms.sam {
        let finding = placed(&MISSING_TRANSFORM, globals, "`Globals` needs a transform that this template lacks");
        return vec![finding.with_help("add `Transform: AWS::Serverless-2016-10-31`")];
    }
    let mut findings = Vec::new();
    for (key, section) in written_pairs(globals) {
        let Some((name, known)) = SECTIONS.iter().find(|(name, _)| *name == key.text()) else {
            findings.push(unknown(key, "`Globals` has no section", SECTIONS.iter().map(|(name, _)| *name)));
            continue;
        };
        if section.kind() != ValueKind::Object {
            findings.push(placed(&GLOBALS, section, format!("`{name}` must be a mapping of properties")));
        }
        let strangers = written_pairs(section).filter(|(key, _)| !known.split(' ').any(|known| known == key.text()));
        findings
            .extend(strangers.map(|(key, _)| unknown(key, &format!("a `{name}` cannot inherit"), known.split(' '))));
    }
    findings
}

pub(super) fn ignored_faults(template: &Template<'_>, resource: &Declaration<'_>) -> Vec<Finding> {
    let Some(globals) = template.globals_of(resource) else { return Vec::new() };
    let names = resource.node.get("IgnoreGlobals").into_iter().flat_map(Node::items);
    let unset = names.filter(|name| Term::from(*name).text().is_some_and(|text| globals.get(text).is_none()));
    unset.map(|name| unknown(name, "`Globals` does not set", globals.entries().map(|(key, _)| key))).collect()
}

fn written_pairs(mapping: Node<'_>) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
    mapping.pairs().filter(|(key, _)| !key.text().starts_with("Fn::"))
}

fn unknown<'k>(name: Node<'_>, complaint: &str, known: impl Iterator<Item = &'k str>) -> Finding {
    let help = wording::did_you_mean(name.text(), known);
    Finding { help, ..placed(&GLOBALS, name, format!("{complaint} {}", quote(name.text()))) }
}
