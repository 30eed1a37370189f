//! Finding the old manifest of each new object.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use smol_str::SmolStr;

use super::earlier_findings::EarlierFindings;
use crate::deploy::{ClusterName, Target, Unchecked};
use crate::document::{self, FileName, Position, Tree, Value};
use crate::finding::{Finding, Region};
use crate::report::Report;
use crate::schema;
use crate::source::{Files, normalized, relative_to};
use crate::validator::{Kept, Label, is_fault, is_for_a_cluster};
use crate::workspace::inputs::Inputs;
use crate::workspace::planner::{Planner, Search};
use crate::workspace::render::documents;
use crate::workspace::rendered::label_of;
use crate::workspace::run::Run;

/// Group, kind, namespace and name.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Identity([SmolStr; 4]);

impl Identity {
    pub fn of(label: &Label, default_namespace: Option<&str>) -> Option<Self> {
        let (api_version, kind) = (label.api_version()?, label.kind()?);
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        let is_global =
            crate::model::bundled::resource(Default::default(), api_version, kind).is_some_and(|it| !it.namespaced);
        let namespace = label.namespace().or(default_namespace).filter(|_| !is_global).unwrap_or("default");
        Some(Self([group, kind, namespace, label.name()?].map(SmolStr::new)))
    }
}

/// A loose file or a target, in terms that both sides share.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Home {
    /// The file itself or the target's declaration, from the root of its side.
    pub file: PathBuf,
    /// Tells apart the targets of one file. Empty for a loose file.
    pub target: String,
    /// With its root from that of its side. `None` for a loose file.
    pub cluster: Option<ClusterName>,
}

pub(super) struct OldObject {
    pub home: Arc<Home>,
    pub value: Value,
    /// Its target deletes what it no longer renders.
    pub is_pruned: bool,
    tree: OnceLock<Arc<Tree>>,
}

impl OldObject {
    fn new(value: Value, home: &Arc<Home>, target: Option<&Target>) -> Option<(Identity, Self)> {
        let identity = Identity::of(&label_of(&value), target.and_then(|it| it.default_namespace.as_deref()))?;
        let is_pruned = target.is_some_and(|it| it.prunes);
        Some((identity, Self { home: Arc::clone(home), value, is_pruned, tree: OnceLock::new() }))
    }
}

pub(in crate::workspace) struct OldSide {
    pub(super) objects: HashMap<Identity, Vec<OldObject>>,
    new_root: PathBuf,
    new_files: Arc<dyn Files>,
    /// The git revision that its files are of.
    revision: Option<String>,
    /// What the new side's loose files hold, as far as that has been asked.
    held_now: Mutex<HashMap<PathBuf, Arc<HashSet<Identity>>>>,
    /// Old targets that do not render, so that their objects count as new.
    unchecked: Vec<Unchecked>,
    findings: Option<EarlierFindings>,
}

