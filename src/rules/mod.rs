//! A team's own rules: the match, project, validate format, admission policies, and closures.

mod check;
mod decide;
mod deferred;
mod effort;
mod error;
mod explain;
mod expression;
mod identity;
mod labels;
mod lint;
mod message;
mod path;
mod policy;
mod pool;
mod read;
mod rule;
mod select;
mod selector;
#[cfg(test)]
mod tests;
mod truth;

use std::fmt;
use std::sync::Arc;

pub(crate) use deferred::Deferred;
pub use error::RuleError;
pub(crate) use identity::{CustomKind, Identity};
pub(crate) use lint::{Models, RuleWarning};

use crate::cursor::Scope;
use crate::document::{self, Node};
use crate::finding::{Finding, Severity};
use crate::schema::{self, Input, Schema};
use crate::wording::quote;
use deferred::Pending;
use effort::Effort;
use explain::Objection;
use identity::Home;
use policy::Policies;
use rule::{Rule, Source};
use select::Object;
use truth::Truth;

/// Rules of your own, from rule files and closures.
///
/// ```
/// use kube_validate::rules::RuleSet;
/// use kube_validate::{Schema, Severity};
///
/// let file = b"rules: [{id: few-replicas, validate: [{path: spec.replicas, le: 20}]}]";
/// let rules = RuleSet::from_bytes(file)?.with_rule("has-metadata", Severity::Error, |object| {
///     if object.get("metadata").is_some() { vec![] } else { vec![(object, "say whose this is".to_owned())] }
/// });
///
/// let errors = rules.validate_bytes(b"{apiVersion: apps/v1, kind: Deployment, spec: {replicas: 50}}").unwrap_err();
/// assert_eq!(errors.iter().map(|error| error.rule()).collect::<Vec<_>>(), ["has-metadata", "few-replicas"]);
/// # Ok::<(), kube_validate::rules::RuleError>(())
/// ```
#[derive(Default)]
pub struct RuleSet {
    rules: Vec<Rule>,
    /// The projections from other objects, of all rules.
    sources: Vec<Source>,
    policies: Policies,
    closures: Vec<(Description, Box<Closure>)>,
}

type Closure = dyn for<'a> Fn(Node<'a>) -> Vec<(Node<'a>, String)> + Send + Sync;

/// What acknowledgements and reports know of a rule.
#[derive(Debug)]
pub(crate) struct Description {
    pub id: String,
    pub severity: Severity,
    pub text: Option<String>,
}

impl Description {
    fn finding(&self, message: impl Into<String>) -> Finding {
        Finding { severity: self.severity, ..Finding::error(self.id.clone(), message) }
    }

    /// Runs `work` on the object at `root`, and reports if it was cut short.
    fn within_limit<T>(&self, scope: &Scope, root: Node<'_>, work: impl FnOnce(Object<'_>) -> T) -> T {
        let effort = Effort::default();
        let result = work(Object { scope, root, effort: &effort });
        if let Some(reason) = effort.obstacle() {
            scope.push(self.finding(format!("this rule cannot be applied to the whole object: {reason}")).at(root));
        }
        result
    }

    fn objection(&self, objection: &Objection) -> Finding {
        let help = objection.help.as_deref().map(str::to_owned);
        Finding { help, ..self.finding(&*objection.message).at_place(&objection.place) }
    }
}

impl RuleSet {
    /// The rules of one rule file.
    pub fn from_bytes(file: &[u8]) -> Result<Self, RuleError> {
        Self::default().with_bytes(file)
    }

    /// Adds the rules of another file.
    pub fn with_bytes(self, file: &[u8]) -> Result<Self, RuleError> {
        self.with_file("", file)
    }

    /// Adds a closure as a rule. It is given each object, and returns the values at fault, each with its message.
    #[must_use]
    pub fn with_rule(
        mut self,
        id: impl Into<String>,
        severity: Severity,
        rule: impl for<'a> Fn(Node<'a>) -> Vec<(Node<'a>, String)> + Send + Sync + 'static,
    ) -> Self {
        self.closures.push((Description { id: id.into(), severity, text: None }, Box::new(rule)));
        self
    }

    /// Like `with_bytes`, with the name that warnings give the file.
    pub(crate) fn with_file(mut self, name: &str, file: &[u8]) -> Result<Self, RuleError> {
        let origin = Arc::from(name);
        let documents = document::parse_all(file);
        if documents.is_empty() {
            return Err(RuleError::without_place("the rule file is empty"));
        }
        for tree in documents {
            let tree = tree.map_err(|error| RuleError::syntax(&error))?;
            if let Some((_, repeat)) = tree.duplicate_keys().next() {
                return Err(RuleError::at(repeat, format!("the key {} is repeated", quote(repeat.text()))));
            }
            let root = tree.root();
            if root.get("apiVersion").or(root.get("kind")).is_some() {
                self.policies.add(root, &origin)?;
            } else {
                self.rules.extend(rule::read_all(root, &origin, &mut self.sources)?);
            }
        }
        Ok(self)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rules.is_empty() && self.policies.descriptions().next().is_none() && self.closures.is_empty()
    }

    /// Each id once, with the severity and description of its first rule.
    pub(crate) fn descriptions(&self) -> impl Iterator<Item = &Description> {
        let mut seen = foldhash::HashSet::default();
        let closures = self.closures.iter().map(|(description, _)| description);
        let rules = self.rules.iter().map(|rule| &rule.description);
        rules.chain(self.policies.descriptions()).chain(closures).filter(move |rule| seen.insert(&rule.id))
    }

    /// Reports into `scope` what the object alone decides, and returns what `resolve` needs of it.
    pub(crate) fn visit(&self, scope: &Scope, root: Node<'_>, identity: Identity<'_>) -> Option<Deferred> {
        let admission = self.policies.admit(scope, root, identity);
        let mut pending = Vec::new();
        for (index, rule) in self.rules.iter().enumerate() {
            rule.description.within_limit(scope, root, |object| {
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
        for (description, closure) in self.closures.iter().filter(|_| !identity.must_be_named) {
            closure(root).into_iter().for_each(|(node, message)| scope.push(description.finding(message).at(node)));
        }

        let gather = |source: &Source| source.rule.within_limit(scope, root, |object| source.gather(object, identity));
        let gathered = self.sources.iter().map(gather).enumerate();
        let members: Box<[_]> =
            gathered.flat_map(|(index, members)| members.into_iter().map(move |member| (index, member))).collect();
        (!members.is_empty() || !pending.is_empty() || admission.is_some()).then(|| {
            let namespace =
                if let Home::Namespace(name) = identity.home(scope, root) { Some(name.into()) } else { None };
            Deferred { namespace, members, pending: pending.into(), admission }
        })
    }
}

impl Schema for RuleSet {
    fn check(&self, input: &Input<'_>, findings: &mut Vec<Finding>) {
        let mut deferred = Vec::new();
        for schema::Object { node, type_meta } in input.documents().flat_map(schema::objects) {
            // Rules work on any document. One that does not say what it is meets those that ask for no kind.
            let (api_version, kind) = type_meta.unwrap_or(("", node.str_at("kind").unwrap_or_default()));
            let scope = Scope::default();
            deferred.extend(self.visit(&scope, node, Identity::of(node, api_version, kind)));
            findings.extend(scope.into_findings());
        }
        findings.extend(self.resolve(deferred.iter().enumerate()).into_iter().map(|(_, finding)| finding));
    }
}

impl fmt::Debug for RuleSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.descriptions().map(|rule| &rule.id)).finish()
    }
}
