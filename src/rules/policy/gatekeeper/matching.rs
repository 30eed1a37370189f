//! A constraint's `match`, and the namespaces that Gatekeeper leaves alone.

use crate::document::Node;
use crate::rules::labels;
use crate::rules::policy::catalog::Declaration;
use crate::rules::policy::matcher::{Attribute, Matcher};
use crate::rules::read::{self, Read, field, list};

/// Reads the `match` of a constraint's or a mutator's `spec`.
pub(in crate::rules::policy) fn matcher(spec: Node<'_>) -> Read<Matcher> {
    const KEYS: [&str; 8] =
        ["kinds", "scope", "namespaces", "excludedNamespaces", "labelSelector", "namespaceSelector", "name", "source"];
    let Some(node) = field(spec, "match", Ok)? else { return Ok(Matcher::ALWAYS) };
    read::only_keys(node, "`match`", &KEYS)?;
    let mut parts = Vec::new();
    let kinds = list(node, "kinds", kinds)?;
    parts.extend((!kinds.is_empty()).then_some(Matcher::Any(kinds)));
    let scopes = [("*", None), ("Cluster", Some(false)), ("Namespaced", Some(true))];
    let scope = field(node, "scope", |word| read::choice(word, &scopes))?.flatten();
    parts.extend(scope.map(|namespaced| if namespaced { Matcher::Namespaced } else { Matcher::Namespaced.negated() }));
    // A list of namespaces says nothing about an object that is in none.
    let homeless = Matcher::attribute(Attribute::Namespace, ["*"]).negated();
    parts
        .push(Matcher::Any(vec![homeless, Matcher::attribute(Attribute::Namespace, read::texts(node, "namespaces")?)]));
    parts.push(in_one_of(read::texts(node, "excludedNamespaces")?).negated());
    parts.extend(field(node, "labelSelector", labels::read)?.map(Matcher::Labels));
    parts.extend(field(node, "namespaceSelector", labels::read)?.map(Matcher::NamespaceLabels));
    parts.push(Matcher::attribute(Attribute::Name, read::optional_text(node, "name")?));
    let sources = [("All", false), ("Original", false), ("Generated", true)];
    let is_for_generated = field(node, "source", |word| read::choice(word, &sources))? == Some(true);
    parts.extend(is_for_generated.then(|| Matcher::ALWAYS.negated()));
    Ok(Matcher::All(parts))
}

fn kinds(entry: Node<'_>) -> Read<Matcher> {
    read::only_keys(entry, "an item of `kinds`", &["apiGroups", "kinds"])?;
    let groups = Matcher::attribute(Attribute::Group, read::texts(entry, "apiGroups")?);
    Ok(Matcher::All(vec![groups, Matcher::attribute(Attribute::Kind, read::texts(entry, "kinds")?)]))
}

fn in_one_of(namespaces: Vec<&str>) -> Matcher {
    Matcher::Any(namespaces.into_iter().map(|name| Matcher::attribute(Attribute::Namespace, [name])).collect())
}

/// The requests that no constraint sees: for Gatekeeper's own objects, and in namespaces that its Config excludes.
pub(super) fn exempt(configs: &[Declaration<'_>]) -> Matcher {
    let entries = configs.iter().filter_map(|config| config.node.find(&["spec", "match"])).flat_map(Node::items);
    let texts = |entry, key| read::texts(entry, key).unwrap_or_default();
    let of_admission =
        entries.filter(|entry| texts(*entry, "processes").iter().any(|it| matches!(*it, "*" | "webhook")));
    let namespaces = of_admission.flat_map(|entry| texts(entry, "excludedNamespaces"));
    Matcher::Any(vec![in_one_of(namespaces.collect()), Matcher::attribute(Attribute::Group, ["*.gatekeeper.sh"])])
}
