//! A kind as a user names it: in any case, by its plural or short name, and with its group or version.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::model::bundled;
use crate::version::KubernetesVersion;
use crate::wording::{self, is_within, quote};

/// Those that `kubectl api-resources` lists.
#[rustfmt::skip]
const SHORT_NAMES: [(&str, &str); 31] = [
    ("cj", "CronJob"), ("cm", "ConfigMap"), ("crd", "CustomResourceDefinition"), ("crds", "CustomResourceDefinition"),
    ("cs", "ComponentStatus"), ("csr", "CertificateSigningRequest"), ("deploy", "Deployment"), ("ds", "DaemonSet"),
    ("ep", "Endpoints"), ("ev", "Event"), ("hpa", "HorizontalPodAutoscaler"), ("ing", "Ingress"), ("ip", "IPAddress"),
    ("limits", "LimitRange"), ("netpol", "NetworkPolicy"), ("no", "Node"), ("ns", "Namespace"), ("pc", "PriorityClass"),
    ("pdb", "PodDisruptionBudget"), ("po", "Pod"), ("pv", "PersistentVolume"), ("pvc", "PersistentVolumeClaim"),
    ("quota", "ResourceQuota"), ("rc", "ReplicationController"), ("rs", "ReplicaSet"), ("sa", "ServiceAccount"),
    ("sc", "StorageClass"), ("sts", "StatefulSet"), ("svc", "Service"), ("vac", "VolumeAttributesClass"),
    ("psp", "PodSecurityPolicy"),
];

/// The `apiVersion` and `kind` of all that some bundled release serves.
static BUILT_IN: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    let resources = KubernetesVersion::all().flat_map(bundled::resources);
    let mut kinds: Vec<_> = resources.map(|resource| (resource.api_version, resource.kind)).collect();
    kinds.sort_unstable();
    kinds.dedup();
    kinds
});

/// Each built-in kind by each of its names, in lower case.
static ALIASES: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
    let names = BUILT_IN.iter().flat_map(|&(_, kind)| [(kind.to_lowercase(), kind), (usual_plural(kind), kind)]);
    names.chain(SHORT_NAMES.map(|(short, kind)| (short.to_owned(), kind))).collect()
});

/// A kind as kubectl's users write it: `Deployment`, `deployments`, `deploy`, `apps/Deployment`, `apps/v1/Deployment`
/// or `deployments.apps`.
///
/// ```
/// use kube_validate::KindName;
///
/// assert!("deploy".parse::<KindName>()?.matches("apps/v1", "Deployment"));
/// assert!("Secert".parse::<KindName>()?.verify(&[]).is_err());
/// # Ok::<(), kube_validate::KindNameError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct KindName {
    /// A group, or a whole `apiVersion`.
    api: Option<Box<str>>,
    /// In lower case.
    name: Box<str>,
    #[serde(skip)]
    built_in: Option<&'static str>,
    text: Box<str>,
}

/// A name of a kind that can match nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}; {help}")]
pub struct KindNameError {
    pub(crate) message: String,
    pub(crate) help: String,
}

impl KindName {
    /// Whether objects of this `apiVersion` and `kind` are meant. A CRD's plural or short name can stand for `kind`.
    pub fn matches(&self, api_version: &str, kind: &str) -> bool {
        self.names(kind) && self.api.as_deref().is_none_or(|api| is_of_api(api_version, api))
    }

    /// Fails for a near miss of a built-in kind or group, or of one of `custom`, which are `(apiVersion, kind)`.
    ///
    /// # Errors
    ///
    /// With the name that was likely meant. A name that is like no known one may be a custom kind, and passes.
    pub fn verify(&self, custom: &[(&str, &str)]) -> Result<(), KindNameError> {
        let known = || BUILT_IN.iter().chain(custom).copied();
        if known().any(|(api_version, kind)| self.matches(api_version, kind)) {
            return Ok(());
        }
        let message = format!("no known kind is named {}", quote(&self.text));
        let homes: Vec<_> = known().filter(|(_, kind)| self.names(kind)).collect();
        if let Some((api, &(_, kind))) = self.api.as_deref().zip(homes.first()) {
            let Some(meant) = meant_api(api, homes.iter().map(|(api_version, _)| *api_version)) else { return Ok(()) };
            return Err(KindNameError { message, help: format!("did you mean `{meant}/{kind}`?") });
        }
        // Any more edits reach real custom kinds, as from `Lease` to `Release`.
        let edits = if self.name.len() < 10 { 1 } else { 2 };
        let is_near = |kind: &str| [kind, &usual_plural(kind)].iter().any(|name| is_within(edits, &self.name, name));
        let mut near = known().filter(|(api_version, kind)| {
            self.name.len() > 2 && is_near(kind) && self.api.as_deref().is_none_or(|api| is_of_api(api_version, api))
        });
        near.next().map_or(Ok(()), |(_, kind)| {
            let help = format!("did you mean {}? If it is a custom kind, write its group too", quote(kind));
            Err(KindNameError { message, help })
        })
    }

