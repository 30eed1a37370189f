//! Evaluating `x-kubernetes-validations`.

use std::cell::Cell;
use std::sync::OnceLock;

use super::schema::{VersionSchema, typed_children};
use crate::cel::{self, Bindings, Budget, CompileError, Environment, Failure, Program, Value};
use crate::crd::examples::{crd, widget};
use crate::crd::field_path;
use crate::cursor::Scope;
use crate::document::{Node, ValueKind};
use crate::finding::{Finding, FindingKind, rules};
use crate::model::{Type, ValidationRule};
use crate::wording::{printable, shortened};

rules! {
    /// A CEL rule in the CRD's `x-kubernetes-validations` is false for this value, or fails on it, as when it reads a
    /// field that is absent. The message is the CRD's own.
    VALIDATION_RULE = Error("validation-rule", 1, widget!(
        crd!("{type: integer, x-kubernetes-validations: [{rule: 'self < 10', message: must be below 10}]}"),
        "12"
    ));
    /// A CEL rule of the CRD could not be evaluated here, so the server may still refuse the object. The rule may use a
    /// function of a newer release, or need more work than the budget for one object allows.
    VALIDATION_RULE_SKIPPED = Warning("validation-rule-skipped", 1, widget!(
        crd!(
            "{type: array, items: {type: integer}, x-kubernetes-validations: [{rule: \
             'self.all(a, self.all(b, self.all(c, self.all(d, self.all(e, self.all(f, a + f > 0))))))'}]}"
        ),
        "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]"
    ));
}

/// The server's limit on the result of a `messageExpression`, in bytes.
const LONGEST_MESSAGE: usize = 5 * 1024;

/// How much of a rule a finding quotes, in characters.
const LONGEST_QUOTE: usize = 2000;

/// Beside its text. A rule may be broken by each item of a list, and a list may have many rules.
const STEPS_PER_FINDING: usize = 32;

/// The programs of one rule, each compiled on first use.
#[derive(Default)]
pub(super) struct Compiled {
    rule: OnceLock<Result<Program, CompileError>>,
    message: OnceLock<Option<Program>>,
}

/// What `oldSelf` is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Occasion {
    /// There is none, so a rule that uses it is skipped unless it sets `optionalOldSelf`.
    Create,
    /// It equals `self`.
    Unchanged,
}

/// Declares `self` and `oldSelf` for a rule of the type `of`.
pub(in crate::crd) fn environment<'m>(base: Environment<'m>, of: Type<'m>, optional_old_self: bool) -> Environment<'m> {
    let own = cel::Type::of(of.model(), of.id());
    let old = if optional_old_self { cel::Type::optional(own.clone()) } else { own.clone() };
    base.variable("self", own).variable("oldSelf", old)
}

pub(super) fn check(
    scope: &Scope,
    node: Node<'_>,
    schema: &VersionSchema,
    of: Type<'_>,
    occasion: Occasion,
    budget: &Budget,
) {
    let (has_errors, has_run_out) = (scope.has_errors(), Cell::new(false));
    Evaluation { scope, schema, occasion, budget, has_run_out, has_errors }.visit(node, of);
}

struct Evaluation<'a> {
    scope: &'a Scope,
    schema: &'a VersionSchema,
    occasion: Occasion,
    budget: &'a Budget,
    /// A finding has said that the budget is spent.
    has_run_out: Cell<bool>,
    /// A rule may rely on the schema, so where that is broken, a rule that fails to run is no further mistake.
    has_errors: bool,
}

impl<'a> Evaluation<'a> {
    fn visit(&self, node: Node<'a>, of: Type<'a>) {
        let plan = self.schema.plan(of);
        if !plan.has_rules || matches!(node.kind(), ValueKind::Null | ValueKind::Unknown) || self.scope.is_unknown(node)
        {
            return;
        }
        for (rule, compiled) in of.validations().iter().zip(&plan.rules) {
            if self.has_run_out.get() {
                return;
            }
            if let Some(finding) = self.evaluate(node, of, rule, compiled) {
                self.report(finding, rule);
            }
        }
        typed_children(node, of).for_each(|(child, of)| self.visit(child, of));
    }

    fn report(&self, finding: Finding, rule: &ValidationRule) {
        if self.budget.is_spent() && finding.rule == VALIDATION_RULE_SKIPPED.id {
            self.has_run_out.set(true);
            return self.scope.push(finding.with_help("the rules after it were not checked either"));
        }
        let texts = [Some(&*finding.message), finding.help(), rule.message.as_deref(), rule.field_path.as_deref()];
        _ = self.budget.spend(STEPS_PER_FINDING + texts.into_iter().flatten().map(str::len).sum::<usize>() / 4);
        self.scope.push(finding);
    }

