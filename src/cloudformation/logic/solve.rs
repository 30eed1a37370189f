//! Whether some conditions can hold together: a search that settles what is certain before it tries alternatives.

use super::{Assumption, Conditions, Formula};

/// The steps that one question may take. Each level of the search pays for its state, which bounds the depth too.
const MOST_STEPS: usize = 100_000;

/// The steps that all questions about a template of this size may take together.
pub(super) fn steps_for(size: usize) -> usize {
    size.saturating_mul(200).saturating_add(1000 * MOST_STEPS)
}

/// A formula, and the truth that it must have.
type Goal<'f> = (&'f Formula, bool);

#[derive(Clone, Default)]
struct SearchState<'f> {
    /// That a variable has, or has not, a value.
    facts: Vec<(usize, usize, bool)>,
    named: Vec<Assumption>,
    /// Lists of which some formula must have this truth.
    choices: Vec<(&'f [Formula], bool)>,
}

impl Conditions {
    /// Whether some input makes all of `literals` true. `None` if the search gave up.
    pub fn can_hold(&self, literals: &[Assumption]) -> Option<bool> {
        let granted = self.steps_left.get().min(MOST_STEPS);
        let mut budget = granted.checked_sub(literals.len() + self.assertions.len())?;
        let named: Vec<_> = literals.iter().map(|literal| (Formula::Named(literal.condition), literal.holds)).collect();
        let assertions = self.assertions.iter().map(|assertion| (assertion, true));
        let goals = assertions.chain(named.iter().map(|(formula, holds)| (formula, *holds)));
        let answer = self.search(goals.collect(), SearchState::default(), &mut budget);
        self.steps_left.set(self.steps_left.get() - (granted - budget));
        answer
    }

    fn search<'f>(&'f self, mut goals: Vec<Goal<'f>>, mut state: SearchState<'f>, budget: &mut usize) -> Option<bool> {
        while let Some((formula, holds)) = goals.pop() {
            *budget = budget.checked_sub(1 + (state.facts.len() + state.named.len()) / 16)?;
            match formula {
                Formula::Constant(truth) if *truth == holds => {}
                Formula::Is { variable, value } if self.admits(&mut state.facts, *variable, *value, holds) => {}
                Formula::Constant(_) | Formula::Is { .. } => return Some(false),
                &Formula::Named(condition) => match state.named.iter().find(|known| known.condition == condition) {
                    Some(known) if known.holds == holds => {}
                    Some(_) => return Some(false),
                    None => {
                        state.named.push(Assumption { condition, holds });
                        goals.extend(self.formulas.get(condition).map(|formula| (formula, holds)));
                    }
                },
                Formula::Not(inner) => goals.push((inner, !holds)),
                Formula::All(parts) | Formula::Any(parts) if matches!(formula, Formula::All(_)) == holds => {
                    *budget = budget.checked_sub(parts.len() / 4)?;
                    goals.extend(parts.iter().map(|part| (part, holds)));
                }
                Formula::All(parts) | Formula::Any(parts) => state.choices.push((parts, holds)),
            }
        }
        let Some((alternatives, holds)) = state.choices.pop() else { return Some(true) };
        for alternative in alternatives {
            *budget = budget.checked_sub(100 + (state.facts.len() + state.choices.len()) / 4)?;
            if self.search(vec![(alternative, holds)], state.clone(), budget)? {
                return Some(true);
            }
        }
        Some(false)
    }

    /// Adds a fact, and says whether it agrees with the others.
    fn admits(&self, facts: &mut Vec<(usize, usize, bool)>, variable: usize, value: usize, holds: bool) -> bool {
        if facts.contains(&(variable, value, holds)) {
            return true;
        }
        let mut excluded = usize::from(!holds);
        for &(_, other_value, other_holds) in facts.iter().filter(|fact| fact.0 == variable) {
            if other_value == value || (holds && other_holds) {
                return false;
            }
            excluded += usize::from(!other_holds);
        }
        facts.push((variable, value, holds));
        self.variables.get(variable).is_none_or(|known| !known.is_closed || excluded < known.values.len())
    }
}
