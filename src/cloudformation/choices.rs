//! The allowed values of parameters that are worth a pass of their own, because they pick a value from a mapping.

use foldhash::HashSet;

use super::evaluate::{Evaluator, Inputs, Lookup};
use super::evaluated::Data;
use super::parameters::Parameter;
use super::template::{Declaration, Template};

/// A value for each of some parameters.
type Choice = Vec<(String, String)>;

/// Beyond this many combinations for one `Fn::FindInMap`, its parameters are tried one at a time.
const MOST_COMBINATIONS: usize = 1000;

/// One choice for each result that one of `lookups` can have. Sixty instance types may all pick one of two images.
pub(super) fn worth_trying<'a>(template: &Template<'a>, item: &Declaration<'a>, lookups: &[Lookup<'a>]) -> Vec<Choice> {
    let mut choices = Vec::new();
    for lookup in lookups {
        let mut results = HashSet::default();
        for choice in combinations(template, &lookup.parameters) {
            let mut evaluator = Evaluator::before_resources(template, &item.bindings, Inputs::Chosen(&choice));
            let value = template.budget.in_passing(|| evaluator.evaluate(lookup.at));
            let result = match &value.data {
                _ if !evaluator.findings.is_empty() => evaluator.findings.into_iter().map(|it| it.message).collect(),
                Data::Unknown(_) => continue,
                Data::List(items) => items.iter().filter_map(|item| item.text()).map(str::to_owned).collect(),
                _ => Vec::from_iter(value.text().map(str::to_owned)),
            };
            if results.insert(result) {
                choices.push(choice);
            }
        }
    }
    choices.sort();
    choices.dedup();
    choices
}

fn combinations(template: &Template<'_>, parameters: &[String]) -> Vec<Choice> {
    let choices_of = |name: &String| {
        let allowed = template.parameters.get(name).and_then(|item| Parameter(item).allowed_values());
        let allowed = allowed.filter(|all| template.budget.in_passing(|| template.spend(all.len())));
        allowed.into_iter().flatten().map(|text| vec![(name.clone(), text)]).collect::<Vec<_>>()
    };
    let each: Vec<_> = parameters.iter().map(choices_of).collect();
    if each.iter().map(Vec::len).fold(1, usize::saturating_mul) > MOST_COMBINATIONS {
        return each.concat();
    }
    let extend = |all: Vec<Choice>, next: Vec<Choice>| {
        all.iter().flat_map(|first| next.iter().map(move |second| [&first[..], second].concat())).collect()
    };
    each.into_iter().reduce(extend).unwrap_or_default()
}
