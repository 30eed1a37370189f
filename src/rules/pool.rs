//! The values that a check compares with, indexed: a literal, or what a projection gathered.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::select::{Found, canonical};
use crate::document::ValueKind;
use crate::format::quantity::Quantity;
use crate::wording;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relation {
    Equals,
    In,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// A relation, or its opposite.
#[derive(Clone, Copy, Debug)]
pub(super) struct Comparison {
    pub relation: Relation,
    pub negated: bool,
}

/// One thing that a projection found.
#[derive(Debug)]
pub(super) enum Member {
    Value(Box<str>),
    /// An item of a list that is a member, which `in` finds too.
    Item(Box<str>),
    Unknown,
}

impl Member {
    pub fn gather(found: Found<'_>, members: &mut Vec<Self>) {
        match found {
            Found::Value(subject) => {
                members.push(canonical(subject.node).map_or(Self::Unknown, |text| Self::Value(text.into())));
                let items = subject.node.items().filter(|item| item.kind() != ValueKind::Null);
                members.extend(items.filter_map(canonical).map(|text| Self::Item(text.into())));
            }
            Found::Unknown => members.push(Self::Unknown),
            Found::Absent(_) => {}
        }
    }
}

/// The one object that gave a value, which does not see it; `None` if every object sees it.
pub(super) type Owner = Option<usize>;

#[derive(Debug, Default)]
pub(super) struct Pool {
    values: HashMap<Box<str>, Owner>,
    items: HashMap<Box<str>, Owner>,
    numbers: OnceLock<BTreeMap<Quantity, Owner>>,
    /// It holds an unknown value, which could be any.
    is_open: bool,
}

fn share(held: &mut Owner, owner: Owner) {
    *held = held.filter(|_| *held == owner);
}

impl Pool {
    pub fn of(members: &[Member]) -> Self {
        let mut pool = Self::default();
        members.iter().for_each(|member| pool.add(member, None));
        pool
    }

    pub fn add(&mut self, member: &Member, owner: Owner) {
        match member {
            Member::Value(text) => share(self.values.entry(text.clone()).or_insert(owner), owner),
            Member::Item(text) => share(self.items.entry(text.clone()).or_insert(owner), owner),
            Member::Unknown => self.is_open = true,
        }
    }

    fn numbers(&self) -> &BTreeMap<Quantity, Owner> {
        self.numbers.get_or_init(|| {
            let mut numbers = BTreeMap::new();
            for (text, &owner) in &self.values {
                if let Ok(number) = Quantity::parse(text) {
                    share(numbers.entry(number).or_insert(owner), owner);
                }
            }
            numbers
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Answer {
    Known(bool),
    /// There is nothing to compare with.
    Absent,
    Unknown,
}

/// Some pools as one object sees them.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub pools: [Option<&'a Pool>; 2],
    pub viewer: Owner,
}

/// Searching a larger pool for each finding would take quadratic time.
const MOST_SUGGESTED: usize = 200;

impl<'a> View<'a> {
    pub fn of(pool: &'a Pool) -> Self {
        Self { pools: [Some(pool), None], viewer: None }
    }

    fn pools(self) -> impl Iterator<Item = &'a Pool> {
        self.pools.into_iter().flatten()
    }

    fn sees(self, owner: &Owner) -> bool {
        owner.is_none() || *owner != self.viewer
    }

    fn values(self) -> impl Iterator<Item = &'a str> {
        self.pools().flat_map(|pool| &pool.values).filter(move |(_, owner)| self.sees(owner)).map(|(text, _)| &**text)
    }

    /// `in` asks for one of the values; every other relation has to hold with all of them.
    pub fn compare(self, text: &str, Comparison { relation, negated }: Comparison) -> Answer {
        let is_among = |map: &HashMap<Box<str>, Owner>| map.get(text).is_some_and(|owner| self.sees(owner));
        let is_open = self.pools().any(|pool| pool.is_open);
        let is_broken = match relation {
            Relation::In if self.pools().any(|pool| is_among(&pool.values) || is_among(&pool.items)) => {
                return Answer::Known(!negated);
            }
            Relation::In if !is_open => return Answer::Known(negated),
            Relation::In => false,
            _ if !is_open && self.values().next().is_none() => return Answer::Absent,
            Relation::Equals if negated => self.pools().any(|pool| is_among(&pool.values)),
            Relation::Equals => self.values().any(|other| other != text),
            _ => self.breaks_order(text, if negated { relation.opposite() } else { relation }),
        };
        if is_open && !is_broken { Answer::Unknown } else { Answer::Known(!is_broken) }
    }

    fn breaks_order(self, text: &str, relation: Relation) -> bool {
        let number = Quantity::parse(text).ok();
        self.pools().any(|pool| {
            let mut bounds = pool.numbers().iter().filter(|(_, owner)| self.sees(owner)).map(|(bound, _)| *bound);
            let mut tightest = || {
                if matches!(relation, Relation::Less | Relation::AtMost) { bounds.next() } else { bounds.next_back() }
            };
            tightest().is_some_and(|bound| {
                !number.is_some_and(|number| match relation {
                    Relation::Less => number < bound,
                    Relation::AtMost => number <= bound,
                    Relation::Greater => number > bound,
                    _ => number >= bound,
                })
            })
        })
    }

    pub fn did_you_mean(self, text: &str) -> Option<String> {
        let is_small = self.pools().all(|pool| pool.values.len() <= MOST_SUGGESTED);
        is_small.then(|| wording::did_you_mean(text, self.values()))?
    }
}

impl Relation {
    pub fn is_order(self) -> bool {
        !matches!(self, Self::Equals | Self::In)
    }

    /// The order that holds where this one does not.
    pub fn opposite(self) -> Self {
        match self {
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
            Self::Equals | Self::In => self,
        }
    }
}
