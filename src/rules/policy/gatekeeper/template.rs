//! A ConstraintTemplate: its code, and the schema of its parameters.

use std::sync::Arc;

use crate::document::{Builder, Node, Position, Span, Tree, ValueKind};
use crate::rules::RuleError;
use crate::rules::policy::catalog::Declaration;
use crate::rules::policy::expressions::{Expressions, Syntax};
use crate::rules::policy::matcher::{Attribute, Matcher};
use crate::rules::policy::resource_rule::operation;
use crate::rules::policy::verdict::{Engine, Params};
use crate::rules::read::{self, Read, field, list};
use crate::stored::CustomSchema;
use crate::wording::{did_you_mean, quote};

pub(super) struct Template<'a> {
    pub operations: Matcher,
    code: Code,
    schema: Option<Node<'a>>,
}

enum Code {
    Cel(Arc<Expressions>),
    #[cfg(feature = "rego")]
    Rego(Arc<super::rego::RegoTemplate>),
}

impl<'a> Template<'a> {
    pub fn read(template: Declaration<'a>) -> Read<Self> {
        const WHAT: &str = "a ConstraintTemplate";
        let spec = template.spec(WHAT, &["crd", "targets"])?;
        let targets = read::required(spec, WHAT, "targets")?;
        let target = targets.items().next().ok_or_else(|| read::expected(targets, "a list of one target"))?;
        read::only_keys(target, "a target", &["target", "rego", "libs", "code", "operations"])?;
        let source_for = |engine| {
            let mut entries = target.get("code").into_iter().flat_map(Node::items);
            entries.find(|entry| entry.str_at("engine") == Some(engine)).and_then(|entry| entry.get("source"))
        };
        let code = match source_for("K8sNativeValidation") {
            Some(source) => cel(source)?,
            None => rego(source_for("Rego").unwrap_or(target))?,
        };
        let operations = Matcher::attribute(Attribute::Operation, list(target, "operations", operation)?);
        Ok(Self { operations, code, schema: spec.find(&["crd", "spec", "validation", "openAPIV3Schema"]) })
    }

    /// What runs the template with the `parameters` of one constraint.
    pub fn engine(&self, parameters: Option<Node<'_>>) -> Read<Engine> {
        let parameters = self.defaulted(parameters.filter(|node| node.kind() != ValueKind::Null))?;
        Ok(match &self.code {
            Code::Cel(expressions) => Engine::Cel(Arc::clone(expressions), Params::Inline(parameters)),
            #[cfg(feature = "rego")]
            Code::Rego(template) => Engine::Rego(template.with_parameters(parameters.root())),
        })
    }

    fn defaulted(&self, parameters: Option<Node<'_>>) -> Read<Tree> {
        let mut builder = parameters.map_or_else(|| Builder::new("", Position::START), |it| Builder::derive(it.tree()));
        match parameters {
            Some(parameters) => builder.copy(parameters, None),
            None => {
                builder.open(ValueKind::Object, Span::default());
                builder.close();
            }
        }
        let written = builder.finish();
        let Some(schema) = self.schema.and_then(CustomSchema::of) else { return Ok(written) };
        // The server would prune a misspelt parameter, and the template would then check nothing.
        let declared = || schema.root().fields().map(|(name, _)| name);
        for (key, _) in written.root().pairs().filter(|(key, _)| schema.root().field(key.text()).is_none()) {
            if let Some(help) = did_you_mean(key.text(), declared()) {
                return Err(
                    RuleError::at(key, format!("the template has no parameter {}", quote(key.text()))).with_help(help)
                );
            }
        }
        let defaulted = schema.for_validation(written.root(), true);
        let defaulted =
            defaulted.map_err(|_| RuleError::at(written.root(), "the defaults of the parameters are too large"))?;
        Ok(defaulted.unwrap_or(written))
    }
}

fn cel(source: Node<'_>) -> Read<Code> {
    read::only_keys(
        source,
        "the CEL source",
        &["validations", "variables", "matchConditions", "failurePolicy", "generateVAP"],
    )?;
    let predefined = &[("anyObject", "object"), ("params", "params")];
    Ok(Code::Cel(Arc::new(Expressions::read(source, Syntax { has_params: true, predefined, ..Syntax::of(source)? })?)))
}

fn rego(source: Node<'_>) -> Read<Code> {
    let main =
        field(source, "rego", Ok)?.ok_or_else(|| RuleError::at(source, "the template has neither CEL nor Rego"))?;
    #[cfg(feature = "rego")]
    return Ok(Code::Rego(Arc::new(super::rego::RegoTemplate::compile(main, list(source, "libs", Ok)?)?)));
    #[cfg(not(feature = "rego"))]
    Err(RuleError::unsupported(main, "Rego, which this build leaves out"))
}
