//! Getting one item, and putting it into the store.

use super::chart::Helm;
use super::store::Store;
use super::{address, git};
use crate::deploy::helm::version_in_archive;
use crate::deploy::pulled::{Item, Remote};
use crate::load::catalogue::{Catalogue, KindSchema};
use crate::load::http::Downloader;
use crate::version::KubernetesVersion;
use crate::workspace::schema_links::{Naming, naming};

pub(super) struct Fetcher<'a> {
    pub store: &'a Store,
    pub catalogue: Catalogue,
    pub downloader: Downloader,
    pub helm: Helm,
    pub version: KubernetesVersion,
    pub is_offline: bool,
    pub allows_http: bool,
}

impl Fetcher<'_> {
    /// The error is a whole message, with no secret in it.
    pub fn fetch(&self, remote: &Remote) -> Result<(), String> {
        let stored = self.permit(remote).and_then(|()| self.item(remote)).and_then(|item| self.store.add(item));
        stored.map_err(|cause| format!("cannot pull {remote}: {}", address::scrubbed(&cause, remote.url())))
    }

    fn permit(&self, remote: &Remote) -> Result<(), String> {
        match remote.url() {
            Some(_) if self.is_offline => Err("`--offline` is set".to_owned()),
            _ => address::permit(remote, self.allows_http),
        }
    }

    fn item(&self, remote: &Remote) -> Result<Item, String> {
        let absent =
            Item { remote: remote.public(), resolved: String::new(), path: String::new(), digest: String::new() };
        let file = |folder, name: &str, bytes: &[u8], resolved| {
            let (path, digest) = self.store.put_file(folder, name, bytes)?;
            Ok(Item { resolved, path, digest, ..absent.clone() })
        };
        match remote {
            Remote::Chart(chart) => {
                let archive = self.helm.pull(chart, self.allows_http)?;
                let version = version_in_archive(&archive)?;
                file("charts", &format!("{}-{version}.tgz", chart.name), &archive, version)
            }
            Remote::Git { url, reference } => {
                let staged = self.store.stage()?;
                let commit = git::export(url, reference, &staged.path().join("tree"))?;
                let name = address::last_name(url).trim_end_matches(".git");
                let (path, digest) = self.store.put_tree("sources", name, &staged.path().join("tree"))?;
                Ok(Item { resolved: commit, path, digest, ..absent })
            }
            Remote::File { url } => {
                let bytes = self.download(url)?.ok_or("its server has no such file")?;
                file("files", address::last_name(url), &bytes, String::new())
            }
            // A link that leads to nothing of use leaves its kind to the catalogues.
            Remote::Link { url } => match self.download(url)?.filter(|bytes| KindSchema::read(bytes, "").is_ok()) {
                Some(bytes) => file("schemas", address::last_name(url), &bytes, String::new()),
                None => Ok(absent),
            },
            Remote::Schema { api_version, kind } => {
                if let Some(Item { remote: link, path, digest, .. }) = self.linked_elsewhere(api_version, kind) {
                    return Ok(Item { resolved: link.to_string(), path, digest, ..absent });
                }
                let found =
                    self.catalogue.search(api_version, kind, self.version).map_err(|error| error.to_string())?;
                let name = format!("{kind}_{}.json", address::last_name(api_version)).to_lowercase();
                found.map_or(Ok(absent.clone()), |found| file("schemas", &name, &found.bytes, found.location))
            }
        }
    }

    /// What the comment of another object names as the schema of this very kind.
    fn linked_elsewhere(&self, api_version: &str, kind: &str) -> Option<Item> {
        let is_exact = |item: &&Item| match &item.remote {
            Remote::Link { url } => !item.path.is_empty() && naming(url, (api_version, kind)) == Naming::Exact,
            _ => false,
        };
        self.store.list().items().iter().find(is_exact).cloned()
    }

    fn download(&self, url: &str) -> Result<Option<Vec<u8>>, String> {
        self.downloader.get(url, |bytes| Ok(bytes.to_vec())).map_err(|error| error.cause)
    }
}
