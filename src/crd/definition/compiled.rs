//! What needs a version's schema compiled: that its CEL rules make sense and cost little, and that its defaults are valid.

use super::cost::{self, Expression};
use crate::cel::{self, Budget, Environment};
use crate::crd::examples::crd;
use crate::crd::resource::{self, VersionSchema, environment, has_cel_type};
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::gate::Gate;
use crate::model::{ListType, Type};

rules! {
    /// A `rule` of a CRD is a CEL expression of type bool, and a `messageExpression` is one of type string. They use
    /// only fields that the schema declares, and functions that this release of Kubernetes has.
    CRD_EXPRESSION = Error("crd-expression", 1, crd!(
        "{type: object, x-kubernetes-validations: [{rule: 'self.size < 10'}]}"
    ));
    /// `oldSelf` cannot be used below a list unless that list is of type `map`, because the server cannot tell which
    /// old item belongs to a new one. `optionalOldSelf` is only for rules that use `oldSelf`.
    CRD_TRANSITION_RULE = Error("crd-transition-rule", 1, crd!(
        "{type: array, items: {type: integer, x-kubernetes-validations: [{rule: 'self == oldSelf'}]}}"
    ));
}

/// What the schemas above a field mean for it.
#[derive(Clone, Copy)]
struct Inherited<'a> {
    has_old_self: bool,
    /// The server does not look at the defaults below `additionalProperties`.
    checks_defaults: bool,
    /// The schema of the embedded resource whose `apiVersion`, `kind` or `metadata` this is, or is part of.
    resource: Option<Cursor<'a>>,
    /// For the rules about all the defaults of the CRD.
    budget: &'a Budget,
}

pub(super) fn check(versions: Cursor<'_>) {
    // As on the server, what is compiled is only checked once the rest is sound.
    if versions.scope().has_errors() {
        return;
    }
    let budget = &Budget::for_expressions();
    for version in versions.items() {
        if let Some(schema) = version.node().and_then(VersionSchema::compile) {
            let inherited = Inherited { has_old_self: true, checks_defaults: true, resource: None, budget };
            let mut found = Vec::new();
            visit(version, &schema, schema.root(), inherited, &mut found);
            cost::check(&found);
        }
    }
}

fn visit<'a: 'm, 'm>(
    version: Cursor<'a>,
    schema: &VersionSchema,
    of: Type<'m>,
    inherited: Inherited<'a>,
    found: &mut Vec<Expression<'m>>,
) {
    let (Some(node), Some(origin)) = (version.node(), of.origin()) else { return };
    let written = version.scope().cursor(node.tree().node(origin));
    for validation in written.field("x-kubernetes-validations").items() {
        expressions(validation, of, inherited, found);
    }
    for (name, field) in of.fields() {
        let is_object_field = of.is_embedded_resource() && matches!(name, "apiVersion" | "kind" | "metadata");
        let resource = if is_object_field { Some(written) } else { inherited.resource };
        visit(version, schema, field, Inherited { resource, ..inherited }, found);
    }
    let first_inside = found.len();
    if let Some(items) = of.items() {
        let has_old_self = inherited.has_old_self && of.list_type() == ListType::Map;
        visit(version, schema, items, Inherited { has_old_self, ..inherited }, found);
    }
    if let Some(values) = of.values() {
        visit(version, schema, values, Inherited { checks_defaults: false, ..inherited }, found);
    }
    found.iter_mut().skip(first_inside).for_each(|expression| expression.repeat_for(of));
    if let Some(default) = written.field("default").node().filter(|_| inherited.checks_defaults) {
        resource::check_default(
            version.scope(),
            default,
            schema,
            of,
            inherited.resource.and_then(Cursor::node),
            inherited.budget,
        );
    }
}

fn expressions<'m>(validation: Cursor<'m>, of: Type<'m>, inherited: Inherited<'_>, found: &mut Vec<Expression<'m>>) {
    let rule = validation.field("rule");
    let rule =
        rule.fail_if(!has_cel_type(of), &CRD_EXPRESSION, || "a rule cannot be about a value with no `type`".to_owned());
    let optional = validation.field("optionalOldSelf").behind(Gate::CRDValidationRatcheting);
    let environment = environment(Environment::new(validation.scope().version()), of, optional.is_true());
    let Some(typed) = compile(rule, &environment, cel::Type::Bool) else { return };
    if !typed.program.uses("oldSelf") {
        optional.forbidden("unless the rule uses `oldSelf`", &CRD_TRANSITION_RULE);
    } else if !inherited.has_old_self {
        rule.report(&CRD_TRANSITION_RULE, "`oldSelf` cannot be used inside a list whose items have no keys")
            .help("move the rule to the list, or give the list `x-kubernetes-list-type: map`");
    }
    found.push(Expression::rule(rule, typed, of));
    let message = validation.field("messageExpression").nonzero();
    found
        .extend(compile(message, &environment, cel::Type::String).map(|typed| Expression::message(message, typed, of)));
}

fn compile<'m>(source: Cursor<'_>, environment: &Environment<'m>, result: cel::Type<'m>) -> Option<cel::Typed<'m>> {
    let error = match environment.check_as_any(source.str()?, &[result]) {
        Ok(typed) => return Some(typed),
        Err(error) => error,
    };
    let rule = if error.is_limit { &resource::VALIDATION_RULE_SKIPPED } else { &CRD_EXPRESSION };
    source.report(rule, format!("{} does not compile: {}", source.name(), error.message)).maybe_help(error.help);
    None
}
