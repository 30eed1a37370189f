//! Reading the `Conditions` and `Rules` sections into formulas.

use super::budget;
use super::evaluate::{Evaluator, Inputs};
use super::evaluated::{Data, Evaluated, Unknown};
use super::function::{Function, Term, placed};
use super::graph;
use super::logic::{Conditions, Formula};
use super::parameters::Parameter;
use super::rules::{CIRCULAR_DEPENDENCY, FUNCTION_ARGUMENT, MISPLACED_FUNCTION, RULE_ASSERTION, undecided};
use super::template::Template;
use crate::document::Node;
use crate::finding::Finding;
use crate::wording::{self, quote};

pub(super) fn read(template: &Template<'_>, inputs: Inputs<'_>, findings: &mut Vec<Finding>) -> Conditions {
    let mut conditions = Conditions::for_size(template.budget.size);
    let mut uses = Vec::new();
    for item in &template.conditions.items {
        let evaluator = Evaluator::before_resources(template, &item.bindings, inputs);
        let mut reader =
            ConditionReader { template, conditions: &mut conditions, evaluator, uses: Vec::new(), is_rule: false };
        let formula = reader.formula(item.node);
        findings.append(&mut reader.evaluator.findings);
        uses.push(reader.uses);
        conditions.formulas.push(formula);
    }
    let edges: Vec<_> = uses.iter().map(Vec::as_slice).collect();
    let mut closing = Vec::new();
    graph::cycles(&edges, |&(target, _)| target, |cycle| closing.extend(cycle.last().copied()));
    for (user, &(_, at)) in closing {
        let name = template.conditions.items.get(user).map(|item| quote(&item.name)).unwrap_or_default();
        findings.push(placed(&CIRCULAR_DEPENDENCY, at, format!("the condition {name} depends on itself through this")));
        let unknown = conditions.opaque();
        if let Some(formula) = conditions.formulas.get_mut(user) {
            *formula = unknown;
        }
    }
    for (_, rule) in template.root.get("Rules").into_iter().flat_map(Node::entries) {
        read_rule(&mut conditions, template, inputs, rule, findings);
    }
    conditions
}

fn read_rule<'a>(
    conditions: &mut Conditions,
    template: &Template<'a>,
    inputs: Inputs<'_>,
    rule: Node<'a>,
    findings: &mut Vec<Finding>,
) {
    for assertion in rule.get("Assertions").into_iter().flat_map(Node::items) {
        let Some(claim) = assertion.get("Assert") else { continue };
        let evaluator = Evaluator::before_resources(template, &[], inputs);
        let mut reader = ConditionReader { template, conditions, evaluator, uses: Vec::new(), is_rule: true };
        let applies = rule.get("RuleCondition").map_or(Formula::Constant(true), |node| reader.formula(node));
        let formula = Formula::Any(vec![Formula::Not(Box::new(applies)), reader.formula(claim)]);
        findings.append(&mut reader.evaluator.findings);
        conditions.assertions.push(formula);
        match conditions.can_hold(&[]) {
            Some(true) => continue,
            Some(false) => {
                let help = assertion.str_at("AssertDescription").map(|text| wording::printable(text).into_owned());
                findings.push(Finding {
                    help,
                    ..placed(&RULE_ASSERTION, claim, "the parameters do not meet this assertion")
                });
            }
            None => findings.push(undecided(claim, "this assertion")),
        }
        // Kept, it would make every scenario unreachable.
        conditions.assertions.pop();
    }
}

/// Reads one condition or assertion.
struct ConditionReader<'r, 't, 'a> {
    template: &'t Template<'a>,
    conditions: &'r mut Conditions,
    evaluator: Evaluator<'t, 'a>,
    /// The other conditions that it names, and where.
    uses: Vec<(usize, Node<'a>)>,
    /// Rules have functions of their own, most of which read an account.
    is_rule: bool,
}

impl<'a> ConditionReader<'_, '_, 'a> {
    fn formula(&mut self, node: Node<'a>) -> Formula {
        self.try_formula(node).unwrap_or_else(|| self.conditions.opaque())
    }

