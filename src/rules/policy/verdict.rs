//! One policy, in whichever language it was written, and its verdict on a request.

use std::sync::Arc;

use super::expressions::Expressions;
use super::kyverno::PodSecurity;
use super::matcher::{Doubt, Matcher};
use super::params::ParamRef;
use super::review::Review;
use crate::cel::Value;
use crate::document::{Node, Tree};
use crate::finding::{Finding, Severity};
use crate::wording::quote;

/// A ValidatingAdmissionPolicy through one binding, a Gatekeeper constraint, or one rule of a Kyverno policy.
pub(super) struct Policy {
    pub id: String,
    pub matcher: Matcher,
    pub engine: Engine,
    /// `None` if it only audits.
    pub severity: Option<Severity>,
    /// The first that matches replaces `severity`.
    pub overrides: Vec<(Matcher, Severity)>,
}

#[expect(clippy::large_enum_variant, reason = "there is one for a policy, and it never moves")]
pub(super) enum Engine {
    Cel(Arc<Expressions>, Params),
    #[cfg(feature = "rego")]
    Rego(super::gatekeeper::RegoConstraint),
    PodSecurity(PodSecurity),
}

pub(super) enum Params {
    None,
    /// Those of a constraint.
    Inline(Tree),
    /// With the one who asks for them, as in "binding `limits`".
    Referenced(ParamRef, String),
}

pub(super) enum Verdict {
    /// The policy's action is taken.
    Violated(String),
    /// The policy cannot work, which refuses the request whatever its action is.
    Broken(String),
    /// Why it cannot be evaluated here.
    Unchecked(String),
    /// It is violated unless what the second text names says otherwise.
    #[cfg_attr(not(feature = "rego"), expect(dead_code, reason = "only Rego has such results"))]
    Uncertain(String, String),
}

pub(super) struct Violation<'a> {
    pub node: Node<'a>,
    pub verdict: Verdict,
}

impl<'a> Violation<'a> {
    pub fn at(node: Node<'a>, verdict: Verdict) -> Self {
        Self { node, verdict }
    }
}

impl Policy {
    pub fn new(id: &str, matcher: Matcher, engine: Engine, severity: Option<Severity>) -> Self {
        Self { id: id.to_owned(), matcher, engine, severity, overrides: Vec::new() }
    }

    pub fn reads_namespace(&self) -> bool {
        let in_engine = match &self.engine {
            Engine::Cel(expressions, _) => expressions.reads_namespace(),
            #[cfg(feature = "rego")]
            Engine::Rego(constraint) => constraint.reads_namespace(),
            Engine::PodSecurity(_) => false,
        };
        in_engine || self.matcher.reads_namespace() || self.overrides.iter().any(|(it, _)| it.reads_namespace())
    }

    /// Whether it looks at all the other objects of the cluster.
    pub fn reads_inventory(&self) -> bool {
        match &self.engine {
            #[cfg(feature = "rego")]
            Engine::Rego(constraint) => constraint.reads_inventory(),
            _ => false,
        }
    }

    /// The findings have their paths from the object. `is_closed` says that a param that we lack does not exist.
    pub fn judge(&self, review: Review<'_>, is_closed: bool) -> Vec<Finding> {
        let doubt = match self.matcher.decide(review) {
            Ok(false) | Err(Doubt::UnknownValue) => return Vec::new(),
            decision => decision.err(),
        };
        let violations = match doubt {
            Some(Doubt::Conversion) => {
                let reason = "it is for another version of this kind, to which the server would convert the object";
                vec![Violation::at(review.object, Verdict::Unchecked(reason.to_owned()))]
            }
            _ => self.engine.evaluate(review, is_closed),
        };
        let finding = |Violation { node, verdict }| Some(self.finding(verdict, doubt.as_ref(), review)?.at(node));
        violations.into_iter().filter_map(finding).collect()
    }

    fn finding(&self, verdict: Verdict, doubt: Option<&Doubt>, review: Review<'_>) -> Option<Finding> {
        let warning = |message| Finding::warning(self.id.clone(), message);
        let unchecked = |reason: &str| warning(format!("this policy cannot be checked offline: {reason}"));
        let (severity, message) = match verdict {
            Verdict::Broken(message) => (Severity::Error, message),
            Verdict::Violated(message) => (self.severity_for(review)?, message),
            Verdict::Unchecked(reason) => return self.severity.map(|_| unchecked(&reason)),
            Verdict::Uncertain(message, cause) => return Some(warning(message).with_help(depends_on(&cause))),
        };
        let namespace = || quote(review.attributes.namespace.as_deref().unwrap_or_default());
        Some(match doubt {
            Some(Doubt::Unsupported(reason)) => unchecked(reason),
            Some(Doubt::Requester) => warning(message).with_help(depends_on("who sends the request")),
            Some(Doubt::Namespace) => warning(message).with_help(depends_on("the namespace, which is filled in later")),
            Some(Doubt::NamespaceLabels) => warning(message).with_help(depends_on(&format!(
                "the labels of the Namespace {}: add it to the input or to the rule files",
                namespace()
            ))),
            _ => Finding { severity, ..warning(message) },
        })
    }

    fn severity_for(&self, review: Review<'_>) -> Option<Severity> {
        let mut decisions = self.overrides.iter().map(|(matcher, severity)| (matcher.decide(review), *severity));
        match decisions.find(|(decision, _)| *decision != Ok(false)) {
            Some((Err(_), severity)) if Some(severity) != self.severity => Some(Severity::Warning),
            Some((_, severity)) => Some(severity),
            None => self.severity,
        }
    }
}

fn depends_on(cause: &str) -> String {
    format!("this depends on {cause}")
}

impl Engine {
    fn evaluate<'a>(&self, review: Review<'a>, is_closed: bool) -> Vec<Violation<'a>> {
        match self {
            Self::Cel(expressions, Params::None) => expressions.evaluate(review, Value::Null),
            Self::Cel(expressions, Params::Inline(params)) => expressions.evaluate(review, Value::node(params.root())),
            Self::Cel(expressions, Params::Referenced(reference, asker)) => {
                let verdict = match reference.find(review) {
                    Ok(all) => {
                        return all.into_iter().flat_map(|it| expressions.evaluate(review, Value::node(it))).collect();
                    }
                    Err(_) if expressions.ignores_failures => return Vec::new(),
                    Err(missing) if is_closed => {
                        Verdict::Broken(format!("{asker} needs params, and the rule files have no {missing}"))
                    }
                    Err(missing) => {
                        Verdict::Unchecked(format!("{asker} needs params, and no target deploys a {missing}"))
                    }
                };
                vec![Violation::at(review.object, verdict)]
            }
            #[cfg(feature = "rego")]
            Self::Rego(constraint) => constraint.evaluate(review),
            Self::PodSecurity(standard) => standard.evaluate(review),
        }
    }
}
