//! The form in which the server validates and stores a custom resource: without stray nulls, and with its defaults.

use super::schema::{VersionSchema, entry_type, typed_children};
use crate::document::{Builder, Node, Span, Style, Tree, ValueKind};
use crate::finding::Finding;
use crate::meta::TOO_MANY;
use crate::model::{Type, steps_for};
use crate::schema::{Extent, PARTLY_CHECKED};

/// The defaults of nested lists multiply, and the server takes no object with more bytes than this.
const MOST_DEFAULTED_BYTES: usize = 3 << 20;

/// A tree of its own for the stored form of `object`, or `None` if that is the form in which it is written.
///
/// A fragment gets no defaults, since the object that it is merged into may have the fields.
pub(super) fn as_stored(
    object: Node<'_>,
    schema: &VersionSchema,
    extent: Extent,
) -> Result<Option<Tree>, Box<Finding>> {
    let is_whole = extent == Extent::Whole;
    let drops_status = schema.has_status_subresource && object.get("status").is_some() && declares_status(schema);
    let unnamed = object.get("metadata").filter(|metadata| is_whole && gets_a_generated_name(*metadata));
    let changes = drops_status
        || unnamed.is_some()
        || object.descendants().any(|node| node.kind() == ValueKind::Null)
        || (is_whole && lacks_a_default(object, schema.root(), schema));
    if !changes {
        return Ok(None);
    }
    let room = if is_whole { steps_for(object).min(MOST_DEFAULTED_BYTES) } else { 0 };
    let mut writer = Writer { builder: Builder::derive(object.tree()), schema, object, unnamed, room };
    writer.value(object, Some(schema.root()), None);
    if is_whole && writer.room == 0 {
        return Err(too_large(room).at(object).into());
    }
    Ok(Some(writer.builder.finish()))
}

/// A small object has less room, or each of many could take as long as the largest.
fn too_large(room: usize) -> Finding {
    if room == MOST_DEFAULTED_BYTES {
        return Finding::new(
            &TOO_MANY,
            "the CRD's defaults make this object too large to store: they pass the limit of 3 MiB",
        );
    }
    let message =
        format!("the object is not checked: the CRD's defaults pass the limit of {room} bytes for one of its size");
    Finding::new(&PARTLY_CHECKED, message)
}

/// If it does not, `status` is an unknown field, which the walker has to see.
fn declares_status(schema: &VersionSchema) -> bool {
    schema.root().field("status").is_some() || schema.root().preserves_unknown_fields()
}

fn gets_a_generated_name(metadata: Node<'_>) -> bool {
    let is_set = |key| {
        let value = metadata.get(key).filter(|value| matches!(value.kind(), ValueKind::String | ValueKind::Unknown));
        value.is_some_and(|value| !value.text().is_empty())
    };
    is_set("generateName") && !is_set("name")
}

fn lacks_a_default(node: Node<'_>, of: Type<'_>, schema: &VersionSchema) -> bool {
    let plan = schema.plan(of);
    let lacks_one =
        || node.kind() == ValueKind::Object && plan.defaulted_fields.iter().any(|(name, _)| node.get(name).is_none());
    plan.has_defaults && (lacks_one() || typed_children(node, of).any(|(child, of)| lacks_a_default(child, of, schema)))
}

struct Writer<'a> {
    builder: Builder,
    schema: &'a VersionSchema,
    object: Node<'a>,
    /// The object's `metadata`, if the server will make up its name.
    unnamed: Option<Node<'a>>,
    /// How many more bytes of JSON may come from defaults.
    room: usize,
}

impl<'a> Writer<'a> {
    /// `stand_in` is the place in the source that is shown for a value that comes from a default.
    fn value(&mut self, node: Node<'a>, of: Option<Type<'a>>, stand_in: Option<Span>) {
        if let Some(default) = self.replacement(node, of) {
            return self.value(default, of, stand_in.or_else(|| Some(mark(node))));
        }
        self.head(node, stand_in);
        match node.kind() {
            ValueKind::Array => node.items().for_each(|item| self.value(item, of.and_then(Type::items), stand_in)),
            ValueKind::Object => self.entries(node, of, stand_in),
            _ => return,
        }
        self.builder.close();
    }

    fn head(&mut self, node: Node<'a>, stand_in: Option<Span>) {
        if stand_in.is_some() {
            self.fill(node.text());
        }
        self.builder.copy_head(node, stand_in.unwrap_or(node.span()));
    }

    /// A key or a value takes at least its text and a separator.
    fn fill(&mut self, text: &str) {
        self.room = self.room.saturating_sub(text.len().max(1) + 1);
    }

    /// The default that takes the place of a null.
    fn replacement(&self, node: Node<'a>, of: Option<Type<'a>>) -> Option<Node<'a>> {
        of.filter(|&of| is_stray_null(node, of) && self.room > 0)?.default()
    }

    fn entries(&mut self, mapping: Node<'a>, of: Option<Type<'a>>, stand_in: Option<Span>) {
        let is = |node: Node<'_>| stand_in.is_none() && node.id() == mapping.id();
        let drops_status = is(self.object) && self.schema.has_status_subresource && declares_status(self.schema);
        let is_dropped = |name: &str| drops_status && name == "status";
        for (key, value) in mapping.pairs().filter(|(key, _)| !is_dropped(key.text())) {
            let of = of.and_then(|of| entry_type(of, key.text()));
            if !of.is_some_and(|of| is_stray_null(value, of)) || self.replacement(value, of).is_some() {
                self.head(key, stand_in);
                self.value(value, of, stand_in);
            }
        }
        let place = || stand_in.unwrap_or_else(|| mark(mapping));
        if let Some(prefix) =
            self.unnamed.filter(|&metadata| is(metadata)).and_then(|metadata| metadata.get("generateName"))
        {
            // The server shortens the prefix, and adds five random characters.
            let name = format!("{}xxxxx", prefix.text().get(..58).unwrap_or(prefix.text()));
            self.builder.scalar(ValueKind::String, Style::Plain, "name", mark(prefix));
            self.builder.scalar(prefix.kind(), Style::Quoted, &name, prefix.span());
        }
        let schema = self.schema;
        for (name, id) in of.iter().flat_map(|&of| &schema.plan(of).defaulted_fields) {
            if self.room == 0 {
                break;
            }
            let field = schema.model.get(*id);
            if let Some(default) = field.default().filter(|_| mapping.get(name).is_none() && !is_dropped(name)) {
                self.fill(name);
                self.builder.scalar(ValueKind::String, Style::Plain, name, place());
                self.value(default, Some(field), Some(place()));
            }
        }
    }
}

fn is_stray_null(node: Node<'_>, of: Type<'_>) -> bool {
    node.kind() == ValueKind::Null && !of.is_nullable()
}

/// A short stretch of the source that stands for `node`.
fn mark(node: Node<'_>) -> Span {
    node.key().or_else(|| node.pairs().next().map(|(key, _)| key)).unwrap_or(node).span()
}
