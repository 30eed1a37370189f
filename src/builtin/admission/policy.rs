//! Validating and mutating admission policies.

use super::matching;
use crate::builtin::expression::{compiled, expression};
use crate::cel::{self, Environment, Type};
use crate::cursor::{Cursor, unique};
use crate::format::{Flaw, name};
use crate::meta::{
    self, ALLOWED_VALUE, DUPLICATE_ITEM, FORBIDDEN_FIELD, NAME_FORMAT, REQUIRED, Scoped, TOO_LONG, TOO_MANY,
    VALUE_FORMAT,
};

pub(super) fn validating_policy(object: Cursor<'_>) {
    let environment = policy(object, matching::OPERATIONS);
    let spec = object.field("spec");
    let (validations, annotations) = (spec.field("validations").nonzero(), spec.field("auditAnnotations").nonzero());
    spec.at_least_one_of(&[validations, annotations], &REQUIRED);

    let for_messages = environment.clone().without("authorizer");
    for validation in validations.items() {
        expression(validation.field("expression"), &environment, &[Type::Bool]);
        validation.field("message").nonzero().conforms(message, &VALUE_FORMAT);
        validation.field("messageExpression").nonzero().if_present(|it| expression(it, &for_messages, &[Type::String]));
        validation.field("reason").one_of(&["Forbidden", "Invalid", "RequestEntityTooLarge"], &ALLOWED_VALUE);
    }

    for annotation in annotations.max_items(20, &TOO_MANY).items() {
        annotation.field("key").nonzero().required(&REQUIRED).conforms(annotation_key, &NAME_FORMAT);
        let value = annotation.field("valueExpression");
        let value =
            if value.str().is_some_and(|it| it.trim().len() > 5120) { value.max_len(5120, &TOO_LONG) } else { value };
        expression(value, &environment, &[Type::String, Type::Null]);
    }
    unique(annotations.items().map(|annotation| annotation.field("key").nonzero()), &DUPLICATE_ITEM);
}

pub(super) fn mutating_policy(object: Cursor<'_>) {
    let environment = policy(object, matching::MUTABLE_OPERATIONS).patches();
    let spec = object.field("spec");
    spec.field("reinvocationPolicy").nonzero().required(&REQUIRED).one_of(&["Never", "IfNeeded"], &ALLOWED_VALUE);
    for mutation in spec.field("mutations").nonzero().required(&REQUIRED).items() {
        let patch_type = mutation.field("patchType").nonzero().required(&REQUIRED);
        let (configuration, patch) = (mutation.field("applyConfiguration"), mutation.field("jsonPatch"));
        let (chosen, other, result) =
            match patch_type.one_of(&["ApplyConfiguration", "JSONPatch"], &ALLOWED_VALUE).str() {
                Some("JSONPatch") => (patch, configuration, "list(JSONPatch)"),
                Some(_) => (configuration, patch, "Object"),
                None => continue,
            };
        other.forbidden("with this `patchType`", &FORBIDDEN_FIELD);
        expression(chosen.required(&REQUIRED).field("expression"), &environment, &[Type::written(result)]);
    }
}

/// What both kinds of policy have. Returns what their other expressions can refer to.
fn policy<'a>(object: Cursor<'a>, operations: &[&str]) -> Environment<'a> {
    meta::object_meta(object.field("metadata"), name::dns_subdomain, Scoped::Cluster);
    let spec = object.field("spec");
    spec.field("failurePolicy").one_of(&["Fail", "Ignore"], &ALLOWED_VALUE);
    let constraints = spec.field("matchConstraints").required(&REQUIRED);
    constraints.field("resourceRules").nonzero().required(&REQUIRED);
    matching::match_resources(constraints, operations);

    let mut environment = Environment::new(object.scope().version()).admission().authorizer();
    let parameters = spec.field("paramKind");
    if !parameters.is_absent() {
        parameters.field("apiVersion").nonzero().required(&REQUIRED).conforms(api_version, &VALUE_FORMAT);
        let kind = parameters.field("kind").nonzero().required(&REQUIRED);
        kind.conforms(|kind| name::in_any_case(kind, name::dns_1035_label), &NAME_FORMAT);
        environment = environment.variable("params", Type::Dyn);
    }
    matching::conditions(spec.field("matchConditions"), &environment);
    variables(spec.field("variables"), environment)
}

fn variables<'a>(variables: Cursor<'a>, mut environment: Environment<'a>) -> Environment<'a> {
    let mut is_in_doubt = variables.is_unknown();
    for variable in variables.items() {
        let name = variable.field("name").nonzero().required(&REQUIRED).conforms(identifier, &NAME_FORMAT);
        let source = variable.field("expression");
        compiled(source, |source| environment.define(name.str().unwrap_or_default(), source).err());
        is_in_doubt |= name.is_unknown() || source.str().is_none_or(|source| source.trim().is_empty());
        if is_in_doubt {
            environment = environment.with_any_variables();
        }
    }
    if is_in_doubt { environment.with_any_variables() } else { environment }
}

fn identifier(text: &str) -> Result<(), Flaw> {
    name::c_identifier(text)?;
    if cel::is_reserved(text) { Err(Flaw::new("a variable's name", "CEL reserves that word")) } else { Ok(()) }
}

fn api_version(text: &str) -> Result<(), Flaw> {
    let (group, version) = text.split_once('/').unwrap_or(("", text));
    let checked = if group.is_empty() { Ok(()) } else { name::dns_subdomain(group) }.and(name::dns_1035_label(version));
    checked.map_err(|_| Flaw::new("an API version", "it must be like `v1` or `example.com/v1`"))
}

fn message(text: &str) -> Result<(), Flaw> {
    match text.trim() {
        "" => Err(Flaw::new("a message", "it is blank")),
        text if text.contains(['\n', '\r']) => Err(Flaw::new("a message", "it has more than one line")),
        _ => Ok(()),
    }
}

fn annotation_key(text: &str) -> Result<(), Flaw> {
    if text.contains('/') {
        return Err(Flaw::new("an audit annotation's key", "it cannot have a prefix, which is the policy's name"));
    }
    name::qualified_name(text)
}
