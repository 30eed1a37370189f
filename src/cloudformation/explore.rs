//! Checking one resource or output in each scenario that it can meet.

use std::cell::OnceCell;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::budget;
use super::evaluate::{Evaluator, Inputs, Lookup, Reference};
use super::evaluated::Evaluated;
use super::function::{Term, field_path, placed};
use super::logic::{Assumption, Conditions};
use super::rules::{CONDITIONAL_REFERENCE, RULE_ASSERTION, UNDEFINED_REFERENCE, undecided};
use super::scenario::Explorer;
use super::template::{Declaration, Template};
use super::{choices, conditions};
use crate::document::{FieldPath, Node, Position};
use crate::finding::{Finding, Severity};
use crate::wording::quote;

/// The most conditions that a message names.
const MOST_NAMED: usize = 4;

/// A template with what is known of its conditions.
pub(super) struct Analysis<'t, 'a> {
    pub template: &'t Template<'a>,
    pub conditions: Rc<Conditions>,
    with_defaults: OnceCell<Rc<Conditions>>,
    /// The condition of each resource.
    pub premises: Vec<Option<Assumption>>,
}

/// What reading all branches of an item at once shows.
pub(super) struct Survey<'a> {
    /// The item, with each `Fn::If` unknown.
    pub value: Evaluated<'a>,
    pub premise: Option<Assumption>,
    pub references: Vec<Reference<'a>>,
    pub findings: Vec<Finding>,
    met_default: bool,
    lookups: Vec<Lookup<'a>>,
}

/// A finding, and what the scenarios that have it share.
struct Sighting<'a> {
    finding: Finding,
    scenarios: usize,
    decisions: Vec<(Assumption, Node<'a>)>,
}

/// The same mistake has the same rule and place, even where its message names another value.
fn identity(finding: &Finding) -> (String, Position, FieldPath) {
    (finding.rule().to_owned(), finding.position(), finding.path.clone())
}

impl<'t, 'a> Analysis<'t, 'a> {
    pub fn new(template: &'t Template<'a>, findings: &mut Vec<Finding>) -> Self {
        let conditions = Rc::new(conditions::read(template, Inputs::Given, findings));
        let premise =
            |item: &Declaration<'a>| premise(item, &mut Evaluator::survey(template, &item.bindings, Inputs::Given));
        Self {
            template,
            conditions,
            with_defaults: OnceCell::new(),
            premises: template.resources.items.iter().map(premise).collect(),
        }
    }

