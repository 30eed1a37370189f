//! Conditions as formulas over a template's inputs, so that it is known which can hold together.

mod solve;

use std::cell::Cell;

use foldhash::HashMap;

/// That the condition at this index is true, or false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Assumption {
    pub condition: usize,
    pub holds: bool,
}

impl Assumption {
    pub fn negated(self) -> Self {
        Self { holds: !self.holds, ..self }
    }
}

pub(super) enum Formula {
    Constant(bool),
    /// The variable at one index has its value at the other.
    Is {
        variable: usize,
        value: usize,
    },
    Named(usize),
    Not(Box<Formula>),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

/// A parameter, or any other expression that conditions compare.
#[derive(Default)]
struct Variable {
    values: HashMap<String, usize>,
    /// It has one of these values, as when they are a parameter's `AllowedValues`.
    is_closed: bool,
}

#[derive(Default)]
pub(super) struct Conditions {
    /// One for each item of the section.
    pub formulas: Vec<Formula>,
    /// What the `Rules` section demands of the parameters.
    pub assertions: Vec<Formula>,
    variables: Vec<Variable>,
    variable_indices: HashMap<String, usize>,
    steps_left: Cell<usize>,
}

impl Conditions {
    /// No condition yet, and the steps to decide those of a template of this size.
    pub fn for_size(size: usize) -> Self {
        Self { steps_left: solve::steps_for(size).into(), ..Self::default() }
    }

    /// A formula of which nothing is known.
    pub fn opaque(&mut self) -> Formula {
        self.variables.push(Variable::default());
        Formula::Is { variable: self.variables.len() - 1, value: 0 }
    }

    /// That `expression` has the value `text`. `allowed` gives all that it may have, if they are known.
    pub fn is(&mut self, expression: String, allowed: impl FnOnce() -> Option<Vec<String>>, text: &str) -> Formula {
        let variable = *self.variable_indices.entry(expression).or_insert_with(|| {
            let allowed = allowed();
            let mut variable = Variable { is_closed: allowed.is_some(), ..Variable::default() };
            for text in allowed.into_iter().flatten() {
                let next = variable.values.len();
                variable.values.entry(text).or_insert(next);
            }
            self.variables.push(variable);
            self.variables.len() - 1
        });
        match self.variables.get_mut(variable) {
            Some(Variable { values, is_closed }) if !*is_closed || values.contains_key(text) => {
                let next = values.len();
                Formula::Is { variable, value: *values.entry(text.to_owned()).or_insert(next) }
            }
            _ => Formula::Constant(false),
        }
    }
}
