//! The request that would create an object.

use crate::cel::Value;
use crate::model::{Type, bundled};
use crate::rules::Identity;
use crate::version::KubernetesVersion;

/// What a request is addressed to.
#[derive(Debug)]
pub(super) struct Target {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub resource: String,
    pub name: Option<String>,
    /// `None` for a cluster-scoped object.
    pub namespace: Option<String>,
    pub release: KubernetesVersion,
}

impl Target {
    /// The target, and the kind's model if there is one.
    pub fn of(identity: Identity<'_>, release: KubernetesVersion) -> (Self, Option<Type<'_>>) {
        let (resource, namespaced, root) =
            match (bundled::resource(release, identity.api_version, identity.kind), identity.custom) {
                (Some(builtin), _) => {
                    (builtin.plural.to_owned(), builtin.namespaced, Some(builtin.model.get(builtin.root)))
                }
                (None, Some(custom)) => (custom.plural.to_owned(), custom.namespaced, Some(custom.root)),
                (None, None) => (usual_plural(identity.kind), identity.namespace.is_some(), None),
            };
        let (group, version) = identity.api_version.rsplit_once('/').unwrap_or(("", identity.api_version));
        let target = Self {
            group: group.to_owned(),
            version: version.to_owned(),
            kind: identity.kind.to_owned(),
            resource,
            name: identity.name.map(str::to_owned),
            namespace: namespaced.then(|| identity.namespace.unwrap_or("default").to_owned()),
            release,
        };
        (target, root)
    }

    pub fn api_version(&self) -> String {
        api_version(&self.group, &self.version)
    }

    pub fn is(&self, core_kind: &str) -> bool {
        self.group.is_empty() && self.kind == core_kind
    }

    /// No policy can stand in the way of changing policies, or of asking who may do what.
    pub fn is_exempt(&self) -> bool {
        match &*self.group {
            "admissionregistration.k8s.io" => self.kind.contains("AdmissionPolicy"),
            group => matches!(group, "authentication.k8s.io" | "authorization.k8s.io"),
        }
    }

    /// The variable `request`.
    pub fn request(&self) -> Value<'_> {
        let typed = |key, name| {
            Value::record([("group", Value::from(&*self.group)), ("version", (&*self.version).into()), (key, name)])
        };
        let (kind, resource) = (typed("kind", (&*self.kind).into()), typed("resource", (&*self.resource).into()));
        let fields = [
            ("kind", kind.clone()),
            ("requestKind", kind),
            ("resource", resource.clone()),
            ("requestResource", resource),
            ("name", self.name.as_deref().map_or(Value::Unknown, Value::from)),
            ("operation", "CREATE".into()),
            ("dryRun", Value::Bool(false)),
            ("userInfo", Value::Unavailable("the user who sends the request")),
            ("options", Value::Unavailable("the options of the request")),
        ];
        Value::record(
            fields.into_iter().chain(self.namespace.as_deref().map(|namespace| ("namespace", namespace.into()))),
        )
    }
}

pub(super) fn api_version(group: &str, version: &str) -> String {
    if group.is_empty() { version.to_owned() } else { format!("{group}/{version}") }
}

/// The resource of a kind whose definition we lack, as the usual generators name it.
fn usual_plural(kind: &str) -> String {
    let kind = kind.to_lowercase();
    match kind.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ["s", "x", "ch", "sh"].iter().any(|end| kind.ends_with(end)) => format!("{kind}es"),
        _ => format!("{kind}s"),
    }
}
