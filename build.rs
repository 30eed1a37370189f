//! Turns the text under `specs/kubernetes/` into the flat tables that `src/model/bundled.rs` reads in place.
//!
//! All releases share one set of rows. Each field and each resource says which releases have it.

#[expect(dead_code, reason = "the rows are only written here; the library reads them")]
#[path = "src/model/table.rs"]
mod table;

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Debug;
use std::path::Path;
use std::{env, fs};

use table::{Codec, FieldRow, Others, ResourceRow, Shape, Stretch, TypeId, TypeRow, tag};

const SPECS: &str = "specs/kubernetes";
const CRD_SCHEMA: &str = "apiextensions.v1.JSONSchemaProps";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SPECS}");
    let mut files: Vec<_> = fs::read_dir(SPECS)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "txt"));
    files.sort();
    let mut tables = Tables::default();
    for (index, file) in files.iter().enumerate() {
        tables.read(&fs::read_to_string(file)?, 1 << index).map_err(|error| format!("{}: {error}", file.display()))?;
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("kubernetes.rs"), tables.into_code(files.len()))?;
    if env::var("TARGET")?.ends_with("-linux-gnu") && env::var("PROFILE")? == "release" {
        // With the unwinder inside it, the command has one shared library less to load at each start.
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
        // Relocating its tables would take a quarter of a short run.
        if !env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default().contains("crt-static") {
            println!("cargo::rustc-link-arg-bins=-no-pie");
        }
    }
    Ok(())
}

#[derive(Default)]
struct Tables {
    names: String,
    name_stretches: BTreeMap<String, Stretch>,
    types: Vec<TypeRow>,
    type_ids: BTreeMap<String, TypeId>,
    /// The releases that have each field, keyed in the order of the rows: owner, tag, name and type.
    fields: BTreeMap<(TypeId, u32, String, TypeId), u32>,
    /// Keyed by tag, kind and `apiVersion`.
    resources: BTreeMap<(u32, String, String), ResourceRow>,
}

impl Tables {
    fn read(&mut self, text: &str, release: u32) -> Result<(), String> {
        let mut owner = None;
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            match (&line.split(' ').collect::<Vec<_>>()[..], owner) {
                (["type", name], _) => owner = Some(self.type_id(name)),
                (["", "", name, expression], Some(owner)) => {
                    let key = (owner, tag(name), (*name).to_owned(), self.type_id(expression));
                    *self.fields.entry(key).or_default() |= release;
                }
                (["resource", api_version, kind, plural, root, flags @ ..], _) => {
                    let new = ResourceRow {
                        tag: tag(kind),
                        kind: self.name(kind),
                        api_version: self.name(api_version),
                        plural: self.name(plural),
                        root: self.type_id(root),
                        is_namespaced: flags.contains(&"namespaced"),
                        can_be_created: !flags.contains(&"read-only"),
                        releases: 0,
                        on_by_default: 0,
                    };
                    let key = (new.tag, (*kind).to_owned(), (*api_version).to_owned());
                    let row = self.resources.entry(key).or_insert(new);
                    if (row.root, row.is_namespaced) != (new.root, new.is_namespaced) {
                        return Err(format!("{api_version} {kind} differs from that of an earlier release"));
                    }
                    row.releases |= release;
                    row.on_by_default |= if flags.contains(&"off-by-default") { 0 } else { release };
                }
                _ => return Err(format!("cannot read `{line}`")),
            }
        }
        Ok(())
    }

    fn type_id(&mut self, expression: &str) -> TypeId {
        if let Some(&id) = self.type_ids.get(expression) {
            return id;
        }
        let (shape, codec, element) = describe(expression);
        let is_struct = shape == Shape::Object && element.is_none();
        let row = TypeRow {
            name: self.name(expression.rsplit('.').next().filter(|_| is_struct).unwrap_or_default()),
            fields: Stretch::default(),
            element: element.map(|element| self.type_id(element)),
            others: if is_struct { Others::Unknown } else { Others::Allowed },
            shape,
            codec,
        };
        let id = TypeId(self.types.len() as u32);
        self.types.push(row);
        self.type_ids.insert(expression.to_owned(), id);
        id
    }

    fn name(&mut self, name: &str) -> Stretch {
        *self.name_stretches.entry(name.to_owned()).or_insert_with(|| {
            self.names.push_str(name);
            Stretch { start: (self.names.len() - name.len()) as u32, len: name.len() as u32 }
        })
    }

    fn into_code(mut self, releases: usize) -> String {
        let mut fields = Vec::new();
        for ((owner, tag, name, type_id), releases) in std::mem::take(&mut self.fields) {
            let stretch = &mut self.types[owner.0 as usize].fields;
            *stretch = Stretch { start: fields.len() as u32 - stretch.len, len: stretch.len + 1 };
            fields.push(FieldRow { tag, name: self.name(&name), type_id, releases });
        }
        let object_meta = self.type_id("meta.v1.ObjectMeta");
        let types = array("TYPES", "TypeRow", &self.types);
        [
            format!("const RELEASES: usize = {releases};\nconst OBJECT_META: TypeId = {object_meta:?};"),
            format!("static NAMES: &str = {:?};", self.names),
            ["shape", "codec", "others"].into_iter().fold(types, qualify_variants),
            array("FIELDS", "FieldRow", &fields),
            array("RESOURCES", "ResourceRow", &self.resources.into_values().collect::<Vec<_>>()),
        ]
        .join("\n")
    }
}

