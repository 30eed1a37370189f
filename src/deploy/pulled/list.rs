//! The list of what the folder holds: a stored format.

use serde::{Deserialize, Serialize};

use super::{Remote, public_url};

pub(crate) const LIST_FILE: &str = "pulled.json";
const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct List {
    version: u32,
    /// The schema locations that were asked in place of the usual ones.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub catalogues: Vec<String>,
    /// Sorted, with each remote once.
    items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Item {
    /// In its public form.
    #[serde(flatten)]
    pub remote: Remote,
    /// A chart's version, a commit, or where a schema was found.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub resolved: String,
    /// Within the folder. It is empty, like the digest, for a kind that no catalogue has.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub path: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub digest: String,
}

impl List {
    /// Of two items for one remote, the first counts.
    pub fn new(catalogues: Vec<String>, mut items: Vec<Item>) -> Self {
        items.sort_by(|one, other| one.remote.cmp(&other.remote));
        items.dedup_by(|later, first| later.remote == first.remote);
        Self { version: FORMAT, catalogues, items }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let Header { version } = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
        if version != FORMAT {
            return Err(format!("it has format {version}, and this release reads format {FORMAT}"));
        }
        let Self { catalogues, items, .. } = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
        let is_name = |name: &str| !name.is_empty() && !name.starts_with('.') && !name.contains(['\\', ':']);
        match items.iter().find(|item| !item.path.is_empty() && !item.path.split('/').all(is_name)) {
            Some(item) => Err(format!("the path of {} leaves the folder", item.remote)),
            None => Ok(Self::new(catalogues, items)),
        }
    }

    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// Whether its schemas stand for those at these locations, which they do if the user names none.
    pub fn answers_for(&self, locations: &[String]) -> bool {
        locations.is_empty() || self.catalogues.iter().cloned().eq(locations.iter().map(|it| public_url(it)))
    }

    pub fn get(&self, remote: &Remote) -> Option<&Item> {
        let public = remote.public();
        self.items.get(self.items.binary_search_by(|item| item.remote.cmp(&public)).ok()?)
    }
}

pub(crate) fn digest(bytes: &[u8]) -> String {
    format!("sha256:{}", hex(&hmac_sha256::Hash::hash(bytes)))
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
