//! Policies and bindings, compiled from their objects.

use std::sync::Arc;

use super::constraints::Constraints;
use crate::cel::{Environment, Program, Type};
use crate::document::{Node, Position, ValueKind};
use crate::finding::Severity;
use crate::rules::expression::fault;
use crate::rules::labels::LabelSelector;
use crate::rules::read::{self, Read};
use crate::rules::{Description, RuleError};

pub(super) struct Policy {
    pub description: Description,
    pub source: (Arc<str>, Position),
    pub constraints: Constraints,
    /// `apiVersion` and `kind`.
    pub param_kind: Option<(Box<str>, Box<str>)>,
    pub conditions: Vec<Program>,
    pub variables: Vec<(Box<str>, Program)>,
    pub validations: Vec<Validation>,
    pub annotations: Vec<Program>,
    pub ignores_failures: bool,
}

pub(super) struct Validation {
    pub program: Program,
    pub text: Box<str>,
    /// The expression and the variables that it uses, which together say what fields it is about.
    pub expanded: String,
    pub message: Option<Box<str>>,
    pub message_program: Option<Program>,
}

pub(super) struct Binding {
    pub name: Box<str>,
    pub source: (Arc<str>, Position),
    pub policy: Box<str>,
    pub constraints: Constraints,
    pub params: Option<ParamRef>,
    /// `None` if it only audits.
    pub severity: Option<Severity>,
}

pub(super) struct ParamRef {
    pub name: Option<Box<str>>,
    pub namespace: Option<Box<str>>,
    pub selector: LabelSelector,
    pub may_be_missing: bool,
}

/// An optional field of a Kubernetes object, where null is as good as absent.
pub(super) fn field<'a, T>(node: Node<'a>, key: &str, read: impl FnOnce(Node<'a>) -> Read<T>) -> Read<Option<T>> {
    node.get(key).filter(|value| value.kind() != ValueKind::Null).map(read).transpose()
}

pub(super) fn list<'a, T>(node: Node<'a>, key: &str, read: impl FnMut(Node<'a>) -> Read<T>) -> Read<Vec<T>> {
    let items = field(node, key, |list| match list.kind() {
        ValueKind::Array => list.items().map(read).collect(),
        _ => Err(read::expected(list, "a list")),
    });
    Ok(items?.unwrap_or_default())
}

fn text(node: Node<'_>, key: &str) -> Read<Option<Box<str>>> {
    Ok(field(node, key, read::text)?.map(str::trim).filter(|text| !text.is_empty()).map(Box::from))
}

fn required_text<'a>(node: Node<'a>, what: &str, key: &str) -> Read<&'a str> {
    read::text(read::required(node, what, key)?)
}

/// The `name` node and the `spec` of an object.
fn name_and_spec<'a>(object: Node<'a>, what: &str, keys: &[&str]) -> Read<(Node<'a>, Node<'a>)> {
    let name = read::required(read::required(object, what, "metadata")?, "`metadata`", "name")?;
    let spec = read::required(object, what, "spec")?;
    read::only_keys(spec, &format!("the `spec` of {what}"), keys)?;
    Ok((name, spec))
}

fn compile(environment: &Environment<'_>, node: Node<'_>) -> Read<Program> {
    environment.compile(read::text(node)?).map_err(|error| fault(node, error))
}

