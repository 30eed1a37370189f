//! What makes a schema structural: each field has one type, stated outside `allOf`, `anyOf`, `oneOf` and `not`.

use super::{junctors, lists, validations};
use crate::crd::examples::crd;
use crate::cursor::Cursor;
use crate::document::ValueKind;
use crate::finding::{Rule, rules};
use crate::format::{Flaw, openapi, pattern};
use crate::gate::Gate;
use crate::meta::{ALLOWED_VALUE, REQUIRED};
use crate::path_pattern::crd_field_path;
use crate::wording::{did_you_mean, quote};

rules! {
    /// A CRD's schema must be structural. Each field has a `type`, unless it is an int-or-string or keeps unknown
    /// fields; an array has `items`; and an object has `properties` or `additionalProperties`, not both.
    CRD_STRUCTURE = Error("crd-structure", 1, crd!("{properties: {size: {type: integer}}}"));
    /// A CRD's schema cannot use `$ref`, `$schema`, `id`, `definitions`, `dependencies`, `patternProperties`,
    /// `additionalItems`, `uniqueItems` or a list of `items`. Its root takes fewer keywords still when the version has
    /// a status subresource.
    CRD_KEYWORD = Error("crd-keyword", 1, crd!("{type: array, items: {type: string}, uniqueItems: true}"));
    /// The server defines `apiVersion`, `kind` and `metadata` itself. A schema keeps their types. At its root it gives
    /// them no default, and of `metadata` it restricts only `name` and `generateName`.
    CRD_OBJECT_FIELDS = Error("crd-object-fields", 1, crd!(
        "{type: object}\n            metadata: {type: object, properties: {labels: {type: object}}}"
    ));
    /// A `pattern` is a regular expression in Go's dialect, which has no look-ahead and no back-references.
    CRD_PATTERN = Error("crd-pattern", 1, crd!("{type: string, pattern: '^(?!admin)'}"));
    /// The server ignores a string `format` that it does not know, so the field takes any text.
    CRD_UNKNOWN_FORMAT = Warning("crd-unknown-format", 1, crd!("{type: string, format: url}"));
}

/// For a suggestion.
const MOST_CANDIDATES: usize = 300;

const TYPES: &[&str] = &["object", "array", "string", "integer", "number", "boolean"];
const NOT_AT_A_ROOT_WITH_STATUS: &[&str] = &[
    "default",
    "enum",
    "maxProperties",
    "minProperties",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "x-kubernetes-embedded-resource",
    "x-kubernetes-int-or-string",
    "x-kubernetes-map-type",
];

/// Where a schema stands, as far as that restricts it.
#[derive(Clone, Copy, Default)]
struct Nesting {
    is_root: bool,
    /// In the `apiVersion`, `kind` or `metadata` of the object, or of an embedded one.
    in_object_fields: bool,
    /// Completes "`default` cannot be set …".
    no_defaults: Option<&'static str>,
}

