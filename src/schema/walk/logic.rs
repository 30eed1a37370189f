//! `allOf`, `anyOf`, `oneOf`, `not` and their kin. A value that depends on an unknown one fails none of them.

use super::mismatch::kinds_of;
use super::{Fit, Trial, Visit, Walker, custom_example, name_of, wrong_type};
use crate::document::{Node, ValueKind};
use crate::finding::{Finding, rules};
use crate::model::{Dialect, Logic, Type, TypeId, distinct_kinds};
use crate::wording::{self, count, quote};

rules! {
    /// A value must fit at least one schema under `anyOf`, and exactly one under `oneOf`.
    SCHEMA_ALTERNATIVES = Error("schema-alternatives", 1, custom_example!(
        "{type: object, properties: {url: {type: string}, path: {type: string}}, oneOf: [{required: [url]}, {required: [path]}]}",
        "{url: 'https://example.com', path: /data}"
    ));
    /// A value must not fit the schema under `not`.
    SCHEMA_FORBIDS = Error("schema-forbids", 1, custom_example!("{type: string, not: {enum: [default]}}", "default"));
}

/// Branches that share further branches could take exponential time. After this many, each outcome is remembered.
const BRANCHES_BEFORE_MEMO: u32 = 2000;
/// Remembering takes memory, which the steps thereby bound too.
const STEPS_PER_MEMO: usize = 8;
const MOST_REASONS: usize = 4;
/// Of the fields that one form requires, a message looks at so many.
const MOST_NAMES: usize = 32;

