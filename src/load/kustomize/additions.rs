//! The fields that a kustomization sets in its resources, which those need not get right themselves.

use std::sync::Arc;

use crate::document::{Builder, Node, Style, Tree, ValueKind};

/// The objects that an addition applies to. `None` matches any.
#[derive(Clone, Debug, Default)]
pub(super) struct Target {
    kind: Option<String>,
    name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Hop {
    Key(String),
    /// The item of this name. A list that has none gains an item.
    Named(String),
    Index(usize),
    EveryItem,
    /// At any depth, a string that holds this `$(VARIABLE)`.
    Holding(String),
}

#[derive(Clone, Debug)]
pub(super) struct Addition {
    target: Target,
    path: Vec<Hop>,
}

/// What all the kustomizations above a file may add to it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Additions(Vec<Arc<[Addition]>>);

impl FromIterator<Arc<[Addition]>> for Additions {
    fn from_iter<I: IntoIterator<Item = Arc<[Addition]>>>(layers: I) -> Self {
        Self(layers.into_iter().collect())
    }
}

impl Target {
    /// A selector's kind and name may be patterns, which are taken to match anything.
    pub fn selected_by(selector: Node<'_>) -> Self {
        let literal = |text: &&str| !text.is_empty() && !text.contains(['*', '(', '[', '|', '^', '$', '+', '?']);
        let field = |name| selector.str_at(name).filter(literal).map(str::to_owned);
        Self { kind: field("kind"), name: field("name") }
    }

    fn matches(&self, object: Node<'_>) -> bool {
        let name = object.find(&["metadata", "name"]).map_or("", Node::text);
        // An upper layer knows an object by the name that a lower one gave a prefix or a suffix.
        self.kind.as_deref().is_none_or(|kind| object.str_at("kind") == Some(kind))
            && self.name.as_deref().is_none_or(|wanted| wanted.contains(name))
    }

    fn at(&self, path: Vec<Hop>) -> Addition {
        Addition { target: self.clone(), path }
    }
}

const POD_TEMPLATES: [&str; 3] = ["", "spec.template.", "spec.jobTemplate.spec.template."];

/// What `namespace`, `commonLabels`, `labels`, `images`, `replicas` and `vars` set.
pub(super) fn of_transformers(kustomization: Node<'_>) -> Vec<Addition> {
    let has = |name| kustomization.get(name).is_some();
    let labels = || kustomization.get("labels").into_iter().flat_map(Node::items);
    let labels_include = |what| labels().any(|labels| labels.get(what).and_then(Node::as_bool) == Some(true));
    let in_templates = |field: &str| POD_TEMPLATES.map(|template| format!("{template}{field}"));

    let mut paths: Vec<String> = Vec::new();
    if has("namespace") {
        let services = ["webhooks.*.clientConfig", "spec", "spec.conversion.webhook.clientConfig"];
        paths.extend(["metadata.namespace".to_owned(), "subjects.*.namespace".to_owned()]);
        paths.extend(services.map(|holder| format!("{holder}.service.namespace")));
    }
    let selects = has("commonLabels") || labels_include("includeSelectors");
    if selects || labels_include("includeTemplates") {
        paths.extend(in_templates("metadata.labels").into_iter().skip(1));
    }
    paths.extend(selects.then(|| "spec.selector".to_owned()));
    if has("images") {
        paths.extend(["spec.containers.*.image", "spec.initContainers.*.image"].into_iter().flat_map(in_templates));
    }
    let keys = |map: Option<Node<'_>>, field: &str| -> Vec<String> {
        map.into_iter().flat_map(Node::entries).map(|(key, _)| format!("metadata.{field}.[{key}]")).collect()
    };
    paths.extend(
        labels()
            .map(|labels| labels.get("pairs"))
            .chain([kustomization.get("commonLabels")])
            .flat_map(|map| keys(map, "labels")),
    );
    paths.extend(keys(kustomization.get("commonAnnotations"), "annotations"));
    paths.extend(has("replicas").then(|| "spec.replicas".to_owned()));
    let namespaces = Target { kind: Some("Namespace".to_owned()), name: None };
    let variables = kustomization.get("vars").into_iter().flat_map(Node::items).filter_map(|var| var.str_at("name"));
    let variables = variables.map(|name| Target::default().at(vec![Hop::Holding(format!("$({name})"))]));
    let renamed = has("namespace").then(|| namespaces.at(hops("metadata.name", '.')));
    paths.iter().map(|path| Target::default().at(hops(path, '.'))).chain(renamed).chain(variables).collect()
}

/// What a strategic merge patch or a JSON patch sets.
pub(super) fn of_patch(patch: Node<'_>, target: Option<Target>) -> Vec<Addition> {
    let own_name = || patch.find(&["metadata", "name"]).map(|name| name.text().to_owned());
    let target = target.unwrap_or_else(|| Target { kind: patch.str_at("kind").map(str::to_owned), name: own_name() });
    let pointers = patch.items().filter_map(|operation| operation.str_at("path")?.strip_prefix('/'));
    let mut paths: Vec<_> = pointers.map(|pointer| hops(pointer.trim_end_matches("/-"), '/')).collect();
    for (key, value) in patch.entries().filter(|(key, _)| !matches!(*key, "apiVersion" | "kind")) {
        collect_leaves(value, &mut vec![Hop::Key(key.to_owned())], &mut paths);
    }
    let is_identity = |path: &[Hop]| matches!(path, [Hop::Key(a), Hop::Key(b)] if a == "metadata" && b == "name");
    paths.retain(|path| patch.kind() == ValueKind::Array || !is_identity(path));
    paths.into_iter().map(|path| target.at(path)).collect()
}

