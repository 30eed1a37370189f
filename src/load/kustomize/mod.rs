//! kustomize: what a kustomization makes of the files that it names.

mod additions;
mod render;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use additions::Additions;
use additions::{Addition, Target, Use};
use foldhash::{HashMap, HashSet};
pub(crate) use render::render;

use super::files::{Role, normalized};
use super::regular;
use crate::document::{self, Node, Tree};

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
pub(crate) const API_VERSION: &str = "kustomize.config.k8s.io/v1beta1";
const GROUP: &str = "kustomize.config.k8s.io/";
/// In a ring every layer is above every file. Once files have reached so many in all, each gets only the nearest.
const MOST_REACHED: usize = 2_000_000;
const NEAREST: usize = 100;

pub(super) fn is_kustomization(path: &Path) -> bool {
    path.file_name().is_some_and(|name| FILE_NAMES.iter().any(|known| name == *known))
}

/// Whether this is one of kustomize's own objects, which never reach a cluster.
pub(crate) fn is_own_object(object: Node<'_>, api_version: Option<&str>, kind: Option<&str>, file: &str) -> bool {
    match api_version {
        Some(api_version) => api_version.starts_with(GROUP) || api_version == "builtin",
        None => is_kustomization(Path::new(file)) || (kind == Some("Kustomization") && object.get("spec").is_none()),
    }
}

pub(super) fn lies_below_one(path: &Path) -> bool {
    normalized(path).ancestors().any(|folder| FILE_NAMES.iter().any(|name| folder.join(name).is_file()))
}

/// The roles that a set of kustomizations gives to files, which are named by their normalized paths.
#[derive(Default)]
pub(super) struct Kustomizations {
    layers: Vec<Layer>,
    /// For each resource, a file or a folder, the layers that list it.
    users: HashMap<PathBuf, Vec<usize>>,
    /// For each folder, its layers.
    homes: HashMap<PathBuf, Vec<usize>>,
    /// Each file is read once, however often it is named.
    patches: HashMap<PathBuf, Arc<[Addition]>>,
    replacements: HashMap<PathBuf, Arc<[Addition]>>,
    other_inputs: HashSet<PathBuf>,
    variables: Arc<HashSet<String>>,
    layers_reached: Cell<usize>,
}

struct Layer {
    folder: PathBuf,
    components: Vec<PathBuf>,
    uses: Arc<[Use]>,
}

impl Kustomizations {
    /// A kustomization that cannot be read gives no roles, and is reported when its own turn comes.
    pub fn read(files: &[PathBuf]) -> Self {
        let mut all = Self::default();
        for file in files.iter().map(|file| normalized(file)) {
            if let (Some(folder), Some(tree)) = (file.parent(), read_documents(&file).first()) {
                all.add(folder, tree.root());
            }
        }
        all
    }

    pub fn role_of(&self, file: &Path) -> Option<Role> {
        if self.layers.is_empty() {
            return None;
        }
        let file = normalized(file);
        if self.patches.contains_key(&file) && !self.users.contains_key(&file) {
            Some(Role::Patch)
        } else if self.users.contains_key(&file) {
            Some(Role::Base(self.additions_to(&file)))
        } else if self.other_inputs.contains(&file) {
            Some(Role::KustomizeInput)
        } else {
            self.role_of_unlisted(&file)
        }
    }

    /// Scaffolding leaves patches beside a kustomization, with the lines that name them commented out.
    fn role_of_unlisted(&self, file: &Path) -> Option<Role> {
        let folder = file.parent()?;
        let is_patch_folder = folder.ends_with("patches");
        let home = if is_patch_folder { folder.parent()? } else { folder };
        if is_kustomization(file) || !self.homes.contains_key(home) {
            return None;
        }
        let words = file.file_stem()?.to_string_lossy().into_owned();
        let mut words = words.split(['-', '_', '.']);
        let is_patch = is_patch_folder || [words.next(), words.next_back()].contains(&Some("patch"));
        is_patch.then_some(Role::Patch)
    }

    /// What the layers above `file`, and their components, may add to it.
    fn additions_to(&self, file: &Path) -> Additions {
        let most = if self.layers_reached.get() < MOST_REACHED { usize::MAX } else { NEAREST };
        let mut reached = BTreeSet::new();
        let mut pending = vec![file];
        while let Some(resource) = pending.pop() {
            for &user in self.users.get(resource).into_iter().flatten().take(most) {
                if reached.len() < most && reached.insert(user) {
                    pending.push(&self.layers[user].folder);
                }
            }
        }
        let components: HashSet<_> = reached.iter().flat_map(|&layer| &self.layers[layer].components).collect();
        reached.extend(components.into_iter().filter_map(|folder| self.homes.get(folder)).flatten());
        self.layers_reached.set(self.layers_reached.get() + reached.len());
        let layers = reached.into_iter().map(|layer| Arc::clone(&self.layers[layer].uses)).collect();
        Additions { layers, variables: Arc::clone(&self.variables) }
    }

