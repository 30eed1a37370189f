//! Catalogues of JSON Schemas or CRDs, one file for each kind, found through kubeconform's location templates.

mod kind_schema;

use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

pub(crate) use kind_schema::{KindSchema, crds_in};

use super::http::{self, Downloader};
use super::regular;
use crate::version::KubernetesVersion;
use crate::wording::{self, quote};

/// Where a location that names a folder has its files.
const FOLDER_LAYOUT: &str =
    "/{{.NormalizedKubernetesVersion}}-standalone{{.StrictSuffix}}/{{.ResourceKind}}{{.KindSuffix}}.json";
const VARIABLES: [&str; 6] =
    [".Group", ".ResourceAPIVersion", ".ResourceKind", ".KindSuffix", ".NormalizedKubernetesVersion", ".StrictSuffix"];

/// A template that cannot be read, or a schema that cannot be fetched or compiled. It never means "no such schema".
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct CatalogueError(String);

type Answer = Result<Option<Arc<KindSchema>>, CatalogueError>;
type Search = Result<Option<Found>, CatalogueError>;
type Question = (String, String, KubernetesVersion);

#[cfg_attr(not(feature = "network"), expect(dead_code, reason = "only a pull keeps the file"))]
pub(crate) struct Found {
    schema: KindSchema,
    pub bytes: Vec<u8>,
    pub location: String,
}

/// Asks its locations in order, and remembers each answer.
pub(crate) struct Catalogue {
    templates: Vec<Template>,
    downloader: Downloader,
    releases: Vec<String>,
    /// The lock is not held during a download, and threads that want the same kind wait for one download.
    answers: Mutex<HashMap<Question, Arc<OnceLock<Answer>>>>,
}

impl Catalogue {
    /// The location `default` is left out: the bundled models stand in for it.
    pub fn new(locations: &[String], downloader: Downloader) -> Result<Self, CatalogueError> {
        let own = locations.iter().filter(|location| *location != "default");
        let templates = own.map(|location| Template::parse(location)).collect::<Result<_, _>>()?;
        Ok(Self { templates, downloader, releases: Vec::new(), answers: Mutex::default() })
    }

    /// Versions as written, such as `1.34.2`. The patch number matters here: catalogues have a folder for each.
    pub fn with_releases<'a>(self, releases: impl IntoIterator<Item = &'a str>) -> Self {
        let plain = |release: &str| Some(format!("v{}", release.trim_start_matches('v').split(['-', '+']).next()?));
        Self { releases: releases.into_iter().filter_map(plain).collect(), ..self }
    }

    pub fn get(&self, api_version: &str, kind: &str, version: KubernetesVersion) -> Answer {
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let answer = Arc::clone(answers.entry((api_version.to_owned(), kind.to_owned(), version)).or_default());
        drop(answers);
        answer.get_or_init(|| Ok(self.search(api_version, kind, version)?.map(|found| Arc::new(found.schema)))).clone()
    }

    /// Asks anew.
    pub fn search(&self, api_version: &str, kind: &str, version: KubernetesVersion) -> Search {
        if !is_safe_in_a_path(api_version, kind) {
            return Ok(None);
        }
        for location in self.locations(api_version, kind, version) {
            if let Some(found) = self.read(&location)?.filter(|found| found.schema.describes(api_version, kind)) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// For each template: the release's folder before `master`, and a strict schema before a lenient one.
    fn locations(&self, api_version: &str, kind: &str, version: KubernetesVersion) -> Vec<String> {
        let (group, api) = api_version.split_once('/').unwrap_or((api_version, api_version));
        let short_group = group.split('.').next().unwrap_or(group);
        let suffix =
            if api_version.contains('/') { format!("-{short_group}-{api}") } else { format!("-{short_group}") };
        let (kind, suffix) = (kind.to_lowercase(), suffix.to_lowercase());
        let exact = self.releases.iter().find(|release| release.starts_with(&format!("v{version}."))).cloned();
        let release = exact.unwrap_or_else(|| format!("v{version}.0"));
        let mut locations = Vec::new();
        for template in &self.templates {
            for (release, strict) in [(&*release, "-strict"), (&release, ""), ("master", "-strict"), ("master", "")] {
                let location = template.fill([group, api, &kind, &suffix, release, strict]);
                if !locations.contains(&location) {
                    locations.push(location);
                }
            }
        }
        locations
    }

    fn read(&self, location: &str) -> Search {
        let read = |bytes: &[u8]| {
            let location = http::without_secrets(location);
            Ok(Found { schema: KindSchema::read(bytes, &location)?, bytes: bytes.to_vec(), location })
        };
        if http::is_url(location) {
            return self.downloader.get(location, read).map_err(|error| CatalogueError(error.to_string()));
        }
        match regular::read(location.as_ref()) {
            Ok(bytes) => read(&bytes).map(Some).map_err(|why| CatalogueError(format!("cannot use {location}: {why}"))),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidFilename) => Ok(None),
            Err(error) => Err(CatalogueError(format!("cannot read {location}: {error}"))),
        }
    }
}

/// Both come from the input, which must not choose another folder, host or query.
fn is_safe_in_a_path(api_version: &str, kind: &str) -> bool {
    api_version.splitn(2, '/').chain([kind]).all(|part| {
        let is_plain = part.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-'));
        is_plain && part.starts_with(|first: char| first.is_ascii_alphanumeric()) && part.len() <= 253
    })
}

