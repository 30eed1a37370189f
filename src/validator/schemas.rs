//! The sorts of schema that stand in the resolver's list.

use super::crds::check_against_nearest;
use super::resolver::{Answer, KindSchemas, Lookup, NoVerdict, ReadModel};
use super::served::ServedApis;
use crate::assist::KindModel;
use crate::crd::{self, Definitions, Site};
use crate::kind_name::KindName;
use crate::load::catalogue::Catalogue;
use crate::model::bundled;
use crate::schema::{self, Extent, Input, Schema, SwaggerSchema, availability};
use crate::stored::{ApiResource, Request, Structure};
use crate::version::KubernetesVersion;
use crate::{admission, builtin};

pub(super) const DEFINITION_KIND: &str = "CustomResourceDefinition";

type Verdict = Result<Answer, NoVerdict>;

/// The bundled models, with the server's own rules.
pub(super) struct Bundled;

impl KindSchemas for Bundled {
    fn name(&self) -> &'static str {
        "the bundled model"
    }

    fn with_model(
        &self,
        (api_version, kind): (&str, &str),
        version: KubernetesVersion,
        _: Lookup<'_>,
        read: ReadModel<'_>,
    ) -> bool {
        let resource = bundled::resource(version, api_version, kind);
        resource.map(|it| read(KindModel { root: it.model.get(it.root), source: None })).is_some()
    }

    fn check(&self, request: &Request<'_>, lookup: Lookup<'_>) -> Verdict {
        let (scope, object, ApiResource { api_version, kind, .. }) =
            (request.scope, request.written(), request.resource);
        let Some(resource) = bundled::resource(scope.version(), api_version, kind) else {
            return Ok(Answer::NoSuchKind);
        };
        let is_enabled = lookup.validator.enabled_apis.iter().any(|api| api == api_version);
        availability::check_served(scope, object, &resource, is_enabled);
        let served = lookup.validator.served_apis.as_ref().filter(|_| resource.on_by_default);
        if let Some(refusal) = served.and_then(|apis| apis.refusal(object, api_version, scope.version())) {
            scope.push(refusal);
        }
        schema::walk(scope, object, resource.model, resource.root, lookup.extent);
        server_rules(request, lookup.extent);
        Ok(Answer::Checked)
    }
}

fn server_rules(request: &Request<'_>, extent: Extent) {
    let object = request.scope.cursor(request.written());
    match request.resource.kind {
        _ if extent != Extent::Whole => {}
        DEFINITION_KIND => crd::check_definition(object),
        kind => {
            builtin::check(object, request.resource.api_version, kind);
            admission::check(object, request.resource.api_version, kind);
        }
    }
}

/// A schema of the user's own, for one kind.
pub(super) struct Own {
    pub kind: KindName,
    pub schema: Box<dyn Schema>,
}

impl KindSchemas for Own {
    fn name(&self) -> &'static str {
        "a schema of your own"
    }

    fn check(&self, request: &Request<'_>, _: Lookup<'_>) -> Verdict {
        if !request.resource.is_named(&self.kind) {
            return Ok(Answer::NoSuchKind);
        }
        let mut findings = Vec::new();
        Input::new(b"").hand_over(request.written(), &self.schema, &mut findings);
        findings.into_iter().for_each(|finding| request.scope.push(finding));
        Ok(Answer::Checked)
    }
}

impl KindSchemas for SwaggerSchema {
    fn name(&self) -> &'static str {
        "a spec from --schema"
    }

    fn with_model(
        &self,
        (api_version, kind): (&str, &str),
        _: KubernetesVersion,
        _: Lookup<'_>,
        read: ReadModel<'_>,
    ) -> bool {
        self.find(api_version, kind).map(|root| read(KindModel { root, source: None })).is_some()
    }

    fn check(&self, request: &Request<'_>, lookup: Lookup<'_>) -> Verdict {
        let Some(root) = self.find(request.resource.api_version, request.resource.kind) else {
            return Ok(Answer::NoSuchKind);
        };
        let embedded = schema::walk(request.scope, request.written(), root.model(), root.id(), lookup.extent);
        // The spec of a real cluster, as a snapshot saves it, is no reason to give up the server's rules.
        let is_of_a_cluster = root.field("metadata").and_then(|metadata| metadata.field("managedFields")).is_some();
        if is_of_a_cluster && matches!(request.resource.structure, Structure::BuiltIn(_)) {
            server_rules(request, lookup.extent);
        }
        embedded.into_iter().try_for_each(|object| lookup.check_embedded(object, request.scope))?;
        Ok(Answer::Checked)
    }

    fn kinds_beside<'a>(&'a self, _: &str, _: Lookup<'a>) -> Vec<(&'a str, &'a str)> {
        self.kinds().collect()
    }
}

/// CRDs from one sort of place.
pub(super) trait Crds: Send + Sync {
    const NAME: &'static str;

    fn definitions<'a>(&'a self, lookup: Lookup<'a>) -> Option<&'a Definitions>;
}

