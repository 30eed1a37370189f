//! Which version of Kubernetes a repository's cluster runs, going by the files of other tools.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use regex::Regex;

use crate::document;
use crate::source::{Disk, Found, Walk, way_to};

/// A version stands near the top of a small file.
const MOST_BYTES: u64 = 256 << 10;
const SETTINGS: &[&str] = &[".yaml", ".yml", ".j2", ".env", ".tf", ".tfvars", ".toml"];

struct Sign {
    tool: &'static str,
    /// How the names of its files end.
    endings: &'static [&'static str],
    /// A text that its files hold, or their paths.
    mark: &'static str,
    /// `VERSION` stands for the version, with any quote before it.
    pattern: &'static str,
}

const fn sign(tool: &'static str, endings: &'static [&'static str], mark: &'static str, pattern: &'static str) -> Sign {
    Sign { tool, endings, mark, pattern }
}

/// The surest is first: a cluster's own settings say more than the version of a client.
const SIGNS: [Sign; 11] = [
    sign("Talos", SETTINGS, "siderolabs", "siderolabs/kubelet:VERSION"),
    sign("Talos", SETTINGS, "talos", r"(?i)(?:kubernetes|k8s)_?version\s*[:=]VERSION"),
    sign("Talos", SETTINGS, "kind: KubernetesUpgrade", "version:VERSION"),
    sign("k3s", SETTINGS, "", r"VERSION\.\d+\+(?:k3s|rke2)"),
    sign("eksctl", SETTINGS, "eksctl.io/", r"(?m)^\s+version:VERSION"),
    sign("Terraform", &[".tf", ".tfvars"], "", r"(?m)^\s*(?:cluster|kubernetes|k8s|min_master)_version\s*=VERSION"),
    sign("Terraform", &[".tf"], "", r#"variable\s+"(?:cluster|kubernetes|k8s)_version"[^}]*?default\s*=VERSION"#),
    sign("k3d", SETTINGS, "rancher/k3s", "rancher/k3s:VERSION"),
    sign("kind", SETTINGS, "kindest", "kindest/node:VERSION"),
    sign("kubectl's version", &[".tool-versions"], "", r"(?m)^kubectlVERSION"),
    sign("kubectl's version", &[".toml"], "", r#"kubectl"?\s*=VERSION"#),
];

/// A version of Kubernetes in a file.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sighting {
    rank: usize,
    /// Of several clusters, the oldest counts.
    pub minor: u32,
    pub tool: &'static str,
    /// The file and line.
    pub place: String,
}

pub(super) fn surest_below(top: &Path) -> Option<Sighting> {
    let compile = |sign: &Sign| Regex::new(&sign.pattern.replace("VERSION", r#"\s*["']?v?1\.(\d\d)"#)).ok();
    let patterns: Vec<_> = SIGNS.iter().map(compile).collect::<Option<_>>()?;
    let takes = |file: &OsStr| SIGNS.iter().any(|sign| sign.reads(&file.to_string_lossy()));
    let found = Walk { files: &Disk, excludes: &[], reads_gitignore: true, takes }.below(top);
    let mut sightings = Vec::new();
    for file in found.into_iter().filter_map(Found::into_file) {
        let mut bytes = Vec::new();
        _ = File::open(&file).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
        let (text, name) = (document::decoded(&bytes), way_to(&file, top).to_string_lossy().replace('\\', "/"));
        let signs = SIGNS
            .iter()
            .enumerate()
            .filter(|(_, sign)| sign.reads(&name) && [&text, &name].iter().any(|it| it.contains(sign.mark)));
        sightings.extend(signs.filter_map(|(rank, sign)| {
            let minor = patterns[rank].captures(&text)?.get(1)?;
            let place = format!("{name}:{}", text[..minor.start()].lines().count());
            Some(Sighting { rank, minor: minor.as_str().parse().ok()?, tool: sign.tool, place })
        }));
    }
    sightings.into_iter().min()
}

impl Sign {
    fn reads(&self, file: &str) -> bool {
        self.endings.iter().any(|ending| file.ends_with(ending))
    }
}
