//! A custom resource, judged in the server's order: nulls and defaults, the schema, metadata, and then CEL rules.

mod default;
mod embedded;
mod previous;
mod scale;
mod schema;
mod validations;

pub(super) use default::check_default;
pub(crate) use embedded::check_any_metadata;
pub(super) use schema::{VersionSchema, has_cel_type};
pub(super) use validations::{VALIDATION_RULE_SKIPPED, environment};

use self::previous::Previous;
use self::validations::Occasion;
use super::examples::{crd, widget};
use super::registry::{Definition, is_set};
use crate::assist::KindModel;
use crate::cel::Budget;
use crate::cursor::Scope;
use crate::document::{FieldPath, Node, Step};
use crate::finding::{Finding, FindingKind, Rule, rules};
use crate::meta::{Scoped, TOO_MANY};
use crate::schema::{Extent, walk};
use crate::stored::{ApiResource, Request, Structure, TooLarge, Written};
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

    pub fn model(self) -> Option<KindModel<'d>> {
        Some(KindModel { root: self.root()?, source: Some(self.definition.object().tree()) })
    }

    /// What a request for an object of this kind is addressed to.
    pub fn resource(self, api_version: &'d str, kind: &'d str) -> ApiResource<'d> {
        let schema = self.index.and_then(|index| self.definition.schema(index));
        ApiResource {
            api_version,
            kind,
            structure: schema.map_or(Structure::Undefined, |schema| Structure::Custom(&schema.stored)),
            plural: self.definition.spec().get("names").and_then(|names| names.str_at("plural")),
            namespaced: Some(self.is_namespaced()),
            aliases: &self.definition.aliases,
        }
    }

    pub fn is_namespaced(self) -> bool {
        self.definition.spec().str_at("scope") != Some("Cluster")
    }

    /// Checks the object, and returns the resources that it embeds. The server does not check those against their kinds.
    pub fn check<'t>(self, request: &Request<'t>, extent: Extent) -> Vec<Node<'t>> {
        let (scope, object, ApiResource { api_version, kind, .. }) =
            (request.scope, request.written(), request.resource);
        // Only its webhook knows what an object of another version becomes.
        let has_webhook =
            || self.definition.spec().find(&["conversion", "strategy"]).is_some_and(|it| it.text() == "Webhook");
        let old = request.written_old().filter(|old| old.str_at("apiVersion") == Some(api_version) || !has_webhook());
        // The defaults are to be those of this CRD, whichever the request knows.
        let update = old.map(|old| Request::new(scope, object, self.resource(api_version, kind)).with_old(old));
        self.check_over(scope, object, update.as_ref().and_then(Request::old), extent)
    }

    fn check_over<'t>(self, scope: &Scope, object: Node<'t>, old: Option<Node<'_>>, extent: Extent) -> Vec<Node<'t>> {
        let Some(schema) = self.served_schema(scope, object) else { return Vec::new() };
        embedded::metadata_shape(scope, object, extent);
        if extent == Extent::Whole {
            let scoped = if self.is_namespaced() { Scoped::Namespaced } else { Scoped::Cluster };
            super::own_metadata(scope.cursor(object).field("metadata"), scoped);
        }
        if schema.stored.has_status_subresource {
            unknown_fields_of_status(scope, object, schema);
        }
        let stored = match schema.stored.for_validation(object, extent == Extent::Whole) {
            Ok(Some(stored)) => stored,
            Ok(None) => return stored_form(scope, object, old, schema, extent),
            Err(TooLarge) => {
                let message = "the CRD's defaults make this object too large to store: they pass the limit of 3 MiB";
                scope.push(Finding::new(&TOO_MANY, message).at(object));
                return Vec::new();
            }
        };
        let inner = scope.fresh();
        let embedded = stored_form(&inner, stored.root(), old, schema, extent);
        let written = Written::new(object);
        inner.into_findings().into_iter().for_each(|finding| adopt(scope, &written, finding));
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
fn stored_form<'t>(
    scope: &Scope,
    object: Node<'t>,
    old: Option<Node<'_>>,
    schema: &VersionSchema,
    extent: Extent,
) -> Vec<Node<'t>> {
    walk(scope, object, schema.root().model(), schema.root().id(), extent);
    let previous = old.map(|old| Previous::new(object, old));
    previous.into_iter().for_each(|previous| previous.ratchet(scope, schema.root()));
    scale::check(scope.cursor(object), &schema.scale);
    let embedded = embedded::check_all(scope, object, schema, schema.root(), extent);
    if extent == Extent::Whole && schema.plan(schema.root()).has_rules {
        let occasion = previous.map_or(Occasion::Create, Occasion::Update);
        validations::check(scope, object, schema, schema.root(), occasion, &Budget::for_expressions());
    }
    embedded
}

/// With a status subresource the server drops `status` on create, but only after it has looked for unknown fields.
fn unknown_fields_of_status(scope: &Scope, object: Node<'_>, schema: &VersionSchema) {
    if let (Some(status), Some(of)) = (object.get("status"), schema.root().field("status")) {
        walk(scope, status, of.model(), of.id(), Extent::FieldNames);
    }
}

/// Takes over a finding about the stored form of `object`, unless the written value already has an error.
fn adopt(scope: &Scope, written: &Written<'_>, mut finding: Finding) {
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
