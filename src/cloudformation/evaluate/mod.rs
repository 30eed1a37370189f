//! Checking the arguments of intrinsic functions, and evaluating what is static.

mod globals;
mod lists;
mod loops;
mod mappings;
mod references;
mod text;

pub(super) use mappings::Lookup;
pub(super) use references::{Reference, SCALAR_PSEUDO_PARAMETERS};

use super::budget;
use super::evaluated::{Data, Evaluated, EvaluatedField, Unknown};
use super::function::{Call, Function, Term, is_loop, key_text, placed};
use super::logic::Assumption;
use super::rules::{FUNCTION_ARGUMENT, MISSING_TRANSFORM, UNDEFINED_CONDITION, UNKNOWN_FUNCTION, not_checked};
use super::scenario::Explorer;
use super::template::{LoopVariable, Template};
use crate::document::{Node, ValueKind};
use crate::finding::{Finding, Rule};
use crate::wording::{self, quote};

/// Which values the parameters take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Inputs<'i> {
    /// Those that the user gave. The others are unknown.
    Given,
    /// Those that the user gave, and the defaults of the others.
    Defaults,
    /// Those that the user gave, and these for the parameters that are keys of `Fn::FindInMap`.
    Chosen(&'i [(String, String)]),
}

/// One pass over one item of a template.
pub(super) struct Evaluator<'t, 'a> {
    pub template: &'t Template<'a>,
    inputs: Inputs<'t>,
    /// Picks the branch of each `Fn::If`. Without it the pass is a survey: it reads both, and the result is unknown.
    explorer: Option<&'t mut Explorer<'a>>,
    sees_resources: bool,
    /// The conditions of the enclosing branches.
    guards: Vec<Assumption>,
    secrets_read: usize,
    /// Within the keys of an `Fn::FindInMap`: the parameters met so far that have only `AllowedValues`.
    key_parameters: Option<Vec<String>>,
    pub lookups: Vec<Lookup<'a>>,
    pub bindings: Vec<LoopVariable<'a>>,
    pub findings: Vec<Finding>,
    pub references: Vec<Reference<'a>>,
    /// Whether the result would differ with [`Inputs::Defaults`].
    pub met_default: bool,
}

