//! The rows that a model is made of. They hold no pointers, so the bundled ones are read in place.
//!
//! The build script compiles this file too, and writes the bundled rows in their `Debug` form.

/// A type's number within its model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TypeId(pub(super) u32);

/// A stretch of a model's names, or of its fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Stretch {
    pub start: u32,
    pub len: u32,
}

/// What sort of value a type describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// No one type is named.
    Any,
    Boolean,
    Integer,
    Number,
    String,
    IntOrString,
    /// A string or a number.
    Quantity,
    Array,
    /// Named fields, a map, or both.
    Object,
}

/// What the server's decoder asks of a value beyond its shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Codec {
    Plain,
    Int32,
    Bytes,
    Time,
    MicroTime,
    /// A whole object of any kind, such as a `runtime.RawExtension`.
    Embedded,
    /// The element type or a list of it. This and the next two are the unions in a CRD's schema.
    SchemaOrList,
    SchemaOrBoolean,
    SchemaOrStrings,
}

/// What becomes of a key that an object's type does not name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Others {
    /// It is accepted, and has the element type if there is one.
    Allowed,
    /// It is an unknown field, unless an `allOf`, `anyOf` or `oneOf` of the same object names it.
    Unknown,
    /// It is an unknown field, as `additionalProperties: false` says.
    Forbidden,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct TypeRow {
    pub name: Stretch,
    /// Sorted by tag, then by name.
    pub fields: Stretch,
    /// The type of a list's items or of a map's values.
    pub element: Option<TypeId>,
    pub shape: Shape,
    pub codec: Codec,
    pub others: Others,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct FieldRow {
    pub tag: u32,
    pub name: Stretch,
    pub type_id: TypeId,
    /// One bit for each bundled release that has the field, from the oldest up.
    pub releases: u32,
}

/// A built-in kind in one `apiVersion`. Rows are sorted by the tag of the kind.
#[derive(Clone, Copy, Debug)]
pub(super) struct ResourceRow {
    pub tag: u32,
    pub kind: Stretch,
    pub api_version: Stretch,
    pub plural: Stretch,
    pub root: TypeId,
    pub is_namespaced: bool,
    pub can_be_created: bool,
    pub releases: u32,
    /// The releases that serve it without being asked to.
    pub on_by_default: u32,
}

/// A cheap digest of a field's name, which spares a look-up nearly all comparisons of text.
#[inline]
pub(super) fn tag(name: &str) -> u32 {
    let bytes = name.as_bytes();
    let at = |index: usize| bytes.get(index).copied().unwrap_or_default();
    u32::from_be_bytes([bytes.len() as u8, at(0), at(bytes.len() / 2), at(bytes.len().wrapping_sub(1))])
}
