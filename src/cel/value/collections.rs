//! Lists and maps, read in place or built.

use std::rc::Rc;

use super::typed_node::TypedNode;
use super::{Evaluated, Value};
use crate::cel::constant::Constant;
use crate::cel::{Budget, Failure};
use crate::model::{self, ListType};

/// Passing over this many items of a list counts as one step.
const ITEMS_PER_STEP: usize = 16;

#[derive(Clone)]
pub(crate) enum List<'a> {
    Tree(TypedNode<'a>),
    Constants(&'a [Constant]),
    /// With the schema of the set or map list that it extends, if it does.
    Built(Rc<[Value<'a>]>, Option<model::Type<'a>>),
}

#[derive(Clone)]
pub(crate) enum Map<'a> {
    Tree(TypedNode<'a>),
    Built(Rc<[(Value<'a>, Value<'a>)]>),
}

impl<'a> List<'a> {
    pub fn len(&self) -> usize {
        match self {
            Self::Tree(data) => data.node.len(),
            Self::Constants(items) => items.len(),
            Self::Built(items, _) => items.len(),
        }
    }

    pub fn items(&self) -> impl Iterator<Item = Value<'a>> {
        let mut nodes = if let Self::Tree(data) = self { Some(data.node.items()) } else { None };
        (0..self.len()).map_while(move |index| match self {
            Self::Tree(data) => Some(data.item(nodes.as_mut()?.next()?)),
            _ => self.get(index),
        })
    }

    pub fn get(&self, index: usize) -> Option<Value<'a>> {
        match self {
            Self::Tree(data) => Some(data.item(data.node.items().nth(index)?)),
            Self::Constants(items) => items.get(index).map(Value::from),
            Self::Built(items, _) => items.get(index).cloned(),
        }
    }

    /// An equal item settles it, whatever else is unknown.
    pub fn contains(&self, wanted: &Value<'a>, budget: &Budget) -> Result<bool, Failure> {
        let mut so_far = Ok(false);
        for item in self.items() {
            match wanted.equals(&item, budget) {
                Ok(false) => {}
                Err(Failure::Unknown) => so_far = Err(Failure::Unknown),
                settled => return settled,
            }
        }
        so_far
    }

    pub fn contains_all(&self, other: &Self, budget: &Budget) -> Result<bool, Failure> {
        for item in other.items() {
            if !self.contains(&item, budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The schema of a set or a map list, in which order means nothing.
    pub fn unordered(&self) -> Option<model::Type<'a>> {
        let schema = match self {
            Self::Tree(data) => data.schema,
            Self::Constants(_) => None,
            Self::Built(_, schema) => *schema,
        };
        schema.filter(|schema| schema.list_type() != ListType::Atomic)
    }

    /// `self + other`: a union for a set, and a merge by key for a map list.
    pub fn join(&self, other: &Self, budget: &Budget) -> Evaluated<'a> {
        budget.spend_on_items(self.len() + other.len())?;
        let paid = |item: Value<'a>| item.pay_for_decoding(budget).map(|()| item);
        let Some(schema) = self.unordered() else {
            return self.items().chain(other.items()).map(paid).collect::<Result<Vec<_>, _>>().map(Value::list);
        };
        let mut items = self.items().map(paid).collect::<Result<Vec<_>, _>>()?;
        'added: for added in other.items() {
            for item in &mut items {
                if is_same_item(item, &added, schema.list_keys(), budget)? {
                    *item = added;
                    continue 'added;
                }
            }
            items.push(added);
        }
        Ok(Value::List(Self::Built(items.into(), Some(schema))))
    }
}

fn is_same_item<'a>(
    one: &Value<'a>,
    other: &Value<'a>,
    keys: &'a [Box<str>],
    budget: &Budget,
) -> Result<bool, Failure> {
    let (Value::Map(one), Value::Map(other), [_, ..]) = (one, other, keys) else { return one.equals(other, budget) };
    for key in keys {
        let at = |map: &Map<'a>| map.entry(&Value::from(&**key), budget).map(|value| value.unwrap_or(Value::Null));
        if !at(one)?.equals(&at(other)?, budget)? {
            return Ok(false);
        }
    }
    Ok(true)
}

