//! One policy's verdict on one object, through one binding.

use super::Stored;
use super::constraints::Fit;
use super::namespace::Namespace;
use super::read::{Binding, Policy, Validation};
use super::request::Target;
use crate::cel::{Bindings, Budget, Failure, Value};
use crate::document::Node;
use crate::finding::Finding;
use crate::wording::{printable, quote};

#[derive(Clone, Copy)]
pub(super) struct Admission<'a> {
    pub policy: &'a Policy,
    pub binding: &'a Binding,
    /// The objects of the policy's `paramKind`.
    pub params: &'a [Stored],
    pub target: &'a Target,
    pub object: Node<'a>,
    pub namespace: Namespace<'a>,
}

/// A finding without a place, and the validation that it comes from, if any.
pub(super) type Verdict = (Option<usize>, Finding);

impl Admission<'_> {
    /// The verdicts if the namespace is selected, and whether it is; `None` if we cannot tell.
    pub fn evaluate(self) -> (Vec<Verdict>, Option<bool>) {
        let both = [&self.policy.constraints, &self.binding.constraints];
        if both.iter().any(|constraints| constraints.objects.selects_object(self.object) != Some(true)) {
            return (Vec::new(), Some(false));
        }
        let selected =
            both.map(|constraints| self.namespace.is_selected(&constraints.namespaces, self.target, self.object));
        let is_selected = if selected.contains(&Some(false)) { Some(false) } else { selected[0].and(selected[1]) };
        let mut verdicts = Vec::new();
        if self.policy.constraints.fit(self.target) == Fit::Converted {
            verdicts.push(self.not_evaluated(
                None,
                "it is for another version of this kind, to which the server would convert the object",
            ));
        } else {
            match self.params() {
                Ok(params) => params.into_iter().for_each(|params| self.validate(params, &mut verdicts)),
                // A binding that cannot work refuses the request, whatever its actions are.
                Err(message) if !self.policy.ignores_failures => {
                    verdicts.push((None, self.policy.description.finding(message)))
                }
                Err(_) => {}
            }
        }
        (verdicts, is_selected)
    }

    /// The values of `params` that the policy runs with, once each.
    fn params(&self) -> Result<Vec<Value<'_>>, String> {
        let Some(((_, kind), reference)) = self.policy.param_kind.as_ref().zip(self.binding.params.as_ref()) else {
            return Ok(vec![Value::Null]);
        };
        let namespace = reference.namespace.as_deref().or(self.target.namespace.as_deref());
        let is_meant = |stored: &&Stored| {
            let is_placed = !stored.names_namespace && reference.namespace.is_some();
            (stored.target.namespace.is_none() || is_placed || stored.target.namespace.as_deref() == namespace)
                && reference.name.as_ref().is_none_or(|name| stored.target.name.as_deref() == Some(name))
                && reference.selector.selects_object(stored.tree.root()) == Some(true)
        };
        let found: Vec<_> = self.params.iter().filter(is_meant).map(|stored| Value::node(stored.tree.root())).collect();
        if found.is_empty() && !reference.may_be_missing {
            let which =
                reference.name.as_ref().map_or("that it selects".to_owned(), |name| format!("named {}", quote(name)));
            let binding = quote(&self.binding.name);
            return Err(format!(
                "binding {binding} needs params, and the rule files have no {} {which}",
                printable(kind)
            ));
        }
        Ok(found)
    }

    fn validate(&self, params: Value<'_>, verdicts: &mut Vec<Verdict>) {
        let (policy, budget) = (self.policy, Budget::default());
        let given = Bindings::default()
            .with("object", Value::node(self.object))
            .with("oldObject", Value::Null)
            .with("params", params)
            .with("request", self.target.request())
            .with("namespaceObject", self.namespace.value());
        let bindings =
            policy.variables.iter().fold(given, |bindings, (name, program)| bindings.with_lazy(name, program));

        let conditions: Vec<_> =
            policy.conditions.iter().map(|condition| condition.holds(&bindings, &budget)).collect();
        if conditions.contains(&Ok(false)) || conditions.contains(&Err(Failure::Unknown)) {
            return;
        }
        // A condition that we cannot evaluate might be false, which would outweigh one that fails.
        let doubt =
            conditions.into_iter().filter_map(Result::err).min_by_key(|failure| matches!(failure, Failure::Runtime(_)));
        if let Some(failure @ Failure::Runtime(_)) = doubt {
            return verdicts.extend(self.failure(None, "a match condition", failure));
        }

        let mut found = Vec::new();
        for (index, validation) in policy.validations.iter().enumerate() {
            found.extend(match validation.program.holds(&bindings, &budget) {
                Ok(true) => None,
                Ok(false) => self.action(Some(index), self.message(validation, &bindings, &budget)),
                Err(failure) => self.failure(Some(index), &quote(&validation.text), failure),
            });
        }
        for annotation in policy.annotations.iter().filter(|_| !policy.ignores_failures) {
            if let Err(Failure::Runtime(reason)) = annotation.evaluate(&bindings, &budget) {
                found.push((None, policy.description.finding(failed("an audit annotation", &reason))));
            }
        }
        match doubt {
            Some(failure) if !found.is_empty() => verdicts.extend(self.failure(None, "a match condition", failure)),
            _ => verdicts.extend(found),
        }
    }

    fn message<'a>(&self, validation: &'a Validation, bindings: &Bindings<'a>, budget: &Budget) -> String {
        let computed = validation.message_program.as_ref().and_then(|program| program.evaluate(bindings, budget).ok());
        // A computed message could quote what a Secret holds.
        let computed = computed.as_ref().and_then(Value::as_str).filter(|_| !self.target.is("Secret")).map(str::trim);
        match computed.filter(|text| !text.is_empty() && !text.contains('\n')).or(validation.message.as_deref()) {
            Some(message) => printable(message).into_owned(),
            None => format!("the policy requires {}", quote(&validation.text)),
        }
    }

    fn action(&self, validation: Option<usize>, message: String) -> Option<Verdict> {
        let severity = self.binding.severity?;
        Some((validation, Finding { severity, ..self.policy.description.finding(message) }))
    }

    fn failure(&self, validation: Option<usize>, what: &str, failure: Failure) -> Option<Verdict> {
        match failure {
            Failure::Runtime(reason) if !self.policy.ignores_failures => self.action(validation, failed(what, &reason)),
            Failure::Unsupported(reason) if self.binding.severity.is_some() => {
                Some(self.not_evaluated(validation, &reason))
            }
            _ => None,
        }
    }

    fn not_evaluated(&self, validation: Option<usize>, reason: &str) -> Verdict {
        let message = format!("this policy cannot be checked offline: {reason}");
        (validation, Finding::warning(self.policy.description.id.clone(), message))
    }
}

fn failed(what: &str, reason: &str) -> String {
    format!("{what} cannot be evaluated, which this policy counts as a refusal: {reason}")
}
