//! Mappings: which fields they may have, and which they must.

use super::collections::SCHEMA_SIZE;
use super::{Extent, Fit, Visit, Walker, custom_example, name_of};
use crate::document::{Node, ValueKind};
use crate::finding::{Finding, FindingKind, rules};
use crate::model::{Dialect, Keywords, Others, Type};
use crate::wording::{printable, quote};

rules! {
    /// An object may have only the fields of its type. Names are case-sensitive, and a field that is indented
    /// wrongly belongs to another object.
    UNKNOWN_FIELD = Error("unknown-field", 1,
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\n  lables: {team: web}\n");
    /// The server drops this field without a word. It does so with unknown keywords under `items` and
    /// `additionalProperties` in a CRD's schema, so a misspelt one has no effect.
    IGNORED_FIELD = Warning("ignored-field", 1, custom_example!("{type: array, items: {type: string, maxLenght: 3}}", "[a]"));
    /// An object must have each field that its schema lists under `required`, unless the schema gives it a default.
    MISSING_FIELD = Error("missing-field", 1,
        custom_example!("{type: object, required: [size], properties: {size: {type: integer}}}", "{}"));
}

impl<'a> Walker<'_, 'a> {
    pub(super) fn object(&mut self, visit: &Visit<'_, 'a>) {
        let Visit { node, expected, .. } = *visit;
        for (key, value) in node.pairs() {
            match expected.field(key.text()) {
                Some(field) => self.value(&visit.child(value, field)),
                None => self.unnamed_field(visit, key, value),
            }
        }
        let Some(keywords) = expected.keywords() else { return };
        if !keywords.pattern_properties.is_empty() {
            self.pattern_properties(visit, keywords);
        }
        if self.extent == Extent::Whole {
            self.required(visit, &keywords.required, || "is required".to_owned());
            self.size(node, node.len(), (keywords.min_properties, keywords.max_properties), "key", &SCHEMA_SIZE);
        }
    }

    fn unnamed_field(&mut self, visit: &Visit<'_, 'a>, key: Node<'a>, value: Node<'a>) {
        let (expected, name) = (visit.expected, key.text());
        if expected.keywords().is_some_and(|keywords| self.is_covered(visit, keywords, name))
            || (self.extent == Extent::Fragment && is_patch_directive(name, expected))
        {
            return;
        }
        match (expected.others(), expected.values()) {
            (Others::Allowed, Some(values)) => self.value(&visit.child(value, values)),
            (Others::Allowed, None) => {}
            (Others::Unknown, _) if visit.is_branch || self.a_branch_names(expected, name) => {}
            (Others::Unknown | Others::Forbidden, _) => self.unknown_field(visit, key, value),
        }
    }

    /// Whether something other than `properties` and `additionalProperties` sees to this key.
    fn is_covered(&mut self, visit: &Visit<'_, 'a>, keywords: &Keywords, name: &str) -> bool {
        let mut patterns = keywords.pattern_properties.iter();
        (keywords.is_resource && matches!(name, "apiVersion" | "kind" | "metadata"))
            || patterns.any(|(pattern, _)| self.search(pattern, name, visit.node) != Some(false))
    }

    /// In a CRD, only the structure says which fields exist.
    fn a_branch_names(&mut self, expected: Type<'_>, name: &str) -> bool {
        if self.dialect != Dialect::OpenApi {
            return false;
        }
        let (mut pending, mut seen) = (vec![expected], foldhash::HashSet::default());
        while let Some(schema) = pending.pop() {
            if !self.affords(2)
                || schema.field(name).is_some()
                || schema.values().is_some()
                || schema.preserves_unknown_fields()
            {
                return true;
            }
            let branches =
                schema.keywords().into_iter().flat_map(|keywords| &keywords.logic).flat_map(|logic| logic.branches());
            pending.extend(branches.filter(|&id| seen.insert(id)).map(|id| schema.model().get(id)));
        }
        false
    }

    #[cold]
    fn unknown_field(&mut self, visit: &Visit<'_, 'a>, key: Node<'a>, value: Node<'a>) {
        let message = || format!("{} has no field {}", owner(visit), quote(key.text()));
        if self.trial.is_some() {
            return self.fail(|| Finding::new(&UNKNOWN_FIELD, message()));
        }
        if self.scope.is_unknown(value) {
            return;
        }
        let finding = match self.drops_unknown_fields {
            true => Finding::new(&IGNORED_FIELD, format!("{}, so the server ignores it", message())),
            false => Finding::new(&UNKNOWN_FIELD, message()),
        };
        let kind = FindingKind::UnknownField { field: key.text().to_owned() };
        let (help, fix) = self.suggest(visit, key, value);
        self.scope.mark_unknown(value);
        self.scope.push(Finding { help, ..finding.with_kind(kind).with_fix(fix).at(key) });
    }

    fn pattern_properties(&mut self, visit: &Visit<'_, 'a>, keywords: &Keywords) {
        for (name, value) in visit.node.entries() {
            for (pattern, id) in &keywords.pattern_properties {
                if !self.affords(1) {
                    return;
                }
                if self.search(pattern, name, visit.node) == Some(true) {
                    self.value(&visit.child(value, visit.expected.model().get(*id)));
                }
            }
        }
    }

    /// `why` completes "`x` …".
    pub(super) fn required(&mut self, visit: &Visit<'_, 'a>, names: &[Box<str>], why: impl Fn() -> String) {
        let Visit { node, expected, .. } = *visit;
        for name in names {
            if !self.affords(1 + name.len() / 8) {
                return;
            }
            let value = node.get(name);
            match value.map(Node::kind) {
                _ if value.is_some_and(|value| self.may_vanish(value)) => self.note(Fit::Unsure),
                Some(ValueKind::Null) | None => self.absent(visit, name, value, expected.field(name), &why),
                Some(_) => {}
            }
        }
    }

    /// A CloudFormation function may yield `AWS::NoValue`. One that cannot has a text.
    fn may_vanish(&self, value: Node<'_>) -> bool {
        value.kind() == ValueKind::Unknown && self.dialect == Dialect::CloudFormation && value.text().is_empty()
    }

    fn absent(
        &mut self,
        visit: &Visit<'_, 'a>,
        name: &str,
        null: Option<Node<'a>>,
        field: Option<Type<'_>>,
        why: impl Fn() -> String,
    ) {
        let is_kept = null.is_some_and(|null| !field.is_some_and(|field| self.is_pruned(null, field)));
        let is_defaulted = self.dialect == Dialect::JsonSchema && field.is_some_and(|field| field.default().is_some());
        if is_kept || is_defaulted {
            return;
        }
        if self.scope.is_unknown_field(visit.node, name) {
            return self.note(Fit::Unsure);
        }
        self.fail(|| {
            let message =
                format!("{} {}{}", quote(name), why(), if null.is_some() { ", and cannot be null" } else { "" });
            let finding =
                Finding::new(&MISSING_FIELD, message).with_kind(FindingKind::MissingField { field: name.into() });
            match null {
                Some(null) => finding.at(null),
                None => finding.at_missing(visit.node, name),
            }
        });
        if self.trial.is_none() {
            self.scope.mark_unknown_field(visit.node, name);
        }
    }
}

fn is_patch_directive(key: &str, owner: Type<'_>) -> bool {
    let list = key.strip_prefix("$setElementOrder/").or_else(|| key.strip_prefix("$deleteFromPrimitiveList/"));
    matches!(key, "$patch" | "$retainKeys") || list.is_some_and(|name| owner.field(name).is_some())
}

/// The type's name, or else what the user calls this object.
fn owner(visit: &Visit<'_, '_>) -> String {
    let kind = || visit.node.str_at("kind").filter(|_| visit.above.is_none());
    visit.expected.name().or_else(kind).map_or_else(|| name_of(visit.node), |name| printable(name).into_owned())
}