impl<'a> Map<'a> {
    pub fn len(&self) -> usize {
        match self {
            Self::Tree(data) => data.node.len(),
            Self::Built(entries) => entries.len(),
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = (Value<'a>, Value<'a>)> {
        self.keys(true).filter_map(|(key, value)| Some((key, value?)))
    }

    /// Each key, and with `is_paired` its value. A value that is not asked for is not decoded.
    fn keys(&self, is_paired: bool) -> impl Iterator<Item = (Value<'a>, Option<Value<'a>>)> {
        let mut nodes = if let Self::Tree(data) = self { Some(data.node.entries()) } else { None };
        (0..self.len()).map_while(move |index| match self {
            Self::Tree(data) => {
                nodes.as_mut()?.next().map(|(key, node)| (key.into(), is_paired.then(|| data.entry(key, node))))
            }
            Self::Built(entries) => {
                entries.get(index).map(|(key, value)| (key.clone(), is_paired.then(|| value.clone())))
            }
        })
    }

    /// The value under a key that `entries` gives.
    pub fn entry(&self, key: &Value<'a>, budget: &Budget) -> Result<Option<Value<'a>>, Failure> {
        match self {
            Self::Tree(data) => {
                budget.spend_on_bytes(key.byte_len())?;
                Ok(key.as_str().and_then(|key| Some(data.entry(key, data.node.get(key)?))))
            }
            Self::Built(entries) => {
                for (candidate, value) in entries.iter() {
                    if candidate.equals(key, budget)? {
                        return Ok(Some(value.clone()));
                    }
                }
                Ok(None)
            }
        }
    }
}

impl<'a> Value<'a> {
    /// `self[key]`, or `self.key`. A scalar has no fields.
    pub(in crate::cel) fn get(&self, key: &Self, budget: &Budget) -> Result<Option<Self>, Failure> {
        budget.spend_on_bytes(key.byte_len())?;
        let found = self.look_up(key, budget);
        if let Ok(Some(value)) = &found {
            value.pay_for_decoding(budget)?;
        }
        found
    }

    #[inline]
    fn look_up(&self, key: &Self, budget: &Budget) -> Result<Option<Self>, Failure> {
        match (self, key) {
            (Self::Map(Map::Tree(data)), Self::String(name)) => Ok(data.get(name)),
            (Self::Map(_), Self::Null | Self::List(_) | Self::Map(_)) => Err(key.is_not("string")),
            (Self::Map(map), _) => map.entry(key, budget),
            (Self::List(list), _) => {
                let index = match *key {
                    Self::Int(index) => usize::try_from(index).ok(),
                    Self::Uint(index) => usize::try_from(index).ok(),
                    Self::Double(index) if index.fract() == 0.0 => (index >= 0.0).then_some(index as usize),
                    _ => return Err(key.is_not("int")),
                };
                budget.spend(index.unwrap_or(0).min(list.len()) / ITEMS_PER_STEP)?;
                Ok(index.and_then(|index| list.get(index)))
            }
            _ => Ok(None),
        }
    }

    /// What a loop binds in each turn: an item or a key, or else an index or key with its value.
    pub(in crate::cel) fn loop_variables(
        &self,
        is_paired: bool,
    ) -> Result<impl Iterator<Item = (Self, Option<Self>)>, Failure> {
        let (mut items, mut entries) = match self {
            Self::List(list) => (Some(list.items().enumerate()), None),
            Self::Map(map) => (None, Some(map.keys(is_paired))),
            _ => return Err(self.is_not("list")),
        };
        Ok(std::iter::from_fn(move || match &mut items {
            Some(items) => {
                items.next().map(|(at, item)| if is_paired { (at.into(), Some(item)) } else { (item, None) })
            }
            None => entries.as_mut()?.next(),
        }))
    }
}
