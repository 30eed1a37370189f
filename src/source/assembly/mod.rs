//! A CDK cloud assembly, such as `cdk.out`: the templates that its manifest lists, and the constructs behind them.
//!
//! The folder also holds assets, which are other people's code, and the templates of stacks that no longer exist.

#[cfg(feature = "cloudformation")]
mod constructs;

use std::path::{Component, Path, PathBuf};

#[cfg(feature = "cloudformation")]
pub(crate) use constructs::ConstructPaths;
use serde_json::Value;

use super::Files;

/// Every assembly has a file of this name beside its manifest.
pub(super) const MARKER: &str = "cdk.out";
pub(super) const MANIFEST: &str = "manifest.json";
const NESTED_TEMPLATE: &str = ".nested.template.json";
/// Stages within stages.
const DEEPEST: usize = 20;

/// The templates of each stack, of its nested stacks and of each stage's stacks.
pub(super) fn templates(folder: &Path, files: &dyn Files) -> Result<Vec<PathBuf>, String> {
    let (mut templates, mut pending) = (Vec::new(), vec![(folder.to_owned(), 0)]);
    while let Some((folder, depth)) = pending.pop() {
        let manifest = read_json(&folder.join(MANIFEST), files)?;
        for artifact in children(&manifest["artifacts"]) {
            let named = |name: &str| within(&folder, &artifact["properties"][name]);
            match artifact["type"].as_str() {
                Some("aws:cloudformation:stack") => templates.push(named("templateFile")?),
                Some("cdk:asset-manifest") => add_nested(&folder, &read_json(&named("file")?, files)?, &mut templates)?,
                Some("cdk:cloud-assembly") if depth < DEEPEST => pending.push((named("directoryName")?, depth + 1)),
                Some("cdk:cloud-assembly") => {
                    return Err(format!("{} passes the limit of {DEEPEST} stages", folder.display()));
                }
                _ => {}
            }
            // Older assemblies list their assets here.
            add_nested(&folder, &artifact["metadata"], &mut templates)?;
        }
        pending.sort();
        pending.dedup();
    }
    templates.sort();
    templates.dedup();
    Ok(templates)
}

fn add_nested(folder: &Path, assets: &Value, templates: &mut Vec<PathBuf>) -> Result<(), String> {
    if assets["path"].as_str().is_some_and(|path| path.ends_with(NESTED_TEMPLATE)) {
        templates.push(within(folder, &assets["path"])?);
    }
    children(assets).try_for_each(|child| add_nested(folder, child, templates))
}

fn children(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|fields| fields.values()))
}

/// A manifest cannot lead out of its folder.
fn within(folder: &Path, name: &Value) -> Result<PathBuf, String> {
    let is_below =
        |path: &&Path| path.file_name().is_some() && path.components().all(|it| matches!(it, Component::Normal(_)));
    let path = name.as_str().map(Path::new).filter(is_below);
    path.map(|path| folder.join(path))
        .ok_or_else(|| format!("the assembly {} names {name}, which is no path within it", folder.display()))
}

fn read_json(path: &Path, files: &dyn Files) -> Result<Value, String> {
    const MOST_MIB: u64 = 256;
    let size = files.metadata(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?.size;
    if !files.is_file(path) || size > MOST_MIB << 20 {
        return Err(format!("{} is no file, or passes the limit of {MOST_MIB} MiB", path.display()));
    }
    let text = String::from_utf8_lossy(&files.read(path)?).into_owned();
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| format!("{}: {error}", path.display()))
}
