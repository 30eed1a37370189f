//! The acknowledgements of the configuration.

use std::path::{Path, PathBuf};

use super::entry::{Entry, Reported};
use crate::document::FileName;
use crate::finding::Region;
use crate::kind_name::KindName;
use crate::path_pattern::PathPattern;
use crate::source::{Glob, GlobIndex, relative_to};

/// Each part that is given must match.
#[derive(Debug)]
pub(crate) struct Exemption {
    pub rule: String,
    pub reason: String,
    pub files: Option<Glob>,
    pub kind: Option<KindName>,
    pub name: Option<Glob>,
    pub namespace: Option<Glob>,
    pub construct: Option<Glob>,
    pub path: Option<PathPattern>,
    pub written_at: Region,
}

/// Filed so that a finding is offered only to the few that may cover it.
#[derive(Debug, Default)]
pub(crate) struct Exemptions {
    list: Vec<Exemption>,
    /// The absolute folder at which `files` start.
    folder: PathBuf,
    by_any_glob: GlobIndex,
    by_files: GlobIndex,
}

impl Exemptions {
    pub fn new(list: Vec<Exemption>, folder: PathBuf) -> Self {
        let by_any_glob = GlobIndex::new(
            list.iter().map(|it| [&it.files, &it.name, &it.namespace, &it.construct].into_iter().flatten().collect()),
        );
        let by_files = GlobIndex::new(list.iter().map(|it| it.files.iter().collect()));
        Self { list, folder, by_any_glob, by_files }
    }

    pub fn list(&self) -> &[Exemption] {
        &self.list
    }

    /// Marks the finding as acknowledged if any of these covers it, and adds their numbers to `used`.
    pub(super) fn offer(&self, reported: &mut Reported, entry: &Entry, used: &mut Vec<usize>) {
        if self.list.is_empty() {
            return;
        }
        let (finding, label) = (&mut reported.finding, &entry.label);
        // A finding in a patch is also one of the object that it patches.
        let files = [&finding.region.file, &entry.file].map(|file| self.relative(file));
        let [name, namespace, construct] =
            [label.name(), label.namespace(), label.construct()].map(Option::unwrap_or_default);
        let texts = format!("{}\n{}\n{name}\n{namespace}\n{construct}", files[0].display(), files[1].display());
        for number in self.by_any_glob.candidates(&texts) {
            let exemption = &self.list[number];
            let fits = |glob: &Option<Glob>, text| glob.as_ref().is_none_or(|glob| glob.matches(Path::new(text)));
            let is_of_kind = |named: &KindName| {
                label.kind().is_some_and(|kind| named.matches(label.api_version().unwrap_or_default(), kind))
            };
            let covers = exemption.rule == finding.rule
                && exemption.path.as_ref().is_none_or(|path| path.covers(&finding.path))
                && exemption.kind.as_ref().is_none_or(is_of_kind)
                && fits(&exemption.name, name)
                && fits(&exemption.namespace, namespace)
                && exemption
                    .construct
                    .as_ref()
                    .is_none_or(|glob| !construct.is_empty() && glob.covers(Path::new(construct)))
                && exemption.files.as_ref().is_none_or(|glob| files.iter().any(|file| glob.covers(file)));
            if covers {
                used.extend((used.last() != Some(&number)).then_some(number));
                reported.is_exempted |= finding.acknowledgement.is_none();
                finding.acknowledgement.get_or_insert_with(|| exemption.reason.clone());
            }
        }
    }

    /// The numbers of those that are meant for `file`.
    pub fn for_file(&self, file: &FileName) -> Vec<usize> {
        let file = self.relative(file);
        let mut numbers = self.by_files.candidates(&file.to_string_lossy());
        numbers.retain(|&number| self.list[number].files.as_ref().is_none_or(|glob| glob.covers(&file)));
        numbers
    }

    fn relative(&self, file: &FileName) -> PathBuf {
        file.path().map(|path| relative_to(path, &self.folder)).unwrap_or_default()
    }
}
