//! A release as a real server describes it, in its OpenAPI and discovery documents.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::{Release, Resource, items, json_output, text};
use crate::Result;

/// How the definitions of built-in kinds are named. The others come from CRDs.
const BUILT_IN: [&str; 3] = ["io.k8s.api.", "io.k8s.apiextensions-apiserver.", "io.k8s.kube-aggregator."];

pub fn read(everything: &Path, default: &Path) -> Result<Release> {
    let version = get(everything, "version")?;
    if get(default, "version")?["gitVersion"] != version["gitVersion"] {
        return Err("the two servers are of different releases".into());
    }
    let definitions: BTreeMap<String, Value> =
        serde_json::from_value(get(everything, "openapi/v2")?["definitions"].take())?;
    let on_by_default = discover(default)?;
    let mut resources = Vec::new();
    for (key, entry) in discover(everything)? {
        let is_on_by_default = on_by_default.contains_key(&key);
        let (api_version, kind) = key;
        let definition = definitions.iter().find(|(_, schema)| describes(schema, &api_version, &kind));
        let (definition, _) = definition.ok_or(format!("{api_version} {kind} has no schema"))?;
        if !BUILT_IN.iter().any(|prefix| definition.starts_with(prefix)) {
            continue;
        }
        resources.push(Resource {
            definition: definition.clone(),
            plural: text(&entry["name"]).to_owned(),
            is_namespaced: entry["namespaced"] == true,
            can_be_created: items(&entry["verbs"]).any(|verb| verb == "create"),
            is_on_by_default,
            api_version,
            kind,
        });
    }
    let source = format!("kube-apiserver {}", text(&version["gitVersion"]));
    Ok(Release { minor: text(&version["minor"]).trim_end_matches('+').parse()?, source, resources, definitions })
}

/// Each resource's discovery entry, by its `apiVersion` and kind. Subresources are left out.
fn discover(server: &Path) -> Result<BTreeMap<(String, String), Value>> {
    let groups = get(server, "apis")?;
    let versions = items(&groups["groups"]).flat_map(|group| items(&group["versions"]));
    let paths = versions.map(|version| format!("apis/{}", text(&version["groupVersion"])));
    let mut resources = BTreeMap::new();
    for path in paths.chain(["api/v1".to_owned()]) {
        let list = get(server, &path)?;
        for entry in items(&list["resources"]).filter(|entry| !text(&entry["name"]).contains('/')) {
            resources.insert((text(&list["groupVersion"]).to_owned(), text(&entry["kind"]).to_owned()), entry.clone());
        }
    }
    Ok(resources)
}

fn describes(schema: &Value, api_version: &str, kind: &str) -> bool {
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    items(&schema["x-kubernetes-group-version-kind"])
        .any(|id| id["group"] == group && id["version"] == version && id["kind"] == kind)
}

/// `server` is a folder of saved answers, or a kubeconfig.
fn get(server: &Path, path: &str) -> Result<Value> {
    if !server.is_dir() {
        return json_output(Command::new("kubectl").arg("--kubeconfig").arg(server).args([
            "get",
            "--raw",
            &format!("/{path}"),
        ]));
    }
    let file = server.join(format!("{path}.json"));
    Ok(serde_json::from_slice(&std::fs::read(&file).map_err(|error| format!("{}: {error}", file.display()))?)?)
}
