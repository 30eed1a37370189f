//! Finding the schema of an object's kind, and checking the object against it.

use super::Validator;
use crate::builtin;
use crate::crd::{self, CustomKind, Definitions};
use crate::cursor::Scope;
use crate::document::Node;
use crate::finding::{Finding, Severity};
use crate::model::bundled;
use crate::schema::{self, Extent, availability};

pub(super) const DEFINITION_KIND: &str = "CustomResourceDefinition";

/// An object whose `apiVersion` and `kind` are known.
#[derive(Clone, Copy)]
pub(super) struct Typed<'a> {
    pub node: Node<'a>,
    pub api_version: &'a str,
    pub kind: &'a str,
}

#[derive(Clone, Copy)]
pub(super) enum Stage<'a> {
    Reading,
    /// The whole input has been read, and these are the CRDs that it and the cluster hold.
    Finishing(&'a Definitions),
}

/// Why an object was not checked against a schema.
pub(super) enum Unchecked {
    /// A CRD later in the input may define its kind.
    Waiting,
    NoSchema,
    /// Its schema could not be fetched.
    Failed(String),
}

#[derive(Clone, Copy)]
pub(super) struct Check<'a> {
    pub validator: &'a Validator,
    pub extent: Extent,
    pub stage: Stage<'a>,
}

impl<'a> Check<'a> {
    pub fn run(self, object: Typed<'_>, scope: &Scope) -> Result<(), Unchecked> {
        let Typed { node, api_version, kind } = object;
        let built_in = bundled::resource(scope.version(), api_version, kind);
        let custom = built_in.is_none().then(|| self.custom_kind(api_version, kind)).flatten();
        // A CRD says more than the spec that a cluster derives from it.
        if let Some(custom) = custom {
            custom.check(scope, node, self.extent).into_iter().for_each(|embedded| self.advise_on(embedded, scope));
        } else if let Some(root) = self.validator.specs.find(api_version, kind) {
            let embedded = schema::walk(scope, node, root.model(), root.id(), self.extent);
            // The spec of a real cluster, as a snapshot saves it, is no reason to give up the server's rules.
            let is_of_a_cluster =
                || root.field("metadata").and_then(|metadata| metadata.field("managedFields")).is_some();
            if built_in.is_some() && is_of_a_cluster() {
                self.server_rules(object, scope);
            }
            return embedded.into_iter().try_for_each(|embedded| self.by_own_kind(embedded, scope));
        } else if let Some(resource) = built_in {
            let is_enabled = self.validator.enabled_apis.iter().any(|api| api == api_version);
            availability::check_served(scope, node, &resource, is_enabled);
            let served = self.validator.served_apis.as_ref().filter(|_| resource.on_by_default);
            served
                .and_then(|apis| apis.refusal(node, api_version, scope.version()))
                .into_iter()
                .for_each(|found| scope.push(found));
            schema::walk(scope, node, resource.model, resource.root, self.extent);
            self.server_rules(object, scope);
        } else if matches!(self.stage, Stage::Reading) {
            return Err(Unchecked::Waiting);
        } else if !self.against_cluster(object, scope)? && !self.against_catalogue(object, scope)? {
            return self.not_found(object, scope);
        }
        Ok(())
    }

    pub fn custom_kind(self, api_version: &str, kind: &str) -> Option<CustomKind<'a>> {
        self.definitions().find_map(|definitions| definitions.get(api_version, kind))
    }

    fn definitions(self) -> impl Iterator<Item = &'a Definitions> {
        let found = if let Stage::Finishing(found) = self.stage { Some(found) } else { None };
        [&self.validator.definitions].into_iter().chain(found)
    }

    fn server_rules(self, Typed { node, api_version, kind }: Typed<'_>, scope: &Scope) {
        match kind {
            _ if self.extent != Extent::Whole => {}
            DEFINITION_KIND => crd::check_definition(scope.cursor(node)),
            _ => builtin::check(scope.cursor(node), api_version, kind),
        }
    }

    fn by_own_kind(self, node: Node<'_>, scope: &Scope) -> Result<(), Unchecked> {
        match schema::type_meta(node) {
            Ok((api_version, kind)) => self.run(Typed { node, api_version, kind }, scope),
            Err(finding) => {
                scope.push(*finding);
                Ok(())
            }
        }
    }

    /// The server does not check an embedded resource against its own kind, so what that finds is a warning.
    fn advise_on(self, node: Node<'_>, scope: &Scope) {
        let Ok((api_version, kind)) = schema::type_meta(node) else { return };
        if bundled::resource(scope.version(), api_version, kind).is_none()
            && self.custom_kind(api_version, kind).is_none()
        {
            return;
        }
        let own = Scope::new(scope.version());
        // A template is named by its controller, and its metadata has been checked as part of its holder.
        own.mark_unknown_field(node, "metadata");
        node.get("metadata").into_iter().for_each(|metadata| own.mark_unknown(metadata));
        if self.run(Typed { node, api_version, kind }, &own).is_ok() {
            let as_warning = |finding| Finding { severity: Severity::Warning, ..finding };
            own.into_findings().into_iter().map(as_warning).for_each(|finding| scope.push_unless_reported(finding));
        }
    }

    /// Whether the spec of the live cluster has the kind.
    fn against_cluster(self, Typed { node, api_version, kind }: Typed<'_>, scope: &Scope) -> Result<bool, Unchecked> {
        let Some(apis) = &self.validator.served_apis else { return Ok(false) };
        let root = apis.find(api_version, kind).map_err(Unchecked::Failed)?;
        Ok(root.map(|root| schema::walk(scope, node, root.model(), root.id(), self.extent)).is_some())
    }

    /// Whether a catalogue has the kind.
    fn against_catalogue(self, Typed { node, api_version, kind }: Typed<'_>, scope: &Scope) -> Result<bool, Unchecked> {
        let Some(catalogue) =
            self.validator.catalogue.as_ref().filter(|_| !availability::is_built_in_group(api_version))
        else {
            return Ok(false);
        };
        let listed =
            catalogue.get(api_version, kind, scope.version()).map_err(|error| Unchecked::Failed(error.to_string()))?;
        let Some(listed) = listed else { return Ok(false) };
        // A JSON Schema seldom describes more of `metadata` than its type.
        crd::check_any_metadata(scope, node, self.extent);
        schema::walk(scope, node, &listed.model, listed.root, self.extent);
        Ok(true)
    }

    fn not_found(self, Typed { node, api_version, kind }: Typed<'_>, scope: &Scope) -> Result<(), Unchecked> {
        let known = self.definitions().flat_map(|definitions| definitions.kinds_beside(api_version));
        let known = known.chain(self.validator.specs.kinds());
        let finding = availability::not_found(node, (api_version, kind), scope.version(), known);
        // The kind of a patch with a target is ignored by kustomize, and its resource is reported by itself.
        let may_skip = self.validator.ignores_missing_schemas || self.extent == Extent::Fragment;
        if may_skip && finding.rule == availability::MISSING_SCHEMA.id {
            return Err(Unchecked::NoSchema);
        }
        if self.extent == Extent::Fragment {
            scope.push(Finding { severity: Severity::Warning, ..finding });
            return Err(Unchecked::NoSchema);
        }
        scope.push(finding);
        Ok(())
    }
}
