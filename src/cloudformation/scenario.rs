//! Choosing the scenarios in which one item is checked.
//!
//! Conditions are decided as a pass meets them, so only those that the item uses count. The first scenarios try every
//! combination; after them, a scenario runs only to reach a branch that none has taken yet.

use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::HashSet;

use super::conditions::{Conditions, Literal};
use crate::document::{Node, NodeId};

const MOST_COMBINATIONS: usize = 32;

/// One side of one `Fn::If`.
type Branch = (NodeId, Literal);

pub(super) struct Explorer<'a> {
    conditions: Rc<Conditions>,
    /// The item's own condition.
    premise: Option<Literal>,
    assumed: Vec<Literal>,
    combinations: VecDeque<Vec<Literal>>,
    combinations_made: usize,
    taken: HashSet<Branch>,
    noted: HashSet<Branch>,
    /// Branches that a pass went by, each with its `Fn::If` and what leads to it.
    passed_by: Vec<(Branch, Node<'a>, Vec<Literal>)>,
    /// The branches of the current scenario, each with its `Fn::If`.
    pub decisions: Vec<(Literal, Node<'a>)>,
    /// The first `Fn::If` on which the solver gave up.
    pub undecided: Option<Node<'a>>,
}

impl<'a> Explorer<'a> {
    pub fn new(conditions: Rc<Conditions>, premise: Option<Literal>) -> Self {
        let first = Vec::from_iter(premise);
        let is_reachable = premise.is_none() || conditions.can_hold(&first) != Some(false);
        Self {
            conditions,
            premise,
            assumed: Vec::new(),
            combinations: is_reachable.then_some(first).into_iter().collect(),
            combinations_made: 1,
            taken: HashSet::default(),
            noted: HashSet::default(),
            passed_by: Vec::new(),
            decisions: Vec::new(),
            undecided: None,
        }
    }

    /// Starts the next scenario, if there is one.
    pub fn advance(&mut self) -> bool {
        self.decisions.clear();
        let next = self.combinations.pop_front().or_else(|| self.way_to_new_branch());
        next.map(|assumed| self.assumed = assumed).is_some()
    }

    fn way_to_new_branch(&mut self) -> Option<Vec<Literal>> {
        while let Some((branch, site, way)) = self.passed_by.pop() {
            if self.taken.contains(&branch) {
                continue;
            }
            match self.conditions.can_hold(&way) {
                Some(true) => return Some(way),
                Some(false) => {}
                None => self.undecided = self.undecided.or(Some(site)),
            }
        }
        None
    }

    /// The truth of `condition` for the `Fn::If` at `site`, which lies within the branches `guards`.
    pub fn decide(&mut self, condition: usize, site: Node<'a>, guards: &[Literal]) -> Option<bool> {
        let assumed = self.assumed.iter().find(|literal| literal.condition == condition).copied();
        let Some(chosen) = assumed.or_else(|| self.assume(Literal { condition, holds: true }, site.id())) else {
            self.undecided = self.undecided.or(Some(site));
            return None;
        };
        self.taken.insert((site.id(), chosen));
        self.decisions.push((chosen, site));
        let other = (site.id(), chosen.negated());
        if !self.taken.contains(&other) && self.noted.insert(other) {
            self.passed_by.push((other, site, self.premise.iter().chain(guards).copied().chain([other.1]).collect()));
        }
        Some(chosen.holds)
    }

    fn assume(&mut self, literal: Literal, site: NodeId) -> Option<Literal> {
        let preferred = if self.taken.contains(&(site, literal)) { literal.negated() } else { literal };
        let mut possible = [preferred, preferred.negated()].into_iter().filter_map(|literal| {
            let assumed = [&self.assumed[..], &[literal]].concat();
            (self.conditions.can_hold(&assumed) == Some(true)).then_some((literal, assumed))
        });
        let (chosen, assumed) = possible.next()?;
        if self.combinations_made < MOST_COMBINATIONS
            && let Some((_, alternative)) = possible.next()
        {
            self.combinations_made += 1;
            self.combinations.push_back(alternative);
        }
        self.assumed = assumed;
        Some(chosen)
    }
}
