//! Writing the long form, and reading both.

use std::fmt;

use serde::de::{self, DeserializeOwned, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Expression, Function, Intrinsic, Property};

impl Serialize for Intrinsic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([(&self.key, &self.argument)])
    }
}

impl Serialize for Expression {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Boolean(value) => serializer.serialize_bool(*value),
            Self::Integer(value) => match i64::try_from(*value) {
                Ok(narrow) => serializer.serialize_i64(narrow),
                Err(_) => serializer.serialize_i128(*value),
            },
            Self::Number(value) => serializer.serialize_f64(*value),
            Self::String(text) => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items),
            Self::Map { entries } => serializer.collect_map(entries.iter().map(|(key, value)| (key, value))),
            Self::Intrinsic(intrinsic) => intrinsic.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Expression {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ExpressionVisitor)
    }
}

impl<'de> Deserialize<'de> for Intrinsic {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Expression::deserialize(deserializer)? {
            Expression::Intrinsic(intrinsic) => Ok(intrinsic),
            _ => Err(de::Error::custom("expected an intrinsic function")),
        }
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Property<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Expression::deserialize(deserializer)? {
            Expression::Intrinsic(intrinsic) => Ok(Self::Intrinsic(intrinsic)),
            // Serde's own buffer for untagged enums refuses YAML tags, so the value goes through JSON text.
            literal => serde_json::to_string(&literal)
                .and_then(|json| serde_json::from_str(&json))
                .map(Self::Literal)
                .map_err(de::Error::custom),
        }
    }
}

struct ExpressionVisitor;

macro_rules! visit_scalars {
    ($($method:ident($source:ty) => $variant:ident,)+) => {
        $(fn $method<E>(self, value: $source) -> Result<Expression, E> {
            Ok(Expression::$variant(value.into()))
        })+
    };
}

impl<'de> Visitor<'de> for ExpressionVisitor {
    type Value = Expression;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value of a CloudFormation template")
    }

    visit_scalars! {
        visit_bool(bool) => Boolean,
        visit_i64(i64) => Integer,
        visit_u64(u64) => Integer,
        visit_i128(i128) => Integer,
        visit_f64(f64) => Number,
        visit_str(&str) => String,
    }

    fn visit_unit<E>(self) -> Result<Expression, E> {
        Ok(Expression::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Expression, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Expression::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Expression, A::Error> {
        let entries = std::iter::from_fn(|| entries.next_entry::<String, Expression>().transpose());
        entries.collect::<Result<Vec<_>, _>>().map(Expression::map)
    }

    /// A YAML tag arrives as a variant.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Expression, A::Error> {
        let (tag, content): (String, _) = tagged.variant()?;
        let function =
            Function::from_tag(&tag).ok_or_else(|| de::Error::custom(format!("unknown function `!{tag}`")))?;
        Ok(Expression::map([(function.name(), content.newtype_variant::<Expression>()?)]))
    }
}
