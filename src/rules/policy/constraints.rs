//! Which requests a policy or a binding is about: `matchConstraints` and `matchResources`.

use super::read::{field, list};
use super::request::{Target, api_version};
use crate::document::Node;
use crate::model::bundled;
use crate::rules::labels::LabelSelector;
use crate::rules::read::{self, Read};

#[derive(Default)]
pub(super) struct Constraints {
    pub namespaces: LabelSelector,
    pub objects: LabelSelector,
    included: Vec<ResourceRule>,
    excluded: Vec<ResourceRule>,
    is_exact: bool,
}

struct ResourceRule {
    operations: Vec<Box<str>>,
    groups: Vec<Box<str>>,
    versions: Vec<Box<str>>,
    resources: Vec<Box<str>>,
    names: Vec<Box<str>>,
    namespaced: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    No,
    /// The server would convert the object to another version of its kind, and then apply the policy.
    Converted,
    Exact,
}

impl Constraints {
    pub fn read(node: Node<'_>) -> Read<Self> {
        let keys = ["namespaceSelector", "objectSelector", "resourceRules", "excludeResourceRules", "matchPolicy"];
        read::only_keys(node, "a match", &keys)?;
        let selector = |key| Ok(field(node, key, LabelSelector::read)?.unwrap_or_default());
        let is_exact =
            field(node, "matchPolicy", |word| read::choice(word, &[("Exact", true), ("Equivalent", false)]))?;
        Ok(Self {
            namespaces: selector("namespaceSelector")?,
            objects: selector("objectSelector")?,
            included: list(node, "resourceRules", ResourceRule::read)?,
            excluded: list(node, "excludeResourceRules", ResourceRule::read)?,
            is_exact: is_exact.unwrap_or(false),
        })
    }

    pub fn has_rules(&self) -> bool {
        !self.included.is_empty()
    }

    pub fn fit(&self, target: &Target) -> Fit {
        let best = |rules: &[ResourceRule]| {
            let fits = rules.iter().map(|rule| rule.fit(target));
            fits.filter(|fit| *fit == Fit::Exact || !self.is_exact).max().unwrap_or(Fit::No)
        };
        match best(&self.excluded) {
            Fit::No if self.has_rules() => best(&self.included),
            Fit::No => Fit::Exact,
            _ => Fit::No,
        }
    }
}

impl ResourceRule {
    fn read(node: Node<'_>) -> Read<Self> {
        const WHAT: &str = "a resource rule";
        read::only_keys(
            node,
            WHAT,
            &["operations", "apiGroups", "apiVersions", "resources", "resourceNames", "scope"],
        )?;
        let text = |item| Ok(read::text(item)?.into());
        let texts = |key| read::several(read::required(node, WHAT, key)?, text);
        let scopes = [("*", None), ("Cluster", Some(false)), ("Namespaced", Some(true))];
        let operations = ["*", "CREATE", "UPDATE", "DELETE", "CONNECT"].map(|word| (word, word));
        let operation = |word| Ok(read::choice(word, &operations)?.into());
        Ok(Self {
            operations: read::several(read::required(node, WHAT, "operations")?, operation)?,
            groups: texts("apiGroups")?,
            versions: texts("apiVersions")?,
            resources: texts("resources")?,
            names: list(node, "resourceNames", text)?,
            namespaced: field(node, "scope", |word| read::choice(word, &scopes))?.flatten(),
        })
    }

    fn fit(&self, target: &Target) -> Fit {
        let is = |written: &str, name: &str| written == "*" || written == name;
        let has = |written: &[Box<str>], name| written.iter().any(|written| is(written, name));
        let names_resource = |written: &str| is(written.strip_suffix("/*").unwrap_or(written), &target.resource);
        let is_about = has(&self.operations, "CREATE")
            && has(&self.groups, &target.group)
            && self.resources.iter().any(|written| names_resource(written))
            && self.namespaced.is_none_or(|namespaced| namespaced == target.namespace.is_some())
            && (self.names.is_empty() || self.names.iter().any(|name| Some(&**name) == target.name.as_deref()));
        let builtin =
            |version: &str| bundled::resource(target.release, &api_version(&target.group, version), &target.kind);
        let may_be_served =
            |version| builtin(version).map_or(builtin(&target.version).is_none(), |other| other.on_by_default);
        match is_about {
            true if has(&self.versions, &target.version) => Fit::Exact,
            true if self.versions.iter().any(|version| may_be_served(version)) => Fit::Converted,
            _ => Fit::No,
        }
    }
}
