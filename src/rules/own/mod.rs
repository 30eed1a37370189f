//! Our own format, in which a rule matches objects, projects values and validates.

mod check;
mod decide;
mod deferred;
mod effort;
mod explain;
mod expression;
mod lint;
mod message;
mod path;
mod pool;
mod reach;
mod rule;
mod select;
mod selector;
#[cfg(test)]
mod tests;
mod truth;

use foldhash::HashMap;

pub(super) use deferred::Deferred;
pub(crate) use lint::Models;

use super::Description;
use super::identity::{Home, Identity};
use super::read::Read;
use crate::cursor::Scope;
use crate::document::Node;
use crate::finding::Finding;
use crate::kind_name::lookup_keys;
use deferred::Pending;
use effort::Effort;
use explain::Objection;
use rule::{Rule, Source};
use select::Object;
use selector::Selector;
use truth::Truth;

#[derive(Default)]
pub(super) struct OwnRules {
    rules: ByKind<Rule>,
    /// The projections from other objects, of all rules.
    sources: ByKind<Source>,
}

/// Filed so that an object meets only what may be about its kind.
struct ByKind<T> {
    all: Vec<T>,
    named: HashMap<String, Vec<usize>>,
    for_any_kind: Vec<usize>,
}

impl<T> Default for ByKind<T> {
    fn default() -> Self {
        Self { all: Vec::new(), named: HashMap::default(), for_any_kind: Vec::new() }
    }
}

impl<T: AsRef<Selector>> ByKind<T> {
    /// Returns its index.
    fn push(&mut self, item: T) -> usize {
        let index = self.all.len();
        match item.as_ref().lookup_keys() {
            Some(keys) => keys.into_iter().for_each(|key| self.named.entry(key).or_default().push(index)),
            None => self.for_any_kind.push(index),
        }
        self.all.push(item);
        index
    }

    /// In the order in which they were added.
    fn about(&self, identity: Identity<'_>) -> impl Iterator<Item = (usize, &T)> + use<'_, T> {
        let aliases = identity.aliases().iter().map(|alias| alias.to_string());
        let keys = (!self.named.is_empty()).then(|| lookup_keys(identity.kind).into_iter().chain(aliases));
        let named = keys.into_iter().flatten().filter_map(|key| self.named.get(&key)).flatten();
        let mut indices: Vec<_> = named.chain(&self.for_any_kind).copied().collect();
        indices.sort();
        indices.dedup();
        indices.into_iter().filter_map(|index| Some((index, self.all.get(index)?)))
    }
}

impl OwnRules {
    /// Adds a document with `rules`.
    pub fn add(&mut self, root: Node<'_>) -> Read<()> {
        for rule in rule::read_all(root, &mut self.sources)? {
            self.rules.push(rule);
        }
        Ok(())
    }

    pub fn descriptions(&self) -> impl Iterator<Item = &Description> {
        self.rules.all.iter().map(|rule| &rule.description)
    }

    /// Reports into `scope` what the object alone decides, and returns what `resolve` needs of it.
    pub fn visit(&self, scope: &Scope, root: Node<'_>, identity: Identity<'_>) -> Option<Deferred> {
        let mut pending = Vec::new();
        for (index, rule) in self.rules.about(identity) {
            rule.description.within_limit(scope, root, identity, |object| {
                let applies = rule.applies(object, identity);
                if applies.is(false) {
                    return;
                }
                rule.check(object, identity, &mut |objection, first| match (&applies, &objection.holds, first) {
                    _ if object.effort.obstacle().is_some() => {}
                    (Truth::Known(_), Truth::Known(_), None) => scope.push(rule.description.objection(&objection)),
                    (Truth::Known(_), Truth::Known(_), Some(first)) => {
                        let finding = rule.description.objection(&objection);
                        scope.push(finding.with_related(root.tree().node(first), "first used here"));
                    }
                    _ => pending.push(Pending { rule: index, applies: applies.clone(), objection }),
                });
            });
        }
        let mut members = Vec::new();
        for (index, source) in self.sources.about(identity) {
            let gathered = source.rule.within_limit(scope, root, identity, |object| source.gather(object, identity));
            members.extend(gathered.into_iter().map(|member| (index, member)));
        }
        (!members.is_empty() || !pending.is_empty()).then(|| {
            let namespace = if let Home::Namespace(name) = identity.home() { Some(name.into()) } else { None };
            Deferred { namespace, members: members.into(), pending: pending.into() }
        })
    }
}

impl Description {
    /// Runs `work` on the object at `root`, and reports if it was cut short.
    fn within_limit<T>(
        &self,
        scope: &Scope,
        root: Node<'_>,
        identity: Identity<'_>,
        work: impl FnOnce(Object<'_>) -> T,
    ) -> T {
        let effort = Effort::default();
        // A document that does not say what it is has no stored form.
        let request = identity.request.filter(|_| !identity.api_version.is_empty());
        let result = work(Object { scope, root, effort: &effort, request, links: identity.links });
        if let Some(reason) = effort.obstacle() {
            let message = format!("this rule cannot be applied to the whole object: {reason}");
            scope.push(Finding::error(self.id.clone(), message).at(root));
        }
        result
    }

    fn objection(&self, objection: &Objection) -> Finding {
        let help = objection.help.as_deref().map(str::to_owned);
        Finding { help, ..self.finding(&*objection.message).at_place(&objection.place) }
    }
}
