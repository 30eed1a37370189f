//! Rules across objects: what each object leaves behind, and the verdicts once all are known.

use std::cell::{RefCell, RefMut};

use foldhash::HashMap;

use super::OwnRules;
use super::explain::Objection;
use super::pool::{Member, Pool, View};
use super::truth::{Question, Truth};
use crate::finding::Finding;

/// What one object gives to the projections of others, and its checks that wait for theirs.
#[derive(Debug)]
pub(in crate::rules) struct Deferred {
    /// `None` for an object that sees, and is seen from, every namespace.
    pub(super) namespace: Option<Box<str>>,
    pub(super) members: Box<[(usize, Member)]>,
    pub(super) pending: Box<[Pending]>,
}

#[derive(Debug)]
pub(super) struct Pending {
    pub rule: usize,
    pub applies: Truth,
    pub objection: Objection,
}

/// The objects whose values one pool holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reach<'a> {
    Namespace(&'a str),
    WithoutNamespace,
    All,
}

impl OwnRules {
    pub fn resolve(&self, objects: &[(usize, &Deferred)]) -> Vec<(usize, Finding)> {
        let crosses =
            |projection: usize| self.sources.all.get(projection).is_some_and(|source| source.crosses_namespaces);
        let some_see_all = objects.iter().any(|(_, object)| object.namespace.is_none() && !object.pending.is_empty());

        let mut pools = HashMap::<(usize, Reach<'_>), Pool>::default();
        for &(number, object) in objects {
            let home = object.namespace.as_deref().map_or(Reach::WithoutNamespace, Reach::Namespace);
            for &(projection, ref member) in &object.members {
                let all = (some_see_all || crosses(projection)).then_some(Reach::All);
                for reach in all.into_iter().chain((!crosses(projection)).then_some(home)) {
                    pools.entry((projection, reach)).or_default().add(member, Some(number));
                }
            }
        }

        let mut findings = Vec::new();
        for &(number, object) in objects {
            let view = |projection| {
                let reaches = match object.namespace.as_deref().filter(|_| !crosses(projection)) {
                    Some(namespace) => [Some(Reach::Namespace(namespace)), Some(Reach::WithoutNamespace)],
                    None => [Some(Reach::All), None],
                };
                View::new(reaches.map(|reach| pools.get(&(projection, reach?))), Some(number))
            };
            let views = RefCell::new(HashMap::default());
            let with_view = |projection: usize| {
                RefMut::map(views.borrow_mut(), |views| views.entry(projection).or_insert_with(|| view(projection)))
            };
            let answer = |question: &Question| {
                let answer = with_view(question.projection).compare(&question.text, question.comparison);
                question.stance.settle(answer, question.comparison.negated)
            };
            for Pending { rule, applies, objection } in &object.pending {
                let is_broken = applies.resolve(&answer) && !objection.holds.resolve(&answer);
                let Some(rule) = self.rules.all.get(*rule).filter(|_| is_broken) else { continue };
                let mut finding = rule.description.objection(objection);
                if let Truth::Asked(question) = &objection.holds
                    && objection.may_suggest
                    && !self.sources.all.get(question.projection).is_some_and(|source| source.may_hold_secrets())
                {
                    finding.help = finding.help.or_else(|| with_view(question.projection).did_you_mean(&question.text));
                }
                findings.push((number, finding));
            }
        }
        findings
    }
}