pub(super) fn root_of(version: Cursor<'_>) -> Cursor<'_> {
    version.field("schema").field("openAPIV3Schema")
}

pub(super) fn version_schema(version: Cursor<'_>) {
    let root = root_of(version).required(&REQUIRED);
    if !root.is_present() {
        return;
    }
    let kind = root.field("type").nonzero();
    kind.must_be(kind.is_absent() || kind.is("object"), &CRD_STRUCTURE, || "`object` at the root".to_owned());
    forbid(root, &["nullable", "additionalProperties"], "at the root of a schema", &CRD_KEYWORD);
    if version.field("subresources").field("status").is_present() {
        forbid(root, NOT_AT_A_ROOT_WITH_STATUS, "at the root of a version with a status subresource", &CRD_KEYWORD);
    }
    root.field("properties").entry("metadata").if_present(root_metadata);
    field(root, Nesting { is_root: true, ..Nesting::default() });
    junctors::name_only_declared_fields(root, root);
}

/// The keywords of `schema` that mean something: `""`, `false` and `[]` mostly do not.
pub(super) fn keywords(schema: Cursor<'_>) -> impl Iterator<Item = (&str, Cursor<'_>)> {
    schema.entries().filter_map(|(key, value)| {
        let keyword = key.str()?;
        let is_set = match keyword {
            "default" | "not" | "items" | "additionalProperties" | "additionalItems" | "dependencies" | "$ref" => true,
            "x-kubernetes-list-type" | "x-kubernetes-map-type" => true,
            _ if value.int().is_some() => true,
            _ if value.node()?.is_collection() => value.len() > 0,
            _ => value.nonzero().is_present(),
        };
        (is_set && value.is_present()).then_some((keyword, value))
    })
}

/// `when` completes "`x` cannot be set …".
pub(super) fn forbid(schema: Cursor<'_>, forbidden: &[&str], when: &str, rule: &'static Rule) {
    for (_, value) in keywords(schema).filter(|(keyword, _)| forbidden.contains(keyword)) {
        value.forbidden(when, rule);
    }
}

/// The value of a keyword that may hold a schema or something else, if it holds a schema.
pub(super) fn subschema<'a>(schema: Cursor<'a>, keyword: &'static str) -> Cursor<'a> {
    let value = schema.field(keyword);
    value.only_if(value.node().is_some_and(|node| node.kind() == ValueKind::Object))
}

fn field(schema: Cursor<'_>, nesting: Nesting) {
    common_keywords(schema);
    type_and_extensions(schema, nesting);
    lists::check(schema);
    junctors::check(schema);
    validations::check(schema);
    if let Some(when) = nesting.no_defaults {
        schema.field("default").forbidden(when, &CRD_OBJECT_FIELDS);
    }
    children(schema, nesting);
}

/// What holds inside `allOf` and the like too.
pub(super) fn common_keywords(schema: Cursor<'_>) {
    for (keyword, value) in keywords(schema) {
        let instead = match keyword {
            "$ref" | "definitions" => "write the schema out where it is used",
            "uniqueItems" => "use `x-kubernetes-list-type: set`",
            "patternProperties" | "dependencies" => "express it in `x-kubernetes-validations`",
            "$schema" | "id" | "additionalItems" => "remove it",
            "items" if value.items().next().is_some() => {
                value.report(&CRD_KEYWORD, "`items` must be one schema, not a list of them");
                continue;
            }
            _ => continue,
        };
        value.report(&CRD_KEYWORD, format!("a CRD's schema cannot use `{keyword}`")).help(instead);
    }
    schema.field("pattern").conforms(|text| go_pattern(text, schema.has(Gate::UnicodeClassAliases)), &CRD_PATTERN);
    let preserve = schema.field("x-kubernetes-preserve-unknown-fields");
    preserve.must_be(preserve.bool() != Some(false), &CRD_STRUCTURE, || "true or left out".to_owned());
    let others = schema.field("additionalProperties");
    if schema.field("properties").len() > 0 && !others.is_true() {
        others.forbidden("beside `properties`", &CRD_STRUCTURE);
    }
}

fn go_pattern(text: &str, has_class_aliases: bool) -> Result<(), Flaw> {
    match pattern::compile(text) {
        Ok(pattern) if !has_class_aliases => pattern.refuse_class_aliases(),
        Err(flaw) if !pattern::is_limit(&flaw) => Err(flaw),
        _ => Ok(()),
    }
}

fn type_and_extensions(schema: Cursor<'_>, nesting: Nesting) {
    let kind = schema.field("type").nonzero();
    if kind.is("null") {
        kind.report(&ALLOWED_VALUE, "`null` is not a type")
            .help("give the type of the other values, and `nullable: true`");
    }
    let kind = kind.one_of(TYPES, &ALLOWED_VALUE);
    let int_or_string = schema.field("x-kubernetes-int-or-string").nonzero();
    let preserve = schema.field("x-kubernetes-preserve-unknown-fields");
    let embedded = schema.field("x-kubernetes-embedded-resource").nonzero();
    if embedded.is_present() {
        embedded_resource(schema, nesting);
    } else if kind.is_absent() && int_or_string.is_absent() && preserve.is_absent() {
        kind.report_missing(&CRD_STRUCTURE)
            .help("for a value of any type, set `x-kubernetes-preserve-unknown-fields: true`");
    }
    if int_or_string.is_present() {
        for other in [preserve, embedded] {
            other.forbidden("with `x-kubernetes-int-or-string`", &CRD_STRUCTURE);
        }
    }
    let items = subschema(schema, "items");
    if kind.is("array") && items.is_absent() && schema.field("items").len() == 0 {
        items.report(&CRD_STRUCTURE, "an array needs a schema in `items`");
    }
    let format = schema.field("format").nonzero().only_if(kind.is("string"));
    if format.str().is_some_and(|name| !openapi::is_enforced(name, schema.has(Gate::NameFormats))) {
        format.report(&CRD_UNKNOWN_FORMAT, format!("the server does not check the format {}", format.shown()));
    }
}

/// `schema` has the type `expected`. `why` completes "`type` must be `x` …".
pub(super) fn needs_type(schema: Cursor<'_>, expected: &str, why: &str, rule: &'static Rule) -> bool {
    let kind = schema.field("type");
    kind.fail_if(!kind.is(expected), rule, || format!("`type` must be `{expected}` {why}")).is_present()
}

fn embedded_resource(schema: Cursor<'_>, nesting: Nesting) {
    const WHY: &str = "in an embedded resource";
    needs_type(schema, "object", WHY, &CRD_STRUCTURE);
    schema.field("additionalProperties").forbidden(WHY, &CRD_STRUCTURE);
    if nesting.in_object_fields {
        schema.field("x-kubernetes-embedded-resource").forbidden("inside `metadata`", &CRD_OBJECT_FIELDS);
    }
    let properties = schema.field("properties").nonempty();
    if properties.is_absent() && schema.field("x-kubernetes-preserve-unknown-fields").is_absent() {
        let message = "an embedded resource needs `properties`, or `x-kubernetes-preserve-unknown-fields: true`";
        properties.report(&CRD_STRUCTURE, message);
    }
}

fn root_metadata(metadata: Cursor<'_>) {
    const WHY: &str = "for `metadata`, of which a schema may restrict only `name` and `generateName`";
    for (keyword, value) in keywords(metadata) {
        if !matches!(keyword, "type" | "properties" | "default" | "example" | "externalDocs") {
            value.forbidden(WHY, &CRD_OBJECT_FIELDS);
        }
    }
    for (name, _) in metadata.field("properties").entries() {
        name.only_if(!name.is("name") && !name.is("generateName")).forbidden(WHY, &CRD_OBJECT_FIELDS);
    }
}

fn children(schema: Cursor<'_>, nesting: Nesting) {
    let is_resource = nesting.is_root || schema.field("x-kubernetes-embedded-resource").is_true();
    let inner = Nesting { is_root: false, ..nesting };
    for (name, property) in schema.field("properties").entries() {
        let expected = match name.str().filter(|_| is_resource) {
            Some("apiVersion" | "kind") => "string",
            Some("metadata") => "object",
            _ => {
                field(property, inner);
                continue;
            }
        };
        needs_type(property, expected, "for this field of every object", &CRD_OBJECT_FIELDS);
        let no_defaults = nesting.no_defaults.or(nesting.is_root.then_some("for `apiVersion`, `kind` or `metadata`"));
        field(property, Nesting { in_object_fields: true, no_defaults, ..inner });
    }
    subschema(schema, "items").if_present(|items| field(items, inner));
    subschema(schema, "additionalProperties").if_present(|values| {
        let no_defaults = nesting.no_defaults.or(nesting.in_object_fields.then_some("in a map of `metadata`"));
        field(values, Nesting { no_defaults, ..inner });
    });
}

/// The schema of the field that `path` names below `schema`. If there is none, that is reported.
pub(super) fn follow<'a>(mut schema: Cursor<'a>, path: Cursor<'_>, rule: &'static Rule) -> Option<Cursor<'a>> {
    let Some(names) = crd_field_path(path.str()?) else {
        path.report(rule, format!("{} is not a path", path.shown())).help("write it like `.limits.cpu`");
        return None;
    };
    for name in &names {
        let properties = schema.field("properties").nonempty();
        let declared = properties.node().and_then(|all| all.get(name)).map(|property| schema.scope().cursor(property));
        let any = schema.field("additionalProperties").only_if(properties.is_absent());
        schema = declared.unwrap_or(any);
        if declared.is_none() && any.is_absent() && !properties.is_unknown() {
            path.report(rule, format!("{} names {}, which the schema does not have", path.shown(), quote(name)))
                .maybe_help(did_you_mean(
                    name,
                    properties.entries().take(MOST_CANDIDATES).filter_map(|(key, _)| key.str()),
                ));
            return None;
        }
    }
    Some(schema)
}
