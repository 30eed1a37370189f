//! Evaluating `x-kubernetes-validations`.

use std::cell::Cell;
use std::sync::OnceLock;

use super::previous::Previous;
use super::schema::VersionSchema;
use crate::cel::{self, Bindings, Budget, CompileError, Environment, Failure, Program, Value};
use crate::crd::examples::{crd, widget};
use crate::cursor::Scope;
use crate::document::{Node, ValueKind};
use crate::finding::{Finding, FindingKind, rules};
use crate::model::{Type, ValidationRule};
use crate::path_pattern::crd_field_path;
use crate::schema::{INPUT_LIMIT, ten_times};
use crate::stored::{Difference, difference, ratcheted, typed_children};
use crate::wording::{printable, shortened};

rules! {
    /// A CEL rule in the CRD's `x-kubernetes-validations` is false for this value, or fails on it, as when it reads a
    /// field that is absent. The message is the CRD's own.
    VALIDATION_RULE = Error("validation-rule", 1, widget!(
        crd!("{type: integer, x-kubernetes-validations: [{rule: 'self < 10', message: must be below 10}]}"),
        "12"
    ));
    /// A CEL rule of the CRD could not be evaluated here, so the server may still refuse the object. The rule may use a
    /// function of a newer release, or chain more operations than the limit.
    VALIDATION_RULE_SKIPPED = Warning("validation-rule-skipped", 1, widget!(
        crd!(concat!(
            "{type: integer, x-kubernetes-validations: [{rule: 'self",
            ten_times!("+1+1+1+1+1+1+1+1+1+1+1+1+1"),
            " > 0'}]}"
        )),
        "1"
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
#[derive(Clone, Copy)]
pub(super) enum Occasion<'a> {
    /// There is none, so a rule that uses it is skipped unless it sets `optionalOldSelf`.
    Create,
    /// It equals `self`.
    Unchanged,
    /// It is what the stored object has in this place, if anything.
    Update(Previous<'a>),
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
    occasion: Occasion<'_>,
    budget: &Budget,
) {
    let (has_errors, has_run_out) = (scope.has_errors(), Cell::new(false));
    Evaluation { scope, schema, budget, has_run_out, has_errors }.visit(node, of, occasion);
}

struct Evaluation<'a> {
    scope: &'a Scope,
    schema: &'a VersionSchema,
    budget: &'a Budget,
    /// A finding has said that the budget is spent.
    has_run_out: Cell<bool>,
    /// A rule may rely on the schema, so where that is broken, a rule that fails to run is no further mistake.
    has_errors: bool,
}

impl<'a> Evaluation<'a> {
    fn visit(&self, node: Node<'a>, of: Type<'a>, occasion: Occasion<'a>) {
        let plan = self.schema.plan(of);
        if !plan.has_rules || matches!(node.kind(), ValueKind::Null | ValueKind::Unknown) || self.scope.is_unknown(node)
        {
            return;
        }
        for (rule, compiled) in of.validations().iter().zip(&plan.rules) {
            if self.has_run_out.get() {
                return;
            }
            if let Some(finding) = self.evaluate(node, of, rule, compiled, occasion) {
                self.report(finding, rule);
            }
        }
        let below = if let Occasion::Update(previous) = occasion { Some(previous.below(node, of)) } else { None };
        for (child, of) in typed_children(node, of) {
            self.visit(child, of, below.as_ref().map_or(occasion, |below| Occasion::Update(below(child))));
        }
    }

    fn report(&self, finding: Finding, rule: &ValidationRule) {
        if self.budget.is_spent() && finding.rule == VALIDATION_RULE_SKIPPED.id {
            self.has_run_out.set(true);
            let finding = Finding { rule: INPUT_LIMIT.id.into(), severity: INPUT_LIMIT.severity, ..finding };
            return self.scope.push(finding.with_help("the rules after it were not checked either"));
        }
        let texts = [Some(&*finding.message), finding.help(), rule.message.as_deref(), rule.field_path.as_deref()];
        _ = self.budget.spend(STEPS_PER_FINDING + texts.into_iter().flatten().map(str::len).sum::<usize>() / 4);
        self.scope.push(finding);
    }

    fn evaluate(
        &self,
        node: Node<'a>,
        of: Type<'a>,
        rule: &ValidationRule,
        compiled: &'a Compiled,
        occasion: Occasion<'a>,
    ) -> Option<Finding> {
        if let Err(Failure::Unsupported(cause)) = self.budget.spend(1).map_err(Failure::from) {
            return Some(skipped(rule, &cause).at(node));
        }
        let compile = |source| environment(Environment::complete(), of, rule.optional_old_self).compile(source);
        let program = match compiled.rule.get_or_init(|| compile(&rule.rule)) {
            Ok(program) => program,
            Err(error) => return Some(skipped(rule, &error.message).at(node)),
        };
        let bindings = self.bindings(node, of, rule, program, occasion)?;
        let finding = match program.holds(&bindings, self.budget) {
            Ok(true) | Err(Failure::Unknown) => None,
            Ok(false) => {
                let expression = compiled.message.get_or_init(|| compile(rule.message_expression.as_deref()?).ok());
                let computed = expression.as_ref().and_then(|expression| self.computed_message(expression, &bindings));
                Some(broken(node, rule, computed))
            }
            Err(Failure::Runtime(_)) if self.has_errors => None,
            Err(Failure::Runtime(cause)) => Some(failed(node, rule, &cause)),
            Err(Failure::Unsupported(cause)) => Some(skipped(rule, &cause).at(node)),
        }?;
        Some(match occasion {
            Occasion::Update(previous) if program.uses("oldSelf") => with_old_value(finding, previous.of(node), node),
            Occasion::Update(previous) if finding.rule == VALIDATION_RULE.id && previous.is_ratcheted(self.scope) => {
                ratcheted(finding)
            }
            _ => finding,
        })
    }

    /// `None` if the rule does not apply on this occasion.
    fn bindings(
        &self,
        node: Node<'a>,
        of: Type<'a>,
        rule: &ValidationRule,
        program: &Program,
        occasion: Occasion<'a>,
    ) -> Option<Bindings<'a>> {
        let own = || Value::typed(node, of.model(), of.id()).within(self.scope);
        let old = match occasion {
            Occasion::Unchanged if !program.uses("oldSelf") => return None,
            _ if !program.uses("oldSelf") => return Some(Bindings::default().with("self", own())),
            Occasion::Create => None,
            Occasion::Unchanged => Some(own()),
            Occasion::Update(previous) => previous.of(node).map(|old| Value::typed(old, of.model(), of.id())),
        };
        let old = if rule.optional_old_self { Value::optional(old) } else { old? };
        Some(Bindings::default().with("self", own()).with("oldSelf", old))
    }

    fn computed_message(&self, expression: &'a Program, bindings: &Bindings<'a>) -> Option<String> {
        let value = expression.evaluate(bindings, self.budget).ok()?;
        self.budget.spend(value.as_str()?.len() / 8).ok()?;
        let text = value.as_str()?.trim();
        (!text.is_empty() && text.len() <= LONGEST_MESSAGE && !text.contains('\n')).then(|| text.to_owned())
    }
}

/// Adds what changed to the finding of a rule about `oldSelf`.
fn with_old_value(finding: Finding, old: Option<Node<'_>>, new: Node<'_>) -> Finding {
    let Some(change) = old.and_then(|old| difference(Some(old), Some(new), None)) else { return finding };
    let depth = old.filter(|_| matches!(change, Difference::Removed(_))).unwrap_or(new).path().steps().len();
    Finding { message: format!("{}: {}", finding.message.trim_end_matches('.'), change.described(depth)), ..finding }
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
    for name in rule.field_path.as_deref().and_then(crd_field_path).unwrap_or_default() {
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
