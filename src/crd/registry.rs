//! The CRDs that a run knows, by group and kind.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::examples::crd;
use super::resource::{CustomKind, VersionSchema};
use super::site::Site;
use crate::document::{FileName, Node, NodeId, Tree};
use crate::finding::{Finding, rules};
use crate::wording::{printable, quote};

rules! {
    /// Two CRDs define the same kind in different ways. A custom resource is checked against the one from `--crd`, or
    /// else against the nearer one; in a cluster, whichever is applied last wins.
    CRD_CONFLICT = Warning("crd-conflict", 1, concat!(crd!("{type: object}"), "---\n", crd!("{type: string}")));
    /// Two CRDs for this kind are equally near to the object, and they disagree on it. Remove one, or name the one that
    /// the cluster has with `--crd`.
    AMBIGUOUS_CRD = Error("ambiguous-crd", 1, concat!(
        crd!("{type: object}"), "---\n", crd!("{type: string}"),
        "---\napiVersion: example.com/v1\nkind: Widget\nmetadata: {name: small}\nspec: large\n"));
}

/// How many versions of a kind, and how many kinds of a group, count for a suggestion.
const MOST_SUGGESTED: usize = 32;
const MOST_SIBLINGS: usize = 300;
/// How many different CRDs for one kind, and how many places of each, are told apart.
const MOST_VARIANTS: usize = 64;
const MOST_SITES: usize = 1000;

#[derive(Default)]
pub(crate) struct Definitions {
    by_group: HashMap<Box<str>, Group>,
}

#[derive(Default)]
struct Group {
    /// The variants of each kind, in the order in which they were added.
    kinds: Vec<Vec<Variant>>,
    by_kind: HashMap<Box<str>, usize>,
}

/// CRDs that come to the same verdicts.
struct Variant {
    definition: Arc<Definition>,
    sites: Vec<Site>,
}

/// Making one reads only its names. Each version is compiled when a custom resource first needs it.
pub(crate) struct Definition {
    tree: Arc<Tree>,
    spec: NodeId,
    /// No other in this process has it.
    id: u64,
    group: Box<str>,
    kind: Box<str>,
    /// Its plural, singular and short names.
    pub aliases: Box<[Box<str>]>,
    /// Each item of `spec.versions`.
    versions: Box<[(NodeId, OnceLock<Option<VersionSchema>>)]>,
    /// The place of each among them, by its name.
    places: HashMap<Box<str>, usize>,
    served: Box<[String]>,
    essence: OnceLock<u64>,
}

impl Definitions {
    pub fn is_empty(&self) -> bool {
        self.by_group.is_empty()
    }

    /// Adds the CRD at node `id`, of no place in particular.
    pub fn add(&mut self, tree: Arc<Tree>, id: NodeId) -> Option<Finding> {
        self.insert(Arc::new(Definition::new(tree, id)?), Site::default())
    }

    /// Returns a warning, placed in `definition`, if it differs from an earlier one that it may meet.
    ///
    /// Between CRDs that have no place, nothing is nearer, so the first stays.
    pub fn insert(&mut self, definition: Arc<Definition>, site: Site) -> Option<Finding> {
        let group = self.by_group.entry(definition.group.clone()).or_default();
        let place = *group.by_kind.entry(definition.kind.clone()).or_insert(group.kinds.len());
        group.kinds.resize_with(group.kinds.len().max(place + 1), Vec::new);
        let variants = &mut group.kinds[place];
        let rival = variants.iter().find(|it| !it.definition.agrees_with(&definition) && it.may_meet(&site));
        let conflict = rival.map(|rival| rival.definition.conflict(&definition, "each object gets the nearer one"));
        let has_room = variants.is_empty() || (variants.len() < MOST_VARIANTS && site != Site::default());
        match variants.iter_mut().find(|variant| variant.definition.agrees_with(&definition)) {
            Some(same) => same.sites.extend((same.sites.len() < MOST_SITES).then_some(site)),
            None => variants.extend(has_room.then(|| Variant { definition, sites: vec![site] })),
        }
        conflict
    }

    /// The kind as its first CRD has it. That CRD may still not serve this version.
    pub fn get<'d>(&'d self, api_version: &str, kind: &str) -> Option<CustomKind<'d>> {
        Some(self.variants(api_version.split_once('/')?.0, kind).first()?.definition.kind_in(api_version))
    }

    /// The first CRD here for the same kind as `other`.
    pub fn defines_kind_of(&self, other: &Definition) -> Option<&Definition> {
        self.variants(&other.group, &other.kind).first().map(|variant| &*variant.definition)
    }

    /// The CRDs for a kind that are nearest to `site`. No two of them agree.
    pub fn nearest(&self, api_version: &str, kind: &str, site: &Site) -> Vec<&Definition> {
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        let mut variants: Vec<_> = self.variants(group, kind).iter().filter(|it| it.may_meet(site)).collect();
        if variants.len() > 1 {
            let nearness =
                |it: &Variant| it.sites.iter().filter(|own| own.may_meet(site)).map(|own| own.nearness(site)).max();
            let best = variants.iter().map(|variant| nearness(variant)).max().flatten();
            variants.retain(|variant| nearness(variant) == best);
        }
        variants.into_iter().map(|variant| &*variant.definition).collect()
    }

    /// Each served `apiVersion` and `kind`, in no useful order.
    pub fn kinds(&self) -> impl Iterator<Item = (&str, &str)> {
        self.all().flat_map(|variant| variant.definition.kinds())
    }

    /// The served `apiVersion`s and `kind`s of the same group, as candidates for what an object at `site` meant.
    pub fn kinds_beside<'d>(&'d self, api_version: &str, site: Option<&Site>) -> Vec<(&'d str, &'d str)> {
        let group = self.by_group.get(api_version.split('/').next().unwrap_or(api_version));
        let siblings = group.into_iter().flat_map(|group| group.kinds.iter().flatten().take(MOST_SIBLINGS));
        siblings.filter(|it| site.is_none_or(|site| it.may_meet(site))).flat_map(|it| it.definition.kinds()).collect()
    }

    /// The same for as long as the same CRDs are here.
    pub fn digest(&self) -> u64 {
        self.all().map(|variant| FixedState::default().hash_one(variant.definition.id)).fold(0, u64::wrapping_add)
    }

    fn all(&self) -> impl Iterator<Item = &Variant> {
        self.by_group.values().flat_map(|group| &group.kinds).flatten()
    }

    fn variants(&self, group: &str, kind: &str) -> &[Variant] {
        let group = self.by_group.get(group);
        group.and_then(|group| group.kinds.get(*group.by_kind.get(kind)?)).map_or(&[], Vec::as_slice)
    }
}

