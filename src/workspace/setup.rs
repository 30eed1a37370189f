//! Building the validator that the options describe.

use std::mem::take;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::crd::Definition;
use crate::document::{self, FileName, Position, Tree};
use crate::finding::{Finding, Region, Severity};
use crate::load::catalogue::Catalogue;
use crate::load::cluster::Cluster;
use crate::load::http::{self, Downloader};
use crate::options::{DryRun, Level, Options, OptionsError};
use crate::report::Format;
use crate::rules::{RuleError, is_beside_rules};
use crate::schema::{SpecError, SwaggerSchema};
use crate::source::{Files, Walk, may_hold_manifests, normalized};
use crate::validator::{
    ClusterCrds, Exemption, Exemptions, RULESET, Rank, ServedApis, Validator, catalogue, read_crds, read_stored_crds,
};

const UNPARSABLE: &str = "input that cannot be parsed is always an error; leave the file out with `exclude`";

/// `validator` with all that the options add, and the warnings about the files that they name.
pub(super) fn validator(
    validator: Validator,
    options: &Options,
    files: &dyn Files,
) -> Result<(Validator, Vec<Finding>), OptionsError> {
    let mut setup = Setup { validator, options, files, remarks: Vec::new() };
    setup.grade()?;
    setup.exempt()?;
    setup.load().map_err(OptionsError)?;
    setup.verify_kinds()?;
    Ok((setup.validator, setup.remarks))
}

struct Setup<'a> {
    validator: Validator,
    options: &'a Options,
    files: &'a dyn Files,
    remarks: Vec<Finding>,
}

