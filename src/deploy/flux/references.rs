//! What only a whole cluster tells: references that lead nowhere or in a circle, and objects with no namespace.

use foldhash::{HashMap, HashSet};

use super::source::is_bootstrap;
use crate::deploy::inventory::{Inventory, Reference};
use crate::deploy::object::{items_at, kind_of, name_of, namespace_of, origin_of_name, settled, text_at};
use crate::document::Value;
use crate::finding::{Finding, Region, rules};
use crate::model::bundled;
use crate::version::KubernetesVersion;
use crate::wording::{did_you_mean, quote};

/// A Kustomization of the folder `apps` whose `spec` ends with this.
macro_rules! example {
    ($spec:literal, $manifest:literal) => {
        concat!(
            "//- apps.yaml\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n",
            "metadata: {name: apps, namespace: flux-system}\nspec:\n  interval: 10m\n  prune: true\n  path: ./apps\n",
            "  sourceRef: {kind: GitRepository, name: flux-system}\n",
            $spec,
            "//- apps/shop.yaml\napiVersion: v1\nmetadata: {name: shop}\n",
            $manifest,
        )
    };
}

rules! {
    /// Flux Kustomizations or HelmReleases that depend on each other in a circle never become ready.
    DEPENDENCY_CIRCLE = Error("dependency-circle", 2, example!("  dependsOn: [{name: apps}]\n", "kind: Namespace\n"));
    /// A `dependsOn`, `sourceRef` or `chartRef` names an object that the repository deploys to the same cluster. Flux
    /// waits for it for ever, unless something else makes it.
    FLUX_REFERENCE = Warning("flux-reference", 2, example!("  dependsOn: [{name: base}]\n", "kind: Namespace\n"));
    /// Flux has no default namespace. An object of a namespaced kind gets one from its own metadata, from a
    /// kustomization or from `targetNamespace`.
    NO_NAMESPACE = Error("no-namespace", 2, example!("", "kind: ServiceAccount\n"));
}

/// All that is reached from one root.
pub(in crate::deploy) struct Cluster<'a> {
    pub inventory: &'a Inventory,
    /// What the files hold as they lie, unless the root is known to reach all that the cluster has.
    pub written: Option<&'a Inventory>,
    /// The root has Kustomizations, which would give each object its namespace.
    pub has_kustomizations: bool,
    pub version: KubernetesVersion,
}