impl Variant {
    fn may_meet(&self, site: &Site) -> bool {
        self.sites.iter().any(|own| own.may_meet(site))
    }
}

impl Definition {
    /// The CRD at node `id`, if it has a group and a kind.
    pub fn new(tree: Arc<Tree>, id: NodeId) -> Option<Self> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let spec = tree.node(id).get("spec")?;
        let (group, kind) = (spec.str_at("group")?, spec.find(&["names", "kind"])?);
        let mut places = HashMap::default();
        for (place, name) in versions(spec).enumerate().filter_map(|(place, it)| Some((place, it.str_at("name")?))) {
            places.entry(name.into()).or_insert(place);
        }
        let served = versions(spec).filter(|version| is_set(*version, "served")).take(MOST_SUGGESTED);
        Some(Self {
            tree: tree.clone(),
            spec: spec.id(),
            id: MADE.fetch_add(1, Ordering::Relaxed),
            group: group.into(),
            kind: kind.text().into(),
            aliases: aliases(spec).map(|name| name.text().into()).collect(),
            versions: versions(spec).map(|version| (version.id(), OnceLock::new())).collect(),
            places,
            served: served.filter_map(|version| Some(format!("{group}/{}", version.str_at("name")?))).collect(),
            essence: OnceLock::new(),
        })
    }

    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn object(&self) -> Node<'_> {
        self.spec().parent().unwrap_or(self.spec())
    }

    pub fn file(&self) -> &FileName {
        self.object().file()
    }

    /// The kind in the version of `api_version`, which may not be served.
    pub fn kind_in(&self, api_version: &str) -> CustomKind<'_> {
        let version = api_version.split_once('/').and_then(|(_, version)| self.places.get(version));
        CustomKind::new(self, version.copied())
    }

    pub fn spec(&self) -> Node<'_> {
        self.tree.node(self.spec)
    }

    pub fn version(&self, index: usize) -> Option<Node<'_>> {
        Some(self.tree.node(self.versions.get(index)?.0))
    }

    /// The first `apiVersion`s in which the kind can be used, for messages.
    pub fn served(&self) -> &[String] {
        &self.served
    }

    fn kinds(&self) -> impl Iterator<Item = (&str, &str)> {
        self.served.iter().map(|api_version| (api_version.as_str(), &*self.kind))
    }

    pub(super) fn schema(&self, index: usize) -> Option<&VersionSchema> {
        let (version, schema) = self.versions.get(index)?;
        schema.get_or_init(|| VersionSchema::compile(self.tree.node(*version))).as_ref()
    }

    /// The warning for `other`, a CRD in the input, if it differs from this one.
    pub fn overrules(&self, other: &Self) -> Option<Finding> {
        (!self.agrees_with(other)).then(|| self.conflict(other, "that one is used"))
    }

    /// The error for an object on which this and `other` come to different verdicts.
    pub fn disagreement(&self, other: &Self, object: Node<'_>) -> Finding {
        let message = format!(
            "the CRDs at {} and {} disagree on this object, and neither is nearer to it",
            self.place(),
            other.place()
        );
        Finding::new(&AMBIGUOUS_CRD, message)
            .at(object.get("kind").unwrap_or(object))
            .with_help("remove one of them, or name only the one that your cluster has with `--crd`")
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let essence = |of: &Self| *of.essence.get_or_init(|| essence(of.spec()));
        self.id == other.id || essence(self) == essence(other)
    }

    fn conflict(&self, later: &Self, consequence: &str) -> Finding {
        let kind = later.spec().find(&["names", "kind"]).unwrap_or(later.spec());
        let message = format!("{} has another definition at {}, and {consequence}", quote(kind.text()), self.place());
        Finding::new(&CRD_CONFLICT, message).at(kind)
    }

    fn place(&self) -> String {
        format!("{}:{}", printable(&self.file().to_string()), self.object().position().line())
    }
}

/// A digest of what bears on a verdict, since a cluster adds defaults to the CRDs that it returns.
fn essence(spec: Node<'_>) -> u64 {
    let parts =
        |version: Node<'_>| ["name", "served", "schema", "subresources"].map(|key| version.get(key).map(Node::digest));
    FixedState::default()
        .hash_one((spec.str_at("scope") == Some("Cluster"), versions(spec).map(parts).collect::<Vec<_>>()))
}

fn aliases(spec: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let name = move |key| spec.find(&["names", key]);
    ["plural", "singular"].into_iter().filter_map(name).chain(name("shortNames").into_iter().flat_map(Node::items))
}

fn versions(spec: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    spec.get("versions").into_iter().flat_map(Node::items)
}

pub(super) fn is_set(version: Node<'_>, flag: &str) -> bool {
    version.get(flag).and_then(Node::as_bool) == Some(true)
}
