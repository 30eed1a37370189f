//! The settings of other tools, which lie among a repository's manifests and often look like them.

use std::path::Path;

use crate::document::Node;

/// Groups that no API server serves, and the domains above them.
const GROUPS: [&str; 13] = [
    "audit.k8s.io",
    "backstage.io",
    "config.k8s.io",
    "config.kubernetes.io",
    "ctlptl.dev",
    "eksctl.io",
    "k3d.io",
    "kind.sigs.k8s.io",
    "kind.x-k8s.io",
    "kpt.dev",
    "kubeadm.k8s.io",
    "kuttl.dev",
    "skaffold",
];

/// Names of files and folders that hold JSON with comments.
const EDITOR_SETTINGS: [&str; 7] =
    [".devcontainer", ".eslintrc", ".vscode", ".zed", "devcontainer", "jsconfig", "tsconfig"];

pub(crate) fn is_settings_object(object: Node<'_>, api_version: &str, kind: &str) -> bool {
    let group = &api_version[..api_version.bytes().position(|byte| byte == b'/').unwrap_or(0)];
    let is_within =
        |domain: &&str| group.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    let is_kubeconfig = (api_version, kind) == ("v1", "Config");
    let local = object.find(&["metadata", "annotations", "config.kubernetes.io/local-config"]);
    is_kubeconfig
        || (!group.is_empty() && GROUPS.iter().any(is_within))
        || local.is_some_and(|value| value.text() != "false")
}

pub(super) fn is_editor_settings(file: &Path) -> bool {
    let is_known = |name: &str| {
        EDITOR_SETTINGS
            .iter()
            .filter_map(|known| name.strip_prefix(known))
            .any(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    file.extension().is_some_and(|extension| extension == "json")
        && file.iter().filter_map(|name| name.to_str()).any(is_known)
}
