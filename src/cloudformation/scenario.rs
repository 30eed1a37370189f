//! Choosing the scenarios in which one item is checked.
//!
//! Conditions are decided as a pass meets them, so only those that the item uses count. The first scenarios try every
//! combination; after them, a scenario runs only to reach a branch that none has taken yet, or two that none has taken
//! together.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use foldhash::HashSet;

use super::logic::{Assumption, Conditions};
use crate::document::{Node, NodeId};

const MOST_COMBINATIONS: usize = 32;
/// The pairs grow with the square of this.
const MOST_CONDITIONS: usize = 200;

/// One side of one `Fn::If`.
type Branch = (NodeId, Assumption);

pub(super) struct Explorer<'a> {
    conditions: Rc<Conditions>,
    /// The item's own condition.
    premise: Option<Assumption>,
    assumed: Vec<Assumption>,
    combinations: VecDeque<Vec<Assumption>>,
    combinations_made: usize,
    /// The conditions that the item uses, each with its first `Fn::If`.
    used: BTreeMap<usize, Node<'a>>,
    /// The pairs that held in some scenario, or that cannot. Kept only once the combinations have run out.
    paired: HashSet<(Assumption, Assumption)>,
    taken: HashSet<Branch>,
    noted: HashSet<Branch>,
    /// Branches that a pass went by, each with its `Fn::If` and what leads to it.
    passed_by: Vec<(Branch, Node<'a>, Vec<Assumption>)>,
    /// The branches of the current scenario, each with its `Fn::If`.
    pub decisions: Vec<(Assumption, Node<'a>)>,
    /// The first `Fn::If` on which the solver gave up.
    pub undecided: Option<Node<'a>>,
}

impl<'a> Explorer<'a> {
    pub fn new(conditions: Rc<Conditions>, premise: Option<Assumption>) -> Self {
        let first = Vec::from_iter(premise);
        let is_reachable = premise.is_none() || conditions.can_hold(&first) != Some(false);
        Self {
            conditions,
            premise,
            assumed: Vec::new(),
            combinations: is_reachable.then_some(first).into_iter().collect(),
            combinations_made: 1,
            used: BTreeMap::new(),
            paired: HashSet::default(),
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
        let next =
            self.combinations.pop_front().or_else(|| self.way_to_new_branch()).or_else(|| self.way_to_new_pair());
        next.map(|assumed| self.assumed = assumed).is_some()
    }

    fn way_to_new_branch(&mut self) -> Option<Vec<Assumption>> {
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

    /// Faults between two properties need two conditions at most, so every pair stands in for every combination.
    fn way_to_new_pair(&mut self) -> Option<Vec<Assumption>> {
        let site = *self.used.values().next().filter(|_| self.combinations_made > MOST_COMBINATIONS)?;
        if self.used.len() > MOST_CONDITIONS {
            self.undecided = self.undecided.or(Some(site));
            return None;
        }
        let sides: Vec<_> = self
            .used
            .keys()
            .flat_map(|&condition| [true, false].map(|holds| Assumption { condition, holds }))
            .collect();
        let pairs = sides.iter().flat_map(|&one| sides.iter().map(move |&other| (one, other)));
        for (one, other) in pairs.filter(|(one, other)| one.condition < other.condition) {
            if !self.paired.insert((one, other)) {
                continue;
            }
            let way: Vec<_> = self.premise.into_iter().chain([one, other]).collect();
            match self.conditions.can_hold(&way) {
                Some(true) => return Some(self.with_most_new_pairs(way)),
                Some(false) => {}
                None => self.undecided = self.undecided.or(self.used.get(&other.condition).copied()),
            }
        }
        None
    }

    /// `way` with a truth for each further condition.
    fn with_most_new_pairs(&mut self, mut way: Vec<Assumption>) -> Vec<Assumption> {
        let pair = |one: Assumption, other: Assumption| {
            if one.condition < other.condition { (one, other) } else { (other, one) }
        };
        for &condition in self.used.keys() {
            let mut sides = [true, false].map(|holds| Assumption { condition, holds });
            sides.sort_by_key(|&side| way.iter().filter(|&&other| self.paired.contains(&pair(side, other))).count());
            let can_hold = |side: &Assumption| self.conditions.can_hold(&[&way[..], &[*side]].concat()) == Some(true);
            if let Some(side) = sides.into_iter().find(can_hold) {
                self.paired.extend(way.iter().map(|&other| pair(side, other)));
                way.push(side);
            }
        }
        way
    }

    /// The truth of `condition` for the `Fn::If` at `site`, which lies within the branches `guards`.
    pub fn decide(&mut self, condition: usize, site: Node<'a>, guards: &[Assumption]) -> Option<bool> {
        let assumed = self.assumed.iter().find(|literal| literal.condition == condition).copied();
        let Some(chosen) = assumed.or_else(|| self.assume(Assumption { condition, holds: true }, site.id())) else {
            self.undecided = self.undecided.or(Some(site));
            return None;
        };
        self.used.entry(condition).or_insert(site);
        self.taken.insert((site.id(), chosen));
        self.decisions.push((chosen, site));
        let other = (site.id(), chosen.negated());
        if !self.taken.contains(&other) && self.noted.insert(other) {
            self.passed_by.push((other, site, self.premise.iter().chain(guards).copied().chain([other.1]).collect()));
        }
        Some(chosen.holds)
    }

    fn assume(&mut self, literal: Assumption, site: NodeId) -> Option<Assumption> {
        let preferred = if self.taken.contains(&(site, literal)) { literal.negated() } else { literal };
        let mut possible = [preferred, preferred.negated()].into_iter().filter_map(|literal| {
            let assumed = [&self.assumed[..], &[literal]].concat();
            (self.conditions.can_hold(&assumed) == Some(true)).then_some((literal, assumed))
        });
        let (chosen, assumed) = possible.next()?;
        if self.combinations_made <= MOST_COMBINATIONS
            && let Some((_, alternative)) = possible.next()
        {
            self.combinations_made += 1;
            self.combinations.extend(Some(alternative).filter(|_| self.combinations_made <= MOST_COMBINATIONS));
        }
        self.assumed = assumed;
        Some(chosen)
    }
}
