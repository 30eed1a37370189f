//! Whether custom resources can be checked against a CRD at all.
//!
//! A CRD that is only a source of schemas is not judged as the server would, because that costs several times its
//! parsing, and because a cluster may hold CRDs that it would refuse today.

use foldhash::HashSet;

use crate::cel;
use crate::document::{Node, ValueKind};
use crate::format::pattern;
use crate::model::SpecError;

/// Fails if `crd` lacks its names or schemas, or has a type, a pattern or a rule that makes no sense.
pub(crate) fn usable(crd: Node<'_>) -> Result<(), SpecError> {
    if crd.str_at("apiVersion").is_some_and(|api_version| api_version != "apiextensions.k8s.io/v1") {
        return Err(SpecError::at(crd, "the CRD is not in `apiextensions.k8s.io/v1`, the only version that is served"));
    }
    needed(crd, &["spec", "group"], ValueKind::String)?;
    needed(crd, &["spec", "names", "kind"], ValueKind::String)?;
    let mut seen = Seen::default();
    needed(crd, &["spec", "versions"], ValueKind::Array)?.items().try_for_each(|version| {
        needed(version, &["name"], ValueKind::String)?;
        seen.schema(needed(version, &["schema", "openAPIV3Schema"], ValueKind::Object)?)
    })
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
        let mut keywords = schema.entries().filter(|(_, value)| value.kind() != ValueKind::Null);
        keywords.try_for_each(|(keyword, value)| match (keyword, value.kind()) {
            ("type", ValueKind::String) if is_type(value.text()) => Ok(()),
            ("type", _) => Err(SpecError::at(value, format!("{} is not a type", value.shown()))),
            ("$ref", _) => Err(SpecError::at(value, "a CRD's schema cannot use `$ref`")),
            ("pattern", ValueKind::String) => self.pattern(value),
            ("properties", ValueKind::Object) => value.entries().try_for_each(|(_, property)| self.schema(property)),
            ("additionalProperties", ValueKind::Boolean) | ("required" | "enum", ValueKind::Array) => Ok(()),
            ("items", _) if schema.str_at("type").is_some_and(|name| name != "array") => Ok(()),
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
