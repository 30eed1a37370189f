//! The versions of a CRD, apart from their schemas.

use super::structure;
use crate::crd::examples::crd;
use crate::cursor::{Cursor, unique};
use crate::finding::rules;
use crate::format::name;
use crate::gate::Gate;
use crate::meta::{
    ALLOWED_VALUE, DUPLICATE_ITEM, FORBIDDEN_FIELD, NAME_FORMAT, REQUIRED, TOO_LONG, TOO_MANY, VALUE_FORMAT,
};
use crate::wording::{self, printable};

rules! {
    /// Exactly one version of a CRD has `storage: true`. Objects are kept in that version.
    CRD_STORAGE_VERSION = Error("crd-storage-version", 1, crd!(
        spec: "    - {name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}\n"
    ));
    /// The path of a printer column starts with a dot. The paths of the scale subresource start with `.spec.` for the
    /// wanted replicas, `.status.` for the observed ones, and either for the selector.
    CRD_JSON_PATH = Error("crd-json-path", 1, crd!(
        version: "      additionalPrinterColumns: [{name: Size, type: integer, jsonPath: spec.size}]\n"
    ));
    /// A selectable field is a string, an integer or a boolean of the schema, outside `metadata`. Its path is written
    /// with dots alone.
    CRD_SELECTABLE_FIELD = Error("crd-selectable-field", 1, crd!(
        version: "      selectableFields: [{jsonPath: .spec}]\n"
    ));
}

const COLUMN_TYPES: &[&str] = &["string", "integer", "number", "boolean", "date"];
const COLUMN_FORMATS: &[&str] = &["int32", "int64", "float", "double", "byte", "date", "date-time", "password"];

pub(super) fn check(versions: Cursor<'_>) {
    let versions = versions.nonzero().required(&REQUIRED);
    for version in versions.items() {
        version.field("name").nonzero().required(&REQUIRED).conforms(name::dns_1035_label, &NAME_FORMAT);
        deprecation(version);
        version.field("subresources").field("scale").if_present(scale);
        version.field("additionalPrinterColumns").items().for_each(column);
        selectable_fields(version);
    }
    unique(versions.items().map(|version| version.field("name")), &DUPLICATE_ITEM);
    storage(versions);
}

fn storage(versions: Cursor<'_>) {
    let flags = versions.items().map(|version| version.field("storage").nonzero());
    let mut stored = flags.clone().filter(|flag| flag.is_present());
    if let (Some(first), Some(second)) = (stored.next(), stored.next()) {
        second.report(&CRD_STORAGE_VERSION, "only one version can have `storage: true`").related(first, "this one has");
    }
    versions.fail_if(flags.clone().all(Cursor::is_absent), &CRD_STORAGE_VERSION, || {
        "one version must have `storage: true`".to_owned()
    });
}

fn deprecation(version: Cursor<'_>) {
    let warning = version.field("deprecationWarning");
    if version.field("deprecated").nonzero().is_absent() {
        warning.forbidden("unless `deprecated` is true", &FORBIDDEN_FIELD);
    }
    let is_one_line = warning.str().is_none_or(|text| !text.is_empty() && printable(text) == text);
    warning.max_len(256, &TOO_LONG).must_be(is_one_line, &VALUE_FORMAT, || "one line of printable text".to_owned());
}

fn scale(scale: Cursor<'_>) {
    json_path(scale.field("specReplicasPath").nonzero().required(&REQUIRED), &[".spec."]);
    json_path(scale.field("statusReplicasPath").nonzero().required(&REQUIRED), &[".status."]);
    json_path(scale.field("labelSelectorPath").nonzero(), &[".spec.", ".status."]);
}

fn column(column: Cursor<'_>) {
    column.field("name").nonzero().required(&REQUIRED);
    column.field("type").nonzero().required(&REQUIRED).one_of(COLUMN_TYPES, &ALLOWED_VALUE);
    column.field("format").nonzero().one_of(COLUMN_FORMATS, &ALLOWED_VALUE);
    json_path(column.field("jsonPath").nonzero().required(&REQUIRED), &["."]);
}

fn json_path(path: Cursor<'_>, starts: &[&str]) {
    let starts_well = path.str().is_none_or(|text| starts.iter().any(|start| text.starts_with(start)));
    path.must_be(starts_well, &CRD_JSON_PATH, || format!("a path that starts with {}", wording::list(starts, "or")));
}

fn selectable_fields(version: Cursor<'_>) {
    let fields = version.field("selectableFields").behind(Gate::CustomResourceFieldSelectors).max_items(8, &TOO_MANY);
    let paths = fields.items().map(|field| field.field("jsonPath").nonzero().required(&REQUIRED));
    unique(paths.map(|path| selectable(path, structure::root_of(version))), &DUPLICATE_ITEM);
}

fn selectable<'a>(path: Cursor<'a>, root: Cursor<'a>) -> Cursor<'a> {
    let Some(text) = path.str() else { return path };
    let path = path.must_be(!text.contains('['), &CRD_SELECTABLE_FIELD, || "written with dots alone".to_owned());
    let path = path.fail_if(text.split('.').take(2).eq(["", "metadata"]), &CRD_SELECTABLE_FIELD, || {
        "a selectable field cannot be in `metadata`".to_owned()
    });
    let Some(field) = structure::follow(root, path, &CRD_SELECTABLE_FIELD) else { return path };
    let is_simple = field.field("type").str_or("").is_none_or(|name| matches!(name, "string" | "integer" | "boolean"));
    path.fail_if(!is_simple, &CRD_SELECTABLE_FIELD, || format!("{} is not a string, integer or boolean", path.shown()))
}
