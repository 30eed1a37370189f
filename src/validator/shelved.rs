//! Schemas that lie in the repository with no flag to name them: pulled ones, and those that a comment names.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::finish::Unit;
use super::resolver::{Answer, KindSchemas, Lookup, NoVerdict, ReadModel};
use crate::document::Node;
use crate::load::catalogue::KindSchema;
use crate::stored::Request;
use crate::version::KubernetesVersion;

/// Looks for the schema of an object in a unit, given its `apiVersion` and `kind`.
pub(crate) type FindShelved<'a> = &'a (dyn Fn(&Unit, Node<'_>, (&str, &str)) -> Shelved + Sync);

/// What a repository has for one object.
#[derive(Clone, Default)]
pub(crate) struct Shelved {
    pub schema: Option<Arc<ShelvedSchema>>,
    /// A pull has found that no catalogue has its kind.
    pub is_absent: bool,
    /// What to do about the lack of a schema, if there is more to say than usual.
    pub advice: Option<String>,
    /// The other kinds of its `apiVersion` that were pulled.
    pub siblings: Vec<(String, String)>,
}

pub(crate) struct ShelvedSchema {
    pub schema: KindSchema,
    pub digest: String,
    pub is_pulled: bool,
}

impl Hash for Shelved {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.schema.as_ref().map(|it| &it.digest), self.is_absent, &self.advice, &self.siblings).hash(hasher);
    }
}

pub(super) struct ShelvedSchemas;

impl KindSchemas for ShelvedSchemas {
    fn name(&self) -> &'static str {
        "a schema that was pulled, or that a comment names"
    }

    fn with_model(
        &self,
        (api_version, kind): (&str, &str),
        _: KubernetesVersion,
        lookup: Lookup<'_>,
        read: ReadModel<'_>,
    ) -> bool {
        let shelved = lookup.surroundings.and_then(|surroundings| surroundings.shelved?.1.schema.as_ref());
        shelved.and_then(|it| it.schema.model(api_version, kind)).map(read).is_some()
    }

    fn check(&self, request: &Request<'_>, lookup: Lookup<'_>) -> Result<Answer, NoVerdict> {
        match lookup.shelved(request).and_then(|shelved| shelved.schema.as_deref()) {
            Some(ShelvedSchema { schema, is_pulled: true, .. }) => schema.check_as_published(request, lookup.extent),
            Some(ShelvedSchema { schema, .. }) => schema.check(request, lookup.extent),
            None => return Ok(Answer::NoSuchKind),
        }
        Ok(Answer::Checked)
    }

    fn kinds_beside<'a>(&'a self, _: &str, lookup: Lookup<'a>) -> Vec<(&'a str, &'a str)> {
        let shelved = lookup.surroundings.and_then(|surroundings| surroundings.shelved);
        let siblings = shelved.into_iter().flat_map(|(_, shelved)| &shelved.siblings);
        siblings.map(|(api_version, kind)| (api_version.as_str(), kind.as_str())).collect()
    }
}
