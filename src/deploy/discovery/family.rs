//! Following declarations from one root down.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use foldhash::fast::FixedState;
use rayon::prelude::*;

use super::growth::Growths;
use super::job::{Job, Rendered, loose_objects};
use crate::deploy::context::Context;
use crate::deploy::inventory::{Inventory, Lookups};
use crate::deploy::object::{Declaration, name_of, namespace_of, origin_of_name};
use crate::deploy::{Target, argo, flux};
use crate::document::{FileName, Position, Value};
use crate::finding::{Finding, rules};
use crate::source::{Memo, Reader};

/// Declarations that are rendered by one another.
const DEEPEST: usize = 32;
/// Below one root.
const MOST_TARGETS: usize = 20_000;
/// How often a root is followed again because a ConfigMap or a source turned up after it was needed.
const MOST_RETRIES: usize = 4;

rules! {
    /// Kustomizations, HelmReleases and Applications lead to one another at most 32 deep, and to at most 20,000
    /// targets from one root. More means that they make each other without end.
    TARGET_LIMIT = Error("target-limit", 2, concat!(
        "//- start.yaml\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n",
        "metadata: {name: a, namespace: flux-system}\nspec:\n  path: ./next\n  postBuild: {substitute: {NAME: a}}\n",
        "  sourceRef: {kind: GitRepository, name: flux-system}\n",
        "//- next/next.yaml\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n",
        "metadata: {name: '${NAME}a', namespace: flux-system}\nspec:\n  path: ./next\n",
        "  postBuild: {substitute: {NAME: '${NAME}a'}}\n  sourceRef: {kind: GitRepository, name: flux-system}\n",
    ));
}

/// What is kept from run to run. The number in a key stands for what the context adds to it.
#[derive(Default)]
pub(super) struct Renderings {
    targets: Memo<(Job, u64), Option<Rendered>>,
    loose_files: Memo<(PathBuf, u64), Vec<Value>>,
    pub growths: Growths,
}

/// A declaration where some target deploys it.
#[derive(Clone)]
pub(super) struct Declared {
    pub object: Value,
    /// Empty if the repository does not tell.
    pub namespace: String,
    parent: Option<usize>,
    depth: usize,
}

pub(super) struct Member {
    /// Its parent is an index among the members.
    pub target: Target,
    pub declared: Option<Declared>,
    /// The folder of a Flux Kustomization.
    pub folder: Option<PathBuf>,
    pub inputs: Arc<[PathBuf]>,
    /// What its cluster is called. Empty for the root's own.
    pub destination: String,
}

/// All that is reached from one root, parents first.
pub(super) struct Family {
    pub members: Vec<Member>,
    pub inventory: Inventory,
}

#[derive(Clone, Copy)]
pub(super) enum Seed<'a> {
    Target(&'a Job),
    /// The files whose declarations are followed, and those beside them, which are likely applied with them.
    Files {
        declaring: &'a [&'a Path],
        beside: &'a [&'a Path],
    },
}

#[derive(Clone, Copy)]
pub(super) struct Follower<'a> {
    /// Records all that is read on the way.
    pub reader: &'a Reader<'a>,
    pub context: Context<'a>,
    pub renderings: &'a Renderings,
    pub written: &'a Inventory,
    /// Stands for the parts of `context` that change from run to run.
    pub context_hash: u64,
}

/// One try at following a root.
#[derive(Default)]
struct Attempt {
    members: Vec<Member>,
    pending: Vec<Declared>,
    /// A root that deploys itself, as Flux's bootstrap does, comes by again.
    seen: HashSet<Sighting>,
}

/// What tells a declaration from every other, whatever has been patched or filled into it.
#[derive(PartialEq, Eq, Hash)]
struct Sighting {
    names: [String; 3],
    place: (FileName, Position, usize),
}

impl Sighting {
    fn of(object: &Value, namespace: &str, destination: &str) -> Self {
        let (source, offset) = (object.origin().source(), object.origin().bytes().start);
        let names = [destination, namespace, name_of(object)].map(str::to_owned);
        Self { names, place: (source.file().clone(), source.start(), offset) }
    }
}

