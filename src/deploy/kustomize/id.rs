//! What tells the objects of a build apart.

use std::fmt;

use smol_str::SmolStr;

use super::fields::Fields;
use super::patch;
use crate::document::Value;
use crate::wording::{quote, shortened};

/// The namespace that a target's pattern sees for a cluster-scoped object.
pub(super) const NO_NAMESPACE: &str = "_non_namespaceable_";

/// A group, version and kind. In a selector, an empty part stands for any.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Gvk {
    pub group: SmolStr,
    pub version: SmolStr,
    pub kind: SmolStr,
}

impl Gvk {
    pub fn new(api_version: &str, kind: &str) -> Self {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Self { group: group.into(), version: version.into(), kind: kind.into() }
    }

    pub fn of_object(object: &Value) -> Self {
        Self::new(object.get("apiVersion").map_or("", Value::text), object.text_at("kind"))
    }

    /// From the fields `group`, `version` and `kind`.
    pub fn of_fields(fields: &Value) -> Self {
        let [group, version, kind] = ["group", "version", "kind"].map(|key| fields.text_at(key).into());
        Self { group, version, kind }
    }

    pub fn selects(&self, other: &Self) -> bool {
        let allows = |wanted: &SmolStr, given| wanted.is_empty() || wanted == given;
        allows(&self.kind, &other.kind) && allows(&self.group, &other.group) && allows(&self.version, &other.version)
    }

    pub fn api_version(&self) -> String {
        if self.group.is_empty() { self.version.to_string() } else { format!("{}/{}", self.group, self.version) }
    }
}

/// What no two objects of a build may share.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Id {
    pub gvk: Gvk,
    pub name: SmolStr,
    /// `default` if the object names none.
    pub namespace: SmolStr,
}

impl Id {
    pub fn new(gvk: Gvk, name: &str, namespace: &str) -> Self {
        let namespace = match namespace {
            _ if patch::is_cluster_scoped(&gvk) => NO_NAMESPACE,
            "" => "default",
            named => named,
        };
        Self { gvk, name: name.into(), namespace: namespace.into() }
    }

    pub fn of(object: &Value) -> Self {
        let field = |key| object.get("metadata").map_or("", |metadata| metadata.text_at(key));
        Self::new(Gvk::of_object(object), field("name"), field("namespace"))
    }

    pub fn is_cluster_scoped(&self) -> bool {
        self.namespace == NO_NAMESPACE
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", shortened(&self.gvk.kind, 70).escape_debug(), quote(&self.name))?;
        match self.namespace.as_str() {
            NO_NAMESPACE | "default" => Ok(()),
            namespace => write!(f, " in the namespace {}", quote(namespace)),
        }
    }
}
