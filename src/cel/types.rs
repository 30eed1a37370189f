//! The types that the checker knows.

use std::fmt;
use std::sync::Arc;

use crate::model;

#[derive(Clone, Debug)]
pub(crate) enum Type<'m> {
    /// Known only at run time.
    Dyn,
    /// A device's attribute. It behaves as `Dyn`, but a selector may result in it.
    Any,
    Null,
    Bool,
    Int,
    Uint,
    Double,
    String,
    Bytes,
    Duration,
    Timestamp,
    /// The type of a type.
    Meta,
    List(Arc<Self>),
    Map(Arc<[Self; 2]>),
    Optional(Arc<Self>),
    /// A library's type such as `URL`, or an object of `declared`.
    Named(&'static str),
    /// An object whose fields a schema names.
    Object(model::Type<'m>),
    /// Still to be inferred.
    Parameter(usize),
}

impl<'m> Type<'m> {
    pub fn list(item: Self) -> Self {
        Self::List(item.into())
    }

    pub fn map(key: Self, value: Self) -> Self {
        Self::Map([key, value].into())
    }

    pub fn optional(inner: Self) -> Self {
        Self::Optional(inner.into())
    }

    /// Reads a type as signatures write it: `map(string, list(A))`, where `A` and `B` are parameters.
    pub fn written(text: &'static str) -> Self {
        match text.strip_suffix(')').and_then(|text| text.split_once('(')) {
            Some(("list", item)) => Self::list(Self::written(item)),
            Some(("optional", inner)) => Self::optional(Self::written(inner)),
            Some((_, entry)) => {
                let (key, value) = entry.split_once(", ").unwrap_or(("dyn", "dyn"));
                Self::map(Self::written(key), Self::written(value))
            }
            None => match text {
                "dyn" => Self::Dyn,
                "any" => Self::Any,
                "null" => Self::Null,
                "bool" => Self::Bool,
                "int" => Self::Int,
                "uint" => Self::Uint,
                "double" => Self::Double,
                "string" => Self::String,
                "bytes" => Self::Bytes,
                "duration" => Self::Duration,
                "timestamp" => Self::Timestamp,
                "type" => Self::Meta,
                "A" => Self::Parameter(0),
                "B" => Self::Parameter(1),
                name => Self::Named(name),
            },
        }
    }

    /// The types between this one's parentheses.
    pub(super) fn parts(&self) -> &[Self] {
        match self {
            Self::List(inner) | Self::Optional(inner) => std::slice::from_ref(inner),
            Self::Map(entry) => entry.as_slice(),
            _ => &[],
        }
    }

    pub(super) fn map_parts(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::List(item) => Self::list(change(item)),
            Self::Optional(inner) => Self::optional(change(inner)),
            Self::Map(entry) => Self::map(change(&entry[0]), change(&entry[1])),
            _ => self.clone(),
        }
    }

    /// Whether the two are the same type, their parts aside.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Named(one), Self::Named(other)) => one == other,
            (Self::Object(one), Self::Object(other)) => one.id() == other.id(),
            (Self::Parameter(one), Self::Parameter(other)) => one == other,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// Whether the type is known only at run time, or not yet inferred.
    pub(super) fn is_open(&self) -> bool {
        matches!(self, Self::Dyn | Self::Any | Self::Parameter(_))
    }

    pub(super) fn takes_null(&self) -> bool {
        matches!(
            self,
            Self::Null | Self::Duration | Self::Timestamp | Self::Optional(_) | Self::Named(_) | Self::Object(_)
        )
    }
}

impl PartialEq for Type<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.is_like(other) && self.parts() == other.parts()
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::List(item) => return write!(f, "list({item})"),
            Self::Map(entry) => return write!(f, "map({}, {})", entry[0], entry[1]),
            Self::Optional(inner) => return write!(f, "optional({inner})"),
            Self::Dyn | Self::Any | Self::Parameter(_) => "dyn",
            Self::Null => "null",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Double => "double",
            Self::String => "string",
            Self::Bytes => "bytes",
            Self::Duration => "duration",
            Self::Timestamp => "timestamp",
            Self::Meta => "type",
            Self::Named(name) => name,
            Self::Object(object) => object.name().unwrap_or("object"),
        })
    }
}
