//! What a kustomization gives to objects that are written elsewhere.

use super::facts::{PODS, target, text};
use super::gather::{Notes, items};
use crate::document::{self, Node};

#[rustfmt::skip]
const WORKLOADS: &[&str] =
    &["Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob", "Rollout"];

/// A patch with none of these adds no port and no key.
const TELLING_WORDS: [&str; 5] = ["ports", "data:", "/data", "Data", "ontainers/-"];

impl Notes {
    pub(super) fn kustomization(&mut self, kustomization: Node<'_>) {
        for (kind, generators) in [("ConfigMap", "configMapGenerator"), ("Secret", "secretGenerator")] {
            items(kustomization, generators).for_each(|generator| self.imply(kind, generator.get("name")));
        }
        for patch in ["patches", "patchesJson6902", "patchesStrategicMerge"]
            .into_iter()
            .flat_map(|key| items(kustomization, key))
        {
            match (patch.str_at("patch").or(patch.as_str()), patch.get("target")) {
                (Some(inline), _) if !may_add(inline) => {}
                (_, Some(aim)) => self.open(aim.str_at("kind"), aim.get("name")),
                (Some(inline), None) => {
                    for tree in document::parse_all(inline.as_bytes()).iter().flatten() {
                        if let Some(kind) = tree.root().str_at("kind") {
                            self.open(Some(kind), tree.root().find(&["metadata", "name"]));
                        }
                    }
                }
                // The file holds a fragment, which speaks for itself.
                (None, None) => {}
            }
        }
    }

    /// Notes that the objects of this kind and name may get any port or key.
    fn open(&mut self, kind: Option<&str>, name: Option<Node<'_>>) {
        let name = name.and_then(text).filter(|name| !name.contains(['*', '|', '[', '+']));
        let kinds = WORKLOADS.iter().chain(&["ConfigMap", "Secret", "Service"]);
        for &kind in kinds.filter(|&&candidate| kind.is_none_or(|kind| kind == candidate)) {
            self.implied.push(target(if name.is_none() && WORKLOADS.contains(&kind) { PODS } else { kind }, name));
        }
    }
}

fn may_add(patch: &str) -> bool {
    let patch = patch.replace("metadata", "");
    TELLING_WORDS.iter().any(|word| patch.contains(word))
}