/// Those of `--crd`.
pub(super) struct FlagCrds;
/// Those among the objects of the run, which are known only once all of them have been read.
pub(super) struct InputCrds;
/// Those of `--cluster`.
pub(crate) struct ClusterCrds(pub Definitions);

impl Crds for FlagCrds {
    const NAME: &'static str = "a CRD from --crd";

    fn definitions<'a>(&'a self, lookup: Lookup<'a>) -> Option<&'a Definitions> {
        Some(&lookup.validator.given_crds)
    }
}

impl Crds for InputCrds {
    const NAME: &'static str = "a CRD in the input";

    fn definitions<'a>(&'a self, lookup: Lookup<'a>) -> Option<&'a Definitions> {
        lookup.surroundings.map(|surroundings| surroundings.crds)
    }
}

impl Crds for ClusterCrds {
    const NAME: &'static str = "a CRD of the cluster";

    fn definitions<'a>(&'a self, _: Lookup<'a>) -> Option<&'a Definitions> {
        Some(&self.0)
    }
}

impl<C: Crds> KindSchemas for C {
    fn name(&self) -> &'static str {
        C::NAME
    }

    fn with_model(
        &self,
        (api_version, kind): (&str, &str),
        _: KubernetesVersion,
        lookup: Lookup<'_>,
        read: ReadModel<'_>,
    ) -> bool {
        let site = lookup.surroundings.map(|surroundings| surroundings.site.clone()).unwrap_or_default();
        let nearest = self.definitions(lookup).and_then(|all| all.nearest(api_version, kind, &site).first().copied());
        nearest.and_then(|definition| definition.kind_in(api_version).model()).map(read).is_some()
    }

    fn check(&self, request: &Request<'_>, lookup: Lookup<'_>) -> Verdict {
        let ApiResource { api_version, kind, structure, .. } = request.resource;
        if matches!(structure, Structure::BuiltIn(_)) {
            return Ok(Answer::NoSuchKind);
        }
        let definitions = self.definitions(lookup).ok_or(NoVerdict::Waiting)?;
        let site = lookup.surroundings.map(|surroundings| surroundings.site);
        let alone = || Site::of_file(request.written().file());
        let nearest = definitions.nearest(api_version, kind, &site.cloned().unwrap_or_else(alone));
        Ok(check_against_nearest(&nearest, request, lookup))
    }

    fn resource<'a>(&'a self, api_version: &'a str, kind: &'a str, lookup: Lookup<'a>) -> Option<ApiResource<'a>> {
        let definitions = self.definitions(lookup)?;
        let custom = match lookup.surroundings {
            Some(surroundings) => {
                definitions.nearest(api_version, kind, surroundings.site).first()?.kind_in(api_version)
            }
            None => definitions.get(api_version, kind)?,
        };
        Some(custom.resource(api_version, kind))
    }

    fn kinds_beside<'a>(&'a self, api_version: &str, lookup: Lookup<'a>) -> Vec<(&'a str, &'a str)> {
        let site = lookup.surroundings.map(|surroundings| surroundings.site);
        self.definitions(lookup).into_iter().flat_map(|all| all.kinds_beside(api_version, site)).collect()
    }
}

impl KindSchemas for ServedApis {
    fn name(&self) -> &'static str {
        "the cluster's OpenAPI document"
    }

    fn with_model(
        &self,
        (api_version, kind): (&str, &str),
        _: KubernetesVersion,
        _: Lookup<'_>,
        read: ReadModel<'_>,
    ) -> bool {
        self.find(api_version, kind).ok().flatten().map(|root| read(KindModel { root, source: None })).is_some()
    }

    fn check(&self, request: &Request<'_>, lookup: Lookup<'_>) -> Verdict {
        let root = self.find(request.resource.api_version, request.resource.kind).map_err(NoVerdict::Failed)?;
        let Some(root) = root else { return Ok(Answer::NoSuchKind) };
        schema::walk(request.scope, request.written(), root.model(), root.id(), lookup.extent);
        Ok(Answer::Checked)
    }
}

impl KindSchemas for Catalogue {
    fn name(&self) -> &'static str {
        "a catalogue from --schema-location"
    }

    fn with_model(
        &self,
        (api_version, kind): (&str, &str),
        version: KubernetesVersion,
        _: Lookup<'_>,
        read: ReadModel<'_>,
    ) -> bool {
        let listed = self.get(api_version, kind, version).ok().flatten();
        listed.is_some_and(|listed| listed.model(api_version, kind).map(read).is_some())
    }

    fn check(&self, request: &Request<'_>, lookup: Lookup<'_>) -> Verdict {
        let (scope, ApiResource { api_version, kind, .. }) = (request.scope, request.resource);
        // A pull has asked these very locations already.
        if availability::is_built_in_group(api_version) || lookup.shelved(request).is_some_and(|it| it.is_absent) {
            return Ok(Answer::NoSuchKind);
        }
        let listed =
            self.get(api_version, kind, scope.version()).map_err(|error| NoVerdict::Failed(error.to_string()))?;
        let Some(listed) = listed else { return Ok(Answer::NoSuchKind) };
        listed.check_as_published(request, lookup.extent);
        Ok(Answer::Checked)
    }
}
