//! The kustomization that Flux makes for a folder that has none.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::deploy::{kustomize, pulled};
use crate::document::{Origin, Value};
use crate::source::{FileKind, Reader};

/// The YAML files that source-controller leaves out of an artifact.
const NEVER_SHIPPED: &str = ".git/\n.github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\n\
                             cloudbuild.yaml\ncodeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n\
                             .sops.yaml\n.flux.yaml\n";

/// Lists each YAML file below `folder`, and each folder that has a kustomization. `ignore` is the source's own.
pub(super) fn generated(reader: &Reader<'_>, top: &Path, folder: &Path, ignore: &str, at: &Origin) -> Value {
    let mut walk =
        Walk { reader, ignores: vec![patterns(top, NEVER_SHIPPED)], own: patterns(top, ignore), found: vec![] };
    let above: Vec<_> = folder.ancestors().skip(1).take_while(|above| above.starts_with(top)).collect();
    above.into_iter().rev().for_each(|above| walk.read_ignores(above));
    walk.descend(folder);
    let relative = walk.found.iter().filter_map(|path| path.strip_prefix(folder).ok());
    let resources = relative.map(|path| Value::string(&format!("./{}", path.display()), at.clone()));
    let mut kustomization = Value::mapping(Vec::new(), at.clone());
    kustomization.set("resources", Value::list(resources.collect(), at.clone()));
    kustomization
}

struct Walk<'a> {
    reader: &'a Reader<'a>,
    /// Of the folders from the top down to the one at hand.
    ignores: Vec<Gitignore>,
    own: Gitignore,
    found: Vec<PathBuf>,
}

impl Walk<'_> {
    fn descend(&mut self, folder: &Path) {
        let depth = self.ignores.len();
        self.read_ignores(folder);
        for (name, kind) in self.reader.list(folder).unwrap_or_default() {
            let (path, is_folder) = (folder.join(name), kind == FileKind::Folder);
            let is_yaml = path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
            if is_folder && kustomize::file_in(self.reader, &path).is_none() {
                // A pattern such as `!/a/b` may take a file back from a folder that is ignored.
                if !path.ends_with(".git") && !path.ends_with(pulled::FOLDER) {
                    self.descend(&path);
                }
            } else if (is_folder || is_yaml) && !self.is_ignored(&path, is_folder) {
                self.found.push(path);
            }
        }
        self.ignores.truncate(depth);
    }

    /// What git ignores is never pushed.
    fn read_ignores(&mut self, folder: &Path) {
        let files = [".gitignore", ".sourceignore"].map(|name| self.reader.bytes(&folder.join(name)));
        self.ignores.extend(files.iter().flatten().map(|bytes| patterns(folder, &String::from_utf8_lossy(bytes))));
    }

    fn is_ignored(&self, path: &Path, is_folder: bool) -> bool {
        let strongest_first = [&self.own].into_iter().chain(self.ignores.iter().rev());
        let mut verdicts = strongest_first.map(|ignores| ignores.matched_path_or_any_parents(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

fn patterns(folder: &Path, lines: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    lines.lines().for_each(|line| _ = builder.add_line(None, line));
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