fn collect_leaves(node: Node<'_>, path: &mut Vec<Hop>, leaves: &mut Vec<Vec<Hop>>) {
    let is_merged_list = node.len() > 0 && node.items().all(|item| item.str_at("name").is_some());
    if node.len() == 0 || !is_merged_list || node.get("$patch").is_some() {
        return leaves.push(path.clone());
    }
    let items = node.items().map(|item| (Hop::Named(item.str_at("name").unwrap_or_default().to_owned()), item));
    let in_item = matches!(path.last(), Some(Hop::Named(_)));
    let fields = node.entries().filter(|(key, _)| !(in_item && *key == "name"));
    for (hop, child) in items.chain(fields.map(|(key, value)| (Hop::Key(key.to_owned()), value))) {
        path.push(hop);
        collect_leaves(child, path, leaves);
        path.pop();
    }
}

pub(super) fn of_replacement(replacement: Node<'_>) -> Vec<Addition> {
    let mut additions = Vec::new();
    for target in replacement.get("targets").into_iter().flat_map(Node::items) {
        let selected = target.get("select").map(Target::selected_by).unwrap_or_default();
        let paths = target.get("fieldPaths").into_iter().flat_map(Node::items).filter_map(Node::as_str);
        additions.extend(paths.map(|path| selected.at(hops(path, '.'))));
    }
    additions
}

/// Reads a JSON pointer or one of kustomize's dotted paths, in which brackets hold a selector or a key with dots.
fn hops(path: &str, separator: char) -> Vec<Hop> {
    let mut in_brackets = false;
    let steps = path.split(|c| {
        in_brackets = c == '[' || (in_brackets && c != ']');
        c == separator && !in_brackets
    });
    let hop = |step: &str| match step.parse() {
        Ok(index) => Hop::Index(index),
        _ if step == "*" || (step.starts_with('[') && step.contains('=')) => Hop::EveryItem,
        _ => Hop::Key(step.trim_matches(['[', ']']).replace("~1", "/").replace("~0", "~")),
    };
    steps.map(hop).collect()
}

impl Additions {
    /// A copy of `object` in which all that the kustomizations set is unknown, if they set anything.
    pub fn complete(&self, object: Node<'_>) -> Option<Tree> {
        let applicable =
            self.0.iter().flat_map(|layer| layer.iter()).filter(|addition| addition.target.matches(object));
        let paths: Vec<_> = applicable.map(|addition| addition.path.as_slice()).collect();
        (!paths.is_empty()).then(|| {
            let mut builder = Builder::derive(object.tree());
            copy(&mut builder, object, &paths);
            builder.finish()
        })
    }
}

fn copy(builder: &mut Builder, node: Node<'_>, paths: &[&[Hop]]) {
    let unknown = |builder: &mut Builder| builder.scalar(ValueKind::Unknown, Style::Plain, "", node.span());
    if paths.is_empty() {
        return builder.copy(node, None);
    }
    let is_set = |path: &&[Hop]| match path {
        [] => true,
        [Hop::Holding(variable)] => node.text().contains(variable),
        _ => !node.is_collection(),
    };
    if paths.iter().any(is_set) {
        return unknown(builder);
    } else if !node.is_collection() {
        return builder.copy(node, None);
    }
    let below = |takes: &dyn Fn(&Hop) -> bool| -> Vec<&[Hop]> {
        let rest = paths.iter().filter_map(|&path| match path {
            [Hop::Holding(_)] => Some(path),
            [hop, rest @ ..] if takes(hop) => Some(rest),
            _ => None,
        });
        rest.collect()
    };
    builder.open(node.kind(), node.span());
    for (index, item) in node.items().enumerate() {
        let takes = |hop: &Hop| match hop {
            Hop::Named(name) => item.str_at("name") == Some(name),
            other => *other == Hop::EveryItem || *other == Hop::Index(index),
        };
        copy(builder, item, &below(&takes));
    }
    for (key, value) in node.pairs() {
        builder.copy(key, None);
        copy(builder, value, &below(&|hop| matches!(hop, Hop::Key(name) if name == key.text())));
    }
    for hop in paths.iter().filter_map(|path| path.first()) {
        match (hop, node.kind()) {
            (Hop::Key(key), ValueKind::Object) if node.get(key).is_none() => {
                builder.scalar(ValueKind::String, Style::Plain, key, node.span());
                unknown(builder);
            }
            (Hop::Named(name), ValueKind::Array) if node.items().all(|item| item.str_at("name") != Some(name)) => {
                unknown(builder);
            }
            (Hop::Index(index), ValueKind::Array) if *index >= node.len() => unknown(builder),
            _ => {}
        }
    }
    builder.close();
}