impl<'a> Walker<'_, 'a> {
    pub(super) fn logic(&mut self, visit: &Visit<'_, 'a>) {
        let Some(logic) = visit.expected.keywords().and_then(|keywords| keywords.logic.as_deref()) else { return };
        for &id in &logic.all_of {
            if !self.affords(1) {
                return;
            }
            self.apply(visit, id);
        }
        self.alternatives(visit, &logic.any_of, false);
        self.alternatives(visit, &logic.one_of, true);
        match logic.not.map(|id| (self.attempt(visit, id), visit.expected.model().get(id))) {
            Some((Fit::Yes, excluded)) => self.reject_but_keep(visit.node, || forbidden(visit.node, excluded)),
            Some((Fit::Unsure, _)) => self.note(Fit::Unsure),
            _ => {}
        }
        match logic.condition.map(|id| self.attempt(visit, id)) {
            Some(Fit::Yes) => logic.then.into_iter().for_each(|id| self.apply(visit, id)),
            Some(Fit::No) => logic.otherwise.into_iter().for_each(|id| self.apply(visit, id)),
            Some(Fit::Unsure) => self.note(Fit::Unsure),
            None => {}
        }
        match visit.node.kind() {
            ValueKind::Object => self.dependencies(visit, logic),
            ValueKind::Array => self.contains(visit, logic),
            _ => {}
        }
    }

    /// Checks the value against a further schema.
    fn apply(&mut self, visit: &Visit<'_, 'a>, id: TypeId) {
        let is_first_time = match &self.trial {
            Some(trial) if !trial.wants_reason => {
                let outcome = self.attempt(visit, id);
                return self.note(outcome);
            }
            Some(_) => !self.remembers(visit, id) || self.attempt(visit, id) == Fit::No && self.lacks_reason(),
            None => !self.remembers(visit, id) || self.outcomes.insert((visit.node.id(), id, true), Fit::Yes).is_none(),
        };
        if is_first_time {
            self.value(&branch(visit, id));
        }
    }

    fn lacks_reason(&self) -> bool {
        self.trial.as_ref().is_some_and(|trial| trial.reason.is_none())
    }

    /// A scalar against a schema with no branches leads nowhere, and is quicker to check again.
    fn remembers(&mut self, visit: &Visit<'_, 'a>, id: TypeId) -> bool {
        self.branches_taken = self.branches_taken.saturating_add(1);
        let has_branches = || visit.expected.model().get(id).keywords().is_some_and(|it| it.logic.is_some());
        self.branches_taken > BRANCHES_BEFORE_MEMO
            && (visit.node.is_collection() || has_branches())
            && self.allowance.spend(STEPS_PER_MEMO)
    }

    /// Whether the value fits a further schema. Nothing is reported.
    fn attempt(&mut self, visit: &Visit<'_, 'a>, id: TypeId) -> Fit {
        if !self.remembers(visit, id) {
            return self.try_out(&branch(visit, id), false).0;
        }
        let key = (visit.node.id(), id, false);
        let outcome = self.outcomes.get(&key).copied().unwrap_or_else(|| self.try_out(&branch(visit, id), false).0);
        self.outcomes.insert(key, outcome);
        outcome
    }

    fn try_out(&mut self, visit: &Visit<'_, 'a>, wants_reason: bool) -> (Fit, Option<String>) {
        let outer = self.trial.replace(Trial { outcome: Fit::Yes, wants_reason, reason: None });
        self.value(visit);
        std::mem::replace(&mut self.trial, outer).map_or((Fit::Unsure, None), |trial| (trial.outcome, trial.reason))
    }

    fn alternatives(&mut self, visit: &Visit<'_, 'a>, ids: &[TypeId], is_exclusive: bool) {
        let (mut first_fit, mut is_unsure) = (None, false);
        for &id in ids {
            if !self.affords(1) {
                return;
            }
            match (self.attempt(visit, id), first_fit) {
                (Fit::Yes, _) if !is_exclusive => return,
                (Fit::Yes, None) => first_fit = Some(id),
                (Fit::Yes, Some(first)) => {
                    let both = [first, id].map(|id| visit.expected.model().get(id));
                    return self.reject_but_keep(visit.node, || ambiguous(visit.node, both));
                }
                (Fit::Unsure, _) => is_unsure = true,
                (Fit::No, _) => {}
            }
        }
        if is_unsure {
            self.note(Fit::Unsure);
        } else if first_fit.is_none() && !ids.is_empty() {
            self.fits_none(visit, ids);
        }
    }

    #[cold]
    fn fits_none(&mut self, visit: &Visit<'_, 'a>, ids: &[TypeId]) {
        let node = visit.node;
        let message = || format!("{} has none of the forms that its schema allows", name_of(node));
        if self.trial.is_some() {
            return self.fail(|| Finding::new(&SCHEMA_ALTERNATIVES, message()));
        }
        let forms = || ids.iter().map(|&id| visit.expected.model().get(id));
        let candidates: Vec<_> = forms().filter(|&form| self.admits(form, node.kind())).collect();
        match candidates[..] {
            [] if forms().any(|form| !kinds_of(form).is_empty()) => {
                let kinds = distinct_kinds(forms().flat_map(kinds_of));
                self.reject(node, || wrong_type(node, &kinds));
                self.scope.mark_unknown(node);
            }
            [only] if node.kind() != ValueKind::Null => self.apply(visit, only.id()),
            _ => {
                let reasons = candidates.iter().filter_map(|form| self.try_out(&branch(visit, form.id()), true).1);
                let mut reasons: Vec<_> = reasons.take(MOST_REASONS).collect();
                reasons.dedup();
                let finding = needs_one_of(node, &candidates).unwrap_or_else(|| Finding {
                    help: (!reasons.is_empty()).then(|| format!("put one of these right: {}", reasons.join("; "))),
                    ..Finding::new(&SCHEMA_ALTERNATIVES, message())
                });
                self.reject(node, || finding);
            }
        }
    }

    fn dependencies(&mut self, visit: &Visit<'_, 'a>, logic: &Logic) {
        let is_template = self.dialect == Dialect::CloudFormation;
        let is_certain =
            |value: Node<'_>| value.kind() != ValueKind::Unknown || (is_template && !value.text().is_empty());
        let is_set = |field| visit.node.get(field).is_some_and(is_certain);
        for (field, needed) in logic.dependent_fields.iter().filter(|(field, _)| is_set(field)) {
            self.required(visit, needed, || format!("is required when {} is set", quote(field)));
        }
        for (_, id) in logic.dependent_schemas.iter().filter(|(field, _)| is_set(field)) {
            self.apply(visit, *id);
        }
        if let Some(names) = logic.property_names.map(|id| visit.expected.model().get(id)) {
            let keys = visit.node.pairs().map(|(key, _)| key).filter(|key| key.kind() == ValueKind::String);
            keys.for_each(|key| self.value(&visit.child(key, names)));
        }
    }

    fn contains(&mut self, visit: &Visit<'_, 'a>, logic: &Logic) {
        let Some((id, least, most)) = logic.contains else { return };
        let (mut fitting, mut unsure) = (0, 0);
        for item in visit.node.items() {
            let outcome = self.attempt(&visit.child(item, visit.expected), id);
            fitting += usize::from(outcome == Fit::Yes);
            unsure += usize::from(outcome == Fit::Unsure);
        }
        let (verdict, limit) = match most {
            Some(most) if fitting > most => ("may have at most", most),
            _ if fitting + unsure < least => ("needs at least", least),
            _ if unsure > 0 => return self.note(Fit::Unsure),
            _ => return,
        };
        self.reject_but_keep(visit.node, || {
            let (name, items) = (name_of(visit.node), count(limit, "item"));
            let message = format!("{name} {verdict} {items} of the form that its schema gives under `contains`");
            Finding::new(&super::collections::SCHEMA_SIZE, message)
        });
    }
}

