//! Whether a release serves an `apiVersion` and `kind`, and if not, why.

mod retired;

pub(crate) use retired::stability;
use retired::{Retirement, most_stable, retirement};

use crate::cursor::Scope;
use crate::document::Node;
use crate::finding::{Finding, FindingKind, Fix, Rule, rules};
use crate::model::bundled::{self, Resource};
use crate::repair;
use crate::version::KubernetesVersion;
use crate::wording::{self, printable, quote};

rules! {
    /// The `apiVersion` and `kind` must name a type that the server has. Both are case-sensitive.
    UNKNOWN_KIND = Error("unknown-kind", 1, "apiVersion: apps/v1\nkind: Deploymnet\nmetadata: {name: web}\n");
    /// Kubernetes no longer serves this version of the kind. Its successor may need other fields as well as
    /// another `apiVersion`.
    REMOVED_API = Error("removed-api", 1, "apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: backup}\n");
    /// Only a later release of Kubernetes serves this version of the kind.
    FUTURE_API = Error("future-api", 1,
        "# validate --kubernetes-version 1.34\napiVersion: certificates.k8s.io/v1\nkind: ClusterTrustBundle\nmetadata: {name: roots}\n");
    /// An alpha or beta API is served only by a cluster that turns it on. If yours does, pass
    /// `--enable-api GROUP/VERSION`.
    DISABLED_API = Error("disabled-api", 1,
        "apiVersion: resource.k8s.io/v1beta2\nkind: DeviceClass\nmetadata: {name: gpu}\nspec: {}\n");
    /// This API has a successor. The finding names the release that removes it, if that is known.
    DEPRECATED_API = Warning("deprecated-api", 1, concat!(
        "# validate --kubernetes-version 1.31\napiVersion: flowcontrol.apiserver.k8s.io/v1beta3\nkind: FlowSchema\n",
        "metadata: {name: batch}\nspec:\n  priorityLevelConfiguration: {name: workload-low}\n",
    ));
    /// Objects of this kind can be read, but not created.
    READ_ONLY_KIND = Error("read-only-kind", 1, "apiVersion: v1\nkind: ComponentStatus\nmetadata: {name: etcd}\n");
    /// A custom kind cannot be checked without its schema. `validate pull` fetches it. Or else give its
    /// CustomResourceDefinition with `--crd` or among the input, or skip such kinds with `--ignore-missing-schemas`.
    MISSING_SCHEMA = Error("missing-schema", 1, "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: small}\n");
}

/// Reports what stands in the way of creating a kind that the release has. `is_enabled`: the user turned its API on.
#[inline]
pub(crate) fn check_served(scope: &Scope, object: Node<'_>, resource: &Resource, is_enabled: bool) {
    let Resource { api_version, kind, .. } = *resource;
    let version = scope.version();
    if !resource.can_be_created {
        let finding = Finding::new(&READ_ONLY_KIND, format!("a {kind} cannot be created, only read"));
        scope.push(finding.at(field(object, "kind")));
    } else if !resource.on_by_default && !is_enabled {
        let served = bundled::resources(version).find(|other| other.kind == kind && other.on_by_default);
        let instead = served.map(|other| format!("use `{}`, or ", other.api_version)).unwrap_or_default();
        let finding = Finding::new(&DISABLED_API, format!("`{api_version}` {kind} is off by default"))
            .with_help(format!("{instead}pass `--enable-api {api_version}` if your cluster turns it on"));
        scope.push(finding.at(field(object, "apiVersion")));
    } else if kind == "Endpoints" && version.minor() >= 33 {
        let finding = Finding::new(&DEPRECATED_API, "Endpoints is deprecated since 1.33, though no removal is planned");
        scope.push(finding.with_help("use an EndpointSlice of `discovery.k8s.io/v1`").at(field(object, "kind")));
    } else if is_prerelease(api_version)
        && let Some(finding) = deprecation(object, api_version, kind, version)
    {
        scope.push(finding.at(field(object, "apiVersion")));
    }
}

fn deprecation(object: Node<'_>, api_version: &str, kind: &str, version: KubernetesVersion) -> Option<Finding> {
    let Some(end) = retirement(api_version, kind, version) else {
        let stable = most_stable(version, api_version, kind).filter(|successor| !is_prerelease(successor))?;
        let message = format!("`{api_version}` {kind} is superseded, so a coming release will remove it");
        return Some(
            Finding::new(&DEPRECATED_API, message)
                .with_help(format!("use `{stable}`"))
                .with_fix(repair::migrate(object, stable)),
        );
    };
    let since = end.deprecated.map(|minor| format!("deprecated since 1.{minor}, and is ")).unwrap_or_default();
    let message = format!("`{api_version}` {kind} is {since}removed in Kubernetes 1.{}", end.removed);
    Some(with_advice(Finding::new(&DEPRECATED_API, message), object, kind, &end))
}

