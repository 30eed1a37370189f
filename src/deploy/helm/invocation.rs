//! All that one run of helm is given: its arguments, the values, and a scratch copy of the chart.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::chart::{LoadedChart, Presence};
use super::{Release, cache, unknown, values_schema};
use crate::deploy::pulled::hex;
use crate::document::{FileName, Value};
use crate::model::bundled;
use crate::version::KubernetesVersion;

static ASKS_FOR_API: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(APIVersions\.Has[ \t]+")([a-z0-9./]+)""#).expect("a constant pattern"));

pub(super) struct Invocation<'a> {
    chart: &'a LoadedChart,
    pub name: String,
    pub flags: Vec<String>,
    values: String,
    /// Empty if nothing asks for it, so that a new CRD does not render every chart again.
    served: BTreeSet<String>,
    /// Templates that cannot be rendered for want of a dependency.
    pub left_out: BTreeSet<FileName>,
}

impl<'a> Invocation<'a> {
    pub fn new(chart: &'a LoadedChart, release: &Release, values: &Value, version: KubernetesVersion) -> Self {
        let values = values.to_tree().root().to_json().to_string();
        let family = chart.family();
        let files = family.iter().flat_map(|chart| chart.files.values().map(Vec::as_slice));
        let asks = files.chain([values.as_bytes()]).any(|text| memchr::memmem::find(text, b"APIVersions").is_some());
        let served = if asks { served(release, version) } else { BTreeSet::new() };
        let kube_version = release.kube_version.clone().unwrap_or_else(|| format!("{version}.0"));
        let mut flags = vec![format!("--namespace={}", release.namespace()), format!("--kube-version={kube_version}")];
        flags.extend(served.iter().map(|api| format!("--api-versions={api}")));
        Self { chart, name: release.name.clone(), flags, values, served, left_out: BTreeSet::new() }
    }

    /// The same for the same input to the same `program`.
    pub fn digest(&self, program: &str) -> String {
        let mut hasher = hmac_sha256::Hash::new();
        let mut add = |bytes: &[u8]| {
            hasher.update((bytes.len() as u64).to_le_bytes());
            hasher.update(bytes);
        };
        [program, &self.name, &self.values].into_iter().for_each(|text| add(text.as_bytes()));
        self.flags.iter().for_each(|flag| add(flag.as_bytes()));
        for (path, bytes) in self.files() {
            add(path.as_bytes());
            add(&bytes);
        }
        hex(&hasher.finalize())
    }

    pub fn write(&self, scratch: &Path) -> io::Result<()> {
        cache::private_folder(scratch)?;
        fs::write(scratch.join("values.json"), &self.values)?;
        for (path, bytes) in self.files() {
            let path = scratch.join(path);
            fs::create_dir_all(path.parent().unwrap_or(scratch))?;
            fs::write(path, bytes)?;
        }
        Ok(())
    }

    fn files(&self) -> Vec<(String, Cow<'a, [u8]>)> {
        let (mut files, mut pending) = (Vec::new(), vec![("chart".to_owned(), self.chart)]);
        while let Some((folder, chart)) = pending.pop() {
            for (name, bytes) in &chart.files {
                let is_left_out = !self.left_out.is_empty() && self.left_out.contains(&chart.file_name(name));
                // We have applied the one and check the other ourselves.
                if !is_left_out && name != ".helmignore" && name != values_schema::FILE {
                    let bytes = if name.starts_with("templates/") { self.with_true_apis(bytes) } else { bytes.into() };
                    files.push((format!("{folder}/{name}"), bytes));
                }
            }
            pending
                .extend(chart.subcharts.iter().enumerate().map(|(at, chart)| (format!("{folder}/charts/{at}"), chart)));
        }
        if self.chart.family().iter().any(|chart| chart.presence == Presence::Absent) {
            let undefined = BTreeSet::from_iter(self.chart.outline().undefined());
            let stand_ins: String = undefined.into_iter().map(|(name, lines)| unknown::stand_in(name, lines)).collect();
            files.push(("chart/templates/_absent-dependencies.tpl".to_owned(), stand_ins.into_bytes().into()));
        }
        files
    }

    /// `helm template` claims every API version that ever was, such as `policy/v1beta1`, and no flag takes one away.
    /// So a question about one that is not served is spoilt, with every column left in its place.
    fn with_true_apis(&self, template: &'a [u8]) -> Cow<'a, [u8]> {
        if self.served.is_empty() {
            return template.into();
        }
        ASKS_FOR_API.replace_all(template, |call: &Captures<'_>| {
            let is_served = str::from_utf8(&call[2]).is_ok_and(|api| self.served.contains(api));
            if is_served { call[0].to_vec() } else { [&call[1], b"_", &call[2][1..], b"\""].concat() }
        })
    }
}

/// Each `group/version` and `group/version/Kind`, as a cluster's discovery gives them to helm.
fn served(release: &Release, version: KubernetesVersion) -> BTreeSet<String> {
    let built_in = bundled::resources(version).filter(|resource| resource.on_by_default);
    let built_in = built_in.flat_map(|it| [it.api_version.to_owned(), format!("{}/{}", it.api_version, it.kind)]);
    let is_name =
        |api: &&String| api.len() < 400 && api.bytes().all(|it| it.is_ascii_alphanumeric() || b"./-".contains(&it));
    built_in.chain(release.api_versions.iter().filter(is_name).cloned()).collect()
}
