//! Picking the schema for an object's kind, from one ordered list.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashSet;

use super::Validator;
use super::schemas::{Bundled, InputCrds};
use super::shelved::{Shelved, ShelvedSchemas};
use crate::assist::KindModel;
use crate::crd::{Definitions, Site};
use crate::cursor::Scope;
use crate::document::{Node, NodeId};
use crate::finding::{Finding, Severity};
use crate::schema::{self, Extent, availability};
use crate::stored::{ApiResource, Request};
use crate::version::KubernetesVersion;

pub(crate) type ReadModel<'a> = &'a mut dyn FnMut(KindModel<'_>);

/// The schemas of some kinds: the bundled models, CRDs, specs, a catalogue, or a schema of the user's own.
pub(crate) trait KindSchemas: Send + Sync {
    /// What `--debug` calls them.
    fn name(&self) -> &'static str;

    /// Checks the object of `request`, if there is a schema for its kind here.
    fn check(&self, request: &Request<'_>, lookup: Lookup<'_>) -> Result<Answer, NoVerdict>;

    /// How the server stores the kind, if that is known here.
    fn resource<'a>(&'a self, _api_version: &'a str, _kind: &'a str, _lookup: Lookup<'a>) -> Option<ApiResource<'a>> {
        None
    }

    /// Hands `read` the model of a kind, and says whether there is one here.
    fn with_model(&self, _: (&str, &str), _: KubernetesVersion, _: Lookup<'_>, _read: ReadModel<'_>) -> bool {
        false
    }

    /// Each `apiVersion` and `kind` here that an object of `api_version` may have meant.
    fn kinds_beside<'a>(&'a self, _api_version: &str, _lookup: Lookup<'a>) -> Vec<(&'a str, &'a str)> {
        Vec::new()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Answer {
    Checked,
    NoSuchKind,
}

/// Why an object was not checked against a schema.
pub(crate) enum NoVerdict {
    /// A CRD later in the input may define its kind.
    Waiting,
    NoSchema,
    /// Its schema could not be fetched.
    Failed(String),
}

/// The order of the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    Own,
    /// A CRD says more than the spec that a cluster derives from it.
    GivenCrd,
    Spec,
    Bundled,
    /// The input wins over the cluster, whose CRDs it is about to replace.
    InputCrd,
    ClusterCrd,
    ClusterSpec,
    Shelved,
    Catalogue,
}

/// The first schemas that have an object's kind check it.
pub(crate) struct Resolver {
    list: Vec<(Rank, Arc<dyn KindSchemas>)>,
    /// The kinds that `--debug` has told of.
    logged: Mutex<HashSet<String>>,
}

impl Default for Resolver {
    fn default() -> Self {
        let list: [(_, Arc<dyn KindSchemas>); 3] = [
            (Rank::Bundled, Arc::new(Bundled)),
            (Rank::InputCrd, Arc::new(InputCrds)),
            (Rank::Shelved, Arc::new(ShelvedSchemas)),
        ];
        Self { list: list.into(), logged: Mutex::default() }
    }
}

impl Resolver {
    /// Within a rank, the later wins.
    pub fn add(&mut self, rank: Rank, schemas: Arc<dyn KindSchemas>) {
        self.list.insert(self.list.partition_point(|(earlier, _)| *earlier < rank), (rank, schemas));
    }

    fn log(&self, ApiResource { api_version, kind, .. }: &ApiResource<'_>, schemas: &str) {
        if log::log_enabled!(log::Level::Debug) {
            let line = format!("{api_version} {kind}: {schemas}");
            if self.logged.lock().unwrap_or_else(PoisonError::into_inner).insert(line.clone()) {
                log::debug!("{line}");
            }
        }
    }
}

/// The CRDs of the whole input, and where among them an object stands.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub crds: &'a Definitions,
    pub site: &'a Site,
    /// What the repository has for the object at this node, which no CRD defines.
    pub shelved: Option<(NodeId, &'a Shelved)>,
}

/// What the choice of a schema for one object depends on.
#[derive(Clone, Copy)]
pub(crate) struct Lookup<'a> {
    pub validator: &'a Validator,
    pub extent: Extent,
    /// `None` while the input is still being read.
    pub surroundings: Option<Surroundings<'a>>,
}

