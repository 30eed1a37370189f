//! The settings of other tools that are written as Kubernetes objects.

use crate::document::Node;

/// Groups that no API server serves, and the domains above them.
const GROUPS: [&str; 18] = [
    "audit.k8s.io",
    "backstage.io",
    "chainsaw.kyverno.io",
    "cli.kyverno.io",
    "config.k8s.io",
    "config.kubernetes.io",
    "ctlptl.dev",
    "eksctl.io",
    "k3d.io",
    "kind.sigs.k8s.io",
    "kind.x-k8s.io",
    "kots.io",
    "kpt.dev",
    "kubeadm.k8s.io",
    "kuttl.dev",
    "skaffold",
    "tanka.dev",
    "viaduct.ai",
];

pub(crate) fn is_settings_object(object: Node<'_>, api_version: &str, kind: &str) -> bool {
    let group = api_version.split_once('/').map_or("", |(group, _)| group);
    let is_within =
        |domain: &&str| group.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    let is_kubeconfig = (api_version, kind) == ("v1", "Config");
    let local = object.find(&["metadata", "annotations", "config.kubernetes.io/local-config"]);
    is_kubeconfig
        || (!group.is_empty() && GROUPS.iter().any(is_within))
        || local.is_some_and(|value| value.text() != "false")
}