    fn add(&mut self, folder: &Path, kustomization: Node<'_>) {
        let list = |name| kustomization.get(name).into_iter().flat_map(Node::items);
        let locate = |name: &str| normalized(&folder.join(name));
        let paths = |name| list(name).filter_map(Node::as_str).map(locate);
        for resource in ["resources", "bases", "components"].into_iter().flat_map(paths) {
            self.users.entry(resource).or_default().push(self.layers.len());
        }

        let mut uses = vec![additions::of_transformers(kustomization).into()];
        let patches = ["patches", "patchesStrategicMerge", "patchesJson6902"].into_iter().flat_map(list);
        uses.extend(patches.filter_map(|patch| self.patch(folder, patch)));
        uses.extend(list("replacements").map(|replacement| self.replacement(folder, replacement)));
        let mut seen = HashSet::default();
        for written in list("transformers").filter_map(Node::as_str) {
            let trees = match locate(written) {
                _ if written.contains('\n') => parse(written.as_bytes()),
                file if seen.insert(file.clone()) => read_documents(&file),
                _ => continue,
            };
            trees.iter().for_each(|tree| self.transformer(folder, tree.root(), &mut uses));
        }
        let variables = list("vars").filter_map(|variable| variable.str_at("name"));
        Arc::make_mut(&mut self.variables).extend(variables.map(str::to_owned));

        let generators = ["configMapGenerator", "secretGenerator"].into_iter().flat_map(list);
        let generated = generators.filter_map(|generator| generator.get("files")).flat_map(Node::items);
        let generated = generated.filter_map(|file| file.as_str()?.rsplit('=').next());
        let values = list("helmCharts").filter_map(|chart| chart.str_at("valuesFile"));
        self.other_inputs.extend(generated.chain(values).map(locate));
        self.other_inputs
            .extend(["transformers", "generators", "validators", "configurations"].into_iter().flat_map(paths));

        let components = paths("components").collect();
        self.homes.entry(folder.to_owned()).or_default().push(self.layers.len());
        self.layers.push(Layer { folder: folder.to_owned(), components, uses: uses.into() });
    }

    /// One of kustomize's own transformers, configured in an object of its own.
    fn transformer(&mut self, folder: &Path, settings: Node<'_>, uses: &mut Vec<Use>) {
        let list = |name| settings.get(name).into_iter().flat_map(Node::items);
        match settings.str_at("kind").unwrap_or_default() {
            "NamespaceTransformer" => uses.push(additions::of_namespace().into()),
            "PatchTransformer" | "PatchJson6902Transformer" => uses.extend(self.patch(folder, settings)),
            "PatchStrategicMergeTransformer" => {
                uses.extend(list("paths").chain(settings.get("patches")).filter_map(|patch| self.patch(folder, patch)))
            }
            "ReplacementTransformer" => {
                uses.extend(list("replacements").map(|replacement| self.replacement(folder, replacement)))
            }
            _ => {}
        }
    }

    fn patch(&mut self, folder: &Path, patch: Node<'_>) -> Option<Use> {
        let of = |trees: Vec<Tree>| trees.iter().map(|tree| additions::of_patch(tree.root())).collect();
        let additions =
            match (patch.str_at("patch").or(patch.str_at("jsonOp")), patch.str_at("path").or(patch.as_str())) {
                (Some(inline), _) => of(parse(inline.as_bytes())),
                (None, Some(inline)) if inline.contains('\n') => of(parse(inline.as_bytes())),
                (None, name) => Arc::clone(
                    self.patches
                        .entry(normalized(&folder.join(name?)))
                        .or_insert_with_key(|file| of(read_documents(file))),
                ),
            };
        Some(Use { additions, target: patch.get("target").map(Target::selected_by) })
    }

    fn replacement(&mut self, folder: &Path, replacement: Node<'_>) -> Use {
        let Some(name) = replacement.str_at("path") else { return additions::of_replacement(replacement).into() };
        let additions = self.replacements.entry(normalized(&folder.join(name))).or_insert_with_key(|file| {
            let trees = read_documents(file);
            trees
                .iter()
                .flat_map(|tree| tree.root().items().chain([tree.root()]))
                .flat_map(additions::of_replacement)
                .collect()
        });
        Use { additions: Arc::clone(additions), target: None }
    }
}

fn read_documents(file: &Path) -> Vec<Tree> {
    regular::read(file).map(|bytes| parse(&bytes)).unwrap_or_default()
}

fn parse(bytes: &[u8]) -> Vec<Tree> {
    document::parse_all(bytes).into_iter().flatten().collect()
}