impl<'a> Lookup<'a> {
    fn list(self) -> impl Iterator<Item = &'a dyn KindSchemas> {
        self.validator.resolver.list.iter().map(|(_, schemas)| &**schemas)
    }

    /// `None` for an object that is embedded in the one that was looked up.
    pub fn shelved(self, request: &Request<'_>) -> Option<&'a Shelved> {
        let (node, shelved) = self.surroundings?.shelved?;
        (node == request.written().id()).then_some(shelved)
    }

    pub fn request(self, scope: &'a Scope, object: Node<'a>, (api_version, kind): (&'a str, &'a str)) -> Request<'a> {
        let built_in = ApiResource::of(scope.version(), api_version, kind);
        let defined = || self.list().find_map(|schemas| schemas.resource(api_version, kind, self));
        Request::new(scope, object, built_in.plural.is_none().then(defined).flatten().unwrap_or(built_in))
    }

    pub fn check(self, request: &Request<'_>) -> Result<(), NoVerdict> {
        for schemas in self.list() {
            if schemas.check(request, self)? == Answer::Checked {
                self.validator.resolver.log(&request.resource, schemas.name());
                return Ok(());
            }
        }
        self.validator.resolver.log(&request.resource, "no schema");
        self.not_found(request)
    }

    /// Hands `read` the model that would check a kind, if there is one.
    pub fn with_model(self, type_meta: (&str, &str), version: KubernetesVersion, read: ReadModel<'_>) {
        _ = self.list().any(|schemas| schemas.with_model(type_meta, version, self, read));
    }

    /// Checks an object that a spec says is embedded in another.
    pub fn check_embedded(self, object: Node<'_>, scope: &Scope) -> Result<(), NoVerdict> {
        match schema::type_meta(object) {
            Ok(type_meta) => self.check(&self.request(scope, object, type_meta)),
            Err(finding) => {
                scope.push(*finding);
                Ok(())
            }
        }
    }

    /// The server does not check a resource that a custom one embeds, so what its own kind finds is a warning.
    pub fn advise_on(self, object: Node<'_>, scope: &Scope) {
        let (Ok(type_meta), own) = (schema::type_meta(object), scope.fresh()) else { return };
        // A template is named by its controller, and its metadata has been checked as part of its holder.
        own.mark_unknown_field(object, "metadata");
        object.get("metadata").into_iter().for_each(|metadata| own.mark_unknown(metadata));
        let request = self.request(&own, object, type_meta);
        if request.resource.plural.is_some() && self.check(&request).is_ok() {
            let as_warning = |finding| Finding { severity: Severity::Warning, ..finding };
            own.take_findings().into_iter().map(as_warning).for_each(|finding| scope.push_unless_reported(finding));
        }
    }

    fn not_found(self, request: &Request<'_>) -> Result<(), NoVerdict> {
        let (scope, ApiResource { api_version, kind, .. }) = (request.scope, request.resource);
        let known = self.list().flat_map(|schemas| schemas.kinds_beside(api_version, self));
        let mut finding = availability::not_found(request.written(), (api_version, kind), scope.version(), known);
        if finding.rule == availability::MISSING_SCHEMA.id {
            let Shelved { is_absent, advice, .. } = self.shelved(request).cloned().unwrap_or_default();
            // kustomize ignores the kind of a patch that has a target.
            if self.validator.ignores_missing_schemas || self.extent == Extent::Fragment || is_absent {
                return Err(NoVerdict::NoSchema);
            }
            finding.help = advice.or(finding.help);
        }
        if self.extent == Extent::Fragment {
            scope.push(Finding { severity: Severity::Warning, ..finding });
            return Err(NoVerdict::NoSchema);
        }
        scope.push(finding);
        Ok(())
    }
}
