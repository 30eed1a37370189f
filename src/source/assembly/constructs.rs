//! The construct behind each logical id, for templates that were synthesized without `aws:cdk:path`.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashMap;
use serde_json::Value;

use super::{MANIFEST, MARKER, NESTED_TEMPLATE, children, read_json, within};
use crate::document::Node;
use crate::source::Files;

/// By logical id.
pub(crate) struct ConstructPaths(HashMap<String, String>);

impl ConstructPaths {
    /// `None` unless the template at `path` lies in an assembly, and does not say its paths itself.
    pub fn of(template: Node<'_>, path: &Path, files: &dyn Files) -> Option<Self> {
        let (folder, name, resources) = (path.parent()?, path.file_name()?.to_str()?, template.get("Resources")?);
        let has_path = |(_, resource): (&str, Node<'_>)| resource.find(&["Metadata", "aws:cdk:path"]).is_some();
        if !name.ends_with(".template.json")
            || resources.entries().any(has_path)
            || !files.is_file(&folder.join(MARKER))
        {
            return None;
        }
        let manifest = read_json(&folder.join(MANIFEST), files).ok()?;
        let is_nested = name.ends_with(NESTED_TEMPLATE);
        let stacks =
            children(&manifest["artifacts"]).filter(|it| is_nested || it["properties"]["templateFile"] == name);
        let scopes = stacks.flat_map(|stack| {
            let apart = within(folder, &stack["additionalMetadataFile"]).and_then(|path| read_json(&path, files));
            by_nested_stack(&[&stack["metadata"], &apart.unwrap_or_default()])
        });
        // Nothing says which file a nested stack has, but its logical ids and its name tell.
        let likeness = |(scope, paths): &(String, HashMap<String, String>)| {
            let own_name: String =
                scope.rsplit('/').next().unwrap_or_default().matches(char::is_alphanumeric).collect();
            (paths.keys().filter(|id| resources.get(id).is_some()).count(), name.rfind(&own_name), own_name.len())
        };
        scopes.filter(|(scope, _)| scope.is_empty() != is_nested).max_by_key(likeness).map(|(_, paths)| Self(paths))
    }

    pub fn get(&self, logical_id: &str) -> Option<&str> {
        self.0.get(logical_id).map(String::as_str)
    }
}

/// A stack's metadata has the resources of its nested stacks too. Its own are under the empty path.
fn by_nested_stack(metadata: &[&Value]) -> BTreeMap<String, HashMap<String, String>> {
    let constructs = || metadata.iter().filter_map(|all| all.as_object()).flatten();
    let nested: Vec<_> = constructs().filter_map(|(path, _)| Some(path.rsplit_once(".NestedStack/")?.0)).collect();
    let mut scopes = BTreeMap::<_, HashMap<_, _>>::new();
    for (path, notes) in constructs() {
        let around = nested.iter().filter(|scope| path.strip_prefix(**scope).is_some_and(|rest| rest.starts_with('/')));
        let scope = around.max_by_key(|scope| scope.len()).copied().unwrap_or_default();
        let ids =
            children(notes).filter(|note| note["type"] == "aws:cdk:logicalId").filter_map(|note| note["data"].as_str());
        scopes
            .entry(scope.to_owned())
            .or_default()
            .extend(ids.map(|id| (id.to_owned(), path.trim_start_matches('/').to_owned())));
    }
    scopes
}
