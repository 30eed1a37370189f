//! What a function is called with.

use std::cmp::Ordering;
use std::net::IpAddr;

use semver::Version;

use crate::cel::value::{Amount, Instant, List, Map};
use crate::cel::{Budget, Failure, Value};
use crate::format::ip::Cidr;
use crate::format::pattern::{self, Pattern};

/// What reading one byte of a pattern is worth.
const STEPS_PER_PATTERN_BYTE: usize = 40;

pub(in crate::cel) struct Arguments<'c, 'a> {
    /// The receiver comes first.
    pub values: &'c [Value<'a>],
    pub budget: &'c Budget,
    pub pattern: Option<&'c Pattern>,
}

/// Declares a method that reads one argument as one variant.
macro_rules! readers {
    ($($name:ident: $variant:ident($inner:ident) => $value:expr, $of:ty;)+) => {$(
        #[inline]
        pub fn $name(&self, index: usize) -> Result<$of, Failure> {
            match self.at(index) {
                Value::$variant($inner) => Ok($value),
                other => Err(other.is_not(stringify!($name))),
            }
        }
    )+};
}

impl<'c, 'a> Arguments<'c, 'a> {
    readers! {
        int: Int(number) => *number, i64;
        uint: Uint(number) => *number, u64;
        double: Double(number) => *number, f64;
        string: String(text) => text, &'c str;
        bytes: Bytes(bytes) => bytes, &'c [u8];
        duration: Duration(nanos) => *nanos, i64;
        timestamp: Timestamp(instant) => *instant, Instant;
        list: List(list) => list, &'c List<'a>;
        map: Map(map) => map, &'c Map<'a>;
        url: Url(text) => text, &'c str;
        quantity: Quantity(amount) => **amount, Amount;
        ip: Ip(address) => *address, IpAddr;
        cidr: Cidr(range) => *range, Cidr;
        semver: Semver(version) => version, &'c Version;
        format: Format(name) => name, &'static str;
    }

    #[inline]
    pub fn at(&self, index: usize) -> &'c Value<'a> {
        self.values.get(index).unwrap_or(&Value::Null)
    }

    /// A last argument that may be left out.
    pub fn int_if_given(&self, index: usize) -> Result<Option<i64>, Failure> {
        (index < self.values.len()).then(|| self.int(index)).transpose()
    }

    /// A last argument that caps a number of results, unless it is left out or negative.
    pub fn limit(&self, index: usize) -> Result<usize, Failure> {
        Ok(self.int_if_given(index)?.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX))
    }

    /// All the items of a list, which must be known.
    pub fn items(&self, index: usize) -> Result<Vec<Value<'a>>, Failure> {
        let list = self.list(index)?;
        self.budget.spend_on_items(list.len())?;
        list.items().map(|item| self.budget.spend_on_bytes(item.byte_len()).and_then(|()| item.into_known())).collect()
    }

    /// Of the first argument to the second.
    #[inline]
    pub fn order(&self) -> Result<Ordering, Failure> {
        self.at(0).compare(self.at(1))
    }

    /// Searches the first argument with the second as a pattern.
    pub fn search<T>(&self, search: impl FnOnce(&Pattern, &'c str, &mut usize) -> Option<T>) -> Result<T, Failure> {
        let text = self.string(0)?;
        if let Some(constant) = self.pattern {
            return self.budget.search(|steps| search(constant, text, steps));
        }
        let source = self.string(1)?;
        self.budget.spend(STEPS_PER_PATTERN_BYTE.saturating_mul(source.len() + 1))?;
        let built = pattern::compile(source).map_err(|flaw| match pattern::is_limit(&flaw) {
            true => Failure::needs(&format!("a pattern that passes a limit: {}", flaw.reason)),
            false => super::not_a(flaw.expected),
        })?;
        self.budget.spend(built.building())?;
        self.budget.search(|steps| search(&built, text, steps))
    }

    /// A list of strings, built within the budget.
    pub fn strings<'s>(&self, pieces: impl Iterator<Item = &'s str>) -> Result<Value<'a>, Failure> {
        let paid = pieces.map(|piece| self.budget.spend_on_items(2).map(|()| piece.to_owned().into()));
        paid.collect::<Result<Vec<_>, _>>().map(Value::list)
    }
}
