//! The objects of source-controller.

use std::path::Path;

use crate::deploy::inventory::{Lookups, Reference};
use crate::deploy::object::{Shared, items_at, scalar_at, settled, text_at};
use crate::deploy::sources::Source;
use crate::document::Value;

/// What a `sourceRef` or a `chartRef` leads to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct SourceRef {
    pub reference: Reference,
    /// `None` if the repository does not have it.
    pub object: Option<Shared>,
}

impl SourceRef {
    pub fn find(written: &Value, namespace: &str, lookups: &mut Lookups<'_>) -> Option<Self> {
        let reference = Reference::read(written, "", namespace)?;
        Some(Self { object: lookups.find_source(&reference), reference })
    }

    pub fn url(&self) -> Option<&str> {
        settled(scalar_at(self.object.as_ref()?, &["spec", "url"])?)
    }

    pub fn text_at(&self, keys: &[&str]) -> Option<&str> {
        text_at(self.object.as_ref()?, keys)
    }

    /// The source and the path that an ArtifactGenerator copies `path` of this artifact from, if it is a whole folder.
    pub fn before_copying(&self, path: &str, lookups: &mut Lookups<'_>) -> Option<(Self, String)> {
        let generator = self.object.as_ref()?;
        let named =
            |list, key, name: &str| items_at(generator, &["spec", list]).iter().find(|it| it.str_at(key) == Some(name));
        let path = Path::new(path.trim_start_matches("./"));
        let copies = items_at(named("artifacts", "name", &self.reference.name)?, &["copy"]);
        let (alias, folder) = copies.iter().rev().find_map(|copy| copied_from(copy, path))?;
        Some((Self::find(named("sources", "alias", alias)?, &self.reference.namespace, lookups)?, folder))
    }

    /// An artifact or a bucket has no git URL, but is often made from this repository. Its paths tell.
    pub fn as_source(&self) -> Source {
        let name = self.reference.name.clone();
        if self.reference.kind != "GitRepository" {
            return Source {
                name,
                is_bootstrap: is_bootstrap(&self.reference),
                is_assembled: true,
                ..Source::default()
            };
        }
        let pin = |field| self.text_at(&["spec", "ref", field]).map(str::to_owned);
        let range = || pin("semver").map(|range| format!("semver:{range}"));
        let revision = pin("commit").or_else(|| pin("name")).or_else(range).or_else(|| pin("tag"));
        Source {
            name,
            url: self.url().map(str::to_owned),
            revision: revision.or_else(|| pin("branch")).unwrap_or_default(),
            is_bootstrap: is_bootstrap(&self.reference),
            is_assembled: self.object.as_ref().is_some_and(|it| !items_at(it, &["spec", "include"]).is_empty()),
        }
    }
}

/// Whether this is the source that `flux bootstrap` and the Flux Operator make.
pub(super) fn is_bootstrap(source: &Reference) -> bool {
    source.name == "flux-system" && ["flux-system", ""].contains(&source.namespace.as_str())
}

/// The alias of a source and the folder in it, if `copy` puts that folder at `path`.
fn copied_from<'c>(copy: &'c Value, path: &Path) -> Option<(&'c str, String)> {
    let (alias, pattern) = copy.str_at("from")?.strip_prefix('@')?.split_once('/')?;
    let from = Some(pattern.trim_end_matches("**"))
        .filter(|from| from.is_empty() || (from.ends_with('/') && !from.contains('*')))?;
    let mut below = path.strip_prefix(copy.str_at("to")?.strip_prefix("@artifact/")?).ok()?;
    // With no pattern the folder is copied itself, as by `cp -r`.
    if let Some(name) = Path::new(from).file_name().filter(|_| from == pattern) {
        below = below.strip_prefix(name).unwrap_or(below);
    }
    Some((alias, format!("./{}", Path::new(from).join(below).display())))
}