impl Setup<'_> {
    fn grade(&mut self) -> Result<(), OptionsError> {
        let (options, grading) = (self.options, &mut self.validator.grading);
        if let Some(pinned) = options.ruleset {
            if !(1..=RULESET).contains(&pinned) {
                return Err(options.fault(
                    "ruleset",
                    "",
                    format!("there is no ruleset {pinned}; the newest is {RULESET}"),
                ));
            }
            grading.too_new = catalogue::all().filter(|rule| rule.ruleset > pinned).map(|rule| rule.id).collect();
        }
        for (rule, level) in &options.severity {
            let severity = match level {
                _ if !catalogue::can_be_accepted(rule) => return Err(options.fault("severity", rule, UNPARSABLE)),
                Level::Error => Some(Severity::Error),
                Level::Warning => Some(Severity::Warning),
                Level::Off => None,
            };
            grading.severities.insert(rule.clone(), severity);
        }
        Ok(())
    }

    fn exempt(&mut self) -> Result<(), OptionsError> {
        let (options, mut exemptions) = (self.options, Vec::new());
        for (index, written) in options.acknowledge.iter().cloned().enumerate() {
            let fault = match &written {
                it if it.rule.trim().is_empty() => Some("an acknowledgement needs a `rule`"),
                it if it.reason.trim().is_empty() => Some("an acknowledgement needs a `reason`"),
                it if !catalogue::can_be_accepted(&it.rule) => Some(UNPARSABLE),
                it if it.path.as_ref().is_some_and(|path| path.picks_by_value()) => {
                    Some("an acknowledgement's `path` cannot pick items by a value; write `[*]` or an index")
                }
                _ => None,
            };
            fault.map_or(Ok(()), |fault| Err(options.fault("acknowledge", &index.to_string(), fault)))?;
            let place = options.file.as_ref().and_then(|file| file.place("acknowledge", &index.to_string()));
            let written_at = place.unwrap_or_else(|| Region::point_in(&FileName::new("the options"), Position::START));
            let crate::options::Acknowledgement { rule, reason, files, kind, name, namespace, construct, path } =
                written;
            exemptions.push(Exemption { rule, reason, files, kind, name, namespace, construct, path, written_at });
        }
        if !exemptions.is_empty() {
            let folder = options.file.as_ref().map_or_else(|| normalized(Path::new(".")), |file| file.folder.clone());
            self.validator.exemptions = Exemptions::new(exemptions, folder);
        }
        Ok(())
    }

    fn load(&mut self) -> Result<(), String> {
        let (options, validator) = (self.options, &mut self.validator);
        let asks_server = options.dry_run == DryRun::Server;
        let cluster = (options.cluster || asks_server).then(|| Cluster::connect(options.context.as_deref()));
        let mut cluster = cluster.map(|cluster| cluster.map_err(|error| error.to_string()));
        // A run of CloudFormation templates alone needs no cluster.
        let unreachable = cluster.take_if(|cluster| cluster.is_err() && !options.cluster && options.context.is_none());
        let cluster = cluster.transpose()?;

        validator.versions = options.kubernetes_version.iter().flat_map(|releases| releases.versions.clone()).collect();
        validator.versions.sort();
        validator.versions.dedup();
        if validator.versions.is_empty() {
            validator.versions.push(cluster.as_ref().map(Cluster::version).unwrap_or_default());
        }
        validator.pod_security = options.pod_security.unwrap_or(validator.pod_security);
        validator.gates = options.feature_gates.iter().fold(validator.gates, |all, &more| all.and(more));
        validator
            .versions
            .iter()
            .try_for_each(|&version| validator.gates.verify(version))
            .map_err(|error| error.to_string())?;
        validator.enabled_apis = options.enable_api.iter().map(|api| api.0.clone()).collect();
        validator.ignores_missing_schemas = options.ignore_missing_schemas;
        (validator.skipped, validator.rejected) = (options.skip.clone(), options.reject.clone());
        validator.is_complete = options.complete;
        validator.wants_excerpts =
            options.output == Format::Text || options.report.iter().any(|it| it.format == Format::Text);

        let downloader = Downloader::new(options.offline);
        if !options.schema_location.is_empty() {
            let releases = options.kubernetes_version.iter().filter_map(|releases| releases.written.as_deref());
            let catalogue =
                Catalogue::new(&options.schema_location, downloader.clone()).map_err(|error| error.to_string())?;
            let catalogue = catalogue.with_releases(releases.chain(cluster.as_ref().map(Cluster::release)));
            validator.resolver.add(Rank::Catalogue, Arc::new(catalogue));
        }
        self.load_values()?;
        options.schema.iter().try_for_each(|location| self.load_specs(location))?;
        options.crd.iter().try_for_each(|location| self.load_crds(location, &downloader))?;
        if let Some(cluster) = cluster.as_ref().filter(|_| options.cluster) {
            self.learn_from(cluster).map_err(|error| error.to_string())?;
        }
        self.validator.server = cluster.filter(|_| asks_server).map(Ok).or(unreachable);
        self.load_rules()
    }

    fn expand(&self, location: &Path) -> Result<Vec<PathBuf>, String> {
        Walk::expand(self.files, location, may_hold_manifests)
    }

    fn load_values(&mut self) -> Result<(), String> {
        let (options, filling) = (self.options, &mut self.validator.filling);
        (filling.placeholders, filling.sops) = (options.placeholders, options.sops);
        for path in &options.values {
            filling.values.add_file(&self.files.read(path)?).map_err(|error| format!("{}: {error}", path.display()))?;
        }
        options.set.iter().for_each(|variable| filling.values.set(&variable.name, &variable.value));
        Ok(())
    }

    fn load_specs(&mut self, location: &Path) -> Result<(), String> {
        let mut found = 0;
        for path in self.expand(location)? {
            let in_file = |error: &dyn std::fmt::Display| format!("{}: {error}", path.display());
            for tree in document::parse_all(&self.files.read(&path)?) {
                let tree = tree.map_err(|error| in_file(&error))?;
                found += usize::from(self.add_spec(&tree).map_err(|error| in_file(&error))?);
            }
        }
        if found == 0 {
            let formats = "Swagger 1.2, Swagger 2.0, OpenAPI v3 or CloudFormation resource schema";
            let others = "CRDs go with --crd, and JSON Schemas with --schema-location";
            return Err(format!("{} holds no {formats}; {others}", location.display()));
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
            self.validator.resolver.add(Rank::Spec, Arc::new(SwaggerSchema::from_root(tree.root())?));
        }
        Ok(is_spec)
    }

    fn load_crds(&mut self, location: &Path, downloader: &Downloader) -> Result<(), String> {
        let shown = http::without_secrets(&location.to_string_lossy());
        let found: Vec<Vec<Definition>> = match location.to_str().filter(|text| http::is_url(text)) {
            Some(url) => {
                let usable = |bytes: &[u8]| {
                    let crds = read_crds(bytes, &FileName::new(&shown)).map_err(|error| error.to_string())?;
                    crds.ok_or("it holds no CustomResourceDefinition".to_owned())
                };
                let found = downloader.get(url, usable).map_err(|error| error.to_string())?;
                vec![found.ok_or_else(|| format!("cannot download {shown}: its server has no such file"))?]
            }
            None => {
                let read = |path: &PathBuf| {
                    read_crds(&self.files.read(path)?, &FileName::new(path))
                        .map_err(|error| format!("{}: {error}", path.display()))
                };
                let read: Vec<_> = self.expand(location)?.par_iter().map(read).collect();
                read.into_iter().filter_map(Result::transpose).collect::<Result<_, _>>()?
            }
        };
        if found.is_empty() {
            return Err(format!("{shown} holds no CustomResourceDefinition; specs go with --schema"));
        }
        self.remarks.extend(found.into_iter().flatten().filter_map(|definition| self.validator.add_crd(definition)));
        Ok(())
    }

    fn learn_from(&mut self, cluster: &Cluster) -> Result<(), Box<dyn std::error::Error>> {
        let (served, definitions) = rayon::join(|| cluster.api_versions(), || cluster.crds());
        let served = served?;
        self.validator.enabled_apis.extend(served.iter().cloned());
        let served = Arc::new(ServedApis::new(cluster.clone(), served));
        self.validator.resolver.add(Rank::ClusterSpec, served.clone());
        self.validator.resolver.add(Rank::ClusterCrd, Arc::new(ClusterCrds(read_stored_crds(&definitions?)?)));
        self.validator.served_apis = Some(served);
        Ok(())
    }

    fn load_rules(&mut self) -> Result<(), String> {
        if self.options.rules.is_empty() && self.validator.rules.is_empty() {
            return Ok(());
        }
        let mut files = Vec::new();
        for location in &self.options.rules {
            for path in Walk::expand(self.files, location, |name| !is_beside_rules(name.as_ref()))? {
                let bytes = self.files.read(&path)?;
                files.push((path, bytes));
            }
        }
        self.validator.rules = take(&mut self.validator.rules).load(&files).map_err(|error| error.to_string())?;
        let (fatal, remarks): (Vec<_>, _) = self.validator.faults_of_rules().into_iter().partition(Finding::fails);
        self.remarks.extend(remarks);
        let lines: Vec<_> = fatal.into_iter().map(|fault| RuleError::from_finding(fault.into()).to_string()).collect();
        if lines.is_empty() { Ok(()) } else { Err(lines.join("\n")) }
    }

    /// A name that matches nothing would switch a check off.
    fn verify_kinds(&self) -> Result<(), OptionsError> {
        let (options, validator) = (self.options, &self.validator);
        let acknowledged = options.acknowledge.iter().filter_map(|acknowledgement| acknowledgement.kind.as_ref());
        let named: Vec<_> = options.skip.iter().chain(&options.reject).chain(acknowledged).collect();
        let custom: Vec<_> = if named.is_empty() { Vec::new() } else { validator.given_crds.kinds().collect() };
        named.into_iter().try_for_each(|kind| kind.verify(&custom)).map_err(|error| OptionsError(error.to_string()))
    }
}