impl OldSide {
    /// `roots` are those of the old side and the new, from which files pair by their paths.
    pub(super) fn read(
        inputs: &Inputs,
        planner: &mut Planner,
        new_planner: &Planner,
        [old_root, new_root]: [PathBuf; 2],
        revision: Option<&str>,
        run: Run<'_>,
    ) -> Result<Self, String> {
        let (findings, plan) = match run.options.only_new.then(|| run.check(inputs, planner, None)) {
            Some((report, plan, _)) => (Some(EarlierFindings::of(&report)), plan),
            None => (None, planner.plan(inputs, Search::Thorough)),
        };
        let (mut objects, mut unchecked) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        let mut add = |(identity, object)| objects.entry(identity).or_default().push(object);
        let loose: Vec<_> = plan.loose.iter().filter(|loose| loose.is_reported).collect();
        let read: Vec<_> =
            loose.par_iter().map(|loose| documents(loose, &*planner.files, &run.validator.filling)).collect();
        for (loose, trees) in loose.into_iter().zip(read) {
            let home = Arc::new(Home::of_file(&loose.name, &old_root));
            let what = || if revision.is_some() { home.file.display().to_string() } else { loose.name.to_string() };
            // A link that leads out of a revision is no file, and hides no object.
            if trees.is_err() && revision.is_some() && loose.path().is_some_and(|path| planner.files.is_file(path)) {
                let at = Region::point_in(&loose.name, Position::START);
                unchecked.push(Unchecked { what: what(), reason: BROKEN, at });
            }
            for tree in if revision.is_some() { trees.unwrap_or_default() } else { trees? } {
                match tree {
                    Ok(tree) => schema::objects(tree.root())
                        .filter(is_for_a_cluster)
                        .filter_map(|it| OldObject::new(value_of(&it), &home, None))
                        .for_each(&mut add),
                    Err(error) if is_fault(&error, loose.role) => {
                        let at = schema::syntax_finding(&error).region;
                        unchecked.push(Unchecked { what: what(), reason: BROKEN, at });
                    }
                    Err(_) => {}
                }
            }
        }
        let targets = plan.targets.iter().filter(|it| it.is_reported).map(|it| &it.target);
        let (broken, sound): (Vec<_>, Vec<_>) =
            targets.partition(|it| it.rendering.findings.iter().any(Finding::fails));
        let note = |it: &Target| Unchecked { what: it.name.clone(), reason: BROKEN, at: it.declared_at.clone() };
        unchecked.extend(broken.into_iter().map(note));
        let rendered = sound.into_par_iter().flat_map_iter(|target| {
            let home = Arc::new(Home::of_target(target, &old_root));
            target.rendering.objects.iter().filter_map(move |it| OldObject::new(it.clone(), &home, Some(target)))
        });
        rendered.collect::<Vec<_>>().into_iter().for_each(add);
        let (new_files, revision) = (Arc::clone(&new_planner.files), revision.map(str::to_owned));
        Ok(Self { objects, new_root, new_files, revision, held_now: Mutex::default(), unchecked, findings })
    }

    pub(in crate::workspace) fn pair_loose(&self, file: &FileName, label: &Label) -> Option<Kept> {
        let identity = Identity::of(label, None)?;
        let (candidates, home) = (self.objects.get(&identity)?, Home::of_file(file, &self.new_root));
        // Loose files may be meant for different clusters, so a copy of an object is not that object.
        let has_moved =
            |old: &&OldObject| old.home.cluster.is_none() && !self.is_still_in(&old.home.file, file, &identity);
        let old =
            candidates.iter().rfind(|old| *old.home == home).or_else(|| sole(candidates.iter().filter(has_moved)))?;
        Some(self.keep(old))
    }

    /// Pairs the objects of `target`. One that is just as it was gets `None` too, since applying it again changes nothing.
    pub(in crate::workspace) fn pairing_in<'a>(&'a self, target: &'a Target) -> impl Fn(&Value) -> Option<Kept> + 'a {
        let home = self.home_of(target);
        move |object| self.pair_rendered(object, &home, target.default_namespace.as_deref())
    }

    fn pair_rendered(&self, object: &Value, home: &Home, default_namespace: Option<&str>) -> Option<Kept> {
        let candidates = self.objects.get(&Identity::of(&label_of(object), default_namespace)?)?;
        let among = |is_fitting: &dyn Fn(&Home) -> bool| sole(candidates.iter().filter(|old| is_fitting(&old.home)));
        let is_gone = |old: &Home| {
            let start = old.cluster.as_ref().map_or(&old.file, |cluster| &cluster.root);
            self.new_files.metadata(&self.new_root.join(start)).is_err()
        };
        let old = (candidates.iter().rfind(|old| *old.home == *home))
            .or_else(|| among(&|old| old.cluster == home.cluster))
            .or_else(|| among(&is_gone))?;
        (!is_same(&old.value, object)).then(|| self.keep(old))
    }

    pub(super) fn home_of(&self, target: &Target) -> Home {
        Home::of_target(target, &self.new_root)
    }

