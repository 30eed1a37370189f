//! A live cluster: its version, its APIs, its CRDs and its verdicts. Nothing here changes it.

mod dry_run;
mod refusal;

use std::io::Write;
use std::path::{Path, PathBuf};

pub(crate) use dry_run::{RULES, Submission};

use super::kubectl::{ClusterError, Kubectl};
use crate::version::KubernetesVersion;

/// A cluster that has answered.
#[derive(Clone, Debug)]
pub(crate) struct Cluster {
    kubectl: Kubectl,
    release: String,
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
        let reply = kubectl.read(&["version", "--output=json"])?;
        let versions: serde_json::Value = serde_json::from_slice(&reply).unwrap_or_default();
        let release = versions["serverVersion"]["gitVersion"].as_str().map(str::to_owned);
        Ok(Self { release: release.ok_or_else(|| ClusterError("kubectl told no server version".into()))?, kubectl })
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
        let (spec, crds) = (self.spec()?, self.crds()?);
        let save = |name: &str, content: &[u8]| {
            let path = folder.join(name);
            let written =
                std::fs::create_dir_all(folder).and_then(|()| std::fs::File::create(&path)?.write_all(content));
            written.map_err(|error| ClusterError(format!("cannot write {}: {error}", path.display()))).map(|()| path)
        };
        save("version.txt", format!("{}\n", self.release).as_bytes())?;
        Ok(Snapshot { schema: save("openapi.json", &spec)?, crds: save("crds.json", &crds)? })
    }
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
