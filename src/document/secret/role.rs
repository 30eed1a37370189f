//! The mappings that hold secrets, and which of their entries do.

use super::names;
use crate::document::{Node, Style, ValueKind};
use crate::wording::closest;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// How much of a node may be shown.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Zone {
    Open,
    /// A Secret's name, labels and the like: all but a value that has swallowed the next line.
    Header,
    /// Only the keys, unless they look like a piece of a value.
    Keys,
    Sealed,
}

/// What a mapping is, as far as secrets go.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Secret,
    /// If the Secret has no data, its entries may have been indented into its labels or annotations.
    SecretMetadata {
        has_data: bool,
    },
    /// An item of `secretGenerator`.
    Generator,
    /// An environment variable with a secret's name, a patch's operation on a secret, or a `NoEcho` parameter.
    Variable,
    Other,
}

impl Role {
    pub fn of(mapping: Node<'_>, zone: Zone, is_in_patch: bool) -> Self {
        let name =
            |node: Option<Node<'_>>| node.and_then(Node::key).map_or(String::new(), |key| key.text().to_lowercase());
        let is_named_secret = |key: &str| mapping.get(key).is_some_and(|name| names::is_secret_variable(name.text()));
        let list = name(mapping.parent().filter(|parent| parent.kind() == ValueKind::Array));
        let is_secret_path = |path: &str| {
            let steps = || path.split('/').filter(|step| !step.is_empty());
            steps().next().is_some_and(names::is_data_field) || steps().next_back().is_some_and(names::is_secret_key)
        };
        match zone {
            Zone::Keys | Zone::Sealed => Self::Other,
            Zone::Header if name(Some(mapping)) == "metadata" => {
                let data =
                    |field| mapping.parent().and_then(|secret| secret.get(field)).is_some_and(|data| data.len() > 0);
                Self::SecretMetadata { has_data: data("data") || data("stringData") }
            }
            _ if is_secret_object(mapping, is_in_patch) => Self::Secret,
            _ if [&list, &name(Some(mapping))].iter().any(|name| name.starts_with("secretgenerator")) => {
                Self::Generator
            }
            _ if mapping.get("NoEcho").is_some_and(|flag| !flag.text().eq_ignore_ascii_case("false")) => Self::Variable,
            _ if is_named_secret("name") && (list.contains("env") || mapping.get("value").is_some()) => Self::Variable,
            _ if is_named_secret("Name") || is_named_secret("ParameterKey") => Self::Variable,
            _ if mapping.get("op").is_some() && mapping.str_at("path").is_some_and(is_secret_path) => Self::Variable,
            _ => Self::Other,
        }
    }

    pub fn zone_of(self, key: Node<'_>, value: Node<'_>, outer: Zone) -> Zone {
        let is_one_of = |names: &str| names.split(' ').any(|name| name == key.text());
        let is_repeat = || {
            key.parent().and_then(|mapping| mapping.get(key.text())).is_some_and(|last| last.id() == value.id())
                && key.tree().duplicate_keys_among(key.ids()).next().is_some()
        };
        match self {
            _ if matches!(outer, Zone::Keys | Zone::Sealed) => Zone::Sealed,
            Self::Secret if is_one_of("metadata") => Zone::Header,
            Self::Secret if is_one_of("apiVersion kind") && !value.is_collection() => Zone::Header,
            Self::Secret if is_one_of("type immutable") && !value.is_collection() && !is_repeat() => Zone::Header,
            Self::SecretMetadata { .. } if is_one_of("name generateName namespace") => {
                if value.is_collection() || is_repeat() { Zone::Keys } else { Zone::Header }
            }
            Self::SecretMetadata { has_data: true } if is_one_of("labels annotations finalizers ownerReferences") => {
                Zone::Header
            }
            Self::Generator if is_one_of("name namespace type behavior files envs env options") => Zone::Header,
            Self::Secret | Self::SecretMetadata { .. } | Self::Generator => Zone::Keys,
            Self::Variable if is_one_of("value Value ParameterValue Default AllowedValues") => Zone::Keys,
            Self::Variable if is_one_of("name Name op path") => Zone::Header,
            Self::Variable if !value.is_collection() && !key.text().starts_with(char::is_uppercase) => Zone::Sealed,
            _ if is_one_of("literals") && !is_of_config_map(key) => Zone::Keys,
            _ if key.text() == LAST_APPLIED || is_secret_entry(key, value) => Zone::Sealed,
            _ => outer,
        }
    }
}

