//! How Kubernetes' own admission says what it is about: `matchConstraints`, `matchResources` and a webhook's `rules`.

use super::matcher::{Decision, Doubt, Matcher};
use super::review::Attributes;
use crate::document::Node;
use crate::model::bundled;
use crate::rules::labels;
use crate::rules::read::{self, Read, field, list};

#[derive(Clone)]
pub(super) struct ResourceRule {
    operations: Vec<Box<str>>,
    groups: Vec<Box<str>>,
    versions: Vec<Box<str>>,
    resources: Vec<Box<str>>,
    names: Vec<Box<str>>,
    namespaced: Option<bool>,
    /// `matchPolicy: Exact`.
    is_exact: bool,
}

/// Reads `matchConstraints` or `matchResources`.
pub(super) fn match_resources(node: Node<'_>) -> Read<Matcher> {
    let keys = ["namespaceSelector", "objectSelector", "resourceRules", "excludeResourceRules", "matchPolicy"];
    read::only_keys(node, "a match", &keys)?;
    let included = rules(node, "resourceRules")?;
    let included = if included.is_empty() { Matcher::ALWAYS } else { Matcher::Any(included) };
    // An exclusion of another version excludes this one too.
    let excluded = list(node, "excludeResourceRules", |rule| ResourceRule::read(rule, node))?;
    let excluded = excluded.into_iter().map(|rule| Matcher::Resource(rule.in_any_version()));
    Ok(Matcher::All(vec![included, Matcher::Any(excluded.collect()).negated(), selectors(node)?]))
}

/// The list of resource rules under `key`.
pub(super) fn rules(holder: Node<'_>, key: &str) -> Read<Vec<Matcher>> {
    list(holder, key, |rule| ResourceRule::read(rule, holder).map(Matcher::Resource))
}

/// `objectSelector` and `namespaceSelector`.
pub(super) fn selectors(holder: Node<'_>) -> Read<Matcher> {
    let objects = field(holder, "objectSelector", labels::read)?.map(Matcher::Labels);
    let namespaces = field(holder, "namespaceSelector", labels::read)?.map(Matcher::NamespaceLabels);
    Ok(Matcher::All(objects.into_iter().chain(namespaces).collect()))
}

impl ResourceRule {
    fn read(node: Node<'_>, holder: Node<'_>) -> Read<Self> {
        const WHAT: &str = "a resource rule";
        read::only_keys(
            node,
            WHAT,
            &["operations", "apiGroups", "apiVersions", "resources", "resourceNames", "scope"],
        )?;
        let text = |item| Ok(read::text(item)?.into());
        let texts = |key| read::several(read::required(node, WHAT, key)?, text);
        let scopes = [("*", None), ("Cluster", Some(false)), ("Namespaced", Some(true))];
        let policy =
            field(holder, "matchPolicy", |word| read::choice(word, &[("Exact", true), ("Equivalent", false)]))?;
        Ok(Self {
            operations: read::several(read::required(node, WHAT, "operations")?, operation)?,
            groups: texts("apiGroups")?,
            versions: texts("apiVersions")?,
            resources: texts("resources")?,
            names: list(node, "resourceNames", text)?,
            namespaced: field(node, "scope", |word| read::choice(word, &scopes))?.flatten(),
            is_exact: policy.unwrap_or(false),
        })
    }

    fn in_any_version(self) -> Self {
        if self.is_exact { self } else { Self { versions: vec!["*".into()], ..self } }
    }

    pub fn decide(&self, request: &Attributes) -> Decision {
        let is = |written: &str, name: &str| written == "*" || written == name;
        let has = |written: &[Box<str>], name| written.iter().any(|written| is(written, name));
        let names_resource = |written: &str| is(written.strip_suffix("/*").unwrap_or(written), &request.resource);
        let is_about = self.resources.iter().any(|written| names_resource(written))
            && has(&self.operations, request.operation)
            && has(&self.groups, request.group())
            && self.namespaced.is_none_or(|namespaced| namespaced == request.namespace.is_some())
            && (self.names.is_empty() || self.names.iter().any(|name| Some(&**name) == request.name.as_deref()));
        let built_in = |version: &str| {
            let api_version = format!("{}/{version}", request.group());
            bundled::resource(request.release, api_version.trim_start_matches('/'), &request.kind)
        };
        let may_be_served =
            |version| built_in(version).map_or(built_in(request.version()).is_none(), |other| other.on_by_default);
        match is_about {
            true if has(&self.versions, request.version()) => Ok(true),
            true if !self.is_exact && self.versions.iter().any(|version| may_be_served(version)) => {
                Err(Doubt::Conversion)
            }
            _ => Ok(false),
        }
    }
}

pub(super) fn operation(word: Node<'_>) -> Read<Box<str>> {
    read::choice(word, &["*", "CREATE", "UPDATE", "DELETE", "CONNECT"].map(|word| (word, word))).map(Box::from)
}
