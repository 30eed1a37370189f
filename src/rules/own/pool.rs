//! The values that a check compares with, indexed: a literal, or what a projection gathered.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::path::Path;
use super::select::{Found, Object, canonical};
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
    pub fn gather(object: Object<'_>, paths: &[Path], from: Found<'_>, members: &mut Vec<Self>) {
        object.select(paths, from, &mut |found| match found {
            _ if !object.may_read(found) => {}
            Found::Value(subject) => {
                members.push(canonical(subject.node).map_or(Self::Unknown, |text| Self::Value(text.into())));
                let items = subject.node.items().filter(|item| item.kind() != ValueKind::Null);
                members.extend(items.filter_map(canonical).map(|text| Self::Item(text.into())));
            }
            Found::Unknown => members.push(Self::Unknown),
            Found::Absent(_) => {}
        });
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
pub(super) struct View<'a> {
    pools: [Option<&'a Pool>; 2],
    viewer: Owner,
    // These two are remembered, since finding them passes over all of the viewer's own values.
    /// A value, and one that differs from it.
    sample: OnceCell<Option<(&'a str, Option<&'a str>)>>,
    /// The least and the greatest number.
    bounds: OnceCell<Option<(Quantity, Quantity)>>,
}

/// Searching a larger pool for each finding would take quadratic time.
const MOST_SUGGESTED: usize = 200;

impl<'a> View<'a> {
    pub fn new(pools: [Option<&'a Pool>; 2], viewer: Owner) -> Self {
        Self { pools, viewer, sample: OnceCell::new(), bounds: OnceCell::new() }
    }

    pub fn of(pool: &'a Pool) -> Self {
        Self::new([Some(pool), None], None)
    }

    fn pools(&self) -> impl Iterator<Item = &'a Pool> {
        self.pools.into_iter().flatten()
    }

    fn sees(&self, owner: &Owner) -> bool {
        owner.is_none() || *owner != self.viewer
    }

    fn values(&self) -> impl Iterator<Item = &'a str> {
        self.pools().flat_map(|pool| &pool.values).filter(|(_, owner)| self.sees(owner)).map(|(text, _)| &**text)
    }

    fn sample(&self) -> Option<(&'a str, Option<&'a str>)> {
        *self.sample.get_or_init(|| {
            let mut values = self.values();
            values.next().map(|first| (first, values.find(|other| *other != first)))
        })
    }

    fn bounds(&self) -> Option<(Quantity, Quantity)> {
        let seen =
            |pool: &'a Pool| pool.numbers().iter().filter(|(_, owner)| self.sees(owner)).map(|(number, _)| *number);
        *self.bounds.get_or_init(|| {
            let least = self.pools().filter_map(|pool| seen(pool).next()).min();
            least.zip(self.pools().filter_map(|pool| seen(pool).next_back()).max())
        })
    }

    /// `in` asks for one of the values; every other relation has to hold with all of them.
    pub fn compare(&self, text: &str, Comparison { relation, negated }: Comparison) -> Answer {
        let is_among = |map: &HashMap<Box<str>, Owner>| map.get(text).is_some_and(|owner| self.sees(owner));
        let is_open = self.pools().any(|pool| pool.is_open);
        let is_broken = match relation {
            Relation::In if self.pools().any(|pool| is_among(&pool.values) || is_among(&pool.items)) => {
                return Answer::Known(!negated);
            }
            Relation::In if !is_open => return Answer::Known(negated),
            Relation::In => false,
            _ if !is_open && self.sample().is_none() => return Answer::Absent,
            Relation::Equals if negated => self.pools().any(|pool| is_among(&pool.values)),
            Relation::Equals => self.sample().is_some_and(|(first, other)| first != text || other.is_some()),
            _ => self.breaks_order(text, if negated { relation.opposite() } else { relation }),
        };
        if is_open && !is_broken { Answer::Unknown } else { Answer::Known(!is_broken) }
    }

    fn breaks_order(&self, text: &str, relation: Relation) -> bool {
        let Some((least, greatest)) = self.bounds() else { return false };
        !Quantity::parse(text).is_ok_and(|number| match relation {
            Relation::Less => number < least,
            Relation::AtMost => number <= least,
            Relation::Greater => number > greatest,
            _ => number >= greatest,
        })
    }

    pub fn did_you_mean(&self, text: &str) -> Option<String> {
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
