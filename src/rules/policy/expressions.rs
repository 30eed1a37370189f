//! The CEL of a policy: conditions, variables and validations, which all three languages took from Kubernetes.

use std::sync::Arc;

use super::matcher::{self, Decision, Doubt};
use super::review::Review;
use super::verdict::{Verdict, Violation};
use crate::cel::{Bindings, Budget, Environment, Failure, Program, Type, Value};
use crate::document::Node;
use crate::finding::SecretValues;
use crate::rules::RuleError;
use crate::rules::focus::focus;
use crate::rules::read::{self, Read, field, list};
use crate::wording::{printable, quote};

/// How one language spells what they all have.
#[derive(Clone, Copy)]
pub(super) struct Syntax<'a> {
    /// The lists of conditions and of validations, where there are any.
    pub conditions: Option<Node<'a>>,
    pub validations: Option<Node<'a>>,
    pub has_params: bool,
    /// Variables that the language defines, each with its expression.
    pub predefined: &'a [(&'a str, &'a str)],
    /// Applied to each expression before it is compiled.
    pub rewrite: &'a dyn Fn(&str) -> String,
    /// For a validation that has no message of its own.
    pub message: Option<&'a str>,
    /// `failurePolicy: Ignore`.
    pub ignores_failures: bool,
}

pub(super) struct Expressions {
    conditions: Vec<Program>,
    variables: Vec<(Box<str>, Program)>,
    validations: Vec<Validation>,
    annotations: Vec<Program>,
    pub ignores_failures: bool,
}

struct Validation {
    program: Program,
    text: Box<str>,
    /// The expression and the variables that it uses, which together say what fields it is about.
    expanded: String,
    message: Option<Box<str>>,
    message_program: Option<Program>,
}

/// Conditions on their own, as an exception or a webhook has them.
#[derive(Clone)]
pub(super) struct Conditions(Arc<[Program]>);

impl<'a> Syntax<'a> {
    /// That of a ValidatingAdmissionPolicy's `spec`.
    pub fn of(spec: Node<'a>) -> Read<Self> {
        let ignores = field(spec, "failurePolicy", |word| read::choice(word, &[("Fail", false), ("Ignore", true)]))?;
        Ok(Self {
            conditions: spec.get("matchConditions"),
            validations: spec.get("validations"),
            has_params: false,
            predefined: &[],
            rewrite: &str::to_owned,
            message: None,
            ignores_failures: ignores.unwrap_or(false),
        })
    }

    fn compile(&self, environment: &Environment<'_>, node: Node<'_>) -> Read<Program> {
        environment.compile(&(self.rewrite)(read::text(node)?)).map_err(|error| RuleError::expression(node, error))
    }

    fn conditions(&self, environment: &Environment<'_>) -> Read<Vec<Program>> {
        read::items(self.conditions, |item| {
            self.compile(environment, read::required(item, "a condition", "expression")?)
        })
    }
}

fn environment<'m>() -> Environment<'m> {
    Environment::complete().admission().authorizer()
}

