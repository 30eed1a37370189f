//! What a value at the cursor names: a file, or another object.

use super::outline::Outline;
use crate::document::Node;

/// The keys below which a value is a path, outside a kustomization.
const PATH_KEYS: [&str; 5] = ["path", "chart", "components", "valueFiles", "valuesFiles"];

/// Keys, and the kind that their value or their `name` refers to.
const KINDS: [(&[&str], &str); 11] = [
    (&["configMap", "configMapRef", "configMapKeyRef"], "ConfigMap"),
    (&["secret", "secretName", "secretRef", "secretKeyRef", "imagePullSecrets", "certificateRefs"], "Secret"),
    (&["service", "serviceName", "backendRefs"], "Service"),
    (&["serviceAccount", "serviceAccountName"], "ServiceAccount"),
    (&["claimName", "existingClaim"], "PersistentVolumeClaim"),
    (&["namespace", "targetNamespace"], "Namespace"),
    (&["storageClassName"], "StorageClass"),
    (&["ingressClassName"], "IngressClass"),
    (&["priorityClassName"], "PriorityClass"),
    (&["runtimeClassName"], "RuntimeClass"),
    (&["parentRefs"], "Gateway"),
];

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Reference {
    /// With the `path` of the declaration around it, from which it may count.
    Path { written: String, base: Option<String> },
    /// `is_own` if it is the name of the object that the cursor is in.
    Object { kind: String, name: String, is_own: bool },
}

impl Reference {
    pub fn at_cursor(outline: &Outline, is_kustomization: bool) -> Option<Self> {
        let (mark, word, false) = outline.at_cursor()? else { return None };
        let (name, parent) = (outline.word(&word), outline.marks[mark].parent);
        let mut keys = outline.lineage(mark).filter_map(|above| outline.key(above));
        let (key, owner) = (keys.next()?, keys.next().unwrap_or_default());
        let kind_for =
            |key: &str| KINDS.iter().find(|(keys, _)| keys.contains(&key)).map(|(_, kind)| (*kind).to_owned());
        let kind = match key.as_str() {
            "name" if owner == "dependsOn" => outline.text_at(None, "kind"),
            // A patch names the object that it changes.
            "name" if owner == "metadata" => outline.text_at(outline.marks[parent?].parent, "kind"),
            "name" => outline.text_at(parent, "kind").or_else(|| kind_for(&owner)),
            _ => kind_for(&key),
        };
        let base = outline.lineage(mark).skip(1).find_map(|above| outline.text_at(Some(above), "path"));
        let is_path = is_kustomization || PATH_KEYS.contains(&key.as_str());
        let path = is_path.then(|| Self::Path { written: name.rsplit('=').next().unwrap_or(&name).to_owned(), base });
        kind.map(|kind| Self::Object { kind, name, is_own: key == "name" && owner == "metadata" }).or(path)
    }
}

/// The node within `object` that defines `name`: the object itself, or an entry of a kustomization's generator.
pub(crate) fn definition_in<'a>(object: Node<'a>, kind: &str, name: &str) -> Option<Node<'a>> {
    let generator = match kind {
        "ConfigMap" => object.get("configMapGenerator"),
        "Secret" => object.get("secretGenerator"),
        _ => None,
    };
    let is_it =
        object.str_at("kind") == Some(kind) && object.find(&["metadata", "name"]).is_some_and(|it| it.text() == name);
    is_it.then_some(object).or_else(|| generator?.items().find(|entry| entry.str_at("name") == Some(name)))
}
