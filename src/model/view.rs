//! Reading a type.

use std::fmt;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::table::{FieldRow, TypeRow, tag};
use super::{Codec, Keywords, ListType, Model, Others, Shape, TypeId, ValidationRule};
use crate::document::{Node, NodeId};
use crate::format::words;

/// One type of a model.
#[derive(Clone, Copy)]
pub(crate) struct Type<'m> {
    model: &'m Model,
    id: TypeId,
}

impl<'m> Type<'m> {
    #[inline]
    pub(super) fn new(model: &'m Model, id: TypeId) -> Self {
        Self { model, id }
    }

    pub fn id(self) -> TypeId {
        self.id
    }

    #[inline]
    pub fn model(self) -> &'m Model {
        self.model
    }

    /// A short name such as `Container`, if the type has one.
    pub fn name(self) -> Option<&'m str> {
        Some(self.model.name(self.row().name)).filter(|name| !name.is_empty())
    }

    #[inline]
    pub fn shape(self) -> Shape {
        self.row().shape
    }

    #[inline]
    pub fn codec(self) -> Codec {
        self.row().codec
    }

    #[inline]
    pub fn others(self) -> Others {
        self.row().others
    }

    #[inline]
    pub fn field(self, name: &str) -> Option<Self> {
        let is_served = |row: &&FieldRow| row.releases & self.model.release != 0;
        // Few fields of one type share a tag.
        let first = self.row_tagged(tag(name))?;
        let is_first = is_served(&first) && words::same(self.model.name_bytes(first.name), name.as_bytes());
        let row = if is_first { first } else { self.rows_named(name).find(is_served)? };
        Some(self.model.get(row.type_id))
    }

    /// The named fields, in no useful order.
    pub fn fields(self) -> impl Iterator<Item = (&'m str, Self)> + Clone + use<'m> {
        let rows = self.field_rows().iter().filter(move |row| row.releases & self.model.release != 0);
        rows.map(move |row| (self.model.name(row.name), self.model.get(row.type_id)))
    }

    /// The types of its fields, items and values.
    pub fn parts(self) -> impl Iterator<Item = Self> + use<'m> {
        self.fields().map(|(_, field)| field).chain(self.items()).chain(self.values())
    }

    pub fn has_fields(self) -> bool {
        !self.field_rows().is_empty()
    }

    /// The type of a list's items.
    #[inline]
    pub fn items(self) -> Option<Self> {
        match self.keywords() {
            Some(keywords) => keywords.items.map(|id| self.model.get(id)),
            None => self.element().filter(|_| self.shape() == Shape::Array),
        }
    }

    /// The type of a map's values: `additionalProperties`.
    #[inline]
    pub fn values(self) -> Option<Self> {
        self.element().filter(|_| self.shape() != Shape::Array)
    }

    /// What a schema says beyond the shape. Bundled types have none.
    #[inline]
    pub fn keywords(self) -> Option<&'m Keywords> {
        self.model.keywords.get(self.id.index())
    }

    /// A node of the model's own tree: copy it with a span of the target's.
    pub fn default(self) -> Option<Node<'m>> {
        self.model.constant(self.keywords()?.default?)
    }

    /// The values of `enum` or `const`; none if any value will do.
    pub fn allowed_values(self) -> impl Iterator<Item = Node<'m>> + Clone + use<'m> {
        (0..self.allowed_count()).filter_map(move |place| self.allowed_value(place))
    }

    pub fn allowed_count(self) -> usize {
        self.keywords().map_or(0, |keywords| keywords.allowed.len())
    }

    pub fn allowed_value(self, place: usize) -> Option<Node<'m>> {
        self.model.constant(self.keywords()?.allowed.clone().nth(place)?)
    }

    pub fn required(self) -> &'m [Box<str>] {
        self.keywords().map_or(&[], |keywords| &keywords.required)
    }

    pub fn is_nullable(self) -> bool {
        self.keywords().is_some_and(|keywords| keywords.is_nullable)
    }

    /// `x-kubernetes-preserve-unknown-fields`.
    pub fn preserves_unknown_fields(self) -> bool {
        self.keywords().is_some_and(|keywords| keywords.preserves_unknown_fields)
    }

    /// `x-kubernetes-embedded-resource`.
    pub fn is_embedded_resource(self) -> bool {
        self.keywords().is_some_and(|keywords| keywords.is_embedded_resource)
    }

    /// Has `apiVersion`, `kind` and `metadata` without naming them: a CRD's root, or an embedded resource.
    pub fn is_resource(self) -> bool {
        self.keywords().is_some_and(|keywords| keywords.is_resource)
    }

    pub fn list_type(self) -> ListType {
        self.keywords().map_or(ListType::Atomic, |keywords| keywords.list_type)
    }

    /// `x-kubernetes-list-map-keys`.
    pub fn list_keys(self) -> &'m [Box<str>] {
        self.keywords().map_or(&[], |keywords| &keywords.list_keys)
    }

    /// `format` as written, or the one that the server's decoder implies.
    pub fn format(self) -> Option<&'m str> {
        self.keywords().and_then(|keywords| keywords.format.as_deref()).or(match self.codec() {
            Codec::Bytes => Some("byte"),
            Codec::Time | Codec::MicroTime => Some("date-time"),
            _ => None,
        })
    }

    /// `x-kubernetes-validations`.
    pub fn validations(self) -> &'m [ValidationRule] {
        self.keywords().map_or(&[], |keywords| &keywords.validations)
    }

    /// The schema that this type was compiled from, in the tree that it came from.
    pub fn origin(self) -> Option<NodeId> {
        self.keywords()?.origin
    }

    #[inline]
    fn row(self) -> &'m TypeRow {
        &self.model.types[self.id.index()]
    }

    #[inline]
    fn element(self) -> Option<Self> {
        self.row().element.map(|id| self.model.get(id))
    }

    #[inline]
    fn field_rows(self) -> &'m [FieldRow] {
        let stretch = self.row().fields;
        &self.model.fields[stretch.start as usize..][..stretch.len as usize]
    }

    /// Some row with this tag. A search is a chain of loads that miss the cache, so its result is kept as a hint.
    #[inline]
    fn row_tagged(self, tag: u32) -> Option<&'m FieldRow> {
        static HINTS: [AtomicU8; 1 << 14] = [const { AtomicU8::new(0) }; 1 << 14];
        let hint = &HINTS[((tag ^ self.id.0.rotate_left(13)).wrapping_mul(0x9E37_79B9) >> 18) as usize];
        let rows = self.field_rows();
        let tagged = |place: usize| rows.get(place).filter(|row| row.tag == tag);
        let hinted = hint.load(Relaxed);
        tagged(hinted.into()).or_else(|| {
            let place = rows.partition_point(|row| row.tag < tag);
            // Written once, or threads would keep taking the cache line from each other.
            tagged(place).inspect(|_| {
                if hinted == 0 {
                    hint.store(place as u8, Relaxed);
                }
            })
        })
    }

    /// More than one only where bundled releases give the field different types.
    #[inline]
    pub(super) fn rows_named(self, name: &str) -> impl Iterator<Item = &'m FieldRow> {
        const CROWDED: usize = 4;
        let (tag, rows) = (tag(name), self.field_rows());
        let mut rows = &rows[rows.partition_point(|row| row.tag < tag)..];
        if rows.get(CROWDED).is_some_and(|row| row.tag == tag) {
            rows = &rows[rows.partition_point(|row| row.tag == tag && self.model.name(row.name) < name)..];
        }
        let candidates = rows.iter().take(CROWDED).take_while(move |row| row.tag == tag);
        candidates.filter(move |row| self.model.name(row.name) == name)
    }
}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Type").field("id", &self.id).field("name", &self.name()).field("shape", &self.shape()).finish()
    }
}