impl<'t, 'a> Evaluator<'t, 'a> {
    pub fn survey(template: &'t Template<'a>, bindings: &[LoopVariable<'a>], inputs: Inputs<'t>) -> Self {
        Self {
            template,
            inputs,
            explorer: None,
            sees_resources: true,
            guards: Vec::new(),
            secrets_read: 0,
            key_parameters: None,
            lookups: Vec::new(),
            bindings: bindings.to_vec(),
            findings: Vec::new(),
            references: Vec::new(),
            met_default: false,
        }
    }

    /// For conditions and loops, which CloudFormation evaluates before any resource exists.
    pub fn before_resources(template: &'t Template<'a>, bindings: &[LoopVariable<'a>], inputs: Inputs<'t>) -> Self {
        Self { sees_resources: false, ..Self::survey(template, bindings, inputs) }
    }

    pub fn in_scenario(self, explorer: &'t mut Explorer<'a>) -> Self {
        Self { explorer: Some(explorer), ..self }
    }

    pub fn evaluate(&mut self, operand: impl Into<Term<'a>>) -> Evaluated<'a> {
        let operand = operand.into();
        let node = operand.node;
        if !self.template.spend(1 + budget::of_text(node.text())) {
            return Data::ANY.at(node);
        }
        if let Some(call) = operand.call() {
            self.template.spend(call.argument.node.len() / 8 + budget::of_text(call.spelling));
            let secrets_before = self.secrets_read;
            let mut value = self.call(call, node).unwrap_or(Data::ANY.at(node));
            value.is_secret |= self.secrets_read > secrets_before && call.function != Some(Function::If);
            return value;
        }
        let data = match node.kind() {
            ValueKind::Array => self.list(node),
            ValueKind::Object => {
                let mut fields = Vec::with_capacity(node.len());
                if self.fields(node, &mut fields) { Data::Map(fields) } else { Data::ANY }
            }
            _ => Data::of_scalar(node),
        };
        data.at(node)
    }

    fn list(&mut self, node: Node<'a>) -> Data<'a> {
        let items = node.items().map(|item| self.evaluate(item)).collect();
        let has_loop = node.items().any(|item| item.entries().any(|(key, _)| is_loop(key)));
        if has_loop { Data::Unknown(Unknown::List) } else { Data::List(items) }
    }

    /// Appends the entries of `mapping`, and says whether they are all known.
    fn fields(&mut self, mapping: Node<'a>, fields: &mut Vec<EvaluatedField<'a>>) -> bool {
        let mut is_complete = true;
        for (key, value) in mapping.pairs() {
            self.template.spend(budget::of_text(key.text()));
            if key.text() == "Fn::Transform" {
                self.findings.push(not_checked(key, "what this macro makes of its mapping"));
                is_complete = false;
            } else if is_loop(key.text()) {
                let is_known = self.repeat(value, &mut |this, body| is_complete &= this.fields(body, fields));
                is_complete &= is_known;
            } else {
                fields.push(EvaluatedField { name: self.expand_name(key_text(key)), key, value: self.evaluate(value) });
            }
        }
        is_complete
    }

    /// `None` if nothing is known of the result, as after a fault.
    fn call(&mut self, Call { spelling, function, argument }: Call<'a>, at: Node<'a>) -> Option<Evaluated<'a>> {
        let Some(function) = function else {
            let name = spelling.trim_start_matches('!').trim_start_matches("Fn::");
            let help = wording::did_you_mean(name, Function::ALL.iter().map(|known| known.short_name()));
            return self.fault_with(&UNKNOWN_FUNCTION, at, format!("there is no function {}", quote(spelling)), help);
        };
        let data = match function {
            Function::If => return self.branch(argument, at),
            Function::Select => return self.select(argument),
            Function::Ref => self.reference(argument, at),
            Function::GetAtt => self.get_att(argument),
            Function::ImportValue => self.import_value(argument),
            Function::GetStackOutput => self.stack_output(argument),
            Function::FindInMap => self.find_in_map(argument, at),
            Function::Base64 => self.base64(argument),
            Function::Join => self.join(argument),
            Function::Split => self.split(argument, at),
            Function::Sub => self.substitute(argument),
            Function::ToJsonString => self.json_string(argument),
            Function::Cidr => self.cidr(argument, at),
            Function::GetAZs => self.zones(argument),
            Function::Length => self.length(argument),
            Function::Transform => {
                self.findings.push(not_checked(at, "the result of this macro"));
                None
            }
            Function::ForEach => self.fault(&FUNCTION_ARGUMENT, at, "a loop is written as a key, `Fn::ForEach::Name`"),
            Function::And | Function::Or | Function::Not | Function::Equals | Function::Condition => {
                let help = "declare a condition under `Conditions`, and use it with `Fn::If`".to_owned();
                let message = format!("{} works only in a condition", quote(function.name()));
                self.fault_with(&UNKNOWN_FUNCTION, at, message, Some(help))
            }
        };
        let value = data?.at(at);
        self.template.spend(value.text().map_or(0, budget::of_text)).then_some(value)
    }

    fn branch(&mut self, argument: Term<'a>, at: Node<'a>) -> Option<Evaluated<'a>> {
        let [name, then, otherwise] = self.arguments(Function::If, argument, "a condition's name and two values")?;
        let condition = self.condition_named(name.into());
        let guards = &self.guards;
        let choice = condition.and_then(|index| self.explorer.as_mut()?.decide(index, at, guards));
        let mut take = |holds| {
            let depth = self.guards.len();
            self.guards.extend(condition.map(|condition| Assumption { condition, holds }));
            let value = self.evaluate(if holds { then } else { otherwise });
            self.guards.truncate(depth);
            value
        };
        if let Some(holds) = choice {
            return Some(take(holds));
        }
        take(true);
        take(false);
        None
    }

    /// The index of the condition that `name` names.
    pub fn condition_named(&mut self, name: Term<'a>) -> Option<usize> {
        let is_computed = self.template.transforms.language_extensions
            && name.call().is_some_and(|call| {
                matches!(call.function, Some(Function::Sub | Function::Ref | Function::Join | Function::FindInMap))
            });
        if name.text().is_none() && !is_computed {
            return self.fault(&FUNCTION_ARGUMENT, name.node, "this must be the name of a condition, written out");
        }
        let value = self.evaluate(name);
        let (text, conditions) = (name.text().or(value.text())?, &self.template.conditions);
        let text = self.expand_name(text);
        conditions.index(&text).or_else(|| {
            let message = format!("there is no condition named {}", quote(&text));
            (!conditions.is_open)
                .then(|| self.fault_with(&UNDEFINED_CONDITION, name.node, message, conditions.suggestion(&text)))?
        })
    }

    /// The `N` items of a function's list. `what` completes "takes a list of …".
    pub fn arguments<const N: usize>(
        &mut self,
        function: Function,
        argument: Term<'a>,
        what: &str,
    ) -> Option<[Node<'a>; N]> {
        argument.list().and_then(|items| items.try_into().ok()).or_else(|| self.misused(function, argument, what))
    }

    #[cold]
    pub fn misused<T>(&mut self, function: Function, argument: Term<'a>, what: &str) -> Option<T> {
        self.fault(&FUNCTION_ARGUMENT, argument.node, format!("{} takes a list of {what}", quote(function.name())))
    }

    /// An argument that must be a string, a number or a boolean.
    pub fn scalar(&mut self, function: Function, operand: impl Into<Term<'a>>) -> Option<Evaluated<'a>> {
        let value = self.evaluate(operand);
        self.expect(value.may_be_scalar(), function, "a string", &value).map(|()| value)
    }

    fn list_argument(&mut self, function: Function, operand: impl Into<Term<'a>>) -> Option<Evaluated<'a>> {
        let value = self.evaluate(operand);
        self.expect(value.may_be_list(), function, "a list", &value).map(|()| value)
    }

    fn expect(&mut self, fits: bool, function: Function, what: &str, value: &Evaluated<'a>) -> Option<()> {
        fits.then_some(()).or_else(|| {
            let message = format!("{} needs {what} here, not {}", quote(function.name()), value.shown());
            self.fault(&FUNCTION_ARGUMENT, value.at, message)
        })
    }

    /// Whether a fault that depends on values counts. A survey also reads branches that are never taken.
    fn is_taken(&self) -> bool {
        self.explorer.is_some() || !self.sees_resources
    }

    fn require_extensions(&mut self, what: &str, at: Node<'a>) {
        if !self.template.transforms.language_extensions {
            let finding = placed(&MISSING_TRANSFORM, at, format!("{what} needs a transform that this template lacks"));
            self.findings.push(finding.with_help("add `Transform: AWS::LanguageExtensions`"));
        }
    }

    pub fn fault<T>(&mut self, rule: &'static Rule, at: Node<'a>, message: impl Into<String>) -> Option<T> {
        self.fault_with(rule, at, message.into(), None)
    }

    #[cold]
    fn fault_with<T>(&mut self, rule: &'static Rule, at: Node<'a>, message: String, help: Option<String>) -> Option<T> {
        self.template.spend(budget::OF_FINDING);
        self.findings.push(Finding { help, ..placed(rule, at, message) });
        None
    }
}