impl Cluster<'_> {
    /// A warning for each reference of a Kustomization or a HelmRelease that names nothing.
    pub fn dangling(&self, declaration: &Value, namespace: &str) -> Vec<Finding> {
        let sources = [&["spec", "sourceRef"][..], &["spec", "chartRef"], &["spec", "chart", "spec", "sourceRef"]];
        let sources = sources.into_iter().filter_map(|keys| declaration.find(keys));
        let warning = |written: &Value| {
            let reference = Reference::read(written, kind_of(declaration), namespace)?;
            let name = written.get("name").filter(|name| settled(name).is_some() && !self.may_have(&reference))?;
            Some(self.warning(&reference).at_origin(name.origin()))
        };
        items_at(declaration, &["spec", "dependsOn"]).iter().chain(sources).filter_map(warning).collect()
    }

    fn may_have(&self, reference: &Reference) -> bool {
        let is_written = |written: &Inventory| match self.has_kustomizations {
            true => written.find_exactly(reference).is_some(),
            false => written.find(reference).is_some(),
        };
        // Controllers make these.
        is_bootstrap(reference)
            || reference.kind == "ExternalArtifact"
            || reference.namespace.contains('$')
            || self.inventory.find(reference).is_some()
            || self.written.is_some_and(is_written)
    }

    fn warning(&self, reference: &Reference) -> Finding {
        let Reference { kind, namespace, name } = reference;
        let full_name = if namespace.is_empty() { name.clone() } else { format!("{namespace}/{name}") };
        let message = format!("the repository deploys no {kind} {} to this cluster", quote(&full_name));
        let help = match self.inventory.namesakes(reference).next() {
            Some((other, _)) => {
                Some(format!("there is one in another namespace: add {}", quote(&format!("namespace: {other}"))))
            }
            None => did_you_mean(name, self.inventory.names_of(kind)),
        };
        Finding { help, ..Finding::new(&FLUX_REFERENCE, message) }
    }

    /// An error for each of a Kustomization's objects that needs a namespace and has none.
    pub fn without_namespace(&self, objects: &[Value], kustomization: &Value) -> Vec<Finding> {
        let needs_one = |object: &&Value| {
            let built_in =
                bundled::resource(self.version, object.str_at("apiVersion").unwrap_or_default(), kind_of(object));
            let is_namespaced = built_in.map(|it| it.namespaced).or_else(|| self.inventory.is_namespaced(object));
            is_namespaced.unwrap_or_else(|| super::is_own_object(object))
        };
        let is_applied = |object: &&Value| {
            let annotation = |name| text_at(object, &["metadata", "annotations", name]).map(str::to_lowercase);
            annotation("kustomize.toolkit.fluxcd.io/ssa").is_none_or(|policy| policy != "ignore")
        };
        let error = |object: &Value| {
            Finding::new(&NO_NAMESPACE, format!("this {} gets no namespace, and Flux has no default", kind_of(object)))
                .with_help("set `metadata.namespace`, the kustomization's `namespace`, or `targetNamespace`")
                .with_related_region(Region::of_origin(origin_of_name(kustomization)), "this has no `targetNamespace`")
                .at_origin(origin_of_name(object))
        };
        let lacks_one = |object: &&Value| !name_of(object).is_empty() && namespace_of(object).is_none();
        objects.iter().filter(lacks_one).filter(needs_one).filter(is_applied).map(error).collect()
    }

    /// An error for each dependency that lies on a circle, with the index of its declaration.
    pub fn circles(declarations: &[(usize, &Value, &str)]) -> Vec<(usize, Finding)> {
        let own = |&(_, object, namespace): &(usize, &Value, &str)| {
            Reference::new(kind_of(object), namespace, name_of(object))
        };
        let places: HashMap<_, _> = declarations.iter().map(own).zip(0..).collect();
        let edges = |&(_, object, namespace): &(usize, &Value, &str)| -> Vec<(usize, Value)> {
            let edge = |it: &Value| {
                Some((*places.get(&Reference::read(it, kind_of(object), namespace)?)?, it.get("name")?.clone()))
            };
            items_at(object, &["spec", "dependsOn"]).iter().filter_map(edge).collect()
        };
        let edges: Vec<_> = declarations.iter().map(edges).collect();
        let mut findings = Vec::new();
        for circle in find_circles(&edges) {
            let names: Vec<_> =
                circle.iter().chain(circle.first()).map(|&it| quote(name_of(declarations[it].1))).collect();
            let message =
                format!("these wait for each other for ever: {}", crate::wording::shortened(&names.join(" → "), 300));
            for (&from, &to) in circle.iter().zip(circle.iter().cycle().skip(1)) {
                let names = edges[from].iter().filter(|&&(other, _)| other == to);
                let error =
                    |(_, name): &(usize, Value)| Finding::new(&DEPENDENCY_CIRCLE, &message).at_origin(name.origin());
                findings.extend(names.map(|edge| (declarations[from].0, error(edge))));
            }
        }
        findings
    }
}

/// Circles that share no node, at least one for each knot.
fn find_circles<T>(edges: &[Vec<(usize, T)>]) -> Vec<Vec<usize>> {
    let (mut circles, mut seen) = (Vec::new(), HashSet::default());
    for start in 0..edges.len() {
        // The way from `start`, with how many edges of each node were followed, and each node's place on it.
        let (mut way, mut places) = (Vec::new(), HashMap::default());
        let mut next = Some(start);
        loop {
            match next.map(|node| (node, places.get(&node).copied())) {
                Some((_, Some(place))) => {
                    let circle: Vec<usize> = way[place..].iter().map(|&(node, _)| node).collect();
                    places.clear();
                    circles.push(circle);
                }
                Some((node, None)) if seen.insert(node) => {
                    places.insert(node, way.len());
                    way.push((node, 0));
                }
                _ => {}
            }
            let Some((node, followed)) = way.last_mut() else { break };
            next = edges[*node].get(*followed).map(|&(to, _)| to);
            *followed += 1;
            if next.is_none() {
                places.remove(node);
                way.pop();
            }
        }
    }
    circles
}