/// Whether no CRD or catalogue is likely to define this kind, because its group is Kubernetes' own.
pub(crate) fn is_built_in_group(api_version: &str) -> bool {
    let group = group_of(api_version);
    // A CRD's group must have a dot.
    !group.contains('.') || (group.ends_with(".k8s.io") && is_own_group(group))
}

fn is_own_group(group: &str) -> bool {
    bundled::resources(KubernetesVersion::NEWEST).any(|resource| group_of(resource.api_version) == group)
        || retired::was_built_in(group)
}

/// Why there is no schema for an object: its rule is `MISSING_SCHEMA` only if nothing suggests a mistake.
///
/// `custom_kinds` are the `apiVersion` and `kind` of each other schema that is at hand.
#[cold]
pub(crate) fn not_found<'k>(
    object: Node<'_>,
    (api_version, kind): (&str, &str),
    version: KubernetesVersion,
    custom_kinds: impl Iterator<Item = (&'k str, &'k str)>,
) -> Finding {
    let wanted = Wanted { object, api_version, kind, version };
    let mistake = if is_built_in_group(api_version) {
        wanted.in_another_release().or_else(|| wanted.misspelt_built_in())
    } else {
        wanted.misspelt_custom(custom_kinds)
    };
    let finding = mistake.unwrap_or_else(|| {
        wanted
            .finding(&MISSING_SCHEMA, "kind", format!("there is no schema for {}", wanted.shown()))
            .with_help("run `validate pull`, or else give the CRD with `--crd` or pass `--ignore-missing-schemas`")
    });
    finding.with_kind(FindingKind::TypeNotFound { api_version: api_version.to_owned(), kind: kind.to_owned() })
}

struct Wanted<'a> {
    object: Node<'a>,
    api_version: &'a str,
    kind: &'a str,
    version: KubernetesVersion,
}