/// Generous, since a Secret whose kind is misspelt, missing, repeated or left to its list is still one.
fn is_secret_object(mapping: Node<'_>, is_in_patch: bool) -> bool {
    let has = |field: &str| mapping.pairs().any(|(key, _)| key.text().eq_ignore_ascii_case(field));
    let is_secret = |kind: &str| kind == "Secret" || closest(kind, ["Secret"]).is_some();
    let is_top = mapping.parent().is_none();
    let says_secret = |(key, value): (Node<'_>, Node<'_>)| {
        (is_top || key.text() == "kind") && value.text().split_whitespace().next().is_some_and(is_secret)
    };
    let is_listed = || mapping.parent().and_then(Node::key).is_some_and(|key| key.text() == "items");
    let is_untyped = || mapping.str_at("kind").is_none_or(|kind| is_in_patch && kind != "ConfigMap");
    // A reference to a Secret has its name beside its kind.
    let is_reference = || !is_top && has("name") && !has("data");
    has("stringData")
        || (mapping.written_pairs().any(says_secret) && !is_reference())
        || (has("data") && (is_top || is_listed()) && is_untyped())
}

/// An entry whose key names a secret, or what a slip has moved out of one.
fn is_secret_entry(key: Node<'_>, value: Node<'_>) -> bool {
    let within = |nodes| (key.id().saturating_sub(nodes)..key.id()).map(|id| key.tree().node(id));
    let earlier = || within(4);
    let is_secret_name = |node: Node<'_>| {
        !node.is_key() && node.key().is_some_and(|key| key.text() == "name") && names::is_secret_variable(node.text())
    };
    let is_secret_key = |node: Node<'_>| node.is_key() && names::is_secret_key(node.text());
    match key.text() {
        "Default" => {
            key.parent().is_some_and(|parameter| parameter.get("Type").is_none())
                && within(16).any(|node| node.text() == "NoEcho")
        }
        "value" => earlier().any(is_secret_name),
        _ if is_secret_key(key) => {
            !value.is_collection()
                || value.items().all(|item| !item.is_collection()) && value.kind() == ValueKind::Array
        }
        _ => {
            is_piece_of_a_value(key, value)
                && !has_colon(key)
                && earlier().any(|node| is_secret_key(node) || is_secret_name(node))
        }
    }
}

/// Whether a key is likely to be a piece of a value, as in `{a: b,c}`, `{a:b}` or `a=b: c`.
pub(super) fn is_piece_of_a_value(key: Node<'_>, value: Node<'_>) -> bool {
    let before = key.tree().source_of(key.span()).text().get(..key.span().start as usize).unwrap_or_default();
    let is_cut_off = key.style() == Style::Plain && before.ends_with(',');
    let is_field =
        names::is_data_field(key.text()) || matches!(key.text(), "name" | "value" | "labels" | "annotations");
    !is_field && (value.kind() == ValueKind::Null || is_cut_off || key.text().contains([':', '=']))
}

fn is_of_config_map(key: Node<'_>) -> bool {
    key.lineage().filter_map(Node::key).any(|above| above.text() == "configMapGenerator")
}

fn has_colon(key: Node<'_>) -> bool {
    key.tree().source_of(key.span()).text().get(key.span().end as usize..).is_some_and(|rest| rest.starts_with(':'))
}
