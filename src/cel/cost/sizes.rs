//! How large the server takes a value of a CRD's schema to be at most.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use crate::cel::schema::{declares_identity, is_reserved, type_of, unescape};
use crate::gate::{Features, Gate};
use crate::model::{Shape, Type, TypeId};

/// No object is larger than a request, and that limits whatever has no bound.
const REQUEST_BYTES: u64 = 3 * 1024 * 1024;
/// Without its quotes or brackets.
const CONTENT_BYTES: u64 = REQUEST_BYTES - 2;
const BYTES_PER_CHARACTER: u64 = 4;

/// A keyword that limits the size of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bound {
    Items,
    Properties,
    Length,
}

impl Bound {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Items => "maxItems",
            Self::Properties => "maxProperties",
            Self::Length => "maxLength",
        }
    }

    /// The keyword that would limit a value of `schema`.
    pub fn of(schema: Type<'_>) -> Option<Self> {
        match schema.shape() {
            Shape::Array => Some(Self::Items),
            Shape::Object => schema.values().map(|_| Self::Properties),
            Shape::String | Shape::IntOrString => Some(Self::Length),
            _ => None,
        }
    }

    /// The least and the greatest size that `schema` states.
    pub fn stated(schema: Type<'_>) -> [Option<u64>; 2] {
        let stated = Self::of(schema).zip(schema.keywords()).map(|(bound, keywords)| match bound {
            Self::Items => [keywords.min_items, keywords.max_items],
            Self::Properties => [keywords.min_properties, keywords.max_properties],
            Self::Length => [keywords.min_length, keywords.max_length],
        });
        stated.unwrap_or_default().map(|size| size.map(|size| size.try_into().unwrap_or(0)))
    }
}

/// A part of the object that a rule reads.
#[derive(Clone, Copy)]
pub(super) enum Part<'m> {
    Declared(Type<'m>),
    /// A resource's `metadata`, where its schema leaves that to the server.
    Metadata,
    /// `apiVersion`, `kind` or a name of such `metadata`.
    Identity,
    /// A key of a map, which the server takes to be empty.
    Key,
}

impl<'m> Part<'m> {
    /// The field that an expression spells as `identifier`.
    pub fn field(self, identifier: &str) -> Option<Self> {
        // A bare reserved word compiles, but the estimate knows the field only by its escaped name.
        self.named(&unescape(identifier).filter(|_| !is_reserved(identifier))?)
    }

    fn named(self, name: &str) -> Option<Self> {
        match (self, name) {
            (Self::Metadata, "name" | "generateName") => Some(Self::Identity),
            (Self::Declared(object), "apiVersion" | "kind" | "metadata")
                if object.is_resource() && !declares_identity(object) =>
            {
                Some(if name == "metadata" { Self::Metadata } else { Self::Identity })
            }
            (Self::Declared(object), _) => object.field(name).filter(|&it| type_of(it).is_some()).map(Self::Declared),
            _ => None,
        }
    }

    /// An item of a list, or a value of a map.
    pub fn element(self) -> Option<Self> {
        let Self::Declared(collection) = self else { return None };
        collection.items().or(collection.values()).map(Self::Declared)
    }

    pub fn key(self) -> Option<Self> {
        matches!(self, Self::Declared(map) if map.values().is_some()).then_some(Self::Key)
    }
}

/// The sizes of one schema's values. It notes which bounds were asked for, and can try others in their place.
pub(crate) struct Sizes<'m> {
    pub(super) features: Features,
    /// Bounds that stand in for the written ones.
    pub trial: HashMap<TypeId, u64>,
    consulted: RefCell<Vec<Type<'m>>>,
    least_bytes: RefCell<HashMap<TypeId, u64>>,
}

impl<'m> Sizes<'m> {
    pub fn new(features: Features) -> Self {
        Self { features, trial: HashMap::default(), consulted: RefCell::default(), least_bytes: RefCell::default() }
    }

    /// The lists, maps and strings whose bounds were asked for since the last call, some of them several times.
    pub fn take_consulted(&self) -> Vec<Type<'m>> {
        self.consulted.take()
    }

    /// How many values of `schema` an object can hold, inside these lists and maps.
    pub fn occurrences(&self, schema: Type<'m>, enclosing: &[Type<'m>]) -> u64 {
        // Every bound is asked for, since asking notes it as consulted.
        let bounds: Vec<_> = enclosing.iter().map(|&collection| self.bound(collection)).collect();
        let product = bounds.into_iter().try_fold(1_u64, |product, bound| Some(product.saturating_mul(bound?)));
        product.unwrap_or_else(|| REQUEST_BYTES / (self.least_bytes(Part::Declared(schema)) + 1))
    }

    /// In bytes or elements. It is 0 for what has neither.
    pub(super) fn largest(&self, part: Part<'m>) -> u64 {
        let schema = match part {
            Part::Declared(schema) => schema,
            Part::Identity => return CONTENT_BYTES,
            Part::Metadata | Part::Key => return 0,
        };
        let filling = |punctuation| Some(CONTENT_BYTES / (self.least_bytes(part.element()?) + punctuation));
        let characters = || self.bound(schema).map(|length| length.saturating_mul(BYTES_PER_CHARACTER));
        let longest_allowed = || schema.allowed_values().map(|it| it.as_str().map_or(0, str::len) as u64).max();
        let largest = match (schema.shape(), schema.format()) {
            (Shape::Array, _) => self.bound(schema).or_else(|| filling(",".len() as u64)),
            (Shape::Object, _) if schema.values().is_some() => {
                self.bound(schema).or_else(|| filling(r#""ab":,"#.len() as u64))
            }
            (Shape::String, Some("byte")) => self.bound(schema),
            (Shape::String, Some("date")) => Some(12),
            (Shape::String, Some("date-time" | "duration")) => Some(32),
            (Shape::String, _) => characters().or_else(longest_allowed),
            (Shape::IntOrString, _) => self.features.has(Gate::CelIntOrStringMaxLength).then(characters).flatten(),
            _ => Some(0),
        };
        largest.unwrap_or(CONTENT_BYTES)
    }

    fn bound(&self, schema: Type<'m>) -> Option<u64> {
        self.consulted.borrow_mut().push(schema);
        self.trial.get(&schema.id()).copied().or(Bound::stated(schema)[1])
    }

    /// The length of the shortest JSON for such a value.
    fn least_bytes(&self, part: Part<'m>) -> u64 {
        let Part::Declared(schema) = part else { return 2 };
        match (schema.shape(), schema.format()) {
            (Shape::Integer | Shape::Number | Shape::IntOrString, _) => 1,
            (Shape::Boolean, _) => 4,
            (Shape::String, Some("duration")) => 3,
            (Shape::String, Some("date")) => 12,
            (Shape::String, Some("date-time")) => 21,
            (Shape::Object, _) if !schema.required().is_empty() => 2 + self.required_bytes(schema),
            _ => 2,
        }
    }

    fn required_bytes(&self, object: Type<'m>) -> u64 {
        if let Some(&known) = self.least_bytes.borrow().get(&object.id()) {
            return known;
        }
        let names: HashSet<_> = object.required().iter().collect();
        let entries = names.into_iter().filter_map(|name| match Part::Declared(object).named(name)? {
            Part::Declared(field) if field.default().is_some() => None,
            field => Some((name.len() + r#""":,"#.len()) as u64 + self.least_bytes(field)),
        });
        let bytes = entries.sum();
        self.least_bytes.borrow_mut().insert(object.id(), bytes);
        bytes
    }
}
