//! A first configuration for a repository, from what its files tell.

mod sighting;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::options::OptionsError;
use crate::report::for_log;
use crate::source::{Disk, git, normalized, way_to};
use crate::validator::RULESET;
use crate::version::KubernetesVersion;
use sighting::{Sighting, surest_below};

const SCHEMA: &str = include_str!("../../schemas/configuration.json");
const SCHEMA_COPY: &str = ".validate/configuration.json";

/// What `validate init` has found and written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Initialized {
    /// The configuration file.
    pub file: PathBuf,
    /// Whether it was written now. One that was there is left as it is.
    pub is_new: bool,
    /// The top of the repository.
    pub top: PathBuf,
}

/// Writes a commented `.validate.yaml` at the top of the repository around `folder`, unless there is one.
///
/// # Errors
///
/// If it cannot be written.
pub fn initialize(folder: impl AsRef<Path>) -> Result<Initialized, OptionsError> {
    let folder = normalized(folder.as_ref());
    if !folder.is_dir() {
        return Err(OptionsError(format!("{} is no folder", folder.display())));
    }
    let top = git::top_of(&folder, &Disk).unwrap_or(&folder);
    let shown = |path: &Path| Path::new(".").join(way_to(path, &normalized(Path::new("."))));
    if let Some(file) = crate::Options::find(&folder)?.map(|it| normalized(&it)).filter(|it| it.starts_with(top)) {
        return Ok(Initialized { top: shown(file.parent().unwrap_or(top)), file: shown(&file), is_new: false });
    }
    let (file, text) = (top.join(".validate.yaml"), configuration(surest_below(top)));
    let create = |path: &Path, text: &str| File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
    create(&file, &text).map_err(|error| OptionsError(format!("cannot write {}: {error}", file.display())))?;
    // The copy only serves the editor, and one that is there is kept.
    if !top.join(".validate").is_symlink() {
        _ = fs::create_dir_all(top.join(".validate")).and_then(|()| create(&top.join(SCHEMA_COPY), SCHEMA));
    }
    Ok(Initialized { file: shown(&file), is_new: true, top: shown(top) })
}

fn configuration(sighting: Option<Sighting>) -> String {
    let distance = |version: &KubernetesVersion| sighting.as_ref().map(|it| it.minor.abs_diff(version.minor()));
    let version = KubernetesVersion::all().filter(|it| distance(it).is_some()).min_by_key(distance).unwrap_or_default();
    let source = match sighting {
        None => "No file tells which version your cluster runs, so this is the newest.".to_owned(),
        Some(Sighting { tool, minor, place, .. }) if minor == version.minor() => format!("From {tool}, in {place}."),
        Some(Sighting { tool, minor, place, .. }) => {
            format!("The nearest known release to 1.{minor}, which is from {tool}, in {place}.")
        }
    };
    format!(
        "# yaml-language-server: $schema={SCHEMA_COPY}\nversion: 1\n\n# {}\nkubernetes-version: \"{version}\"\n\n\
         # The rules of later releases stay off until you raise this.\nruleset: {RULESET}\n",
        for_log(&source)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn configured(files: &[(&str, &str)]) -> String {
        let top = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| fs::write(top.path().join(name), text).unwrap());
        configuration(surest_below(top.path())).lines().skip(3).take(2).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_tool_tells_the_version() {
        for (tool, name, text) in [
            ("Talos", "a.yaml.j2", "kubelet:\n  image: ghcr.io/siderolabs/kubelet:v1.33.2"),
            ("Talos", "talconfig.yaml", "talosVersion: v1.10.1\r\nkubernetesVersion: v1.33.2\r\n"),
            ("k3s", "main.yml", "a_version: v1.20.0\nk3s_version: v1.33.2+k3s1"),
            ("k3s", "plan.yaml", "version: 1.20.0\nversion: v1.33.2+rke2r1"),
            ("eksctl", "c.yaml", "metadata:\n  version: '1.33'\napiVersion: eksctl.io/v1alpha5"),
            ("Terraform", "eks.tf", "module \"eks\" {\n  cluster_version = \"1.33\"\n}"),
            ("Terraform", "v.tf", "variable \"kubernetes_version\" {\n  default = \"1.33\"\n}"),
            ("Talos", "talos-versions.yaml", "os_version: v1.10.1\nk8s_version: v1.33.2"),
            ("k3d", "k3d.yaml", "kind: Simple\nimage: docker.io/rancher/k3s:v1.33.2-k3s1"),
            ("kind", "kind.yaml", "nodes:\n- image: kindest/node:v1.33.1@sha256:ab"),
            ("kubectl's version", ".tool-versions", "helm 3.17.0\nkubectl 1.33.2"),
            ("kubectl's version", "mise.toml", "[tools]\n\"aqua:kubernetes/kubectl\" = \"1.33.2\""),
        ] {
            assert_eq!(
                configured(&[(name, text)]),
                format!("# From {tool}, in {name}:2. kubernetes-version: \"1.33\"")
            );
        }
    }

    #[test]
    fn a_cluster_counts_before_a_client_and_is_held_to_the_known_releases() {
        let said = configured(&[(".tool-versions", "kubectl 1.33.2"), ("a.tf", "cluster_version = \"1.21\"")]);
        assert!(said.contains("to 1.21, which is from Terraform") && said.ends_with("\"1.29\""), "{said}");
        assert!(configured(&[("a.yaml", "version: 1.33.0\nkubectl: 1.33.0")]).contains("No file tells"));
    }
}
