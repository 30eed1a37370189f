//! The values that hold intrinsic functions.

use super::{Function, Intrinsic};

/// Any value of a template, from one argument to the whole document.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Expression {
    /// `null`
    Null,
    /// `true` or `false`
    Boolean(bool),
    /// A whole number.
    Integer(i128),
    /// Any other number.
    Number(f64),
    /// Text.
    String(String),
    /// A list.
    List(Vec<Expression>),
    /// A mapping, in order. [`Expression::map`] makes one.
    #[non_exhaustive]
    Map {
        /// The keys and values.
        entries: Vec<(String, Expression)>,
    },
    /// A function call.
    Intrinsic(Intrinsic),
}

impl Expression {
    /// A mapping. One that spells a function call, such as `{"Ref": "Name"}`, is that call.
    pub fn map(entries: impl IntoIterator<Item = (impl Into<String>, impl Into<Self>)>) -> Self {
        let mut entries: Vec<(String, Self)> =
            entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        let function = match entries.as_slice() {
            [(key, argument)] if key != "Condition" || matches!(argument, Self::String(_)) => Function::from_key(key),
            _ => None,
        };
        match function.and_then(|function| Some((function, entries.pop()?))) {
            Some((function, (key, argument))) => Intrinsic { function, key, argument: Box::new(argument) }.into(),
            None => Self::Map { entries },
        }
    }
}

macro_rules! conversions {
    ($($variant:ident: $($source:ty),+;)+) => {
        $($(impl From<$source> for Expression {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        })+)+
    };
}

conversions! {
    Boolean: bool;
    Integer: i32, i64, u16, u32, u64;
    Number: f64;
    String: &str, String;
    Intrinsic: Intrinsic;
}

impl<T: Into<Self>> From<Vec<T>> for Expression {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Self>, const N: usize> From<[T; N]> for Expression {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}

/// A field of your own struct that takes a `T` or a function in its place.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Property<T> {
    /// The value, written out.
    Literal(T),
    /// A function that yields it.
    Intrinsic(Intrinsic),
}

impl<T> From<Intrinsic> for Property<T> {
    fn from(intrinsic: Intrinsic) -> Self {
        Self::Intrinsic(intrinsic)
    }
}
