//! Building the validator that the flags describe.

use std::mem::take;
use std::path::PathBuf;

use rayon::prelude::*;

use super::config::Config;
use super::flags::{Flags, InputFlags};
use crate::document::{self, Tree};
use crate::finding::Finding;
use crate::load::catalogue::Catalogue;
use crate::load::cluster::Cluster;
use crate::load::files;
use crate::load::http::{self, Downloader};
use crate::report::Format;
use crate::schema::{SpecError, SwaggerSchema};
use crate::validator::{GivenDefinition, Kinds, ServedApis, Validator};
use crate::values::Filling;
use crate::wording::{did_you_mean, quote};

pub(super) struct Setup {
    pub validator: Validator,
    /// Warnings about the files that set up the run, each with its file.
    pub remarks: Vec<(String, Finding)>,
}

impl Setup {
    pub fn new(flags: &Flags, config: &mut Config) -> Result<Self, String> {
        let Flags { input, schemas, checks, output, .. } = flags;
        let asks_server = checks.asks_server();
        let cluster = (schemas.cluster || asks_server).then(|| Cluster::connect(schemas.context.as_deref()));
        let cluster = cluster.transpose().map_err(|error| error.to_string())?;

        let mut versions: Vec<_> = schemas.kubernetes_version.iter().map(|release| release.version).collect();
        versions.sort();
        versions.dedup();
        if versions.is_empty() {
            versions.push(cluster.as_ref().map(Cluster::version).unwrap_or_default());
        }
        let downloader = Downloader::new(schemas.offline);
        let releases = schemas.kubernetes_version.iter().map(|release| release.written.as_str());
        let releases = releases.chain(cluster.as_ref().map(Cluster::release));
        let catalogue = (!schemas.schema_location.is_empty()).then(|| {
            Catalogue::new(&schemas.schema_location, downloader.clone()).map(|new| new.with_releases(releases))
        });
        let validator = Validator {
            versions,
            enabled_apis: schemas.enable_api.clone(),
            catalogue: catalogue.transpose().map_err(|error| error.to_string())?,
            ignores_missing_schemas: schemas.ignore_missing_schemas,
            filling: filling(input)?,
            skipped: Kinds(input.skip.clone()),
            rejected: Kinds(checks.reject.clone()),
            policy: take(&mut config.policy),
            wants_excerpts: output.output == Format::Text
                || output.report.iter().any(|(format, _)| *format == Format::Text),
            is_complete: checks.complete,
            ..Validator::default()
        };
        let mut setup = Self { validator, remarks: Vec::new() };
        setup.load_specs(&schemas.schema)?;
        setup.load_definitions(&schemas.crd, &downloader)?;
        if let Some(cluster) = cluster.as_ref().filter(|_| schemas.cluster) {
            setup.learn_from(cluster).map_err(|error| error.to_string())?;
        }
        setup.validator.server = cluster.filter(|_| asks_server);
        setup.load_rules(&checks.rules)?;
        setup.check_graded_rules(config)?;
        Ok(setup)
    }

    fn load_specs(&mut self, locations: &[PathBuf]) -> Result<(), String> {
        for location in locations {
            let mut found = 0;
            for path in files::expand(location)? {
                let in_file = |error: &dyn std::fmt::Display| format!("{}: {error}", path.display());
                for tree in document::parse_all(&files::read(&path)?) {
                    let tree = tree.map_err(|error| in_file(&error))?;
                    found += usize::from(self.add_spec(&tree).map_err(|error| in_file(&error))?);
                }
            }
            if found == 0 {
                let formats = "Swagger 1.2, Swagger 2.0, OpenAPI v3 or CloudFormation resource schema";
                let others = "CRDs go with --crd, and JSON Schemas with --schema-location";
                return Err(format!("{} holds no {formats}; {others}", location.display()));
            }
        }
        Ok(())
    }