/// The shape, the codec and the element type that a type's spelling stands for.
fn describe(expression: &str) -> (Shape, Codec, Option<&str>) {
    match (expression, expression.split_at_checked(2)) {
        (_, Some(("[]", item))) => (Shape::Array, Codec::Plain, Some(item)),
        (_, Some(("{}", value))) => (Shape::Object, Codec::Plain, Some(value)),
        ("any", _) => (Shape::Any, Codec::Plain, None),
        ("boolean", _) => (Shape::Boolean, Codec::Plain, None),
        ("int32", _) => (Shape::Integer, Codec::Int32, None),
        ("int64", _) => (Shape::Integer, Codec::Plain, None),
        ("number", _) => (Shape::Number, Codec::Plain, None),
        ("string", _) => (Shape::String, Codec::Plain, None),
        ("bytes", _) => (Shape::String, Codec::Bytes, None),
        ("time", _) => (Shape::String, Codec::Time, None),
        ("micro-time", _) => (Shape::String, Codec::MicroTime, None),
        ("quantity", _) => (Shape::Quantity, Codec::Plain, None),
        ("int-or-string", _) => (Shape::IntOrString, Codec::Int32, None),
        ("schema-or-list", _) => (Shape::Any, Codec::SchemaOrList, Some(CRD_SCHEMA)),
        ("schema-or-boolean", _) => (Shape::Any, Codec::SchemaOrBoolean, Some(CRD_SCHEMA)),
        ("schema-or-strings", _) => (Shape::Any, Codec::SchemaOrStrings, Some(CRD_SCHEMA)),
        ("embedded", _) => (Shape::Any, Codec::Embedded, None),
        _ => (Shape::Object, Codec::Plain, None),
    }
}

fn array(name: &str, row_type: &str, rows: &[impl Debug]) -> String {
    let lines: String = rows.iter().map(|row| format!("    {row:?},\n")).collect();
    format!("static {name}: [{row_type}; {}] = [\n{lines}];", rows.len())
}

/// `Debug` writes a variant without its enum, and each such field is named after its enum.
fn qualify_variants(code: String, field: &str) -> String {
    code.replace(&format!("{field}: "), &format!("{field}: {}{}::", field[..1].to_uppercase(), &field[1..]))
}