    pub fn survey(&self, item: &Declaration<'a>) -> Survey<'a> {
        let mut evaluator = Evaluator::survey(self.template, &item.bindings, Inputs::Given);
        let premise = premise(item, &mut evaluator);
        let value = evaluator.declaration(item);
        let dependencies =
            item.node.get("DependsOn").filter(|_| item.node.get("Type").is_some() && !self.template.is_exhausted());
        for node in dependencies.into_iter().flat_map(|node| Term::from(node).list().unwrap_or(vec![node])) {
            evaluator.dependency(node);
        }
        let Evaluator { references, mut findings, met_default, lookups, .. } = evaluator;
        let absences = references.iter().filter_map(|reference| self.absence(premise, reference));
        findings.extend(absences.take_while(|_| self.template.spend(budget::OF_FINDING)));
        Survey { value, premise, references, findings, met_default, lookups }
    }

    /// Objects if the resource that `reference` names may be absent while the reference is in use.
    fn absence(&self, premise: Option<Assumption>, reference: &Reference<'a>) -> Option<Finding> {
        let exists = (*self.premises.get(reference.target)?).filter(|exists| premise != Some(*exists))?;
        let can_be = |state: Assumption| {
            self.conditions
                .can_hold(&Vec::from_iter(premise.into_iter().chain(reference.guards.iter().copied()).chain([state])))
        };
        let Some(may_be_absent) = can_be(exists.negated()) else {
            return Some(undecided(reference.at, "whether this resource exists wherever it is used"));
        };
        may_be_absent.then_some(())?;
        let target = self.template.resources.items.get(reference.target)?;
        let (name, condition) = (quote(&target.name), self.condition_name(exists));
        let finding = if can_be(exists) == Some(false) {
            placed(
                &UNDEFINED_REFERENCE,
                reference.at,
                format!("{name} does not exist where this is used, since {condition} is false"),
            )
        } else {
            placed(
                &CONDITIONAL_REFERENCE,
                reference.at,
                format!("{name} does not exist when {condition} is false, but this is still used"),
            )
        };
        let finding = finding
            .with_help(format!("put the reference in an `Fn::If` on {condition}, or give this that `Condition`"));
        Some(finding.with_related(target.node.get("Condition")?, "its condition"))
    }

    /// The survey's findings, and those of `check` on the item's value in each scenario.
    pub fn explore(
        &self,
        item: &Declaration<'a>,
        survey: &Survey<'a>,
        check: impl Fn(&Evaluated<'a>) -> Vec<Finding>,
    ) -> Vec<Finding> {
        let mut seen = HashSet::default();
        let mut findings = survey.findings.clone();
        findings.retain(|finding| seen.insert((identity(finding), finding.message.clone())));
        let mut known: HashSet<_> = findings.iter().map(identity).collect();
        let mut add = |inputs, conditions: &Rc<Conditions>, reword: &dyn Fn(Finding) -> Finding| {
            let mut found = self.scenarios(item, survey.premise, inputs, conditions, &check);
            found.retain(|finding| !known.contains(&identity(finding)));
            known.extend(found.iter().map(identity));
            findings.extend(found.into_iter().map(reword));
        };
        add(Inputs::Given, &self.conditions, &|finding| finding);
        let choices = choices::worth_trying(self.template, item, &survey.lookups);
        for choice in &choices {
            let Some(conditions) = self.conditions_with(choice) else { continue };
            let named: Vec<_> =
                choice.iter().map(|(name, text)| format!("{} is {}", quote(name), quote(text))).collect();
            let reword = |finding: Finding| Finding {
                message: format!("if {}, {}", named.join(" and "), finding.message),
                ..finding
            };
            add(Inputs::Chosen(choice), &conditions, &reword);
        }
        if survey.met_default {
            let read = || Rc::new(conditions::read(self.template, Inputs::Defaults, &mut Vec::new()));
            add(Inputs::Defaults, self.with_defaults.get_or_init(read), &|finding| Finding {
                severity: Severity::Warning,
                message: format!("with the parameters' defaults, {}", finding.message),
                ..finding
            });
        }
        findings
    }

    /// `None` if the template's `Rules` forbid these values.
    fn conditions_with(&self, choice: &[(String, String)]) -> Option<Rc<Conditions>> {
        let mut faults = Vec::new();
        let conditions =
            self.template.budget.in_passing(|| conditions::read(self.template, Inputs::Chosen(choice), &mut faults));
        faults.iter().all(|fault| fault.rule != RULE_ASSERTION.id).then(|| Rc::new(conditions))
    }

    /// Whether some parameters create both resources. `None` if the search gave up.
    pub fn can_coexist(&self, resources: [usize; 2]) -> Option<bool> {
        let premises: Vec<_> = resources.iter().filter_map(|index| *self.premises.get(*index)?).collect();
        self.conditions.can_hold(&premises)
    }

    fn scenarios(
        &self,
        item: &Declaration<'a>,
        premise: Option<Assumption>,
        inputs: Inputs<'_>,
        conditions: &Rc<Conditions>,
        check: &impl Fn(&Evaluated<'a>) -> Vec<Finding>,
    ) -> Vec<Finding> {
        let mut explorer = Explorer::new(Rc::clone(conditions), premise);
        let mut sightings: Vec<Sighting<'a>> = Vec::new();
        let mut indices = HashMap::default();
        let mut scenarios = 0;
        while !self.template.is_exhausted() && explorer.advance() {
            scenarios += 1;
            let found = self.template.budget.in_passing(|| {
                let mut evaluator = Evaluator::survey(self.template, &item.bindings, inputs).in_scenario(&mut explorer);
                let value = evaluator.declaration(item);
                evaluator.findings.into_iter().chain(check(&value))
            });
            let cost = budget::OF_FINDING + explorer.decisions.len() / 2;
            for finding in found {
                let index = *indices.entry((identity(&finding), finding.message.clone())).or_insert(sightings.len());
                let spend = || self.template.spend(cost);
                let is_affordable =
                    if index < sightings.len() { self.template.budget.in_passing(spend) } else { spend() };
                if !is_affordable {
                    break;
                }
                match sightings.get_mut(index) {
                    Some(sighting) => {
                        let now: HashSet<_> = explorer.decisions.iter().map(|(literal, _)| literal).collect();
                        sighting.scenarios += 1;
                        sighting.decisions.retain(|(literal, _)| now.contains(literal));
                    }
                    None => sightings.push(Sighting { finding, scenarios: 1, decisions: explorer.decisions.clone() }),
                }
            }
        }
        let named = |sighting: Sighting<'a>| {
            if sighting.scenarios < scenarios { self.with_scenario(sighting) } else { sighting.finding }
        };
        let gap = explorer.undecided.map(|site| undecided(site, "a branch of this `Fn::If`"));
        sightings.into_iter().map(named).chain(gap).collect()
    }

    fn with_scenario(&self, Sighting { mut finding, decisions, .. }: Sighting<'a>) -> Finding {
        let steps = finding.path.steps();
        let is_near = |site: Node<'_>| field_path(site).steps().iter().zip(steps).all(|(one, other)| one == other);
        let (near, far): (Vec<_>, Vec<_>) = decisions.into_iter().take(1000).partition(|(_, site)| is_near(*site));
        let mut seen = HashSet::default();
        let literals = if near.is_empty() { far } else { near }.into_iter().map(|(literal, _)| literal);
        let describe = |literal: Assumption| format!("{} is {}", self.condition_name(literal), literal.holds);
        let named: Vec<_> = literals.filter(|literal| seen.insert(*literal)).take(MOST_NAMED).map(describe).collect();
        let scenario =
            if named.is_empty() { "under some conditions".to_owned() } else { format!("when {}", named.join(" and ")) };
        finding.message = format!("{} ({scenario})", finding.message);
        // A list of optional items is a common way to say "choose at least one of these parameters".
        if named.len() > 1 && finding.rule == "schema-size" {
            finding.severity = Severity::Warning;
        }
        finding
    }

    fn condition_name(&self, literal: Assumption) -> String {
        self.template.conditions.items.get(literal.condition).map(|item| quote(&item.name)).unwrap_or_default()
    }
}

fn premise<'a>(item: &Declaration<'a>, evaluator: &mut Evaluator<'_, 'a>) -> Option<Assumption> {
    let name = item.node.get("Condition").filter(|name| !name.is_collection() || Term::from(*name).call().is_some())?;
    evaluator.condition_named(name.into()).map(|condition| Assumption { condition, holds: true })
}