    /// Whether `tree` is a spec. A folder may hold other files too, as a snapshot does.
    fn add_spec(&mut self, tree: &Tree) -> Result<bool, SpecError> {
        #[cfg(feature = "cloudformation")]
        if crate::cloudformation::ResourceTypes::is_schema(tree.root()) {
            return self.validator.resource_types.add(tree.root()).map(|()| true);
        }
        let is_spec = SwaggerSchema::is_spec(tree.root());
        if is_spec {
            self.validator.specs = take(&mut self.validator.specs).with_spec(SwaggerSchema::from_root(tree.root())?);
        }
        Ok(is_spec)
    }

    fn load_definitions(&mut self, locations: &[PathBuf], downloader: &Downloader) -> Result<(), String> {
        for location in locations {
            let read = |bytes: Vec<u8>, origin: &str| {
                let found = GivenDefinition::read_all(&bytes, origin).map_err(|error| format!("{origin}: {error}"))?;
                Ok::<_, String>((!found.is_empty() || GivenDefinition::is_empty_list(&bytes)).then_some(found))
            };
            let found: Vec<_> = match location.to_str().filter(|text| http::is_url(text)) {
                Some(url) => {
                    let shown = http::without_secrets(url);
                    let bytes = downloader.get(url).map_err(|error| error.to_string())?;
                    vec![read(
                        bytes.ok_or_else(|| format!("cannot download {shown}: its server has no such file"))?,
                        &shown,
                    )]
                }
                None => files::expand(location)?
                    .par_iter()
                    .map(|path| read(files::read(path)?, &path.to_string_lossy()))
                    .collect(),
            };
            let found = found.into_iter().filter_map(Result::transpose).collect::<Result<Vec<_>, _>>()?;
            if found.is_empty() {
                let shown = http::without_secrets(&location.to_string_lossy());
                return Err(format!("{shown} holds no CustomResourceDefinition; specs go with --schema"));
            }
            for given in found.into_iter().flatten() {
                let origin = given.origin.clone();
                let conflict = self.validator.add_definition(given);
                self.remark(&origin, conflict);
            }
        }
        Ok(())
    }

    fn learn_from(&mut self, cluster: &Cluster) -> Result<(), Box<dyn std::error::Error>> {
        let (served, definitions) = rayon::join(|| cluster.api_versions(), || cluster.crds());
        let served = served?;
        self.validator.enabled_apis.extend(served.iter().cloned());
        self.validator.served_apis = Some(ServedApis::new(cluster.clone(), served));
        self.validator.cluster_definitions = GivenDefinition::read_stored(&definitions?)?;
        Ok(())
    }

    fn load_rules(&mut self, locations: &[PathBuf]) -> Result<(), String> {
        for location in locations {
            for path in files::expand(location)? {
                let name = path.to_string_lossy();
                let rules = take(&mut self.validator.rules).with_file(&name, &files::read(&path)?);
                self.validator.rules = rules.map_err(|error| format!("{name}:{error}"))?;
            }
        }
        for (file, warning) in self.validator.doubts_about_rules() {
            self.remark(&file, Some(warning));
        }
        Ok(())
    }

    fn remark(&mut self, file: &str, finding: Option<Finding>) {
        let graded = finding.and_then(|mut finding| self.validator.policy.grade(&mut finding).then_some(finding));
        self.remarks.extend(graded.map(|finding| (file.to_owned(), finding)));
    }

    fn check_graded_rules(&self, config: &Config) -> Result<(), String> {
        for (rule, at) in &config.graded_rules {
            let known = self.validator.rule_ids();
            if !known.contains(&rule.as_str()) {
                let help = did_you_mean(rule, known).map(|help| format!("; {help}")).unwrap_or_default();
                return Err(config.locate(*at, &format!("there is no rule {}{help}", quote(rule))));
            }
        }
        Ok(())
    }
}

fn filling(flags: &InputFlags) -> Result<Filling, String> {
    let mut filling = Filling { placeholders: flags.placeholders, sops: flags.sops, ..Filling::default() };
    for path in &flags.values {
        filling.values.add_file(&files::read(path)?).map_err(|error| format!("{}: {error}", path.display()))?;
    }
    for (key, value) in &flags.set {
        filling.values.set(key, value);
    }
    Ok(filling)
}
