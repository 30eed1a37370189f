//! Whether custom resources can be checked against a CRD at all.
//!
//! A CRD that is only a source of schemas is not judged as the server would, because that costs several times its
//! parsing, and because a cluster may hold CRDs that it would refuse today.

use foldhash::HashSet;

use crate::cel;
use crate::document::{Node, ValueKind};
use crate::format::pattern;
use crate::model::SpecError;
use crate::wording::{closest, quote};

/// The keywords that bear on a verdict.
#[rustfmt::skip]
const KEYWORDS: [&str; 33] = [
    "type", "format", "default", "nullable", "enum", "required", "properties", "additionalProperties", "items", "pattern",
    "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "minItems",
    "maxItems", "uniqueItems", "minProperties", "maxProperties", "allOf", "anyOf", "oneOf", "not",
    "x-kubernetes-validations", "x-kubernetes-preserve-unknown-fields", "x-kubernetes-embedded-resource",
    "x-kubernetes-int-or-string", "x-kubernetes-list-type", "x-kubernetes-list-map-keys", "x-kubernetes-map-type",
];
/// Keywords that are near one of those, and harmless.
const ANNOTATIONS: [&str; 5] = ["description", "title", "example", "note", "notes"];
const SPEC_KEYS: [&str; 6] = ["group", "names", "scope", "versions", "conversion", "preserveUnknownFields"];
const VERSION_KEYS: [&str; 7] =
    ["name", "served", "storage", "schema", "subresources", "deprecated", "deprecationWarning"];
const RULE_KEYS: [&str; 6] = ["rule", "message", "messageExpression", "reason", "fieldPath", "optionalOldSelf"];

/// Fails if `crd` lacks its names or schemas, has a misspelt key, or has a type, a pattern or a rule that makes no sense.
pub(crate) fn usable(crd: Node<'_>) -> Result<(), SpecError> {
    if crd.str_at("apiVersion").is_some_and(|api_version| api_version != "apiextensions.k8s.io/v1") {
        return Err(SpecError::at(crd, "the CRD is not in `apiextensions.k8s.io/v1`, the only version that is served"));
    }
    needed(crd, &["spec", "group"], ValueKind::String)?;
    needed(crd, &["spec", "names", "kind"], ValueKind::String)?;
    spelling(crd.get("spec"), &SPEC_KEYS)?;
    let mut seen = Seen::default();
    needed(crd, &["spec", "versions"], ValueKind::Array)?.items().try_for_each(|version| {
        spelling(Some(version), &VERSION_KEYS)?;
        spelling(version.get("schema"), &["openAPIV3Schema"])?;
        spelling(version.get("subresources"), &["status", "scale"])?;
        needed(version, &["name"], ValueKind::String)?;
        seen.schema(needed(version, &["schema", "openAPIV3Schema"], ValueKind::Object)?)
    })
}

/// A key that is like none of `known` may be one of a newer server. A misspelt or misplaced one would lose its checks.
fn spelling(mapping: Option<Node<'_>>, known: &[&str]) -> Result<(), SpecError> {
    let keys = mapping.into_iter().flat_map(Node::pairs).map(|(key, _)| key);
    for key in keys.filter(|key| !ANNOTATIONS.contains(&key.text()) && !known.contains(&key.text())) {
        let help = match closest(key.text(), known.iter().copied()) {
            Some(meant) => format!("did you mean {}?", quote(meant)),
            None if KEYWORDS.contains(&key.text()) => "it belongs in a schema".to_owned(),
            None => continue,
        };
        return Err(SpecError::at(key, format!("a CRD has no key {} here; {help}", quote(key.text()))));
    }
    Ok(())
}

fn needed<'a>(parent: Node<'a>, keys: &[&str], kind: ValueKind) -> Result<Node<'a>, SpecError> {
    let found = parent.find(keys).filter(|node| node.kind() == kind && (node.len() > 0 || !node.text().is_empty()));
    found.ok_or_else(|| SpecError::at(parent, format!("the CRD has no {kind} in `{}`", keys.join("."))))
}

/// The patterns and rules that are known to be sound. A CRD repeats most of them many times.
#[derive(Default)]
struct Seen<'a> {
    patterns: HashSet<&'a str>,
    rules: HashSet<&'a str>,
}

impl<'a> Seen<'a> {
    fn schema(&mut self, schema: Node<'a>) -> Result<(), SpecError> {
        if !matches!(schema.kind(), ValueKind::Object | ValueKind::Null) {
            return Err(SpecError::at(schema, "a schema must be a mapping"));
        }
        spelling(Some(schema), &KEYWORDS)?;
        let mut keywords = schema.entries().filter(|(_, value)| value.kind() != ValueKind::Null);
        keywords.try_for_each(|(keyword, value)| match (keyword, value.kind()) {
            ("type", ValueKind::String) if is_type(value.text()) => Ok(()),
            ("type", _) => Err(SpecError::at(value, format!("{} is not a type", value.shown()))),
            ("$ref", _) => Err(SpecError::at(value, "a CRD's schema cannot use `$ref`")),
            ("pattern", ValueKind::String) => self.pattern(value),
            ("properties", ValueKind::Object) => value.entries().try_for_each(|(_, property)| self.schema(property)),
            ("additionalProperties", ValueKind::Boolean) | ("required" | "enum", ValueKind::Array) => Ok(()),
            // Outside an array, the server takes anything for `items`.
            ("items", kind) if schema.str_at("type").map_or(kind != ValueKind::Object, |name| name != "array") => {
                Ok(())
            }
            ("items" | "additionalProperties" | "not", _) => self.schema(value),
            ("allOf" | "anyOf" | "oneOf", ValueKind::Array) => value.items().try_for_each(|branch| self.schema(branch)),
            ("x-kubernetes-validations", ValueKind::Array) => value.items().try_for_each(|entry| self.rule(entry)),
            (
                "pattern"
                | "properties"
                | "required"
                | "enum"
                | "allOf"
                | "anyOf"
                | "oneOf"
                | "x-kubernetes-validations",
                _,
            ) => Err(SpecError::at(value, format!("`{keyword}` cannot be {}", value.shown()))),
            _ => Ok(()),
        })
    }

    fn pattern(&mut self, text: Node<'a>) -> Result<(), SpecError> {
        let flaw = self.patterns.insert(text.text()).then(|| pattern::compile(text.text()).err()).flatten();
        match flaw.filter(|flaw| !pattern::is_limit(flaw)) {
            Some(flaw) => Err(SpecError::at(text, format!("the pattern is not {}: {}", flaw.expected, flaw.reason))),
            None => Ok(()),
        }
    }

    /// Only its syntax: a function that we do not know may be one of a newer server.
    fn rule(&mut self, entry: Node<'a>) -> Result<(), SpecError> {
        spelling(Some(entry), &RULE_KEYS)?;
        let text = needed(entry, &["rule"], ValueKind::String)?;
        match self.rules.insert(text.text()).then(|| cel::parse(text.text()).err()).flatten() {
            Some(error) if !error.is_limit => {
                Err(SpecError::at(text, format!("the rule is not CEL: {}", error.message)))
            }
            _ => Ok(()),
        }
    }
}

fn is_type(name: &str) -> bool {
    matches!(name, "object" | "array" | "string" | "integer" | "number" | "boolean" | "")
}
