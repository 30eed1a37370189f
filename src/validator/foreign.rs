//! Telling a manifest with a mistake from a document that was never meant as one.

use crate::document::Node;
use crate::model::bundled;
use crate::version::KubernetesVersion;
use crate::wording::closest;

/// Whether a document in a folder belongs to some other tool. An item of a list is always meant as a manifest.
pub(super) fn is_no_manifest(node: Node<'_>) -> bool {
    if node.parent().is_some() || (node.get("metadata").is_some() && node.get("kind").is_some()) {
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
        // Grafana's provisioning, or the index of a Helm repository.
        None => node.len() > 1 && !has("kind") && !has("spec") && !has("data"),
        // Drone's pipelines, or Talos's settings. With a group, it is for the schemas to decide.
        Some(kind) => {
            let is_groupless = |version: Node<'_>| version.text() != "v1" && !version.text().contains('/');
            node.get("apiVersion").is_none_or(is_groupless) && !resembles_built_in(kind)
        }
    }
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
            "{apiVersion: v1alpha1, kind: LinkConfig, name: a}",
        ] {
            assert!(is_no_manifest(text), "{text}");
        }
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
        ] {
            assert!(!is_no_manifest(text), "{text}");
        }
    }
}
