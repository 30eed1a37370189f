//! Equality and order.

use std::cmp::Ordering;

use super::{List, Map, Value};
use crate::cel::{Budget, Failure};

impl<'a> Value<'a> {
    /// Values of different types are unequal, except that numbers compare by value.
    pub(in crate::cel) fn equals(&self, other: &Self, budget: &Budget) -> Result<bool, Failure> {
        budget.spend(1 + self.byte_len().min(other.byte_len()) / 64)?;
        self.pay_for_decoding(budget)?;
        other.pay_for_decoding(budget)?;
        Ok(match (self.known()?, other.known()?) {
            (Self::String(one), Self::String(other)) | (Self::Url(one), Self::Url(other)) => **one == **other,
            (Self::Null, Self::Null) | (Self::Optional(None), Self::Optional(None)) => true,
            (Self::Optional(Some(one)), Self::Optional(Some(other))) => one.equals(other, budget)?,
            (Self::List(one), Self::List(other)) => one.len() == other.len() && lists_agree(one, other, budget)?,
            (Self::Map(one), Self::Map(other)) => one.len() == other.len() && maps_agree(one, other, budget)?,
            (Self::Type(one), Self::Type(other)) | (Self::Format(one), Self::Format(other)) => one == other,
            (Self::Ip(one), Self::Ip(other)) => one == other,
            (Self::Cidr(one), Self::Cidr(other)) => one == other,
            _ => self.order(other) == Some(Ordering::Equal),
        })
    }

    pub(in crate::cel) fn compare(&self, other: &Self) -> Result<Ordering, Failure> {
        self.known()?.order(other.known()?).ok_or_else(|| {
            Failure::runtime(format!("it cannot put `{}` and `{}` in order", self.type_name(), other.type_name()))
        })
    }

    fn order(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(one), Self::Int(other)) | (Self::Duration(one), Self::Duration(other)) => Some(one.cmp(other)),
            (Self::Uint(one), Self::Uint(other)) => Some(one.cmp(other)),
            (Self::Int(one), Self::Uint(other)) => Some(i128::from(*one).cmp(&i128::from(*other))),
            (Self::Double(one), Self::Double(other)) => one.partial_cmp(other),
            (Self::Int(one), Self::Double(other)) => (*one as f64).partial_cmp(other),
            (Self::Uint(one), Self::Double(other)) => (*one as f64).partial_cmp(other),
            (Self::Uint(_), Self::Int(_)) | (Self::Double(_), Self::Int(_) | Self::Uint(_)) => {
                other.order(self).map(Ordering::reverse)
            }
            (Self::Bool(one), Self::Bool(other)) => Some(one.cmp(other)),
            (Self::String(one), Self::String(other)) => Some(str::cmp(one, other)),
            (Self::Bytes(one), Self::Bytes(other)) => Some(one.cmp(other)),
            (Self::Timestamp(one), Self::Timestamp(other)) => Some(one.nanos().cmp(&other.nanos())),
            (Self::Quantity(one), Self::Quantity(other)) => Some(one.quantity.cmp(&other.quantity)),
            (Self::Semver(one), Self::Semver(other)) => Some(one.cmp_precedence(other)),
            _ => None,
        }
    }
}

/// Only the left side's schema decides whether order counts.
fn lists_agree<'a>(one: &List<'a>, other: &List<'a>, budget: &Budget) -> Result<bool, Failure> {
    for (left, right) in one.items().zip(other.items()) {
        if !left.equals(&right, budget)? {
            return Ok(one.unordered().is_some() && one.contains_all(other, budget)?);
        }
    }
    Ok(true)
}

fn maps_agree<'a>(one: &Map<'a>, other: &Map<'a>, budget: &Budget) -> Result<bool, Failure> {
    for (key, left) in one.entries() {
        if !other.entry(&key, budget)?.map_or(Ok(false), |right| left.equals(&right, budget))? {
            return Ok(false);
        }
    }
    Ok(true)
}
