//! Checking one Kubernetes object against whichever schema its kind has.

use super::Validator;
use super::entry::Reported;
use crate::cursor::Scope;
use crate::document::Node;
use crate::finding::Finding;
use crate::load::files::Role;
use crate::model::bundled;
use crate::schema::{self, Extent, availability};
use crate::version::KubernetesVersion;
use crate::{builtin, crd};

/// An object whose `apiVersion` and `kind` are known.
#[derive(Clone, Copy)]
pub(super) struct Typed<'a> {
    pub node: Node<'a>,
    pub api_version: &'a str,
    pub kind: &'a str,
}

/// Whether the whole input has been read, and with it every CRD.
#[derive(Clone, Copy)]
pub(super) enum Stage {
    Reading,
    Finishing,
}

/// Why an object has no findings yet.
pub(super) enum Unchecked {
    /// A CRD later in the input may define its kind.
    Waiting,
    NoSchema,
    /// Its schema could not be fetched.
    Failed(String),
}

type Checked<T> = Result<Vec<T>, Unchecked>;

impl Validator {
    /// The findings about `object` on each version of the run.
    pub(super) fn check_object(&self, object: Typed<'_>, role: &Role, stage: Stage) -> Checked<Reported> {
        if let [version] = self.versions[..] {
            return Ok(self.check_in_role(object, role, version, stage)?.into_iter().map(Reported::from).collect());
        }
        let mut merged: Vec<Reported> = Vec::new();
        let mut places = foldhash::HashMap::default();
        for &version in &self.versions {
            for finding in self.check_in_role(object, role, version, stage)? {
                let key = (finding.rule.clone(), finding.path.clone(), finding.message.clone());
                let place = *places.entry(key).or_insert(merged.len());
                if place == merged.len() {
                    merged.push(finding.into());
                }
                merged[place].versions.push(version);
            }
        }
        for reported in &mut merged {
            reported.versions.dedup();
            if reported.versions.len() == self.versions.len() {
                reported.versions.clear();
            }
        }
        Ok(merged)
    }

    fn check_in_role(
        &self,
        object: Typed<'_>,
        role: &Role,
        version: KubernetesVersion,
        stage: Stage,
    ) -> Checked<Finding> {
        let extent = if matches!(role, Role::Patch) { Extent::Fragment } else { Extent::Whole };
        let mut findings = self.check_as_written(object, extent, version, stage)?;
        if let (Role::Base(additions), false) = (role, findings.is_empty())
            && let Some(completed) = additions.complete(object.node)
        {
            // What remains once the kustomization's own fields are unknown is the file's own fault.
            let remaining =
                self.check_as_written(Typed { node: completed.root(), ..object }, extent, version, stage)?;
            let remaining: foldhash::HashSet<_> =
                remaining.iter().map(|finding| (finding.rule(), finding.position())).collect();
            findings.retain(|finding| remaining.contains(&(finding.rule(), finding.position())));
        }
        Ok(findings)
    }

    fn check_as_written(
        &self,
        object: Typed<'_>,
        extent: Extent,
        version: KubernetesVersion,
        stage: Stage,
    ) -> Checked<Finding> {
        let Typed { node, api_version, kind } = object;
        let scope = Scope::new(version);
        if let Some(resource) = bundled::resource(version, api_version, kind) {
            availability::check_served(&scope, node, &resource, self.enabled_apis.iter().any(|api| api == api_version));
            schema::walk(&scope, node, resource.model, resource.root, extent);
            match kind {
                _ if extent == Extent::Fragment => {}
                "CustomResourceDefinition" => crd::check_definition(scope.cursor(node)),
                _ => builtin::check(scope.cursor(node), api_version, kind),
            }
            return Ok(scope.into_findings());
        }
        if matches!(stage, Stage::Reading) && !availability::is_built_in_group(api_version) {
            return Err(Unchecked::Waiting);
        }
        let catalogue = self.catalogue.as_ref().filter(|_| !availability::is_built_in_group(api_version));
        let listed = catalogue.map(|catalogue| catalogue.get(api_version, kind, version)).transpose();
        if let Some(schema) = listed.map_err(|error| Unchecked::Failed(error.to_string()))?.flatten() {
            schema::walk(&scope, node, &schema.model, schema.root, extent);
            return Ok(scope.into_findings());
        }
        let finding = availability::not_found(node, (api_version, kind), version, std::iter::empty());
        if self.ignores_missing_schemas && finding.rule == availability::MISSING_SCHEMA.id {
            return Err(Unchecked::NoSchema);
        }
        Ok(vec![finding])
    }
}