impl Wanted<'_> {
    fn in_another_release(&self) -> Option<Finding> {
        let Self { api_version, kind, version, .. } = *self;
        let later =
            |&release: &KubernetesVersion| release > version && bundled::resource(release, api_version, kind).is_some();
        if let Some(first) = KubernetesVersion::all().find(later) {
            let message = format!("`{api_version}` {kind} is new in Kubernetes {first}");
            let help = self.best_api_version(kind).map(|served| format!("before that, it is `{served}`"));
            return Some(Finding { help, ..self.finding(&FUTURE_API, "apiVersion", message) });
        }
        let end = retirement(api_version, kind, version)?;
        let message = format!("`{api_version}` {kind} was removed in Kubernetes 1.{}", end.removed);
        Some(with_advice(self.finding(&REMOVED_API, "apiVersion", message), self.object, kind, &end))
    }

    fn misspelt_built_in(&self) -> Option<Finding> {
        let resources = bundled::resources(self.version);
        if let Some(served) = self.best_api_version(self.kind) {
            return Some(self.wrong_api_version(served));
        }
        let closest = |resources: &mut dyn Iterator<Item = Resource>| {
            let resources: Vec<_> = resources.collect();
            let by_plural = resources.iter().find(|other| other.plural.eq_ignore_ascii_case(self.kind));
            by_plural
                .map(|other| other.kind)
                .or_else(|| wording::closest(self.kind, resources.iter().map(|other| other.kind)))
        };
        let siblings = resources.clone().filter(|other| other.api_version == self.api_version);
        let meant = closest(&mut siblings.clone());
        let help = match meant {
            Some(meant) => Some(format!("did you mean `{meant}`?")),
            None => closest(&mut resources.clone())
                .and_then(|meant| Some(format!("did you mean `{meant}` of `{}`?", self.best_api_version(meant)?))),
        };
        let rivals = siblings.map(|other| other.kind);
        let fix =
            meant.or_else(|| closest(&mut resources.clone())).and_then(|meant| self.respell("kind", meant, rivals));
        let message = format!("Kubernetes has no kind {}", self.shown());
        // Other tools' files have such groups too, as in `skaffold/v4beta1`.
        let is_mistake = help.is_some() || is_own_group(group_of(self.api_version));
        is_mistake.then(|| Finding { help, ..self.finding(&UNKNOWN_KIND, "kind", message).with_fix(fix) })
    }

    /// Real custom kinds are as alike as `VMAgent` and `VLAgent`, and their groups as `ecs.aws` and `eks.aws`, so
    /// little counts as a mistake here.
    fn misspelt_custom<'k>(&self, custom_kinds: impl Iterator<Item = (&'k str, &'k str)>) -> Option<Finding> {
        let group = group_of(self.api_version);
        let alike = |other: &Resource| is_slip(self.kind, other.kind) && is_garbled(group, group_of(other.api_version));
        if let Some(meant) =
            bundled::resources(self.version).filter(alike).max_by_key(|other| stability(other.api_version))
        {
            return if meant.kind == self.kind {
                Some(self.wrong_api_version(meant.api_version))
            } else {
                self.misspelt_built_in()
            };
        }
        let siblings: Vec<_> = custom_kinds.filter(|(other, _)| group_of(other) == group).collect();
        let versions = siblings.iter().filter(|(_, kind)| *kind == self.kind).map(|(other, _)| *other);
        if let Some(served) = versions.max_by_key(|other| stability(other)) {
            return Some(self.wrong_api_version(served));
        }
        let (_, meant) =
            siblings.iter().filter(|(other, kind)| *other == self.api_version && is_slip(self.kind, kind)).min()?;
        let message = format!("{} has no kind {}", quote(self.api_version), quote(self.kind));
        let fix = self.respell("kind", meant, siblings.iter().map(|(_, kind)| *kind));
        Some(
            self.finding(&UNKNOWN_KIND, "kind", message)
                .with_help(format!("did you mean {}?", quote(meant)))
                .with_fix(fix),
        )
    }

    fn wrong_api_version(&self, served: &str) -> Finding {
        let message = format!("{} is not served as {}", printable(self.kind), quote(self.api_version));
        self.finding(&UNKNOWN_KIND, "apiVersion", message)
            .with_help(format!("did you mean {}?", quote(served)))
            .with_fix(self.respell("apiVersion", served, []))
    }

    fn respell<'r>(&self, field: &str, meant: &str, rivals: impl IntoIterator<Item = &'r str>) -> Option<Fix> {
        repair::respell(self.object.get(field)?, meant, rivals)
    }

    /// The version of a built-in kind to recommend, from the written group if that has one.
    fn best_api_version(&self, kind: &str) -> Option<&'static str> {
        let same_kind =
            bundled::resources(self.version).filter(|other| other.kind == kind).map(|other| other.api_version);
        same_kind.max_by_key(|other| (group_of(other) == group_of(self.api_version), stability(other)))
    }

    fn shown(&self) -> String {
        format!("{} in {}", quote(self.kind), quote(self.api_version))
    }

    fn finding(&self, rule: &'static Rule, at: &str, message: String) -> Finding {
        Finding::new(rule, message).at(field(self.object, at))
    }
}

/// Whether `written` is a slip for a built-in group, or has only its words and Kubernetes' own, as `apps.k8s.io` does.
fn is_garbled(written: &str, built_in: &str) -> bool {
    let words = || built_in.split('.').chain(["k8s", "kubernetes", "io", "api", "core"]);
    is_slip(written, built_in) || written.split('.').all(|word| words().any(|known| word.eq_ignore_ascii_case(known)))
}

/// Whether the two differ only by case, or by one keystroke that is no capital.
fn is_slip(written: &str, known: &str) -> bool {
    let same_capitals = || written.matches(char::is_uppercase).eq(known.matches(char::is_uppercase));
    written.eq_ignore_ascii_case(known)
        || (written.len().abs_diff(known.len()) <= 1 && same_capitals() && wording::is_within(1, written, known))
}

fn with_advice(finding: Finding, object: Node<'_>, kind: &str, end: &Retirement) -> Finding {
    match end.successor {
        Some(successor) => finding.with_help(format!("use `{successor}`")).with_fix(repair::migrate(object, successor)),
        None if kind == "PodSecurityPolicy" => {
            finding.with_help("use Pod Security Admission, which labels on a namespace turn on")
        }
        None => finding.with_help("no other version of this kind replaces it"),
    }
}

/// An item of a typed list need not state its type.
fn field<'a>(object: Node<'a>, name: &str) -> Node<'a> {
    object.get(name).unwrap_or(object)
}

fn group_of(api_version: &str) -> &str {
    match api_version.split_once('/') {
        Some((group, _)) => group,
        None if api_version.contains('.') => api_version,
        None => "",
    }
}

