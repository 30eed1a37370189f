//! A live cluster: its version, its APIs, its CRDs and its verdicts. Nothing here changes it.

pub(super) mod dry_run;
mod refusal;

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

pub(crate) use dry_run::{RULES, Submission};

use super::kubectl::{ClusterError, Kubectl};
use crate::model::bundled;
use crate::version::KubernetesVersion;

/// A cluster that has answered.
#[derive(Clone, Debug)]
pub(crate) struct Cluster {
    kubectl: Kubectl,
    release: String,
    /// Those that come with every answer, as about an old kind of token. They concern no object.
    standing_warnings: Vec<String>,
}

/// The files that [`Cluster::snapshot`] wrote.
pub(crate) struct Snapshot {
    /// For `--schema`.
    pub schema: PathBuf,
    /// For `--crd`.
    pub crds: PathBuf,
}

impl Cluster {
    /// Asks the cluster of this context, or of the current one, for its version.
    pub fn connect(context: Option<&str>) -> Result<Self, ClusterError> {
        let kubectl = Kubectl::new(context);
        let reply = kubectl.run(&["version", "--output=json"])?.success()?;
        let versions: Value = serde_json::from_slice(&reply.stdout).unwrap_or_default();
        let release = versions["serverVersion"]["gitVersion"].as_str().map(str::to_owned);
        let release = release.ok_or_else(|| ClusterError("kubectl told no server version".into()))?;
        Ok(Self { kubectl, release, standing_warnings: refusal::warnings(&reply.stderr).map(str::to_owned).collect() })
    }

    /// As the cluster writes it, such as `v1.34.2-eks-1`.
    pub fn release(&self) -> &str {
        &self.release
    }

    /// The bundled release that is nearest to the cluster's.
    pub fn version(&self) -> KubernetesVersion {
        nearest_version(&self.release)
    }

    /// Each `apiVersion` that the cluster serves.
    pub fn api_versions(&self) -> Result<Vec<String>, ClusterError> {
        Ok(String::from_utf8_lossy(&self.kubectl.read(&["api-versions"])?).lines().map(str::to_owned).collect())
    }

    /// A JSON `List` of every CRD, as `--crd` reads it.
    pub fn crds(&self) -> Result<Vec<u8>, ClusterError> {
        self.kubectl.read(&["get", "customresourcedefinitions.v1.apiextensions.k8s.io", "--output=json"])
    }

    /// The Swagger 2.0 document of every served kind, those of aggregated APIs too, as `--schema` reads it.
    pub fn spec(&self) -> Result<Vec<u8>, ClusterError> {
        self.kubectl.read(&["get", "--raw=/openapi/v2"])
    }

    /// Saves what an offline run needs in `folder`, which is made if need be.
    pub fn snapshot(&self, folder: &Path) -> Result<Snapshot, ClusterError> {
        let spec = without_bundled_kinds(&self.spec()?, self.version())
            .map_err(|error| ClusterError(format!("cannot read the cluster's spec: {error}")))?;
        let crds = self.crds()?;
        let save = |name: &str, content: &[u8]| {
            let path = folder.join(name);
            let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, content));
            written.map_err(|error| ClusterError(format!("cannot write {}: {error}", path.display()))).map(|()| path)
        };
        save("version.txt", format!("{}\n", self.release).as_bytes())?;
        Ok(Snapshot { schema: save("openapi.json", &spec)?, crds: save("crds.json", &crds)? })
    }
}

/// A spec is enforced as written, and the server is more lenient than its own: the bundled models know where.
///
/// The types stay, since other kinds refer to them. So do `Status` and its kin, so the spec always has some kind.
fn without_bundled_kinds(spec: &[u8], version: KubernetesVersion) -> serde_json::Result<Vec<u8>> {
    let is_bundled = |label: &Value| {
        let part = |name: &str| label[name].as_str().unwrap_or_default();
        let api_version = format!("{}/{}", part("group"), part("version"));
        bundled::resource(version, api_version.trim_start_matches('/'), part("kind"))
            .is_some_and(|kind| kind.on_by_default)
    };
    let mut spec: Map<String, Value> = serde_json::from_slice(spec)?;
    spec.insert("paths".to_owned(), Map::new().into());
    let definitions = spec.get_mut("definitions").and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut);
    for labels in definitions.filter_map(|schema| schema.get_mut("x-kubernetes-group-version-kind")?.as_array_mut()) {
        labels.retain(|label| !is_bundled(label));
    }
    serde_json::to_vec(&spec)
}

fn nearest_version(release: &str) -> KubernetesVersion {
    let minor = release.split(['.', '-', '+']).nth(1).and_then(|minor| minor.parse::<u32>().ok()).unwrap_or(u32::MAX);
    KubernetesVersion::all().min_by_key(|version| version.minor().abs_diff(minor)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_that_is_not_bundled_gets_the_nearest() {
        assert_eq!(nearest_version("v1.31.4-eks-1").minor(), 31);
        assert_eq!(nearest_version("v1.20.0"), KubernetesVersion::OLDEST);
        assert_eq!(nearest_version("v1.99+"), KubernetesVersion::NEWEST);
    }
}
