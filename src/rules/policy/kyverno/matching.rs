//! The `match` and `exclude` of a rule or of an exception.

use super::autogen::{Controllers, is_pod};
use crate::document::Node;
use crate::rules::labels;
use crate::rules::policy::matcher::{Attribute, Matcher};
use crate::rules::policy::resource_rule::operation;
use crate::rules::read::{self, Read, field, list};
use crate::rules::wildcard::Wildcards;
use crate::selector::{Operator, Requirement};

const REQUESTERS: [&str; 3] = ["subjects", "roles", "clusterRoles"];

/// The filters of a block: those under `any` and `all`, and in the old form the block itself.
pub(super) fn filters(block: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    ["any", "all"].into_iter().filter_map(move |key| block.get(key)).flat_map(Node::items).chain([block])
}

/// With `controllers`, those stand in for Pods, and no other kind matches. An empty block matches nothing.
pub(super) fn block(node: Node<'_>, controllers: Option<&Controllers>) -> Read<Matcher> {
    read::only_keys(node, "a match", &["any", "all", "resources", "subjects", "roles", "clusterRoles"])?;
    let each = |key| {
        list(node, key, |item| {
            read::only_keys(item, "a filter", &["resources", "subjects", "roles", "clusterRoles"])?;
            filter(item, controllers)
        })
    };
    Ok(match (each("any")?, each("all")?) {
        (any, _) if !any.is_empty() => Matcher::Any(any),
        (_, all) if !all.is_empty() => Matcher::All(all),
        _ => filter(node, controllers)?,
    })
}

fn filter(node: Node<'_>, controllers: Option<&Controllers>) -> Read<Matcher> {
    let names_requester = REQUESTERS.iter().any(|key| node.get(key).is_some_and(|list| list.len() > 0));
    let mut parts = field(node, "resources", |it| resources(it, controllers))?.unwrap_or_default();
    parts.extend(names_requester.then_some(Matcher::Requester));
    Ok(if parts.is_empty() { Matcher::ALWAYS.negated() } else { Matcher::All(parts) })
}

fn resources(node: Node<'_>, controllers: Option<&Controllers>) -> Read<Vec<Matcher>> {
    const KEYS: [&str; 8] =
        ["kinds", "name", "names", "namespaces", "annotations", "selector", "namespaceSelector", "operations"];
    read::only_keys(node, "`resources`", &KEYS)?;
    let kinds = list(node, "kinds", |name| match controllers {
        Some(controllers) if is_pod(name) => Ok(controllers.matcher()),
        Some(_) => Ok(Matcher::ALWAYS.negated()),
        None => read::text(name).map(kind),
    })?;
    let mut parts = Vec::from_iter((!kinds.is_empty()).then_some(Matcher::Any(kinds)));
    let mut add = |attribute, patterns: Vec<Box<str>>| {
        parts.extend((!patterns.is_empty()).then(|| Matcher::attribute(attribute, patterns)));
    };
    let texts = |key| list(node, key, |item| read::text(item).map(Box::from));
    add(Attribute::Name, read::optional_text(node, "name")?.map(Box::from).into_iter().collect());
    add(Attribute::Name, texts("names")?);
    add(Attribute::Namespace, texts("namespaces")?);
    add(Attribute::Operation, list(node, "operations", operation)?);
    let annotations = field(node, "annotations", read::entries)?.into_iter().flatten();
    parts.extend(annotations.map(|(key, value)| entry("annotations", key, value.text())));
    parts.extend(field(node, "selector", selector)?);
    parts.extend(field(node, "namespaceSelector", labels::read)?.map(Matcher::NamespaceLabels));
    Ok(parts)
}

/// `Kind`, `version/Kind` or `group/version/Kind`. A manifest is never a request for a subresource.
fn kind(text: &str) -> Matcher {
    let is_version =
        |word: &str| word == "*" || word.strip_prefix('v').is_some_and(|it| it.starts_with(char::is_numeric));
    let (group, version, kind) = match text.split('/').collect::<Vec<_>>()[..] {
        [kind] | [kind @ "*", "*"] => ("*", "*", kind),
        [version, kind] if is_version(version) && !kind.starts_with(char::is_lowercase) => ("*", version, kind),
        [group, version, kind] if is_version(version) => (group, version, kind),
        _ => return Matcher::ALWAYS.negated(),
    };
    let parts = [(Attribute::Kind, kind), (Attribute::Version, version), (Attribute::Group, group)];
    Matcher::All(parts.map(|(attribute, pattern)| Matcher::attribute(attribute, [pattern])).into())
}

fn entry(map: &'static str, key: &str, value: &str) -> Matcher {
    Matcher::Entry { map, key: Wildcards(vec![key.into()]), value: Wildcards(vec![value.into()]) }
}

/// The keys and values of `matchLabels` may have wildcards.
fn selector(node: Node<'_>) -> Read<Matcher> {
    let mut selector = labels::read(node)?;
    let is_wild = |it: &mut Requirement| {
        it.operator == Operator::In && it.values.iter().chain([&it.key]).any(|text| text.contains(['*', '?']))
    };
    let wild = selector.0.extract_if(.., is_wild).map(|Requirement { key, values, .. }| Matcher::Entry {
        map: "labels",
        key: Wildcards(vec![key]),
        value: Wildcards(values),
    });
    let mut parts: Vec<_> = wild.collect();
    parts.push(Matcher::Labels(selector));
    Ok(Matcher::All(parts))
}
