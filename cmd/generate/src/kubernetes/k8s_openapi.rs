//! A release as the `k8s-openapi` crate describes it.
//!
//! The crate compiles for one release at a time and cannot list its types, so this reads its generated source,
//! where each type's schema is JSON in all but a few spellings.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::{Release, Resource, items, json_output, text};
use crate::Result;

pub fn read(minor: u32) -> Result<Release> {
    let metadata = json_output(Command::new(env!("CARGO")).current_dir(env!("CARGO_MANIFEST_DIR")).args([
        "metadata",
        "--format-version=1",
        "--locked",
    ]))?;
    let package = items(&metadata["packages"]).find(|package| package["name"] == "k8s-openapi");
    let package = package.ok_or("k8s-openapi is no dependency")?;
    let folder = Path::new(text(&package["manifest_path"])).with_file_name("src").join(format!("v1_{minor}"));

    let source = format!("k8s-openapi {}", text(&package["version"]));
    let mut release = Release { minor, source, resources: Vec::new(), definitions: Default::default() };
    for file in files(&folder)? {
        let code = std::fs::read_to_string(&file)?;
        let Some(name) = between(&code, "// Generated from definition ", "\n") else { continue };
        let Some(schema) = between(&code, "json_schema!(", "\n        })\n") else { continue };
        let schema = to_json(schema).map_err(|error| format!("{}: {error}", file.display()))?;
        release.definitions.insert(name.replace('-', "_"), schema);
        release.resources.extend(resource(&code, name.replace('-', "_")));
    }
    Ok(release)
}

fn resource(code: &str, definition: String) -> Option<Resource> {
    let constant = |name| between(code, &format!("const {name}: &'static str = \""), "\"").map(str::to_owned);
    let (api_version, kind) = (constant("API_VERSION")?, constant("KIND")?);
    let scope = between(code, "type Scope = crate::", "ResourceScope").filter(|scope| *scope != "Sub")?;
    Some(Resource {
        plural: constant("URL_PATH_SEGMENT").filter(|_| !definition.contains(".meta.v1."))?,
        is_namespaced: scope == "Namespace",
        // Since 1.24, no new alpha or beta API is on by default.
        is_on_by_default: !api_version.contains("alpha") && !api_version.contains("beta"),
        can_be_created: kind != "ComponentStatus",
        api_version,
        kind,
        definition,
    })
}

/// `body` is a schema without its closing brace, with one key, item or statement on each line.
fn to_json(body: &str) -> Result<Value> {
    let mut json = String::new();
    for line in body.lines().map(str::trim).chain(["}"]) {
        if line.starts_with("\"description\": \"") || line.starts_with("schema_obj") {
            continue;
        }
        if line.starts_with(['}', ']']) && json.ends_with(',') {
            json.pop();
        }
        json += &match between(line, "subschema_for::<crate::", ">") {
            Some(path) if line.starts_with("let ") => reference(path),
            Some(path) => format!("{}{{{}}},", &line[..line.find(['(', '_']).unwrap_or(0)], reference(path)),
            None => line.replace("({", "{").replace("})", "}"),
        };
    }
    Ok(serde_json::from_str(&json)?)
}

fn reference(rust_path: &str) -> String {
    format!("\"$ref\": \"io.k8s.{}\"", rust_path.replace("::", "."))
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))? {
        let path = entry?.path();
        found.extend(if path.is_dir() { files(&path)? } else { vec![path] });
    }
    Ok(found)
}
