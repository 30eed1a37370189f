//! A custom resource, judged in the server's order: nulls and defaults, the schema, metadata, and then CEL rules.

mod default;
mod defaulting;
mod embedded;
mod scale;
mod schema;
mod validations;
mod written;

pub(super) use default::check_default;
pub(crate) use embedded::check_any_metadata;
pub(super) use schema::{VersionSchema, has_cel_type};
pub(super) use validations::{VALIDATION_RULE_SKIPPED, environment};

use self::validations::Occasion;
use self::written::Written;
use super::examples::{crd, widget};
use super::registry::{Definition, is_set};
use crate::cel::Budget;
use crate::cursor::Scope;
use crate::document::{FieldPath, Node, Step};
use crate::finding::{Finding, FindingKind, Rule, rules};
use crate::meta::Scoped;
use crate::schema::{Extent, walk};
use crate::wording::{self, printable, quote};

rules! {
    /// A custom resource must use a version that its CRD lists with `served: true`. With `--cluster`, a built-in kind
    /// must use one that the cluster has not turned off.
    UNSERVED_VERSION = Error("unserved-version", 1, concat!(
        crd!("{type: object}"), "---\napiVersion: example.com/v2\nkind: Widget\nmetadata: {name: gear}\n"
    ));
    /// The CRD marks this version as deprecated, so a later release of it may stop serving the version.
    DEPRECATED_VERSION = Warning("deprecated-version", 1, widget!(crd!(version: "      deprecated: true\n"), "{}"));
}

pub(super) static ALL_RULES: &[&[&Rule]] = &[RULES, embedded::RULES, scale::RULES, validations::RULES];

/// A kind that a CRD defines, in the version that an object asks for.
#[derive(Clone, Copy)]
pub(crate) struct CustomKind<'d> {
    definition: &'d Definition,
    /// Among the CRD's versions, if it has this one.
    index: Option<usize>,
}

impl<'d> CustomKind<'d> {
    pub(super) fn new(definition: &'d Definition, index: Option<usize>) -> Self {
        Self { definition, index }
    }

    pub fn root(self) -> Option<crate::model::Type<'d>> {
        Some(self.definition.schema(self.index?)?.root())
    }

    pub fn plural(self) -> Option<&'d str> {
        self.definition.spec().get("names")?.str_at("plural")
    }

    pub fn is_namespaced(self) -> bool {
        self.definition.spec().str_at("scope") != Some("Cluster")
    }

    /// Checks `object`, and returns the resources that it embeds. The server does not check those against their kinds.
    pub fn check<'t>(self, scope: &Scope, object: Node<'t>, extent: Extent) -> Vec<Node<'t>> {
        let Some(schema) = self.served_schema(scope, object) else { return Vec::new() };
        embedded::metadata_shape(scope, object, extent);
        if extent == Extent::Whole {
            let scoped = if self.is_namespaced() { Scoped::Namespaced } else { Scoped::Cluster };
            super::own_metadata(scope.cursor(object).field("metadata"), scoped);
        }
        if schema.has_status_subresource {
            unknown_fields_of_status(scope, object, schema);
        }
        let stored = match defaulting::as_stored(object, schema, extent) {
            Ok(Some(stored)) => stored,
            Ok(None) => return stored_form(scope, object, schema, extent),
            Err(too_large) => {
                scope.push(*too_large);
                return Vec::new();
            }
        };
        let inner = Scope::new(scope.version());
        let embedded = stored_form(&inner, stored.root(), schema, extent);
        let mut written = Written::new(object);
        inner.into_findings().into_iter().for_each(|finding| adopt(scope, &mut written, finding));
        embedded.iter().filter_map(|node| written.at(node.path().steps())).collect()
    }

    fn served_schema(self, scope: &Scope, object: Node<'_>) -> Option<&'d VersionSchema> {
        let version = self.index.and_then(|index| self.definition.version(index));
        let place = || object.get("apiVersion").unwrap_or(object);
        let Some(version) = version.filter(|&version| is_set(version, "served")) else {
            scope.push(self.unserved(place()));
            return None;
        };
        if is_set(version, "deprecated") {
            let warning = version.str_at("deprecationWarning").map(|text| printable(text).into_owned());
            let message = warning.unwrap_or_else(|| format!("the CRD of {} has deprecated this version", self.name()));
            scope.push(Finding::new(&DEPRECATED_VERSION, message).at(place()));
        }
        let schema = self.definition.schema(self.index?);
        if schema.is_none() {
            let message = format!("the CRD of {} has no usable schema for this version", self.name());
            scope.push(Finding::new(&UNSERVED_VERSION, message).at(place()));
        }
        schema
    }

    fn name(self) -> String {
        quote(self.definition.spec().find(&["names", "kind"]).map_or("", Node::text))
    }

    fn unserved(self, place: Node<'_>) -> Finding {
        let fault = if self.index.is_some() { "does not serve" } else { "does not have" };
        let finding = Finding::new(&UNSERVED_VERSION, format!("the CRD of {} {fault} this version", self.name()));
        match wording::list(self.definition.served(), "or") {
            served if served.is_empty() => finding.at(place),
            served => finding.at(place).with_help(format!("use {served}")),
        }
    }
}

/// Checks an object that has its defaults and no stray nulls, and returns the resources that it embeds.
fn stored_form<'t>(scope: &Scope, object: Node<'t>, schema: &VersionSchema, extent: Extent) -> Vec<Node<'t>> {
    walk(scope, object, &schema.model, schema.root().id(), extent);
    scale::check(scope.cursor(object), &schema.scale);
    let embedded = embedded::check_all(scope, object, schema, schema.root(), extent);
    if extent == Extent::Whole && schema.plan(schema.root()).has_rules {
        validations::check(scope, object, schema, schema.root(), Occasion::Create, &Budget::for_object(object));
    }
    embedded
}

/// With a status subresource the server drops `status` on create, but only after it has looked for unknown fields.
fn unknown_fields_of_status(scope: &Scope, object: Node<'_>, schema: &VersionSchema) {
    if let (Some(status), Some(of)) = (object.get("status"), schema.root().field("status")) {
        walk(scope, status, &schema.model, of.id(), Extent::FieldNames);
    }
}

/// Takes over a finding about the stored form of `object`, unless the written value already has an error.
fn adopt(scope: &Scope, written: &mut Written<'_>, mut finding: Finding) {
    let (object, steps) = (written.object(), finding.path.steps());
    let written = written.at(steps);
    if written.is_some_and(|node| scope.is_unknown(node)) && steps.first() == Some(&Step::Key("metadata".into())) {
        return;
    }
    // The server prunes a CRD's defaults without a word. A path that is shortened leads to nothing either.
    let is_shortened = |step: &Step| matches!(step, Step::Key(key) if key.ends_with('…'));
    let is_from_a_default = written.is_none() && !steps.iter().any(is_shortened);
    if is_from_a_default && matches!(finding.kind, FindingKind::UnknownField { .. }) {
        return;
    }
    let is_wrong_type = matches!(finding.kind, FindingKind::WrongType { .. });
    if let Some(node) = written.filter(|node| finding.fails() && (is_wrong_type || !node.is_collection())) {
        scope.mark_unknown(node);
    }
    finding.path = FieldPath::from_steps([object.path().steps(), steps].concat());
    scope.push(finding);
}
