//! A custom resource as the server validates and stores it: pruned, without stray nulls, and with its defaults.

use super::Fields;
use super::spans::{self, mark};
use crate::cursor::Scope;
use crate::document::{Builder, Node, Span, Style, Tree, ValueKind};
use crate::model::{Dialect, Model, Others, Type, TypeId};

/// The defaults of nested lists multiply, and the server takes no object with more bytes than this.
const MOST_DEFAULTED_BYTES: usize = 3 << 20;

/// The schema of one version of a CRD.
pub(crate) struct CustomSchema {
    model: Model,
    root: TypeId,
    pub has_status_subresource: bool,
    /// One for each type.
    defaults: Vec<Defaults>,
}

#[derive(Default)]
struct Defaults {
    fields: Vec<(Box<str>, TypeId)>,
    /// Whether this type or one inside it has any. Most values are passed over by this.
    is_worth_visiting: bool,
}

/// The defaults make an object larger than the server stores.
pub(crate) struct TooLarge;

impl CustomSchema {
    /// `version` is an item of a CRD's `spec.versions`.
    pub fn compile(version: Node<'_>) -> Option<Self> {
        let status = version.find(&["subresources", "status"]);
        let has_status_subresource = status.is_some_and(|status| status.kind() == ValueKind::Object);
        Some(Self { has_status_subresource, ..Self::of(version.find(&["schema", "openAPIV3Schema"])?)? })
    }

    pub fn of(schema: Node<'_>) -> Option<Self> {
        let (model, root) = Model::compile(schema, Dialect::Crd).ok()?;
        let mut defaults: Vec<_> = model.types().map(|_| Defaults::default()).collect();
        // Without `$ref`, a type comes before the types inside it. So one pass from the end sees its parts first.
        for of in model.types().rev() {
            let defaulted = of.fields().filter(|(_, field)| field.default().is_some());
            let fields: Vec<_> = defaulted.map(|(name, field)| (name.into(), field.id())).collect();
            let has_inner = of.parts().any(|part| defaults[part.id().index()].is_worth_visiting);
            defaults[of.id().index()] = Defaults { is_worth_visiting: has_inner || !fields.is_empty(), fields };
        }
        Some(Self { model, root, has_status_subresource: false, defaults })
    }

    pub fn root(&self) -> Type<'_> {
        self.model.get(self.root)
    }

    /// The form that the schema and its rules judge, or `None` if that is how `object` is written. It keeps unknown
    /// fields, which are yet to be reported.
    ///
    /// A fragment gets no defaults, since the object that it is merged into may have the fields.
    pub fn for_validation(&self, object: Node<'_>, is_whole: bool) -> Result<Option<Tree>, TooLarge> {
        let unnamed = object.get("metadata").filter(|metadata| is_whole && gets_a_generated_name(*metadata));
        let changes = (self.drops_status() && object.get("status").is_some())
            || unnamed.is_some()
            || object.descendants().any(|node| node.kind() == ValueKind::Null)
            || (is_whole && self.lacks_a_default(object, self.root()));
        if !changes {
            return Ok(None);
        }
        let room = if is_whole { MOST_DEFAULTED_BYTES } else { 0 };
        let mut writer = Writer { unnamed, ..Writer::new(self, object, room) };
        writer.value(object, Some(self.root()), None);
        match writer.room {
            0 if is_whole => Err(TooLarge),
            _ => Ok(Some(writer.builder.finish())),
        }
    }

    /// The same form once it is pruned, with `header` for its `apiVersion`, `kind` and `metadata`.
    pub(super) fn stored(&self, scope: &Scope, object: Node<'_>, header: &Fields) -> Tree {
        let mut writer = Writer { validated: Some((scope, header)), ..Writer::new(self, object, MOST_DEFAULTED_BYTES) };
        writer.value(object, Some(self.root()), None);
        writer.builder.finish()
    }

    /// If the schema lacks `status`, that is an unknown field, which has to be reported.
    fn drops_status(&self) -> bool {
        self.has_status_subresource && (self.root().field("status").is_some() || self.root().preserves_unknown_fields())
    }

    fn defaults(&self, of: Type<'_>) -> &Defaults {
        &self.defaults[of.id().index()]
    }

    fn lacks_a_default(&self, node: Node<'_>, of: Type<'_>) -> bool {
        let Defaults { fields, is_worth_visiting } = self.defaults(of);
        let lacks_one = || node.kind() == ValueKind::Object && fields.iter().any(|(name, _)| node.get(name).is_none());
        *is_worth_visiting
            && (lacks_one() || typed_children(node, of).any(|(child, of)| self.lacks_a_default(child, of)))
    }
}

fn gets_a_generated_name(metadata: Node<'_>) -> bool {
    let is_set = |key| {
        let value = metadata.get(key).filter(|value| matches!(value.kind(), ValueKind::String | ValueKind::Unknown));
        value.is_some_and(|value| !value.text().is_empty())
    };
    is_set("generateName") && !is_set("name")
}