fn bindings(review: Review<'_>) -> Bindings<'_> {
    Bindings::default()
        .with("object", Value::node(review.object))
        .with("oldObject", review.old.map_or(Value::Null, Value::node))
        .with("request", review.attributes.to_cel())
        .with("namespaceObject", review.namespace_to_cel())
}

impl Expressions {
    /// `holder` has the `variables` and `auditAnnotations`.
    pub fn read<'a>(holder: Node<'a>, syntax: Syntax<'a>) -> Read<Self> {
        let mut environment = environment();
        if syntax.has_params {
            environment = environment.variable("params", Type::Dyn);
        }
        let predefined = syntax.predefined.iter().map(|&(name, source)| (name, source.to_owned(), holder));
        let own = list(holder, "variables", |variable| {
            let expression = read::required(variable, "a variable", "expression")?;
            let source = (syntax.rewrite)(read::text(expression)?);
            Ok((read::required_text(variable, "a variable", "name")?, source, expression))
        })?;
        let sources: Vec<_> = predefined.chain(own).collect();
        let mut variables = Vec::new();
        for (name, source, node) in &sources {
            let program = environment.define(name, source).map_err(|error| RuleError::expression(*node, error))?;
            variables.push(((*name).into(), program));
        }
        let annotation = |item| syntax.compile(&environment, read::required(item, "an annotation", "valueExpression")?);
        Ok(Self {
            conditions: syntax.conditions(&environment)?,
            variables,
            validations: read::items(syntax.validations, |item| {
                Validation::read(item, &syntax, &environment, &sources)
            })?,
            annotations: list(holder, "auditAnnotations", annotation)?,
            ignores_failures: syntax.ignores_failures,
        })
    }

    pub fn reads_namespace(&self) -> bool {
        let validations = self.validations.iter().flat_map(|one| one.message_program.iter().chain([&one.program]));
        let variables = self.variables.iter().map(|(_, program)| program);
        let mut programs = validations.chain(variables).chain(&self.conditions).chain(&self.annotations);
        programs.any(|program| program.uses("namespaceObject"))
    }

    pub fn evaluate<'a>(&self, review: Review<'a>, params: Value<'_>) -> Vec<Violation<'a>> {
        let (budget, given) = (Budget::default(), bindings(review).with("params", params));
        let bindings = self.variables.iter().fold(given, |bindings, (name, program)| bindings.with_lazy(name, program));
        let at_object = |verdict| Violation::at(review.object, verdict);

        let conditions: Vec<_> = self.conditions.iter().map(|condition| condition.holds(&bindings, &budget)).collect();
        if conditions.contains(&Ok(false)) || conditions.contains(&Err(Failure::Unknown)) {
            return Vec::new();
        }
        // A condition that we cannot evaluate might be false, which would outweigh one that fails.
        let failures = conditions.into_iter().filter_map(Result::err);
        let doubt = failures.min_by_key(|failure| matches!(failure, Failure::Runtime(_)));
        let doubted =
            |failure| self.failure("a match condition", failure, &budget).map(at_object).into_iter().collect();
        if let Some(failure @ Failure::Runtime(_)) = doubt {
            return doubted(failure);
        }

        let mut found = Vec::new();
        for validation in &self.validations {
            let verdict = match validation.program.holds(&bindings, &budget) {
                Ok(true) => None,
                Ok(false) => Some(Verdict::Violated(validation.message(review, &bindings, &budget))),
                Err(failure) => self.failure(&quote(&validation.text), failure, &budget),
            };
            found.extend(verdict.map(|verdict| Violation::at(focus(&validation.expanded, review.object), verdict)));
            if budget.is_spent() {
                break;
            }
        }
        for annotation in self.annotations.iter().filter(|_| !self.ignores_failures) {
            if let Err(Failure::Runtime(reason)) = annotation.evaluate(&bindings, &budget) {
                found.push(at_object(Verdict::Broken(failed("an audit annotation", &reason))));
            }
        }
        doubt.filter(|_| !found.is_empty()).map_or(found, doubted)
    }

    fn failure(&self, what: &str, failure: Failure, budget: &Budget) -> Option<Verdict> {
        match failure {
            Failure::Runtime(reason) if !self.ignores_failures => Some(Verdict::Violated(failed(what, &reason))),
            Failure::Unsupported(reason) if budget.is_spent() => {
                Some(Verdict::Broken(format!("this policy was cut short: {reason}")))
            }
            Failure::Unsupported(reason) => Some(Verdict::Unchecked(reason)),
            _ => None,
        }
    }
}

fn failed(what: &str, reason: &str) -> String {
    format!("{what} cannot be evaluated, which this policy counts as a refusal: {reason}")
}

impl Validation {
    fn read(
        node: Node<'_>,
        syntax: &Syntax<'_>,
        environment: &Environment<'_>,
        variables: &[(&str, String, Node<'_>)],
    ) -> Read<Self> {
        read::only_keys(node, "a validation", &["expression", "message", "messageExpression", "reason"])?;
        let expression = read::required(node, "a validation", "expression")?;
        let mut expanded = (syntax.rewrite)(expression.text());
        for (name, source, _) in variables.iter().rev() {
            let reference = format!("variables.{name}");
            if source == "object" {
                expanded = expanded.replace(&reference, source);
            } else if expanded.contains(&reference) {
                expanded.extend([" ", source]);
            }
        }
        let computed = node.get("messageExpression").filter(|source| source.as_str().is_some_and(|it| !it.is_empty()));
        Ok(Self {
            program: syntax.compile(environment, expression)?,
            text: expression.text().split_whitespace().collect::<Vec<_>>().join(" ").into(),
            expanded,
            message: read::optional_text(node, "message")?.or(syntax.message).map(Box::from),
            message_program: computed.map(|source| syntax.compile(environment, source)).transpose()?,
        })
    }

    fn message<'a>(&'a self, review: Review<'_>, bindings: &Bindings<'a>, budget: &Budget) -> String {
        let computed = self.message_program.as_ref().and_then(|program| program.evaluate(bindings, budget).ok());
        // A computed message could quote what a Secret holds.
        let computed = computed.as_ref().and_then(Value::as_str).filter(|_| !review.attributes.is("Secret"));
        let computed = computed.map(str::trim).filter(|text| !text.is_empty() && !text.contains('\n'));
        let computed = computed.map(|text| SecretValues::of(review.object).hide_in(text));
        match computed.as_deref().or(self.message.as_deref()) {
            Some(message) => printable(&message.replace('\n', " ")).into_owned(),
            None => format!("the policy requires {}", quote(&self.text)),
        }
    }
}

impl Conditions {
    /// The `matchConditions` of `holder`.
    pub fn read(holder: Node<'_>) -> Read<Self> {
        Ok(Self(Syntax::of(holder)?.conditions(&environment())?.into()))
    }

    pub fn reads_namespace(&self) -> bool {
        self.0.iter().any(|program| program.uses("namespaceObject"))
    }

    /// One that fails does not hold.
    pub fn decide(&self, review: Review<'_>) -> Decision {
        let (bindings, budget) = (bindings(review), Budget::default());
        let decisions = self.0.iter().map(|condition| match condition.holds(&bindings, &budget) {
            Err(Failure::Unknown) => Err(Doubt::UnknownValue),
            Err(Failure::Unsupported(reason)) => Err(Doubt::Unsupported(reason)),
            holds => Ok(holds == Ok(true)),
        });
        matcher::join(decisions, false)
    }
}