    fn evaluate(&self, node: Node<'a>, of: Type<'a>, rule: &ValidationRule, compiled: &'a Compiled) -> Option<Finding> {
        if let Err(Failure::Unsupported(cause)) = self.budget.spend(1) {
            return Some(skipped(rule, &cause).at(node));
        }
        let compile = |source| environment(Environment::complete(), of, rule.optional_old_self).compile(source);
        let program = match compiled.rule.get_or_init(|| compile(&rule.rule)) {
            Ok(program) => program,
            Err(error) => return Some(skipped(rule, &error.message).at(node)),
        };
        let bindings = self.bindings(node, of, rule, program)?;
        match program.holds(&bindings, self.budget) {
            Ok(true) | Err(Failure::Unknown) => None,
            Ok(false) => {
                let expression = compiled.message.get_or_init(|| compile(rule.message_expression.as_deref()?).ok());
                let computed = expression.as_ref().and_then(|expression| self.computed_message(expression, &bindings));
                Some(broken(node, rule, computed))
            }
            Err(Failure::Runtime(_)) if self.has_errors => None,
            Err(Failure::Runtime(cause)) => Some(failed(node, rule, &cause)),
            Err(Failure::Unsupported(cause)) => Some(skipped(rule, &cause).at(node)),
        }
    }

    /// `None` if the rule does not apply on this occasion.
    fn bindings(&self, node: Node<'a>, of: Type<'a>, rule: &ValidationRule, program: &Program) -> Option<Bindings<'a>> {
        let own = || Value::typed(node, of.model(), of.id()).within(self.scope);
        let old = match (program.uses("oldSelf"), self.occasion, rule.optional_old_self) {
            (false, Occasion::Create, _) => return Some(Bindings::default().with("self", own())),
            (true, Occasion::Create, true) => Value::NONE,
            (true, Occasion::Unchanged, true) => Value::optional(Some(own())),
            (true, Occasion::Unchanged, false) => own(),
            _ => return None,
        };
        Some(Bindings::default().with("self", own()).with("oldSelf", old))
    }

    fn computed_message(&self, expression: &'a Program, bindings: &Bindings<'a>) -> Option<String> {
        let value = expression.evaluate(bindings, self.budget).ok()?;
        self.budget.spend(value.as_str()?.len() / 8).ok()?;
        let text = value.as_str()?.trim();
        (!text.is_empty() && text.len() <= LONGEST_MESSAGE && !text.contains('\n')).then(|| text.to_owned())
    }
}

fn source(rule: &ValidationRule) -> String {
    let text = shortened(&rule.rule, LONGEST_QUOTE);
    format!("`{}`", printable(&text.split_whitespace().collect::<Vec<_>>().join(" ")))
}

fn broken(node: Node<'_>, rule: &ValidationRule, computed: Option<String>) -> Finding {
    let finding = match computed.as_deref().or(rule.message.as_deref()) {
        Some(message) => Finding::new(&VALIDATION_RULE, printable(message.trim()))
            .with_help(format!("the CRD's rule is {}", source(rule))),
        None => {
            let verdict = match rule.reason.as_deref() {
                Some("FieldValueRequired") => "a value is required by",
                Some("FieldValueForbidden") => "this is forbidden by",
                Some("FieldValueDuplicate") => "a value is repeated, against",
                _ => "this breaks",
            };
            Finding::new(&VALIDATION_RULE, format!("{verdict} the CRD's rule {}", source(rule)))
        }
    };
    at_field_path(finding, node, rule)
}

fn at_field_path(finding: Finding, mut node: Node<'_>, rule: &ValidationRule) -> Finding {
    for name in rule.field_path.as_deref().and_then(field_path::parse).unwrap_or_default() {
        match node.get(&name) {
            Some(child) => node = child,
            None if rule.reason.as_deref() == Some("FieldValueRequired") => {
                return finding.at_missing(node, &name).with_kind(FindingKind::MissingField { field: name });
            }
            None => return finding.at_missing(node, &name),
        }
    }
    finding.at(node)
}

fn failed(node: Node<'_>, rule: &ValidationRule, cause: &str) -> Finding {
    let message = format!("the CRD's rule {} fails on this value: {}", source(rule), printable(cause));
    let help = rule.message.as_deref().map(|message| format!("the rule's message is: {}", printable(message.trim())));
    Finding { help, ..Finding::new(&VALIDATION_RULE, message).at(node) }
}

fn skipped(rule: &ValidationRule, cause: &str) -> Finding {
    let message = format!("the CRD's rule {} was not checked: {}", source(rule), printable(cause));
    Finding::new(&VALIDATION_RULE_SKIPPED, message)
}