    /// Every kind that it matches has one of these among its [`lookup_keys`].
    pub(crate) fn lookup_keys(&self) -> impl Iterator<Item = String> {
        self.built_in.map(str::to_lowercase).into_iter().chain([self.name.to_string()])
    }

    fn names(&self, kind: &str) -> bool {
        // `quota` is kubectl's short name, but `Quota` and `example.com/quota` may also be a custom kind.
        let may_be_custom = self.built_in.is_none() || self.api.is_some();
        let is_spelt_as_kind = self.text.starts_with(char::is_uppercase);
        let is_plural = || self.name.len() > kind.len() && *self.name == usual_plural(kind);
        self.built_in.is_some_and(|built_in| built_in.eq_ignore_ascii_case(kind))
            || ((may_be_custom || is_spelt_as_kind) && self.name.eq_ignore_ascii_case(kind))
            || (may_be_custom && is_plural())
    }
}

/// The keys under which to look for the names that may match `kind`.
pub(crate) fn lookup_keys(kind: &str) -> [String; 2] {
    [kind.to_lowercase(), usual_plural(kind)]
}

/// Whether `api` is this `apiVersion` or its group.
pub(crate) fn is_of_api(api_version: &str, api: &str) -> bool {
    match api.strip_prefix("core").filter(|rest| matches!(*rest, "" | "/v1")) {
        Some(_) => api_version == "v1",
        None => api_version.strip_prefix(api).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')),
    }
}

/// The one of `served` that was meant, if `api`, which is none of them, cannot be a retired API or someone else's.
pub(crate) fn meant_api<'a>(api: &str, served: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let group_of = |api_version: &'a str| api_version.split_once('/').map_or("core", |(group, _)| group);
    let (group, version) = api.split_once('/').unwrap_or((api, ""));
    let newest = |api_version: &&str| !api_version.contains("alpha") && !api_version.contains("beta");
    let near = served.clone().filter(|served| {
        let own = group_of(served);
        is_within(2, group, own) || group.strip_suffix(".k8s.io") == Some(own)
    });
    let is_built_in = || !group.contains('.') || BUILT_IN.iter().any(|(known, _)| is_of_api(known, group));
    let may_be_retired = version.contains("alpha") || version.contains("beta");
    match near.max_by_key(newest) {
        _ if group == "extensions" => None,
        Some(meant) if group_of(meant) == group && may_be_retired => None,
        None if is_built_in() => served.max_by_key(newest),
        meant => meant,
    }
}

/// The resource of a kind, as the usual generators name it.
pub(crate) fn usual_plural(kind: &str) -> String {
    let kind = kind.to_lowercase();
    match kind.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ["s", "x", "ch", "sh"].iter().any(|end| kind.ends_with(end)) => format!("{kind}es"),
        _ => format!("{kind}s"),
    }
}

/// The name and the API of kubectl's `deployments.apps` or `deployments.v1.apps`.
fn dotted(text: &str) -> (Option<String>, &str) {
    let Some((name, api)) = text.split_once('.') else { return (None, text) };
    let is_version =
        |word: &str| word.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    match api.split_once('.') {
        Some((version, "")) if is_version(version) => (Some(version.to_owned()), name),
        Some((version, group)) if is_version(version) => (Some(format!("{group}/{version}")), name),
        _ => (Some(api.to_owned()), name),
    }
}

impl FromStr for KindName {
    type Err = KindNameError;

