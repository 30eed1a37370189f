//! The APIs that a live cluster serves.

use std::sync::OnceLock;

use crate::crd::UNSERVED_VERSION;
use crate::document::Node;
use crate::finding::Finding;
use crate::load::cluster::Cluster;
use crate::model::Type;
use crate::schema::SwaggerSchema;
use crate::version::KubernetesVersion;

pub(crate) struct ServedApis {
    cluster: Cluster,
    api_versions: Vec<String>,
    /// It runs to megabytes, so it is fetched only for a kind that nothing else defines.
    spec: OnceLock<Result<SwaggerSchema, String>>,
}

impl ServedApis {
    pub fn new(cluster: Cluster, api_versions: Vec<String>) -> Self {
        Self { cluster, api_versions, spec: OnceLock::new() }
    }

    /// The finding for a built-in API that this cluster has turned off. It says nothing of other releases.
    pub(super) fn refusal(&self, object: Node<'_>, api_version: &str, version: KubernetesVersion) -> Option<Finding> {
        let finding = || Finding::new(&UNSERVED_VERSION, format!("the cluster does not serve `{api_version}`"));
        let is_refused = !self.serves(api_version) && version == self.cluster.version();
        is_refused.then(|| finding().at(object.get("apiVersion").unwrap_or(object)))
    }

    /// The type of a kind that is neither bundled nor defined by a CRD, such as one of an aggregated API.
    pub(super) fn find(&self, api_version: &str, kind: &str) -> Result<Option<Type<'_>>, String> {
        if !self.serves(api_version) {
            return Ok(None);
        }
        let spec = self.spec.get_or_init(|| {
            let bytes = self.cluster.spec().map_err(|error| error.to_string())?;
            SwaggerSchema::new(&bytes).map_err(|error| format!("cannot use the cluster's spec: {error}"))
        });
        Ok(spec.as_ref()?.find(api_version, kind))
    }

    fn serves(&self, api_version: &str) -> bool {
        self.api_versions.iter().any(|served| served == api_version)
    }
}
