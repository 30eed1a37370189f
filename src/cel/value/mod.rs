//! Values at run time.

mod collections;
mod compare;
mod instant;
mod typed_node;

use std::net::IpAddr;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

pub(super) use collections::{List, Map};
pub(super) use instant::{Instant, SECOND};

use semver::Version;

use super::constant::Constant;
use super::{Budget, Failure, Type};
use crate::format::ip::Cidr;
use crate::format::quantity::Quantity;

pub(super) type Evaluated<'a> = Result<Value<'a>, Failure>;

#[derive(Clone)]
pub(crate) enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(Text<'a>),
    Bytes(Arc<[u8]>),
    /// In nanoseconds.
    Duration(i64),
    Timestamp(Instant),
    List(List<'a>),
    Map(Map<'a>),
    Optional(Option<Rc<Self>>),
    Type(&'static str),
    Url(Text<'a>),
    Quantity(Rc<Amount>),
    Ip(IpAddr),
    Cidr(Cidr),
    Semver(Rc<Version>),
    /// The name of a string format.
    Format(&'static str),
    /// Reading it gives `Failure::Unknown`.
    Unknown,
    /// Reading it gives `Failure::Unsupported`; the text completes "it needs …".
    Unavailable(&'static str),
}

#[derive(Clone, Copy)]
pub(crate) struct Amount {
    pub quantity: Quantity,
    /// The server goes by how a quantity was written: `1k` is an integer, but neither `1000m` nor `1.5Gi` is.
    pub is_integer: bool,
}

/// A string of the document or the expression, or one that was built.
#[derive(Clone)]
pub(crate) enum Text<'a> {
    Borrowed(&'a str),
    Built(Rc<str>),
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Self::Borrowed(text) => text,
            Self::Built(text) => text,
        }
    }
}

impl<'a> Value<'a> {
    /// `optional.none()`.
    pub const NONE: Self = Self::Optional(None);

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(List::Built(items.into_iter().collect(), None))
    }

    pub fn record(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::map(fields.into_iter().map(|(name, value)| (name.into(), value)))
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The keys must differ.
    pub(super) fn map(entries: impl IntoIterator<Item = (Self, Self)>) -> Self {
        Self::Map(Map::Built(entries.into_iter().collect()))
    }

    pub(crate) fn optional(inner: Option<Self>) -> Self {
        Self::Optional(inner.map(Rc::new))
    }

    /// This value, if it is known. A collection may hold values that are not, and fails only where one is read.
    #[inline]
    pub(super) fn read(&self) -> Evaluated<'a> {
        self.known().cloned()
    }

    /// As `read`, without a copy.
    #[inline]
    pub(super) fn into_known(self) -> Evaluated<'a> {
        self.known()?;
        Ok(self)
    }

    #[inline]
    pub(super) fn known(&self) -> Result<&Self, Failure> {
        match self {
            Self::Unknown => Err(Failure::Unknown),
            Self::Unavailable(what) => Err(Failure::needs(what)),
            _ => Ok(self),
        }
    }

    pub(super) fn truth(&self) -> Result<bool, Failure> {
        if let Self::Bool(truth) = self { Ok(*truth) } else { Err(self.is_not("bool")) }
    }

    pub(super) fn text(&self) -> Result<&str, Failure> {
        self.as_str().ok_or_else(|| self.is_not("string"))
    }

    /// What an optional holds.
    pub(super) fn inner(&self) -> Result<Option<Self>, Failure> {
        if let Self::Optional(inner) = self { Ok(inner.as_deref().cloned()) } else { Err(self.is_not("optional")) }
    }

    #[cold]
    pub(super) fn is_not(&self, wanted: &str) -> Failure {
        let mismatch = || Failure::runtime(format!("it meets `{}` where it needs `{wanted}`", self.type_name()));
        self.known().err().unwrap_or_else(mismatch)
    }

    pub(super) fn byte_len(&self) -> usize {
        match self {
            Self::String(text) | Self::Url(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::Semver(version) => version.pre.len() + version.build.len(),
            _ => 0,
        }
    }

    /// For a value that was just taken out of a collection: bytes are decoded each time that they are read.
    #[inline]
    pub(super) fn pay_for_decoding(&self, budget: &Budget) -> Result<(), Failure> {
        if let Self::Bytes(bytes) = self { budget.spend_on_bytes(bytes.len()) } else { Ok(()) }
    }

    /// Fails if an expression has built more than `levels` of lists, maps and optionals around something.
    #[inline]
    pub(super) fn nests_within(&self, levels: usize, budget: &Budget) -> Result<(), Failure> {
        let within = |inner: &Self| {
            budget.spend(1)?;
            let fewer = levels.checked_sub(1).ok_or_else(|| Failure::needs("a value that is nested past the limit"))?;
            inner.nests_within(fewer, budget)
        };
        match self {
            Self::List(List::Built(items, _)) => items.iter().try_for_each(within),
            Self::Map(Map::Built(entries)) => {
                entries.iter().try_for_each(|(key, value)| within(key).and(within(value)))
            }
            Self::Optional(Some(inner)) => within(inner),
            _ => Ok(()),
        }
    }

    /// What `type()` gives.
    pub(super) fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Uint(_) => "uint",
            Self::Double(_) => "double",
            Self::String(_) => "string",
            Self::Bytes(_) => "bytes",
            Self::Duration(_) => "google.protobuf.Duration",
            Self::Timestamp(_) => "google.protobuf.Timestamp",
            Self::List(_) => "list",
            Self::Map(_) => "map",
            Self::Optional(_) => "optional_type",
            Self::Type(_) => "type",
            Self::Url(_) => "URL",
            Self::Quantity(_) => "Quantity",
            Self::Ip(_) => "net.IP",
            Self::Cidr(_) => "net.CIDR",
            Self::Semver(_) => "Semver",
            Self::Format(_) => "Format",
            Self::Unknown | Self::Unavailable(_) => "dyn",
        }
    }

    /// Whether a function's parameter takes this value. What is inside a collection is the function's to check.
    #[inline]
    pub(super) fn fits(&self, parameter: &Type<'_>) -> bool {
        match (parameter, self) {
            (Type::Named(name), _) => *name == self.type_name(),
            (Type::Dyn | Type::Parameter(_), _)
            | (Type::Bool, Self::Bool(_))
            | (Type::Int, Self::Int(_))
            | (Type::Uint, Self::Uint(_))
            | (Type::Double, Self::Double(_))
            | (Type::String, Self::String(_))
            | (Type::Bytes, Self::Bytes(_))
            | (Type::Duration, Self::Duration(_))
            | (Type::Timestamp, Self::Timestamp(_))
            | (Type::List(_), Self::List(_))
            | (Type::Map(_), Self::Map(_))
            | (Type::Optional(_), Self::Optional(_)) => true,
            _ => false,
        }
    }
}

impl<'a> From<&'a Constant> for Value<'a> {
    fn from(constant: &'a Constant) -> Self {
        match constant {
            Constant::Null => Self::Null,
            Constant::Bool(truth) => Self::Bool(*truth),
            Constant::Int(number) => Self::Int(*number),
            Constant::Uint(number) => Self::Uint(*number),
            Constant::Double(number) => Self::Double(*number),
            Constant::String(text) => Self::String(Text::Borrowed(text)),
            Constant::Bytes(bytes) => Self::Bytes(bytes.clone()),
            Constant::Type(name) => Self::Type(name),
            Constant::List(items) => Self::List(List::Constants(items)),
        }
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::String(Text::Borrowed(text))
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::String(Text::Built(text.into()))
    }
}

impl From<bool> for Value<'_> {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<i64> for Value<'_> {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<usize> for Value<'_> {
    fn from(count: usize) -> Self {
        Self::Int(count as i64)
    }
}

impl From<u64> for Value<'_> {
    fn from(number: u64) -> Self {
        Self::Uint(number)
    }
}

impl From<f64> for Value<'_> {
    fn from(number: f64) -> Self {
        Self::Double(number)
    }
}
