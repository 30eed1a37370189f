//! The one structural walker: a value against a type of any dialect.

mod collections;
mod enumeration;
mod equality;
mod fields;
mod gaps;
mod logic;
mod mismatch;
mod scalars;
mod steps;
mod suggest;
#[cfg(test)]
mod tests;

use foldhash::HashMap;

use crate::cursor::Scope;
use crate::document::{Node, NodeId, ValueKind};
use crate::finding::{Finding, Rule};
use crate::model::{Codec, Dialect, Model, Shape, Type, TypeId};

#[cfg(feature = "cloudformation")]
pub(crate) use gaps::PARTLY_CHECKED;
pub(crate) use gaps::ten_times;
pub(super) use mismatch::wrong_type;

pub(super) static RULES: [&[&Rule]; 7] =
    [collections::RULES, enumeration::RULES, fields::RULES, gaps::RULES, logic::RULES, mismatch::RULES, scalars::RULES];

/// Trees are far shallower. Only schemas that apply many others at each level come near this.
const DEEPEST: u32 = 500;

const STEPS_PER_FINDING: usize = 32;

/// How much of an object is there to be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    Whole,
    /// A patch: only fields and types are checked, null deletes, and strategic merge directives are understood.
    Fragment,
    /// Only unknown fields, for a part that the server decodes and then drops.
    FieldNames,
}

/// Reports what does not fit the type `root`, and marks mistyped and misspelt things as unknown in `scope`.
///
/// Returns the items of each array of embedded objects, which only their own kinds can judge.
pub(crate) fn walk<'a>(scope: &Scope, node: Node<'a>, model: &Model, root: TypeId, extent: Extent) -> Vec<Node<'a>> {
    let mut walker = Walker {
        scope,
        extent,
        dialect: model.dialect(),
        drops_unknown_fields: false,
        reports_gap: !model.is_bundled(),
        trial: None,
        depth: 0,
        allowance: steps::Allowance::new(node, model.dialect()),
        suggestions_left: suggest::MOST_SUGGESTIONS,
        branches_taken: 0,
        last_faulty: None,
        outcomes: HashMap::default(),
        embedded: Vec::new(),
    };
    walker.value(&Visit { node, expected: model.get(root), above: None, is_branch: false });
    walker.embedded
}

/// A value, the type that it should have, and the way that led to it.
struct Visit<'v, 'a> {
    node: Node<'a>,
    expected: Type<'v>,
    above: Option<&'v Visit<'v, 'a>>,
    /// `expected` is one of several schemas for this value, so it need not name every field.
    is_branch: bool,
}

impl<'v, 'a> Visit<'v, 'a> {
    #[inline]
    fn child(&'v self, node: Node<'a>, expected: Type<'v>) -> Self {
        Self { node, expected, above: Some(self), is_branch: false }
    }
}

/// Whether a value fits a schema, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Yes,
    /// It depends on a value that is unknown.
    Unsure,
    No,
}

/// An attempt at one alternative, in which a failure is no finding.
struct Trial {
    outcome: Fit,
    wants_reason: bool,
    reason: Option<String>,
}

struct Walker<'s, 'a> {
    scope: &'s Scope,
    extent: Extent,
    dialect: Dialect,
    /// Set within the parts of a CRD that the server does not decode strictly.
    drops_unknown_fields: bool,
    /// Only the first gap is reported, and none in a schema that the user cannot change.
    reports_gap: bool,
    trial: Option<Trial>,
    depth: u32,
    allowance: steps::Allowance<'a>,
    suggestions_left: u32,
    branches_taken: u32,
    /// The latest value that has a finding and is not marked as unknown.
    last_faulty: Option<NodeId>,
    /// Filled only once many branches have been taken: see `logic`.
    outcomes: HashMap<(NodeId, TypeId, bool), Fit>,
    embedded: Vec<Node<'a>>,
}

