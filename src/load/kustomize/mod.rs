//! kustomize: what a kustomization makes of the files that it names.

mod additions;
mod render;

use std::path::{Path, PathBuf};

pub(crate) use additions::Additions;
use additions::{Addition, Target};
use foldhash::{HashMap, HashSet};
pub(crate) use render::render;

use super::files::{Role, normalized};
use crate::document::{self, Node, Tree};

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
pub(crate) const API_VERSION: &str = "kustomize.config.k8s.io/v1beta1";
const GROUP: &str = "kustomize.config.k8s.io/";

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
    patches: HashSet<PathBuf>,
    other_inputs: HashSet<PathBuf>,
}

struct Layer {
    folder: PathBuf,
    components: Vec<PathBuf>,
    additions: std::sync::Arc<[Addition]>,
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
        if self.patches.contains(&file) && !self.users.contains_key(&file) {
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
        if is_kustomization(file) || self.layers.iter().all(|layer| layer.folder != home) {
            return None;
        }
        let words = file.file_stem()?.to_string_lossy().into_owned();
        let is_patch = is_patch_folder || words.split(['-', '_', '.']).any(|word| word == "patch");
        is_patch.then_some(Role::Patch)
    }

    /// What the layers above `file`, and their components, may add to it.
    fn additions_to(&self, file: &Path) -> Additions {
        let mut reached: Vec<usize> = Vec::new();
        let mut pending = vec![file];
        while let Some(resource) = pending.pop() {
            for &user in self.users.get(resource).into_iter().flatten() {
                if !reached.contains(&user) {
                    reached.push(user);
                    pending.push(&self.layers[user].folder);
                }
            }
        }
        let components: HashSet<_> = reached.iter().flat_map(|&layer| &self.layers[layer].components).collect();
        let applies = |(index, layer): &(usize, &Layer)| reached.contains(index) || components.contains(&layer.folder);
        self.layers.iter().enumerate().filter(applies).map(|(_, layer)| layer.additions.clone()).collect()
    }

    fn add(&mut self, folder: &Path, kustomization: Node<'_>) {
        let list = |name| kustomization.get(name).into_iter().flat_map(Node::items);
        let locate = |name: &str| normalized(&folder.join(name));
        let paths = |name| list(name).filter_map(Node::as_str).map(locate);
        for resource in ["resources", "bases", "components"].into_iter().flat_map(paths) {
            self.users.entry(resource).or_default().push(self.layers.len());
        }

        let mut additions = additions::of_transformers(kustomization);
        for patch in ["patches", "patchesStrategicMerge", "patchesJson6902"].into_iter().flat_map(list) {
            let named = patch.str_at("path").or(patch.as_str());
            let documents = match (patch.str_at("patch"), named) {
                (Some(inline), _) => parse(inline.as_bytes()),
                (None, Some(inline)) if inline.contains('\n') => parse(inline.as_bytes()),
                (None, Some(name)) => {
                    self.patches.insert(locate(name));
                    read_documents(&locate(name))
                }
                (None, None) => continue,
            };
            let target = patch.get("target").map(Target::selected_by);
            additions.extend(documents.iter().flat_map(|tree| additions::of_patch(tree.root(), target.clone())));
        }
        for replacement in list("replacements") {
            let documents = replacement.str_at("path").map(|name| read_documents(&locate(name))).unwrap_or_default();
            let in_file = documents.iter().flat_map(|tree| tree.root().items().chain([tree.root()]));
            additions.extend(in_file.chain([replacement]).flat_map(additions::of_replacement));
        }

        let generators = ["configMapGenerator", "secretGenerator"].into_iter().flat_map(list);
        let generated = generators.filter_map(|generator| generator.get("files")).flat_map(Node::items);
        let generated = generated.filter_map(|file| file.as_str()?.rsplit('=').next());
        let values = list("helmCharts").filter_map(|chart| chart.str_at("valuesFile"));
        self.other_inputs.extend(generated.chain(values).map(locate));
        self.other_inputs
            .extend(["transformers", "generators", "validators", "configurations"].into_iter().flat_map(paths));

        let components = paths("components").collect();
        self.layers.push(Layer { folder: folder.to_owned(), components, additions: additions.into() });
    }
}

fn read_documents(file: &Path) -> Vec<Tree> {
    // A kustomization may name a FIFO or a device, and reading one could block for ever.
    file.is_file().then(|| std::fs::read(file).ok()).flatten().map(|bytes| parse(&bytes)).unwrap_or_default()
}

fn parse(bytes: &[u8]) -> Vec<Tree> {
    document::parse_all(bytes).into_iter().flatten().collect()
}
