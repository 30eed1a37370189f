//! What needs a version's schema compiled: that its CEL rules make sense, and that its defaults are valid.

use crate::cel::{self, Budget, Environment};
use crate::crd::examples::crd;
use crate::crd::resource::{self, VersionSchema, environment, has_cel_type};
use crate::cursor::Cursor;
use crate::finding::rules;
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
struct Context<'a> {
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
    let Some(all) = versions.node().filter(|_| !versions.scope().has_errors()) else { return };
    let budget = &Budget::for_object(all);
    for version in versions.items() {
        if let Some(schema) = version.node().and_then(VersionSchema::compile) {
            let context = Context { has_old_self: true, checks_defaults: true, resource: None, budget };
            visit(version, &schema, schema.root(), context);
        }
    }
}

fn visit<'a>(version: Cursor<'a>, schema: &VersionSchema, of: Type<'_>, context: Context<'a>) {
    let (Some(node), Some(origin)) = (version.node(), of.origin()) else { return };
    let written = version.scope().cursor(node.tree().node(origin));
    for validation in written.field("x-kubernetes-validations").items() {
        expressions(validation, of, context);
    }
    for (name, field) in of.fields() {
        let is_object_field = of.is_embedded_resource() && matches!(name, "apiVersion" | "kind" | "metadata");
        let resource = if is_object_field { Some(written) } else { context.resource };
        visit(version, schema, field, Context { resource, ..context });
    }
    if let Some(items) = of.items() {
        let has_old_self = context.has_old_self && of.list_type() == ListType::Map;
        visit(version, schema, items, Context { has_old_self, ..context });
    }
    if let Some(values) = of.values() {
        visit(version, schema, values, Context { checks_defaults: false, ..context });
    }
    if let Some(default) = written.field("default").node().filter(|_| context.checks_defaults) {
        resource::check_default(
            version.scope(),
            default,
            schema,
            of,
            context.resource.and_then(Cursor::node),
            context.budget,
        );
    }
}

fn expressions(validation: Cursor<'_>, of: Type<'_>, context: Context<'_>) {
    let rule = validation.field("rule");
    let rule =
        rule.fail_if(!has_cel_type(of), &CRD_EXPRESSION, || "a rule cannot be about a value with no `type`".to_owned());
    let optional = validation.field("optionalOldSelf").since(30);
    let environment = environment(Environment::new(validation.scope().version()), of, optional.is_true());
    let Some(program) = compile(rule, &environment, &cel::Type::Bool) else { return };
    compile(validation.field("messageExpression").nonzero(), &environment, &cel::Type::String);
    if !program.uses("oldSelf") {
        optional.forbidden("unless the rule uses `oldSelf`", &CRD_TRANSITION_RULE);
    } else if !context.has_old_self {
        rule.report(&CRD_TRANSITION_RULE, "`oldSelf` cannot be used inside a list whose items have no keys")
            .help("move the rule to the list, or give the list `x-kubernetes-list-type: map`");
    }
}

fn compile<'m>(source: Cursor<'_>, environment: &Environment<'m>, result: &cel::Type<'m>) -> Option<cel::Program> {
    let error = match environment.compile_as(source.str()?, result) {
        Ok(program) => return Some(program),
        Err(error) => error,
    };
    let rule = if error.is_limit { &resource::VALIDATION_RULE_SKIPPED } else { &CRD_EXPRESSION };
    source.report(rule, format!("{} does not compile: {}", source.name(), error.message)).maybe_help(error.help);
    None
}
