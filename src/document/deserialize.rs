//! Reading a node into a serde type, for the files that people write for us.
//!
//! Those files are read as manifests are: `yes` is true, `1.30` keeps its zero where text is wanted, and `<<` merges.
//! One value stands for a list of one, and a null field is absent.

use std::fmt;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserializer, IntoDeserializer, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};

use super::{Node, Position, ValueKind};
use crate::wording::{did_you_mean, list, quote};

/// Why a node does not fit its type.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub(crate) struct DeserializeError {
    /// That of the innermost node at fault.
    pub position: Option<Position>,
    pub message: String,
}

impl de::Error for DeserializeError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self { position: None, message: message.to_string() }
    }

    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        let help = did_you_mean(field, known.iter().copied()).map(|help| format!("; {help}"));
        Self::custom(format!("unknown key {}{}", quote(field), help.unwrap_or_default()))
    }

    fn unknown_variant(variant: &str, known: &'static [&'static str]) -> Self {
        Self::custom(format!("{} is not one of {}", quote(variant), list(known, "and")))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::custom(format!("this needs a `{field}`"))
    }
}

impl<'a> Node<'a> {
    pub(crate) fn deserialize<T: Deserialize<'a>>(self) -> Result<T, DeserializeError> {
        T::deserialize(NodeDeserializer(self))
    }
}

#[derive(Clone, Copy)]
struct NodeDeserializer<'a>(Node<'a>);

type Read<T> = Result<T, DeserializeError>;

impl NodeDeserializer<'_> {
    fn placed<T>(self, result: Read<T>) -> Read<T> {
        let position = || Some(self.0.key().unwrap_or(self.0).position());
        result.map_err(|error| DeserializeError { position: error.position.or_else(position), ..error })
    }

    fn must_be<T>(self, what: &str) -> Read<T> {
        let name = self.0.key().map_or("this".to_owned(), Node::shown);
        self.placed(Err(de::Error::custom(format!("{name} must be {what}"))))
    }
}

impl<'a> IntoDeserializer<'a, DeserializeError> for NodeDeserializer<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for NodeDeserializer<'a> {
    type Error = DeserializeError;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        match self.0.kind() {
            ValueKind::Array => self.deserialize_seq(visitor),
            ValueKind::Object => self.deserialize_map(visitor),
            _ => self.deserialize_str(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        self.0.as_bool().map_or_else(|| self.must_be("true or false"), |value| visitor.visit_bool(value))
    }

    fn deserialize_u64<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        let number = self.0.as_i64().or_else(|| self.0.text().parse().ok());
        number.map_or_else(|| self.must_be("a whole number"), |number| self.placed(visitor.visit_i64(number)))
    }

    fn deserialize_u32<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        self.deserialize_u64(visitor)
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        if self.0.is_collection() {
            return self.must_be("a single value");
        }
        self.placed(visitor.visit_borrowed_str(self.0.text()))
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        if self.0.kind() == ValueKind::Null { visitor.visit_none() } else { self.placed(visitor.visit_some(self)) }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        let lone = (self.0.kind() != ValueKind::Array).then_some(self.0);
        self.placed(visitor.visit_seq(SeqDeserializer::new(self.0.items().chain(lone).map(Self))))
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        if self.0.kind() != ValueKind::Object {
            return self.must_be("a mapping");
        }
        let pairs = self.0.pairs().map(|(key, value)| (Self(key), Self(value)));
        self.placed(visitor.visit_map(MapDeserializer::new(pairs)))
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, known: &[&str], visitor: V) -> Read<V::Value> {
        if self.0.kind() != ValueKind::Object {
            return self.must_be("a mapping");
        }
        let pairs =
            self.0.pairs().filter(|(key, value)| value.kind() != ValueKind::Null || !known.contains(&key.text()));
        self.placed(visitor.visit_map(MapDeserializer::new(pairs.map(|(key, value)| (Self(key), Self(value))))))
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, known: &[&str], visitor: V) -> Read<V::Value> {
        if self.0.is_collection() {
            return self.must_be(&list(known, "or"));
        }
        self.placed(visitor.visit_enum(self.0.text().into_deserializer()))
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Read<V::Value> {
        self.placed(visitor.visit_newtype_struct(self))
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        i8 i16 i32 i64 u8 u16 f32 f64 char bytes byte_buf unit unit_struct tuple tuple_struct identifier ignored_any
    }
}