fn branch<'v, 'a>(visit: &Visit<'v, 'a>, id: TypeId) -> Visit<'v, 'a> {
    Visit { expected: visit.expected.model().get(id), is_branch: true, ..*visit }
}

/// Where each form fails for want of a field, the choice is best told by those fields.
fn needs_one_of(node: Node<'_>, forms: &[Type<'_>]) -> Option<Finding> {
    let lacking = |form: &Type<'_>| {
        let absent: Vec<_> = form.required().iter().filter(|name| node.get(name).is_none()).take(MOST_NAMES).collect();
        (!absent.is_empty()).then(|| wording::list(absent, "with"))
    };
    let mut choices = forms.iter().map(lacking).collect::<Option<Vec<_>>>().filter(|choices| !choices.is_empty())?;
    choices.dedup();
    Some(Finding::new(&SCHEMA_ALTERNATIVES, format!("{} needs {}", name_of(node), choices.join(" or "))))
}

fn ambiguous(node: Node<'_>, [first, second]: [Type<'_>; 2]) -> Finding {
    let own_field = |form: Type<'_>, other: Type<'_>| {
        form.required()
            .iter()
            .take(MOST_NAMES)
            .find(|name| !other.required().contains(name))
            .and_then(|name| node.get(name)?.key())
    };
    match (own_field(first, second), own_field(second, first)) {
        (Some(one), Some(other)) => {
            Finding::new(&SCHEMA_ALTERNATIVES, format!("{} and {} cannot both be set", one.shown(), other.shown()))
                .with_related(other, "remove this or the other")
        }
        _ => {
            let message = format!("{} fits two of the forms in its schema, and must fit exactly one", name_of(node));
            Finding::new(&SCHEMA_ALTERNATIVES, message)
        }
    }
}

fn forbidden(node: Node<'_>, excluded: Type<'_>) -> Finding {
    let message = match excluded.required() {
        _ if !node.is_collection() => format!("{} cannot be {}", name_of(node), node.shown()),
        names if names.is_empty() || excluded.has_fields() => {
            format!("{} has a form that its schema rules out", name_of(node))
        }
        [name] => format!("{} cannot be set here", quote(name)),
        names => format!("{} cannot be set together", wording::list(names.iter().take(MOST_NAMES), "and")),
    };
    Finding::new(&SCHEMA_FORBIDS, message)
}