impl Policy {
    pub fn read(object: Node<'_>, origin: &Arc<str>) -> Read<Self> {
        let keys = [
            "paramKind",
            "matchConstraints",
            "validations",
            "failurePolicy",
            "auditAnnotations",
            "matchConditions",
            "variables",
        ];
        let (name, spec) = name_and_spec(object, "a policy", &keys)?;
        let matched = read::required(spec, "a policy", "matchConstraints")?;
        let constraints = Constraints::read(matched)?;
        if !constraints.has_rules() {
            return Err(RuleError::at(matched, "`matchConstraints` needs `resourceRules`"));
        }
        let param_kind = field(spec, "paramKind", |kind| {
            Ok((
                required_text(kind, "`paramKind`", "apiVersion")?.into(),
                required_text(kind, "`paramKind`", "kind")?.into(),
            ))
        })?;

        let mut environment = Environment::complete().admission().authorizer();
        if param_kind.is_some() {
            environment = environment.variable("params", Type::Dyn);
        }
        let mut sources = Vec::new();
        let variables = list(spec, "variables", |variable| {
            let (name, expression) =
                (required_text(variable, "a variable", "name")?, read::required(variable, "a variable", "expression")?);
            let program =
                environment.define(name, read::text(expression)?).map_err(|error| fault(expression, error))?;
            sources.push((format!("variables.{name}"), expression.text()));
            Ok((name.into(), program))
        })?;
        let programs =
            |key, what, field| list(spec, key, |item| compile(&environment, read::required(item, what, field)?));
        let ignores = field(spec, "failurePolicy", |word| read::choice(word, &[("Fail", false), ("Ignore", true)]))?;
        Ok(Self {
            description: Description { id: read::text(name)?.to_owned(), severity: Severity::Error, text: None },
            source: (Arc::clone(origin), name.position()),
            constraints,
            param_kind,
            conditions: programs("matchConditions", "a condition", "expression")?,
            variables,
            validations: list(spec, "validations", |validation| Validation::read(validation, &environment, &sources))?,
            annotations: programs("auditAnnotations", "an annotation", "valueExpression")?,
            ignores_failures: ignores.unwrap_or(false),
        })
    }

    pub fn reads_namespace(&self) -> bool {
        let validations =
            self.validations.iter().flat_map(|one| [Some(&one.program), one.message_program.as_ref()]).flatten();
        let variables = self.variables.iter().map(|(_, program)| program);
        let mut programs = validations.chain(variables).chain(&self.conditions).chain(&self.annotations);
        programs.any(|program| program.uses("namespaceObject"))
    }
}

impl Validation {
    fn read(node: Node<'_>, environment: &Environment<'_>, variables: &[(String, &str)]) -> Read<Self> {
        read::only_keys(node, "a validation", &["expression", "message", "messageExpression", "reason"])?;
        let expression = read::required(node, "a validation", "expression")?;
        let mut expanded = expression.text().to_owned();
        for (name, source) in variables.iter().rev() {
            if expanded.contains(name) {
                expanded.extend([" ", source]);
            }
        }
        let message_program =
            node.get("messageExpression").filter(|source| source.as_str().is_some_and(|text| !text.is_empty()));
        Ok(Self {
            program: compile(environment, expression)?,
            text: expression.text().split_whitespace().collect::<Vec<_>>().join(" ").into(),
            expanded,
            message: text(node, "message")?,
            message_program: message_program.map(|source| compile(environment, source)).transpose()?,
        })
    }
}

impl Binding {
    pub fn read(object: Node<'_>, origin: &Arc<str>) -> Read<Self> {
        const WHAT: &str = "a binding";
        let (name, spec) =
            name_and_spec(object, WHAT, &["policyName", "paramRef", "matchResources", "validationActions"])?;
        let policy = read::required(spec, WHAT, "policyName")?;
        let actions = [("Deny", Some(Severity::Error)), ("Warn", Some(Severity::Warning)), ("Audit", None)];
        let severities =
            read::several(read::required(spec, WHAT, "validationActions")?, |word| read::choice(word, &actions))?;
        Ok(Self {
            name: read::text(name)?.into(),
            source: (Arc::clone(origin), policy.position()),
            policy: read::text(policy)?.into(),
            constraints: field(spec, "matchResources", Constraints::read)?.unwrap_or_default(),
            params: field(spec, "paramRef", ParamRef::read)?,
            severity: severities.into_iter().flatten().min_by_key(|severity| *severity != Severity::Error),
        })
    }
}

impl ParamRef {
    fn read(node: Node<'_>) -> Read<Self> {
        read::only_keys(node, "`paramRef`", &["name", "namespace", "selector", "parameterNotFoundAction"])?;
        let (name, selector) = (text(node, "name")?, field(node, "selector", LabelSelector::read)?);
        if name.is_some() == selector.is_some() {
            return Err(RuleError::at(node, "`paramRef` needs either `name` or `selector`"));
        }
        let allows =
            field(node, "parameterNotFoundAction", |word| read::choice(word, &[("Allow", true), ("Deny", false)]))?;
        let (namespace, selector) = (text(node, "namespace")?, selector.unwrap_or_default());
        Ok(Self { name, namespace, selector, may_be_missing: allows.unwrap_or(false) })
    }
}