fn is_prerelease(api_version: &str) -> bool {
    !api_version.ends_with("v1") && !api_version.ends_with("v2")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::parse_all;

    /// The rule, the field and the help.
    fn verdict(version: &str, api_version: &str, kind: &str) -> String {
        let tree = parse_all(format!("apiVersion: {api_version}\nkind: {kind}").as_bytes()).remove(0).unwrap();
        let scope = Scope::new(version.parse().unwrap());
        let custom = [("routes.example.com/v1", "TCPRoute")].into_iter();
        match bundled::resource(scope.version(), api_version, kind) {
            Some(resource) => check_served(&scope, tree.root(), &resource, false),
            None => scope.push(not_found(tree.root(), (api_version, kind), scope.version(), custom)),
        }
        let describe =
            |finding: &Finding| format!("{} {}: {}", finding.rule(), finding.path(), finding.help().unwrap_or(""));
        scope.into_findings().iter().map(describe).collect()
    }

    #[test]
    fn tells_mistakes_from_custom_kinds() {
        for (api_version, kind, expected) in [
            ("apps/v1", "Deploymnet", "unknown-kind kind: did you mean `Deployment`?"),
            ("v1", "configmaps", "unknown-kind kind: did you mean `ConfigMap`?"),
            ("v1", "Deployment", "unknown-kind apiVersion: did you mean `apps/v1`?"),
            ("app/v1", "Deploymnt", "unknown-kind kind: did you mean `Deployment` of `apps/v1`?"),
            (
                "rbac.authorisation.k8s.io/v1",
                "Role",
                "unknown-kind apiVersion: did you mean `rbac.authorization.k8s.io/v1`?",
            ),
            ("routes.example.com/v1", "TcpRoute", "unknown-kind kind: did you mean `TCPRoute`?"),
            ("routes.example.com/v2", "TCPRoute", "unknown-kind apiVersion: did you mean `routes.example.com/v1`?"),
            ("routes.example.com/v1", "TCPRuote", "unknown-kind kind: did you mean `TCPRoute`?"),
            ("routes.example.com/v1", "SCPRoute", "missing-schema kind"),
            ("router.example.com/v1", "TCPRoute", "missing-schema kind"),
            ("skaffold/v4beta1", "Config", "missing-schema kind"),
            ("apps/v1", "Widget", "unknown-kind kind"),
            ("serving.knative.dev/v1", "Service", "missing-schema kind"),
            ("snapshot.storage.k8s.io/v1", "VolumeSnapshot", "missing-schema kind"),
        ] {
            let verdict = verdict("1.34", api_version, kind);
            assert!(verdict.starts_with(expected), "{api_version} {kind}: {verdict}");
        }
    }

    #[test]
    fn follows_an_api_through_the_releases() {
        let flow_schema = |version| verdict(version, "flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema");
        assert_eq!(flow_schema("1.31"), "deprecated-api apiVersion: use `flowcontrol.apiserver.k8s.io/v1`");
        assert_eq!(flow_schema("1.32"), "removed-api apiVersion: use `flowcontrol.apiserver.k8s.io/v1`");
        assert_eq!(
            verdict("1.29", "extensions/v1beta1", "Ingress"),
            "removed-api apiVersion: use `networking.k8s.io/v1`"
        );

        assert!(verdict("1.32", "networking.k8s.io/v1", "ServiceCIDR").starts_with("future-api"));
        assert_eq!(verdict("1.33", "networking.k8s.io/v1", "ServiceCIDR"), "");
        assert_eq!(verdict("1.32", "v1", "Endpoints"), "");
        assert!(verdict("1.33", "v1", "Endpoints").starts_with("deprecated-api"));
        let beta = |version| verdict(version, "networking.k8s.io/v1beta1", "ServiceCIDR");
        assert!(beta("1.32").contains("pass `--enable-api networking.k8s.io/v1beta1`"));
        let tree = parse_all(b"{}").remove(0).unwrap();
        let deprecated =
            |api_version, kind| deprecation(tree.root(), api_version, kind, "1.34".parse().unwrap()).map(|f| f.message);
        assert!(deprecated("networking.k8s.io/v1beta1", "ServiceCIDR").unwrap().contains("removed in Kubernetes 1.37"));
        assert!(deprecated("resource.k8s.io/v1beta1", "DeviceClass").unwrap().contains("superseded"));
        assert_eq!(deprecated("coordination.k8s.io/v1beta1", "LeaseCandidate"), None);
        assert_eq!(beta("1.37"), "removed-api apiVersion: use `networking.k8s.io/v1`");
    }
}
