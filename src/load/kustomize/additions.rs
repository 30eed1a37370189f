//! The fields that a kustomization sets in its resources, which those need not get right themselves.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::document::{Builder, Node, Style, Tree, ValueKind};

/// The objects that an addition applies to. `None` matches any.
#[derive(Clone, Debug, Default)]
pub(super) struct Target {
    kind: Option<String>,
    name: Option<String>,
}

#[derive(Clone, Debug)]
enum Hop {
    Key(Arc<str>),
    /// The item of this name. A list that has none gains an item.
    Named(Arc<str>),
    Index(usize),
    EveryItem,
}

#[derive(Debug)]
pub(super) struct Addition {
    target: Target,
    paths: Vec<Vec<Hop>>,
}

/// One use of some additions. Those of a file are shared by all that name it.
#[derive(Debug)]
pub(super) struct Use {
    pub additions: Arc<[Addition]>,
    /// Replaces their own targets.
    pub target: Option<Target>,
}

/// What all the kustomizations above a file may add to it.
#[derive(Clone, Debug)]
pub(crate) struct Additions {
    pub(super) layers: Vec<Arc<[Use]>>,
    /// The names of `vars`, which hold throughout a build.
    pub(super) variables: Arc<HashSet<String>>,
}

impl From<Vec<Addition>> for Use {
    fn from(additions: Vec<Addition>) -> Self {
        Self { additions: additions.into(), target: None }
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

    fn at(self, paths: impl IntoIterator<Item = impl AsRef<str>>) -> Addition {
        Addition { target: self, paths: paths.into_iter().map(|path| hops(path.as_ref(), '.')).collect() }
    }
}

const POD_TEMPLATES: [&str; 3] = ["", "spec.template.", "spec.jobTemplate.spec.template."];

/// What setting the namespace sets.
pub(super) fn of_namespace() -> Vec<Addition> {
    let holders = [
        "metadata",
        "subjects.*",
        "webhooks.*.clientConfig.service",
        "spec.service",
        "spec.conversion.webhook.clientConfig.service",
    ];
    let namespaces = Target { kind: Some("Namespace".to_owned()), name: None };
    vec![Target::default().at(holders.map(|holder| format!("{holder}.namespace"))), namespaces.at(["metadata.name"])]
}

/// What `namespace`, `commonLabels`, `labels`, `images` and `replicas` set.
pub(super) fn of_transformers(kustomization: Node<'_>) -> Vec<Addition> {
    let has = |name| kustomization.get(name).is_some();
    let labels = || kustomization.get("labels").into_iter().flat_map(Node::items);
    let labels_include = |what| labels().any(|labels| labels.get(what).and_then(Node::as_bool) == Some(true));
    let in_templates = |field: &str| POD_TEMPLATES.map(|template| format!("{template}{field}"));

    let mut paths: Vec<String> = Vec::new();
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
    let mut additions = if has("namespace") { of_namespace() } else { Vec::new() };
    additions.push(Target::default().at(paths));
    additions
}

/// What a strategic merge patch or a JSON patch sets.
pub(super) fn of_patch(patch: Node<'_>) -> Addition {
    let name = patch.find(&["metadata", "name"]).map(|name| name.text().to_owned());
    let target = Target { kind: patch.str_at("kind").map(str::to_owned), name };
    let pointers = patch.items().filter_map(|operation| operation.str_at("path")?.strip_prefix('/'));
    let mut paths: Vec<_> = pointers.map(|pointer| hops(pointer.trim_end_matches("/-"), '/')).collect();
    for (key, value) in patch.entries().filter(|(key, _)| !matches!(*key, "apiVersion" | "kind")) {
        collect_leaves(value, &mut vec![Hop::Key(key.into())], &mut paths);
    }
    let is_identity = |path: &[Hop]| matches!(path, [Hop::Key(a), Hop::Key(b)] if &**a == "metadata" && &**b == "name");
    paths.retain(|path| patch.kind() == ValueKind::Array || !is_identity(path));
    Addition { target, paths }
}

fn collect_leaves(node: Node<'_>, path: &mut Vec<Hop>, leaves: &mut Vec<Vec<Hop>>) {
    let is_merged_list = node.len() > 0 && node.items().all(|item| item.str_at("name").is_some());
    if node.len() == 0 || !is_merged_list || node.get("$patch").is_some() {
        return leaves.push(path.clone());
    }
    let items = node.items().map(|item| (Hop::Named(item.str_at("name").unwrap_or_default().into()), item));
    let in_item = matches!(path.last(), Some(Hop::Named(_)));
    let fields = node.entries().filter(|(key, _)| !(in_item && *key == "name"));
    for (hop, child) in items.chain(fields.map(|(key, value)| (Hop::Key(key.into()), value))) {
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
        additions.push(selected.at(paths));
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
        _ => Hop::Key(step.trim_matches(['[', ']']).replace("~1", "/").replace("~0", "~").into()),
    };
    steps.map(hop).collect()
}

impl Additions {
    /// A copy of `object` in which all that the kustomizations set is unknown, if they set anything.
    pub fn complete(&self, object: Node<'_>) -> Option<Tree> {
        let mut paths = Vec::new();
        let mut seen = HashSet::default();
        for Use { additions, target } in self.layers.iter().flat_map(|layer| layer.iter()) {
            if target.as_ref().is_none_or(|target| target.matches(object))
                && seen.insert((additions.as_ptr(), target.is_some()))
            {
                let applicable =
                    additions.iter().filter(|addition| target.is_some() || addition.target.matches(object));
                paths.extend(applicable.flat_map(|addition| &addition.paths).map(Vec::as_slice));
            }
        }
        (!paths.is_empty() || self.has_variable(object)).then(|| {
            let mut builder = Builder::derive(object.tree());
            self.copy(&mut builder, object, &paths);
            builder.finish()
        })
    }

