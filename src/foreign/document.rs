//! Telling a manifest with a mistake from a document that was never meant as one.

use std::path::Path;

use crate::document::Node;
use crate::model::bundled;
use crate::version::KubernetesVersion;
use crate::wording::closest;

/// Whether a document in a folder belongs to some other tool. An item of a list is always meant as a manifest.
pub(crate) fn is_no_manifest(node: Node<'_>) -> bool {
    if node.parent().is_some() {
        return false;
    }
    if node.str_at("apiVersion").or_else(|| node.str_at("kind")).is_some_and(is_yamale_validator) {
        return true;
    }
    if node.get("metadata").is_some() && node.get("kind").is_some() {
        return false;
    }
    let keys = || node.entries().map(|(key, _)| key);
    let has_in_any_case = |name: &str| keys().any(|key| key.trim().eq_ignore_ascii_case(name));
    if !has_in_any_case("apiVersion") && !has_in_any_case("kind") {
        return true;
    }
    let has_misspelt = |name| closest(name, keys()).is_some();
    let has = |name| node.get(name).is_some() || has_misspelt(name);
    if has("metadata") || has("items") || has_misspelt("apiVersion") || has_misspelt("kind") {
        return false;
    }
    match node.str_at("kind") {
        // A table of translations, say.
        None if node.get("apiVersion").is_none() && node.get("kind").is_some_and(Node::is_collection) => true,
        // Grafana's provisioning, or the index of a Helm repository.
        None => node.len() > 1 && !has("kind") && !has("spec") && !has("data"),
        // Drone's pipelines, or Talos's settings. With a group, it is for the schemas to decide.
        Some(kind) => {
            let is_groupless = |version: Node<'_>| version.text() != "v1" && !version.text().contains('/');
            node.get("apiVersion").is_none_or(is_groupless) && !resembles_built_in(kind)
        }
    }
}

/// Whether text that does not parse is a Jinja template, or has no sign of a manifest or a CloudFormation template.
pub(crate) fn is_broken_but_no_manifest(text: &str, file: &Path) -> bool {
    const SIGNS: [&str; 4] = ["apiVersion", "kind", "AWSTemplateFormatVersion", "Resources"];
    let is_sign = |word: &str| SIGNS.contains(&word.trim_end_matches(':')) || word.starts_with("AWS::");
    let has_sign = text.split(|c: char| !c.is_ascii_alphanumeric() && c != ':').any(is_sign);
    let has_statement = text.lines().any(|line| ["{%", "{#"].iter().any(|start| line.trim_start().starts_with(start)));
    // A Go template's actions start with a dot, a dollar or a dash, or have one soon after.
    let is_variable = |action: &str| !action.contains(" .") && !action.trim_start().starts_with(['.', '$', '-']);
    let mut actions = text.split("{{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0)).peekable();
    let is_among_templates = file.iter().any(|name| name == "templates");
    // Any text may be named `*.template`, and we take those for CloudFormation's sake.
    let is_other_template = file.extension().is_some_and(|it| it == "template") && !text.contains("AWS::");
    !has_sign
        || is_other_template
        || has_statement
        || (is_among_templates && actions.peek().is_some() && actions.all(is_variable))
}

/// Whether this is one of kustomize's own objects, which never reach a cluster.
pub(crate) fn is_kustomizes_own(object: Node<'_>, api_version: Option<&str>, kind: Option<&str>) -> bool {
    let is_in_kustomization =
        || object.file().path().and_then(|file| file.file_name()).is_some_and(crate::source::is_kustomization_name);
    match api_version {
        Some(api_version) => api_version.starts_with("kustomize.config.k8s.io/") || api_version == "builtin",
        None => is_in_kustomization() || (kind == Some("Kustomization") && object.get("spec").is_none()),
    }
}

/// A Yamale schema, such as chart-testing's, has `str()` or `enum('v1')` where a manifest has a value.
fn is_yamale_validator(text: &str) -> bool {
    let name = text.strip_suffix(')').and_then(|call| call.split_once('(')).map_or("", |(name, _)| name);
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
}

fn resembles_built_in(kind: &str) -> bool {
    let kinds = || bundled::resources(KubernetesVersion::default()).map(|resource| resource.kind);
    kinds().any(|built_in| built_in == kind) || closest(kind, kinds()).is_some()
}

#[cfg(test)]
mod tests {
    use crate::document::parse_all;

    fn is_no_manifest(text: &str) -> bool {
        super::is_no_manifest(parse_all(text.as_bytes())[0].as_ref().unwrap().root())
    }

    #[test]
    fn other_tools_use_the_same_two_keys() {
        for text in [
            "{replicas: 2, metadata: {}}",
            "{apiVersion: 1, datasources: []}",
            "{apiVersion: v1, entries: {}}",
            "{kind: pipeline, steps: []}",
            "{kind: {pod: Pods}}",
            "{apiVersion: str(), kubeVersion: str()}",
            "{apiVersion: enum('v1'), kind: str(), metadata: include('meta')}",
            "{kind: str(required=False), metadata: {name: str()}}",
            "{apiVersion: v1alpha1, kind: LinkConfig, name: a}",
        ] {
            assert!(is_no_manifest(text), "{text}");
        }
    }

    #[test]
    fn broken_text_counts_only_if_it_may_be_a_manifest() {
        let is_quiet = |text, file: &str| super::is_broken_but_no_manifest(text, file.as_ref());
        assert!(is_quiet("nav:\n  - Home\n - Help", "mkdocs.yml"));
        assert!(is_quiet("kind: Pod\n{% if public %}", "pod.yml"));
        assert!(is_quiet("kind: Pod\nname: {{ name | lower }}", "play/templates/pod.yml"));
        assert!(!is_quiet("kind: Pod\nname: {{ name }}", "pod.yml"));
        assert!(!is_quiet("kind: Pod\nname: {{ quote .Values.name }}", "templates/pod.yml"));
        assert!(!is_quiet("{\"kind\":\"Pod\",", "pod.json"));
    }

    #[test]
    fn a_manifest_with_a_mistake_is_still_one() {
        for text in [
            "{apiVersion: v1}",
            "{apiVersion: v1, data: {}}",
            "{apiVersion: v1, metadata: {}}",
            "{apiVersion: v1, knid: Pod}",
            "{apiversion: a.io/v1, kind: Widget}",
            "{kind: Widget, metdata: {}}",
            "{kind: Deploymnet}",
            "{kind: List, items: []}",
            "{apiVersion: v1, kind: Widget}",
            "{apiVersion: v2, kind: Pod}",
            "{apiVersion: apps/v1 (stable), kind: Deployment}",
            "{apiVersion: $(API), kind: Pod, metadata: {}}",
        ] {
            assert!(!is_no_manifest(text), "{text}");
        }
    }
}
