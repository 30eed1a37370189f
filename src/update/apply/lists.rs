//! How each field is merged, as a CRD or the server's OpenAPI document declares it.

use std::borrow::Cow;

use crate::document::{Node, ValueKind};
use crate::model::{Dialect, ListType, Type};
use crate::stored::ApplyMode;

#[derive(PartialEq, Eq)]
pub(super) enum Strategy<'m> {
    /// A struct or a map is merged field by field, and a list is replaced.
    Usual,
    /// Replaced as a whole.
    Atomic,
    /// A list whose items are told apart by these fields. `kubectl apply` knows only the first.
    Keyed(Cow<'m, [&'m str]>),
    /// A list of distinct scalars.
    Set,
}

impl<'m> Strategy<'m> {
    pub fn of(owner: Type<'_>, name: &str, field: Type<'m>, mode: ApplyMode) -> Self {
        if owner.model().dialect() == Dialect::Crd {
            return if mode == ApplyMode::Server { declared(field) } else { Self::Usual };
        }
        let owner = owner.name().unwrap_or_default();
        match mode {
            ApplyMode::Server if is_atomic(owner, name, field) => Self::Atomic,
            ApplyMode::Client if (owner, name) == ("PodDisruptionBudgetSpec", "selector") => Self::Atomic,
            ApplyMode::Client if (owner, name) == ("ResourceRequirements", "claims") => Self::Usual,
            _ => list(owner, name),
        }
    }
}

fn declared(field: Type<'_>) -> Strategy<'_> {
    match field.list_type() {
        ListType::Map => Strategy::Keyed(field.list_keys().iter().map(Box::as_ref).collect()),
        ListType::Set => Strategy::Set,
        _ if field.keywords().is_some_and(|keywords| keywords.is_atomic_map) => Strategy::Atomic,
        _ => Strategy::Usual,
    }
}

fn list<'m>(owner: &str, name: &str) -> Strategy<'m> {
    let keys: &[&str] = match (owner, name) {
        ("ObjectMeta", "ownerReferences") => &["uid"],
        ("PodSpec", "hostAliases") | ("PodStatus", "podIPs") => &["ip"],
        ("PodSpec", "topologySpreadConstraints") => &["topologyKey", "whenUnsatisfiable"],
        ("Container" | "EphemeralContainer", "ports") => &["containerPort", "protocol"],
        ("Container" | "EphemeralContainer", "volumeDevices") => &["devicePath"],
        ("Container" | "EphemeralContainer", "volumeMounts") => &["mountPath"],
        ("ServiceSpec", "ports") => &["port", "protocol"],
        ("JSONSchemaProps", "x-kubernetes-validations") => &["rule"],
        ("PersistentVolumeClaimStatus", "conditions") => &["type"],
        ("PodSpec", "containers" | "initContainers" | "ephemeralContainers" | "volumes")
        | ("PodSpec", "imagePullSecrets" | "resourceClaims" | "schedulingGates")
        | ("Container" | "EphemeralContainer", "env")
        | ("ResourceRequirements", "claims")
        | ("ServiceAccount", "secrets")
        | ("CSINodeSpec", "drivers")
        | ("ValidatingAdmissionPolicySpec", "variables")
        | (_, "webhooks" | "matchConditions") => &["name"],
        ("ObjectMeta", "finalizers")
        | ("NodeSpec", "podCIDRs")
        | ("Endpoint", "addresses")
        | ("CSIDriverSpec", "volumeLifecycleModes")
        | ("ContainerRestartRuleOnExitCodes" | "PodFailurePolicyOnExitCodesRequirement", "values")
        | ("ResourcePolicyRule" | "NonResourcePolicyRule", _)
        | ("ValidatingAdmissionPolicyBindingSpec", "validationActions") => return Strategy::Set,
        _ => return Strategy::Usual,
    };
    Strategy::Keyed(keys.into())
}

fn is_atomic(owner: &str, name: &str, field: Type<'_>) -> bool {
    #[rustfmt::skip]
    const TYPES: &[&str] = &[
        "ConfigMapKeySelector", "FileKeySelector", "LabelSelector", "LocalObjectReference", "MatchResources",
        "NodeSelector", "ObjectFieldSelector", "ObjectReference", "ParamKind", "ParamRef", "ResourceFieldSelector",
        "RoleRef", "ScopeSelector", "SecretKeySelector", "SecretReference", "ServiceBackendPort",
        "TypedLocalObjectReference",
    ];
    match (owner, name) {
        ("PersistentVolumeSpec", "claimRef") => false,
        ("PodSpec" | "Scheduling", "nodeSelector") | ("ServiceSpec" | "ReplicationControllerSpec", "selector") => true,
        _ => field.name().is_some_and(|name| TYPES.contains(&name)),
    }
}

/// Whether `kubectl apply` clears the fields that a manifest leaves out of this type, as alternatives to the others.
pub(super) fn retains_only_written_keys(of: Type<'_>) -> bool {
    matches!(of.name(), Some("DeploymentStrategy" | "Volume" | "PodResourceClaim"))
}

/// What tells an item from the others, with the defaults of absent keys. `None` if some of it is unknown.
pub(super) fn key_of(item: Node<'_>, of: Type<'_>, keys: &[&str]) -> Option<Vec<String>> {
    let part = |&name: &&str| match item.get(name).or_else(|| of.field(name)?.default()) {
        Some(value) => scalar(value),
        None => Some(if name == "protocol" { "TCP" } else { "" }.to_owned()),
    };
    if item.kind() == ValueKind::Unknown { None } else { keys.iter().map(part).collect() }
}

pub(super) fn scalar(value: Node<'_>) -> Option<String> {
    match value.kind() {
        ValueKind::Unknown => None,
        ValueKind::Integer => value.as_i64().map(|number| number.to_string()),
        ValueKind::Null => Some("\0".to_owned()),
        _ => Some(value.text().to_owned()),
    }
}