    fn try_formula(&mut self, node: Node<'a>) -> Option<Formula> {
        self.template.spend(1 + node.len() / 8).then_some(())?;
        let call = Term::from(node).condition_call();
        match call.and_then(|call| Some((call.function?, call.argument))) {
            Some((_, argument)) if !self.template.spend(argument.node.len() / 8) => None,
            Some((Function::Equals, argument)) => {
                let [left, right] = self.evaluator.arguments(Function::Equals, argument, "two values")?;
                self.equals(left, right)
            }
            Some((Function::Not, argument)) => {
                let [inner] = self.evaluator.arguments(Function::Not, argument, "one condition")?;
                Some(Formula::Not(Box::new(self.formula(inner))))
            }
            Some((function @ (Function::And | Function::Or), argument)) => {
                let items = argument.list().filter(|items| (2..=10).contains(&items.len()));
                let items = items.or_else(|| self.evaluator.misused(function, argument, "2 to 10 conditions"))?;
                let formulas = items.into_iter().map(|item| self.formula(item)).collect();
                Some(if function == Function::And { Formula::All(formulas) } else { Formula::Any(formulas) })
            }
            Some((Function::Condition, name)) => {
                let index = self.evaluator.condition_named(name)?;
                self.uses.push((index, node));
                Some(Formula::Named(index))
            }
            _ if self.is_rule => {
                let arguments = call.filter(|call| call.spelling.ends_with("Contains"))?.argument.list()?;
                let [list, wanted] = arguments.try_into().ok()?;
                Term::from(list)
                    .list()?
                    .into_iter()
                    .map(|item| self.equals(item, wanted))
                    .collect::<Option<_>>()
                    .map(Formula::Any)
            }
            Some((Function::Transform | Function::If | Function::FindInMap, _)) => None,
            _ => match Evaluated::literal(node).text() {
                Some(truth @ ("true" | "false")) => Some(Formula::Constant(truth == "true")),
                _ => {
                    let message =
                        "a condition is made with `Fn::Equals`, `Fn::And`, `Fn::Or`, `Fn::Not` or `Condition`";
                    self.evaluator.fault(&FUNCTION_ARGUMENT, node, message)
                }
            },
        }
    }

    fn equals(&mut self, left: Node<'a>, right: Node<'a>) -> Option<Formula> {
        self.template.spend(budget::of_tree(left) + budget::of_tree(right)).then_some(())?;
        let is_foreign = |node: Node<'_>| Term::from(node).call().is_some_and(|call| call.function.is_none());
        if self.is_rule && [left, right].iter().any(|side| side.descendants().any(is_foreign)) {
            return None;
        }
        let is_import = |node: &Node<'_>| node.tag() == Some("!ImportValue") || node.get("Fn::ImportValue").is_some();
        if let Some(import) = left.descendants().chain(right.descendants()).find(is_import) {
            return self.evaluator.fault(&MISPLACED_FUNCTION, import, "a condition cannot use `Fn::ImportValue`");
        }
        let [left, right] = [left, right].map(|side| self.evaluator.evaluate(side));
        Some(match (left.text(), right.text()) {
            (Some(left), Some(right)) => Formula::Constant(left == right),
            (Some(text), None) => self.has_value(&right, text),
            (None, Some(text)) => self.has_value(&left, text),
            (None, None) => {
                let mut sides = [self.spelling(&left), self.spelling(&right)];
                sides.sort();
                self.conditions.is(sides.join("="), || None, "")
            }
        })
    }

    fn has_value(&mut self, unknown: &Evaluated<'a>, text: &str) -> Formula {
        let spelling = self.spelling(unknown);
        let parameter =
            self.template.parameters.get(&spelling).map(Parameter).filter(|parameter| !parameter.is_indirect());
        self.conditions.is(spelling, || parameter?.allowed_values(), text)
    }

    /// The same text for expressions that must have the same value.
    fn spelling(&self, unknown: &Evaluated<'a>) -> String {
        if let Data::Unknown(Unknown::Input(name)) = &unknown.data {
            return name.clone();
        }
        let words = unknown.at.descendants().flat_map(|node| [node.tag().unwrap_or_default(), node.text()]);
        let words =
            words.map(|word| word.trim_start_matches('!').trim_start_matches("Fn::")).filter(|word| !word.is_empty());
        let spelling = format!("{:?}{:?}", words.collect::<Vec<_>>(), self.evaluator.bindings);
        self.template.spend(budget::of_text(&spelling));
        spelling
    }
}