    /// Whether some string within `node` holds a `$(VARIABLE)`.
    fn has_variable(&self, node: Node<'_>) -> bool {
        let is_known = |rest: &str| rest.split_once(')').is_some_and(|(name, _)| self.variables.contains(name));
        !self.variables.is_empty() && node.descendants().any(|inner| inner.text().split("$(").skip(1).any(is_known))
    }

    fn copy(&self, builder: &mut Builder, node: Node<'_>, paths: &[&[Hop]]) {
        let unknown = |builder: &mut Builder| builder.scalar(ValueKind::Unknown, Style::Plain, "", node.span());
        if paths.is_empty() && !self.has_variable(node) {
            return builder.copy(node, None);
        } else if !node.is_collection() || paths.iter().any(|path| path.is_empty()) {
            return unknown(builder);
        }
        let Branches { mut keys, named, indices, every_item } = Branches::of(paths);
        builder.open(node.kind(), node.span());
        if node.kind() == ValueKind::Object {
            for (key, value) in node.pairs() {
                builder.copy(key, None);
                self.copy(builder, value, &keys.remove(key.text()).unwrap_or_default());
            }
            for key in keys.into_keys() {
                builder.scalar(ValueKind::String, Style::Plain, key, node.span());
                unknown(builder);
            }
        } else {
            for (index, item) in node.items().enumerate() {
                let own = [item.str_at("name").and_then(|name| named.get(name)), indices.get(&index)];
                let below: Vec<_> = own.into_iter().flatten().flatten().chain(&every_item).copied().collect();
                self.copy(builder, item, &below);
            }
            let names: HashSet<_> = node.items().filter_map(|item| item.str_at("name")).collect();
            named.keys().filter(|name| !names.contains(*name)).for_each(|_| unknown(builder));
            indices.range(node.len()..).for_each(|_| unknown(builder));
        }
        builder.close();
    }
}

/// The rests of some paths, by their first hops.
#[derive(Default)]
struct Branches<'p> {
    keys: BTreeMap<&'p str, Vec<&'p [Hop]>>,
    named: HashMap<&'p str, Vec<&'p [Hop]>>,
    indices: BTreeMap<usize, Vec<&'p [Hop]>>,
    every_item: Vec<&'p [Hop]>,
}

impl<'p> Branches<'p> {
    fn of(paths: &[&'p [Hop]]) -> Self {
        let mut branches = Self::default();
        for (hop, rest) in paths.iter().filter_map(|path| path.split_first()) {
            match hop {
                Hop::Key(key) => branches.keys.entry(key).or_default(),
                Hop::Named(name) => branches.named.entry(name).or_default(),
                Hop::Index(index) => branches.indices.entry(*index).or_default(),
                Hop::EveryItem => &mut branches.every_item,
            }
            .push(rest);
        }
        branches
    }
}