impl Follower<'_> {
    /// `is_wanted` picks among the seed's own declarations.
    pub fn follow(&self, seed: Seed<'_>, is_wanted: &dyn Fn(&Value) -> bool, is_orphan: bool) -> Family {
        let (mut lookups, mut retries) = (Lookups::new(self.written), 0);
        loop {
            let mut attempt = self.start(seed, is_wanted, &mut lookups);
            let mut is_outdated = false;
            while !attempt.pending.is_empty() && !is_outdated {
                self.render_level(attempt.next_level(), is_orphan, &mut attempt, &mut lookups);
                let is_at_pause = attempt.pending.iter().all(|it| names_chart(&it.object));
                is_outdated = is_at_pause && retries < MOST_RETRIES && lookups.are_outdated();
            }
            if !is_outdated {
                return Family { members: attempt.members, inventory: lookups.cluster };
            }
            retries += 1;
            lookups.start_over();
        }
    }

    fn start(&self, seed: Seed<'_>, is_wanted: &dyn Fn(&Value) -> bool, lookups: &mut Lookups<'_>) -> Attempt {
        let mut attempt = Attempt::default();
        match seed {
            Seed::Target(job) => self.render(job).into_iter().for_each(|member| attempt.add(member, lookups)),
            Seed::Files { declaring, beside } => {
                for &file in beside {
                    let key = (file.to_owned(), self.context_hash);
                    let read = |reader: &Reader<'_>| loose_objects(reader, file, self.context.loose_filling);
                    let objects = self.renderings.loose_files.get(self.reader, &key, read);
                    objects.iter().for_each(|object| lookups.cluster.add(object, ""));
                    objects.iter().filter(|_| declaring.contains(&file)).for_each(|it| attempt.declare(it, "", None));
                }
            }
        }
        for unwanted in attempt.pending.extract_if(.., |declared| !is_wanted(&declared.object)) {
            attempt.seen.remove(&Sighting::of(&unwanted.object, &unwanted.namespace, ""));
        }
        attempt
    }

    fn render_level(&self, level: Vec<Declared>, is_orphan: bool, attempt: &mut Attempt, lookups: &mut Lookups<'_>) {
        let api_versions: Vec<_> = lookups.cluster.api_versions.iter().cloned().collect();
        let versions = (&api_versions[..], FixedState::default().hash_one((self.context_hash, &api_versions)));
        let plan = |it: Declared| Some((Job::declared_by(&it.object, &it.namespace, is_orphan, lookups)?, it));
        let jobs: Vec<_> = level.into_iter().filter_map(plan).collect();
        let render = |(job, declared): (Job, Declared)| {
            let member = if job.may_run_helm() { self.render_with(&job, versions) } else { self.render(&job) };
            Some(Member { declared: Some(declared), ..member? })
        };
        for member in jobs.into_par_iter().filter_map(render).collect::<Vec<_>>() {
            attempt.add(member, lookups);
        }
    }

    pub fn render(&self, job: &Job) -> Option<Member> {
        self.render_with(job, (&[], self.context_hash))
    }

    fn render_with(&self, job: &Job, (api_versions, hash): (&[String], u64)) -> Option<Member> {
        let (reader, context) = (self.reader.repository().reader(), Context { api_versions, ..self.context });
        let rendered =
            self.renderings.targets.get(&reader, &(job.clone(), hash), |reader| job.render(&context, reader));
        let footprint = reader.finish();
        self.reader.include(Arc::clone(&footprint));
        let Rendered { target, folder, inputs } = Option::as_ref(&rendered)?;
        let target = Target { footprint, ..target.clone() };
        Some(Member {
            target,
            declared: None,
            folder: folder.clone(),
            inputs: Arc::clone(inputs),
            destination: String::new(),
        })
    }
}

impl Attempt {
    /// Charts come last, since they ask which CRDs the cluster has, and are the slowest to redo.
    fn next_level(&mut self) -> Vec<Declared> {
        let others: Vec<_> = self.pending.extract_if(.., |it| !names_chart(&it.object)).collect();
        if others.is_empty() { std::mem::take(&mut self.pending) } else { others }
    }

    fn add(&mut self, mut member: Member, lookups: &mut Lookups<'_>) {
        if let Some(Declared { object, parent, .. }) = &member.declared {
            let inherited = parent.map_or("", |parent| &self.members[parent].destination);
            member.destination =
                flux::destination(object).or(argo::destination(object)).unwrap_or(inherited).to_owned();
            member.target.parent = *parent;
        }
        let (rendering, index) = (Arc::clone(&member.target.rendering), self.members.len());
        let namespace = member.target.default_namespace.clone().unwrap_or_default();
        self.members.push(member);
        for object in &rendering.objects {
            lookups.cluster.add(object, &namespace);
            self.declare(object, &namespace, Some(index));
        }
    }

    fn declare(&mut self, object: &Value, default_namespace: &str, parent: Option<usize>) {
        if Declaration::of(object).is_none() {
            return;
        }
        let namespace = namespace_of(object).unwrap_or(default_namespace).to_owned();
        let destination = parent.map_or("", |parent| &self.members[parent].destination);
        if !self.seen.insert(Sighting::of(object, &namespace, destination)) {
            return;
        }
        let depth = parent.and_then(|parent| self.members[parent].declared.as_ref()).map_or(0, |it| it.depth + 1);
        match parent.filter(|_| depth > DEEPEST || self.seen.len() > MOST_TARGETS) {
            Some(parent) => {
                let message =
                    format!("targets pass the limit of {DEEPEST} below each other, or of {MOST_TARGETS} in all");
                self.members[parent].report([Finding::new(&TARGET_LIMIT, message).at_origin(origin_of_name(object))]);
            }
            None => self.pending.push(Declared { object: object.clone(), namespace, parent, depth }),
        }
    }
}

impl Member {
    pub fn report(&mut self, findings: impl IntoIterator<Item = Finding>) {
        // The rendering is remembered, so it is copied before it changes.
        findings.into_iter().for_each(|finding| Arc::make_mut(&mut self.target.rendering).findings.push(finding));
    }
}

fn names_chart(declaration: &Value) -> bool {
    let has_chart = |source: &Value| source.get("chart").or(source.get("helm")).is_some();
    Declaration::of(declaration) == Some(Declaration::HelmRelease)
        || argo::sources_of(declaration).iter().any(has_chart)
}