    /// Adds what could not be compared, and takes out the findings that are not new.
    pub(in crate::workspace) fn conclude(&self, report: &mut Report, only_new: bool) {
        report.unchecked.extend(self.unchecked.iter().cloned());
        if let Some(findings) = self.findings.as_ref().filter(|_| only_new) {
            findings.take_from(report);
        }
    }

    fn keep(&self, old: &OldObject) -> Kept {
        let tree = old.tree.get_or_init(|| {
            let tree = old.value.to_tree();
            let Some(revision) = &self.revision else { return Arc::new(tree) };
            // Its lines are not those of the file that now has its name.
            Arc::new(tree.renamed(|file| FileName::new(format!("{revision}:{}", self.relative(file).display()))))
        });
        Kept { tree: Arc::clone(tree), node: 0 }
    }

    fn relative(&self, file: &FileName) -> PathBuf {
        Home::of_file(file, &self.new_root).file
    }

    /// Whether the new side's `file`, which is not `asker`, holds the object.
    fn is_still_in(&self, file: &Path, asker: &FileName, identity: &Identity) -> bool {
        let path = self.new_root.join(file);
        if asker.path().is_some_and(|asker| normalized(asker) == normalized(&path)) {
            return false;
        }
        let mut held = self.held_now.lock().unwrap_or_else(PoisonError::into_inner);
        let held = held.entry(path).or_insert_with_key(|path| {
            let bytes =
                self.new_files.is_file(path).then(|| self.new_files.read(path).ok()).flatten().unwrap_or_default();
            let trees: Vec<_> = document::parse_all(&bytes).into_iter().flatten().collect();
            let objects = trees.iter().flat_map(|tree| schema::objects(tree.root()));
            Arc::new(objects.filter_map(|object| Identity::of(&label_of(&value_of(&object)), None)).collect())
        });
        held.contains(identity)
    }
}

const BROKEN: &str = "an old side that does not render, so its objects count as new";

impl Home {
    fn of_file(file: &FileName, root: &Path) -> Self {
        let path = file.path().map(normalized).unwrap_or_default();
        Self { file: path.strip_prefix(root).unwrap_or(&path).to_owned(), target: String::new(), cluster: None }
    }

    fn of_target(target: &Target, root: &Path) -> Self {
        let file = Self::of_file(&target.declared_at.file, root).file;
        let cluster = match target.cluster_name.as_deref().cloned() {
            Some(name) => ClusterName { root: relative_to(&name.root, root), ..name },
            None => ClusterName { root: file.clone(), variant: Default::default() },
        };
        // The name of an overlay or a chart starts with its folder, which differs between two copies.
        let folder = target.declared_at.file.path().and_then(Path::parent).unwrap_or(Path::new("")).to_string_lossy();
        Self {
            file,
            target: format!("{:?} {}", target.tool, target.name.replace(&*folder, "")),
            cluster: Some(cluster),
        }
    }
}

/// An item of a typed list need not state its type.
fn value_of(object: &schema::Object<'_>) -> Value {
    let mut value = Value::of(object.node);
    if let (Ok((api_version, kind)), None) = (&object.type_meta, value.get("kind")) {
        let origin = value.origin().clone();
        value.set("apiVersion", Value::string(api_version, origin.clone()));
        value.set("kind", Value::string(kind, origin));
    }
    value
}

fn sole<T>(mut candidates: impl Iterator<Item = T>) -> Option<T> {
    candidates.next().filter(|_| candidates.next().is_none())
}

fn is_same(one: &Value, other: &Value) -> bool {
    let head = |value: &Value| (value.kind(), value.items().len(), value.pairs().len());
    head(one) == head(other)
        && one.text() == other.text()
        && one.items().iter().zip(other.items()).all(|(one, other)| is_same(one, other))
        && one
            .pairs()
            .iter()
            .zip(other.pairs())
            .all(|(one, other)| one.0.text() == other.0.text() && is_same(&one.1, &other.1))
}