#[derive(Debug)]
struct Template {
    start: String,
    /// The index of each variable among `VARIABLES`, with the text that follows it.
    rest: Vec<(usize, String)>,
}

impl Template {
    fn parse(location: &str) -> Result<Self, CatalogueError> {
        let names_files = location.contains("{{.ResourceKind") || location.contains("{{ .ResourceKind");
        let is_folder = !location.ends_with("json") && !names_files;
        let text =
            if is_folder { format!("{}{FOLDER_LAYOUT}", location.trim_end_matches('/')) } else { location.into() };
        let faulty = |fault| CatalogueError(format!("the schema location {} {fault}", http::without_secrets(location)));
        let variable = |piece: &str| {
            let (name, after) = piece.split_once("}}").ok_or_else(|| faulty("has `{{` without `}}`".to_owned()))?;
            let index = VARIABLES.iter().position(|known| *known == name.trim_matches([' ', '-']));
            let unknown = || format!("has {}, which is not {}", quote(name.trim()), wording::list(VARIABLES, "or"));
            Ok((index.ok_or_else(|| faulty(unknown()))?, after.to_owned()))
        };
        let mut pieces = text.split("{{");
        let start = pieces.next().unwrap_or_default().to_owned();
        // A misspelt folder would otherwise look like a catalogue that lacks every kind.
        let folder = start.rfind(std::path::is_separator).map(|end| &start[..=end]);
        if let Some(folder) = folder.filter(|folder| !http::is_url(folder) && !Path::new(folder).is_dir()) {
            return Err(faulty(format!("names {}, which is no folder", quote(&http::without_secrets(folder)))));
        }
        Ok(Self { start, rest: pieces.map(variable).collect::<Result<_, _>>()? })
    }

    fn fill(&self, values: [&str; VARIABLES.len()]) -> String {
        self.rest.iter().fold(self.start.clone(), |text, (variable, after)| text + values[*variable] + after)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    #[cfg(feature = "network")]
    use crate::load::http::tests::{Server, downloader, reply};

    fn v1_34() -> KubernetesVersion {
        "1.34".parse().unwrap()
    }

    fn offline(location: &str) -> Result<Catalogue, CatalogueError> {
        Catalogue::new(&["default".to_owned(), location.to_owned()], Downloader::new(true))
    }

    #[test]
    fn fills_in_templates_as_kubeconform_does() {
        let by_group = offline("src/{{.Group}}/{{ .ResourceKind }}_{{.ResourceAPIVersion}}.json").unwrap();
        assert_eq!(by_group.locations("example.com/v1", "Widget", v1_34()), ["src/example.com/widget_v1.json"]);
        let folder = offline("src/").unwrap().with_releases(["1.33.1", "v1.34.2-eks-1"]);
        let locations = folder.locations("example.com/v1", "Widget", v1_34());
        assert_eq!(locations[0], "src/v1.34.2-standalone-strict/widget-example-v1.json");
        assert_eq!(locations[3], "src/master-standalone/widget-example-v1.json");
        let newest = KubernetesVersion::NEWEST;
        assert_eq!(folder.locations("v1", "Pod", newest)[1], format!("src/v{newest}.0-standalone/pod-v1.json"));
    }

    #[test]
    fn refuses_a_faulty_template() {
        assert!(offline("nowhere").err().unwrap().to_string().contains("no folder"));
        assert!(!offline("oci://me:hunter2@example.com/a").err().unwrap().to_string().contains("hunter2"));
        assert!(offline("{{.Kind}}.json").err().unwrap().to_string().contains("`.ResourceKind`"));
        assert!(offline("{{.Group.json").err().unwrap().to_string().contains("without `}}`"));
    }

    #[test]
    #[cfg(feature = "network")]
    fn asks_each_location_once_and_only_for_plain_names() {
        let server = Server::replying(&[reply("404 Not Found", ""), reply("200 OK", r#"{"required": ["spec"]}"#)]);
        let locations = ["a", "b", "c"].map(|folder| format!("{}/{folder}/{{{{.ResourceKind}}}}.json", server.url));
        let (downloader, _cache) = downloader();
        let catalogue = Catalogue::new(&locations, downloader).unwrap();
        for _ in 0..2 {
            let schema = catalogue.get("example.com/v1", "Widget", v1_34()).unwrap().unwrap();
            assert!(
                matches!(&*schema, KindSchema::JsonSchema { model, root, .. } if model.get(*root).required().len() == 1)
            );
        }
        for (api_version, kind) in [("example.com/v1", "../Widget"), ("../v1", "Widget"), ("a/b/c", "W"), ("v1", "")] {
            assert!(catalogue.get(api_version, kind, v1_34()).unwrap().is_none());
        }
        assert_eq!(server.paths(), ["/a/widget.json", "/b/widget.json"]);
    }

    #[test]
    #[cfg(unix)]
    fn a_schema_that_would_block_is_an_error() {
        let folder = tempfile::tempdir().unwrap();
        assert!(
            std::process::Command::new("mkfifo").arg(folder.path().join("widget.json")).status().unwrap().success()
        );
        let catalogue = offline(&format!("{}/{{{{.ResourceKind}}}}.json", folder.path().display())).unwrap();
        assert!(catalogue.get("example.com/v1", "Widget", v1_34()).err().unwrap().to_string().contains("regular file"));
    }
}