struct Writer<'a> {
    builder: Builder,
    schema: &'a CustomSchema,
    object: Node<'a>,
    /// The object's `metadata`, if the server will make up its name.
    unnamed: Option<Node<'a>>,
    /// For an object that has been validated: what was found faulty in it, and its header.
    validated: Option<(&'a Scope, &'a Fields)>,
    /// How many more bytes of JSON may come from defaults.
    room: usize,
}

impl<'a> Writer<'a> {
    fn new(schema: &'a CustomSchema, object: Node<'a>, room: usize) -> Self {
        Self { builder: Builder::derive(object.tree()), schema, object, unnamed: None, validated: None, room }
    }

    /// `stand_in` is the place in the source that is shown for a value that comes from a default.
    fn value(&mut self, node: Node<'a>, of: Option<Type<'a>>, stand_in: Option<Span>) {
        if let Some(default) = self.replacement(node, of) {
            return self.value(default, of, stand_in.or_else(|| Some(mark(node))));
        }
        let is_doubtful = |(scope, _): (&Scope, _)| self.room == 0 || (stand_in.is_none() && scope.is_unknown(node));
        if self.validated.is_some_and(is_doubtful) {
            return self.unknown(stand_in.unwrap_or_else(|| mark(node)));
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

    fn key(&mut self, name: &str, place: Span) {
        self.builder.scalar(ValueKind::String, Style::Plain, name, place);
    }

    fn unknown(&mut self, place: Span) {
        self.builder.scalar(ValueKind::Unknown, Style::Plain, "", place);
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
        let place = || stand_in.unwrap_or_else(|| mark(mapping));
        let (schema, validated, is_root) = (self.schema, self.validated, is(self.object));
        let header = validated.filter(|_| is_root).map(|(_, header)| header);
        for (name, value) in header.into_iter().flatten() {
            spans::write_entry(&mut self.builder, name, value, mapping.get(name), place());
        }
        let is_dropped = |name: &str| {
            (is_root && name == "status" && schema.drops_status())
                || header.is_some_and(|header| header.contains_key(name))
                || (validated.is_some() && of.is_some_and(|of| is_pruned(of, name)))
        };
        for (key, value) in mapping.pairs().filter(|(key, _)| !is_dropped(key.text())) {
            let is_metadata = validated.is_some() && key.text() == "metadata" && of.is_some_and(Type::is_resource);
            let of = of.filter(|_| !is_metadata).and_then(|of| entry_type(of, key.text()));
            if !of.is_some_and(|of| is_stray_null(value, of)) || self.replacement(value, of).is_some() {
                self.head(key, stand_in);
                self.value(value, of, stand_in);
            }
        }
        if let Some(prefix) = self.unnamed.filter(|&metadata| is(metadata)).and_then(|it| it.get("generateName")) {
            // The server shortens the prefix, and adds five random characters.
            let name = format!("{}xxxxx", prefix.text().get(..58).unwrap_or(prefix.text()));
            self.key("name", mark(prefix));
            self.builder.scalar(prefix.kind(), Style::Quoted, &name, prefix.span());
        }
        let scope = validated.filter(|_| stand_in.is_none()).map(|(scope, _)| scope);
        let misspelt = scope.map(|scope| scope.unknown_fields(mapping)).unwrap_or_default();
        for name in misspelt.iter().filter(|name| mapping.get(name).is_none() && !is_dropped(name)) {
            self.key(name, place());
            self.unknown(place());
        }
        for (name, id) in of.iter().flat_map(|&of| &schema.defaults(of).fields) {
            if self.room == 0 {
                break;
            }
            let field = schema.model.get(*id);
            let is_wanted = mapping.get(name).is_none() && !is_dropped(name) && !misspelt.contains(name);
            if let Some(default) = field.default().filter(|_| is_wanted) {
                self.fill(name);
                self.key(name, place());
                self.value(default, Some(field), Some(place()));
            }
        }
    }
}

fn is_stray_null(node: Node<'_>, of: Type<'_>) -> bool {
    node.kind() == ValueKind::Null && !of.is_nullable()
}

/// Whether the server drops the entry `name` from a mapping of type `of`, as a field that it does not know.
pub(super) fn is_pruned(of: Type<'_>, name: &str) -> bool {
    let is_header = of.is_resource() && matches!(name, "apiVersion" | "kind" | "metadata");
    of.others() != Others::Allowed && !is_header && entry_type(of, name).is_none()
}

/// The type of the entry `name` in a mapping of type `of`.
pub(crate) fn entry_type<'m>(of: Type<'m>, name: &str) -> Option<Type<'m>> {
    of.field(name).or_else(|| of.values())
}

/// The items or the values of `node` that have a type.
pub(crate) fn typed_children<'t, 'm>(node: Node<'t>, of: Type<'m>) -> impl Iterator<Item = (Node<'t>, Type<'m>)> {
    let items = node.items().map_while(move |item| Some((item, of.items()?)));
    items.chain(node.entries().filter_map(move |(name, value)| Some((value, entry_type(of, name)?))))
}