impl<'a> Walker<'_, 'a> {
    #[inline(always)]
    fn value(&mut self, visit: &Visit<'_, 'a>) {
        // Most values are strings of which nothing more is asked.
        let Visit { node, expected, .. } = *visit;
        let is_any_string =
            expected.shape() == Shape::String && expected.codec() == Codec::Plain && expected.keywords().is_none();
        if !(is_any_string && node.kind() == ValueKind::String) {
            self.any_value(visit);
        }
    }

    fn any_value(&mut self, visit: &Visit<'_, 'a>) {
        let Visit { node, expected, .. } = *visit;
        if expected.keywords().is_some_and(|keywords| !self.affords_visit(visit, keywords)) {
            return;
        }
        if node.kind() == ValueKind::Unknown || self.scope.is_unknown(node) {
            return self.note(Fit::Unsure);
        }
        if self.depth > DEEPEST {
            return self.stop(node, || format!("its schemas are nested deeper than the limit of {DEEPEST} levels"));
        }
        if node.kind() == ValueKind::Null {
            return self.null(visit);
        }
        if !self.admits(expected, node.kind()) && !self.tolerates(visit) {
            return self.mismatch(visit);
        }
        self.depth += 1;
        match (node.kind(), expected.codec()) {
            (_, Codec::SchemaOrList | Codec::SchemaOrBoolean | Codec::SchemaOrStrings) => self.schema_union(visit),
            (_, Codec::Embedded) => {}
            (ValueKind::Object, _) => self.object(visit),
            (ValueKind::Array, _) => self.array(visit),
            _ if self.extent != Extent::FieldNames => self.scalar(visit),
            _ => {}
        }
        if expected.keywords().is_some() {
            self.unapplied(visit);
            if self.extent == Extent::Whole {
                self.allowed_values(visit);
                self.logic(visit);
            }
        }
        self.depth -= 1;
    }

    fn null(&mut self, visit: &Visit<'_, 'a>) {
        let is_skipped = matches!(self.dialect, Dialect::Builtin | Dialect::OpenApi | Dialect::Swagger12);
        if is_skipped || self.extent != Extent::Whole || self.is_pruned(visit.node, visit.expected) {
            return;
        }
        if !visit.expected.is_nullable() && !self.admits(visit.expected, ValueKind::Null) {
            return self.mismatch(visit);
        }
        self.allowed_values(visit);
        if self.dialect != Dialect::Crd {
            self.unapplied(visit);
            self.logic(visit);
        }
    }

    /// A catalogue's JSON Schema stands for a CRD, and the server removes a custom resource's null fields before it
    /// validates. With the CRD itself, `crd` has done that already.
    fn is_pruned(&self, node: Node<'_>, expected: Type<'_>) -> bool {
        node.kind() == ValueKind::Null
            && self.dialect == Dialect::JsonSchema
            && !expected.is_nullable()
            && expected.shape() != Shape::Any
            && node.key().is_some()
    }

    #[inline]
    fn admits(&self, expected: Type<'_>, kind: ValueKind) -> bool {
        let is_number = matches!(kind, ValueKind::Integer | ValueKind::Number);
        match expected.shape() {
            Shape::String => kind == ValueKind::String || (is_number && self.dialect == Dialect::Swagger12),
            Shape::Object => kind == ValueKind::Object,
            Shape::Array => kind == ValueKind::Array,
            Shape::Boolean => kind == ValueKind::Boolean,
            Shape::Integer => kind == ValueKind::Integer,
            Shape::Number => is_number,
            Shape::IntOrString => matches!(kind, ValueKind::Integer | ValueKind::String),
            Shape::Quantity => is_number || kind == ValueKind::String,
            Shape::Any => expected.keywords().is_none_or(|keywords| {
                let names = |&named: &ValueKind| named == kind || (named == ValueKind::Number && is_number);
                !keywords.refuses_all && (keywords.kinds.is_empty() || keywords.kinds.iter().any(names))
            }),
        }
    }

    /// Records an outcome of the current trial, if there is one.
    #[inline]
    fn note(&mut self, outcome: Fit) {
        if let Some(trial) = &mut self.trial {
            trial.outcome = trial.outcome.max(outcome);
        }
    }

    /// Reports a finding, or fails the current trial.
    #[cold]
    fn fail(&mut self, finding: impl FnOnce() -> Finding) {
        match &mut self.trial {
            None => {
                self.allowance.spend(STEPS_PER_FINDING + 4 * self.depth as usize);
                self.scope.push(finding());
            }
            Some(trial) if trial.wants_reason && trial.reason.is_none() => trial.reason = Some(finding().message),
            Some(_) => {}
        }
        self.note(Fit::No);
    }

    /// Reports a fault of `node` itself. Later checks skip it, unless it may hold mistakes of its own.
    #[cold]
    fn reject(&mut self, node: Node<'_>, finding: impl FnOnce() -> Finding) {
        self.fail_once(node, finding);
        if self.trial.is_none() && !node.is_collection() {
            self.scope.mark_unknown(node);
        }
    }

    /// As `reject`, for a fault after which the server still runs a CRD's rules, whose messages are written for people.
    #[cold]
    fn reject_but_keep(&mut self, node: Node<'_>, finding: impl FnOnce() -> Finding) {
        if self.dialect == Dialect::Crd { self.fail_once(node, finding) } else { self.reject(node, finding) }
    }

    fn fail_once(&mut self, node: Node<'_>, finding: impl FnOnce() -> Finding) {
        let is_reported = self.trial.is_none()
            && (self.scope.is_unknown(node)
                || (!node.is_collection() && self.last_faulty.replace(node.id()) == Some(node.id())));
        if !is_reported {
            self.fail(|| finding().at(node));
        }
    }

    fn warn(&self, finding: impl FnOnce() -> Finding) {
        if self.trial.is_none() {
            self.scope.push(finding());
        }
    }
}

/// `node` as a message names it: "`image`", or "`args[2]`" for an item.
fn name_of(node: Node<'_>) -> String {
    Scope::default().cursor(node).name()
}

/// An example in which a CRD gives `spec` the schema `$schema`, and an object of that CRD has `$spec` there.
macro_rules! custom_example {
    ($schema:expr, $spec:literal) => {
        concat!(
            "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n",
            "metadata: {name: widgets.example.com}\nspec:\n  group: example.com\n  scope: Namespaced\n",
            "  names: {kind: Widget, plural: widgets}\n  versions:\n  - name: v1\n    served: true\n",
            "    storage: true\n    schema:\n      openAPIV3Schema:\n        type: object\n        properties:\n",
            "          spec: ",
            $schema,
            "\n---\napiVersion: example.com/v1\nkind: Widget\nmetadata: {name: small}\nspec: ",
            $spec,
            "\n"
        )
    };
}
use custom_example;
