//! Building the validator that the flags describe.

use std::mem::take;

use super::config::Config;
use super::flags::{DryRun, Flags, InputFlags};
use crate::finding::Finding;
use crate::load::catalogue::Catalogue;
use crate::load::cluster::Cluster;
use crate::load::files;
use crate::load::http::Downloader;
use crate::report::Format;
use crate::validator::{Kinds, Validator};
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
        let asks_server = checks.dry_run == Some(DryRun::Server);
        if schemas.context.is_some() && !schemas.cluster && !asks_server {
            return Err("--context needs --cluster or --dry-run=server".to_owned());
        }
        let cluster = (schemas.cluster || asks_server).then(|| Cluster::connect(schemas.context.as_deref()));
        let cluster = cluster.transpose().map_err(|error| error.to_string())?;

        let mut versions = schemas.kubernetes_version.clone();
        versions.sort();
        versions.dedup();
        if versions.is_empty() {
            versions.push(cluster.as_ref().map(Cluster::version).unwrap_or_default());
        }
        let downloader = Downloader::new(schemas.offline);
        let catalogue =
            (!schemas.schema_location.is_empty()).then(|| Catalogue::new(&schemas.schema_location, downloader.clone()));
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
            server: cluster.filter(|_| asks_server),
        };
        let setup = Self { validator, remarks: Vec::new() };
        setup.check_graded_rules(config)?;
        Ok(setup)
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
