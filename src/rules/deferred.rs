//! Rules across objects: what each object leaves behind, and the verdicts once all are known.

use foldhash::HashMap;

use super::RuleSet;
use super::explain::Objection;
use super::policy::Waiting;
use super::pool::{Answer, Member, Pool, View};
use super::truth::{Question, Truth};
use crate::finding::Finding;

/// What one object gives to the projections of others, and its checks that wait for theirs.
#[derive(Debug)]
pub(crate) struct Deferred {
    /// `None` for an object that sees, and is seen from, every namespace.
    pub(super) namespace: Option<Box<str>>,
    pub(super) members: Box<[(usize, Member)]>,
    pub(super) pending: Box<[Pending]>,
    pub(super) admission: Option<Box<Waiting>>,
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

impl RuleSet {
    /// The findings that needed other objects. Each object comes with a number of its own, which its findings get.
    pub(crate) fn resolve<'a>(
        &self,
        objects: impl IntoIterator<Item = (usize, &'a Deferred)>,
    ) -> Vec<(usize, Finding)> {
        let objects: Vec<_> = objects.into_iter().collect();
        let crosses = |projection: usize| self.sources.get(projection).is_some_and(|source| source.crosses_namespaces);
        let some_see_all = objects.iter().any(|(_, object)| object.namespace.is_none() && !object.pending.is_empty());

        let mut pools = HashMap::<(usize, Reach<'_>), Pool>::default();
        for &(number, object) in &objects {
            let home = object.namespace.as_deref().map_or(Reach::WithoutNamespace, Reach::Namespace);
            for &(projection, ref member) in &object.members {
                let all = (some_see_all || crosses(projection)).then_some(Reach::All);
                for reach in all.into_iter().chain((!crosses(projection)).then_some(home)) {
                    pools.entry((projection, reach)).or_default().add(member, Some(number));
                }
            }
        }

        let waiting = objects.iter().filter_map(|(number, object)| Some((*number, object.admission.as_deref()?)));
        let mut findings = self.policies.resolve(waiting);
        for &(number, object) in &objects {
            let view = |projection| {
                let reaches = match object.namespace.as_deref().filter(|_| !crosses(projection)) {
                    Some(namespace) => [Some(Reach::Namespace(namespace)), Some(Reach::WithoutNamespace)],
                    None => [Some(Reach::All), None],
                };
                View::new(reaches.map(|reach| pools.get(&(projection, reach?))), Some(number))
            };
            let asking = if object.pending.is_empty() { 0 } else { self.sources.len() };
            let views: Vec<_> = (0..asking).map(view).collect();
            let answer = |question: &Question| {
                let view = views.get(question.projection);
                let answer = view.map_or(Answer::Unknown, |view| view.compare(&question.text, question.comparison));
                question.stance.settle(answer, question.comparison.negated)
            };
            for Pending { rule, applies, objection } in &object.pending {
                let is_broken = applies.resolve(&answer) && !objection.holds.resolve(&answer);
                let Some(rule) = self.rules.get(*rule).filter(|_| is_broken) else { continue };
                let mut finding = rule.description.objection(objection);
                if let Truth::Asked(question) = &objection.holds
                    && objection.may_suggest
                    && !self.sources.get(question.projection).is_some_and(|source| source.may_hold_secrets())
                {
                    finding.help =
                        finding.help.or_else(|| views.get(question.projection)?.did_you_mean(&question.text));
                }
                findings.push((number, finding));
            }
        }
        findings
    }
}