    fn from_str(text: &str) -> Result<Self, KindNameError> {
        let text = text.trim();
        let (api, name) = match text.rsplit_once('/') {
            Some((api, name)) => (Some(api.trim_start_matches('/').to_owned()), name),
            None if text.contains("::") => (None, text),
            None => dotted(text),
        };
        let is_word = |word: &str, signs: &str| {
            !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || signs.contains(c))
        };
        if !is_word(name, "-_:@.")
            || api.as_deref().is_some_and(|api| !is_word(api, "-./") || api.split('/').count() > 2)
        {
            let forms = wording::list(["Deployment", "apps/Deployment", "apps/v1/Deployment"], "or");
            let message = format!("{} is not the name of a kind", quote(text));
            return Err(KindNameError { message, help: format!("write it like {forms}") });
        }
        let name = name.to_lowercase();
        let built_in = (!name.contains("::")).then(|| ALIASES.get(&name).copied()).flatten();
        Ok(Self { api: api.map(|api| api.to_lowercase().into()), name: name.into(), built_in, text: text.into() })
    }
}

impl TryFrom<String> for KindName {
    type Error = KindNameError;

    fn try_from(text: String) -> Result<Self, KindNameError> {
        text.parse()
    }
}

impl From<KindName> for String {
    fn from(name: KindName) -> Self {
        name.text.into()
    }
}

impl fmt::Display for KindName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(text: &str) -> KindName {
        text.parse().unwrap()
    }

    #[test]
    fn a_kind_has_many_names() {
        for text in [" deployment", "Deployments", "deploy", "apps/Deployment", "apps/v1/deploy", "deployments.v1.apps"]
        {
            assert!(name(text).matches("apps/v1", "Deployment"), "{text}");
        }
        for text in ["Deploymen", "app/Deployment", "v1/Deployment", "apps/v2/Deployment", "deployments.batch"] {
            assert!(!name(text).matches("apps/v1", "Deployment"), "{text}");
        }
        assert!(["v1/Secret", "core/secrets", "core/v1/Secret"].iter().all(|text| name(text).matches("v1", "Secret")));
        assert!(name("clusterpolicies.kyverno.io").matches("kyverno.io/v1", "ClusterPolicy"));
        assert!(["", "apps/", "a b", "a/b/c/D", "Secret,Pod"].iter().all(|text| text.parse::<KindName>().is_err()));
    }

    #[test]
    fn a_custom_kind_may_be_spelt_like_a_short_name() {
        for text in ["Quota", "example.com/Quota", "quota.example.com"] {
            assert!(name(text).matches("example.com/v1", "Quota"), "{text}");
            assert!(name(text).lookup_keys().any(|key| lookup_keys("Quota").contains(&key)), "{text}");
        }
        assert!(name("Quota").matches("v1", "ResourceQuota") && !name("quota").matches("example.com/v1", "Quota"));
        assert!(!name("Endpoints").matches("example.com/v1", "Endpoint"));
    }

    #[test]
    fn every_built_in_kind_is_found_by_its_plural() {
        for resource in KubernetesVersion::all().flat_map(bundled::resources) {
            assert!(name(resource.plural).matches(resource.api_version, resource.kind), "{}", resource.plural);
        }
    }

    #[test]
    fn a_near_miss_is_refused_and_a_custom_kind_is_not() {
        let custom = [("example.com/v1", "Widget")];
        for (text, meant) in [
            ("Secert", "`Secret`"),
            ("secerts", "`Secret`"),
            ("Widgte", "`Widget`"),
            ("apps/Deploymnet", "`Deployment`"),
            ("app/Deployment", "`apps/v1/Deployment`"),
            ("apps.k8s.io/Deployment", "`apps/v1/Deployment`"),
            ("apps/v2/Deployment", "`apps/v1/Deployment`"),
            ("v1/Deployment", "`apps/v1/Deployment`"),
            ("exmaple.com/Widget", "`example.com/v1/Widget`"),
        ] {
            assert!(name(text).verify(&custom).unwrap_err().help.contains(meant), "{text}");
        }
        for text in ["Release", "Route", "example.com/Rule", "serving.knative.dev/Service", "batch/v1beta1/CronJob"] {
            assert_eq!(name(text).verify(&custom), Ok(()), "{text}");
        }
    }
}
