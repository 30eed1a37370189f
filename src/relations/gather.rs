//! Reading an object's facts: what it offers, and what it refers to.

use std::borrow::Cow;

use super::facts::{
    Digest, Facts, Links, Members, Namespace, Offer, Pods, Reference, Role, Wanted, digest, is_unknown, target, text,
};
use crate::document::Node;
use crate::finding::{Place, Region};

/// No object that others refer to has a longer name, and each reference would get a copy of it.
pub(super) const LONGEST_NAME: usize = 253;

/// The facts of one object. `complete` says that the input is a whole release, so all that it names must be there.
pub(crate) fn visit(object: Node<'_>, api_version: &str, kind: &str, complete: bool) -> Option<Facts> {
    let group = &api_version[..api_version.bytes().rposition(|byte| byte == b'/').unwrap_or(0)];
    let metadata = object.get("metadata");
    let field = |key| metadata?.get(key);
    let (name, namespace) = (field("name"), Namespace::of(field("namespace")).unwrap_or(Namespace::UNWRITTEN));

    let mut notes = Notes {
        complete,
        namespace,
        references: Vec::new(),
        implied: Vec::new(),
        pods: None,
        members: Members::Unstated,
    };
    notes.object(object, group, kind);
    let Notes { members, pods, references, implied, .. } = notes;
    let offer = (pods.is_some() || members != Members::Unstated).then(|| Box::new(Offer { members, pods }));
    let name_in_list = name.filter(|_| object.parent().is_some()).map(|name| Box::new(Place::of(name)));
    let links = (!references.is_empty() || !implied.is_empty() || name_in_list.is_some())
        .then(|| Box::new(Links { references: references.into(), implied: implied.into(), name: name_in_list }));
    (name.is_some() || offer.is_some() || links.is_some()).then(|| Facts {
        target: target(kind, name.map_or(Some(""), text)),
        namespace,
        name: Region::of(name.unwrap_or(object)),
        group: digest(group) as u32,
        role: if name.and_then(text).is_none() || is_hook(field("annotations")) {
            Role::Transient
        } else {
            Role::Whole
        },
        offer,
        links,
    })
}

/// Whether an object with these annotations exists only for a step of an installation.
fn is_hook(annotations: Option<Node<'_>>) -> bool {
    annotations.is_some_and(|all| all.get("helm.sh/hook").or(all.get("argocd.argoproj.io/hook")).is_some())
}

/// Facts in the making.
pub(super) struct Notes {
    pub complete: bool,
    pub namespace: Namespace,
    pub references: Vec<Reference>,
    pub implied: Vec<Digest>,
    pub pods: Option<Pods>,
    pub members: Members,
}

/// The items of the list under `key`.
pub(super) fn items<'a>(node: Node<'a>, key: &str) -> impl Iterator<Item = Node<'a>> + Clone + use<'a> {
    node.get(key).into_iter().flat_map(Node::items)
}

impl Notes {
    fn object(&mut self, object: Node<'_>, group: &str, kind: &str) -> Option<()> {
        let spec = || object.get("spec");
        match (group, kind) {
            ("", "ConfigMap") => self.keys(object, "binaryData"),
            // The control plane fills a token in.
            ("", "Secret") if object.str_at("type") == Some("kubernetes.io/service-account-token") => {}
            ("", "Secret") => self.keys(object, "stringData"),
            ("", "Service") => self.service(spec()?),
            ("", "Pod") => self.pod(object),
            ("", "ReplicationController") | ("apps" | "batch", _) => self.workload(spec()?),
            ("networking.k8s.io", "Ingress") => self.ingress(object, spec()?),
            ("gateway.networking.k8s.io", _) if kind.ends_with("Route") => self.route(spec()?),
            _ if group.contains('.') && !group.ends_with(".k8s.io") => self.custom_resource(object, kind, spec()?),
            _ if !self.complete => {}
            ("networking.k8s.io", "NetworkPolicy") => self.selector(spec()?.find(&["podSelector", "matchLabels"])),
            ("policy", "PodDisruptionBudget") => self.selector(spec()?.find(&["selector", "matchLabels"])),
            ("autoscaling", "HorizontalPodAutoscaler") => self.typed(spec()?.get("scaleTargetRef")),
            ("rbac.authorization.k8s.io", "RoleBinding" | "ClusterRoleBinding") => self.binding(object),
            ("rbac.authorization.k8s.io", "Role") if is_hook(object.find(&["metadata", "annotations"])) => {
                self.hook_role(object)
            }
            ("apiregistration.k8s.io", "APIService") => self.namespaced("Service", spec()?.get("service")),
            ("admissionregistration.k8s.io", _) => items(object, "webhooks")
                .for_each(|webhook| self.namespaced("Service", webhook.find(&["clientConfig", "service"]))),
            _ => {}
        }
        None
    }

    fn keys(&mut self, object: Node<'_>, second_map: &str) {
        let maps = [object.get("data"), object.get(second_map)].into_iter().flatten();
        if maps.clone().any(is_unknown) {
            self.members = Members::Unknown;
        } else if maps.clone().any(|map| map.len() > 0) {
            // One without any key is a shell that some program fills.
            self.members = Members::of(maps.flat_map(Node::pairs).map(|(key, _)| key_text(key)));
        }
    }

    fn service(&mut self, spec: Node<'_>) {
        if spec.str_at("type") == Some("ExternalName") {
            return;
        }
        let ports = items(spec, "ports");
        if spec.get("ports").into_iter().chain(ports.clone()).any(is_unknown) {
            self.members = Members::Unknown;
        } else if ports.clone().next().is_some() {
            let names = ports.clone().flat_map(|port| [port.get("port"), port.get("name")]).flatten();
            self.members = Members::of(names.map(port_text));
        }
        self.selector(spec.get("selector"));
        self.target_ports(ports, spec.get("selector"));
    }

    fn ingress(&mut self, ingress: Node<'_>, spec: Node<'_>) {
        let paths = items(spec, "rules").filter_map(|rule| rule.get("http")).flat_map(|http| items(http, "paths"));
        let backends = paths.filter_map(|path| path.get("backend")).chain(spec.get("defaultBackend"));
        for service in backends.filter_map(|backend| backend.get("service")) {
            let port = service.get("port").and_then(|port| port.get("number").or(port.get("name")));
            // The AWS load balancer controller reads this port as "the name is that of an action".
            if port.is_none_or(|port| port.text() != "use-annotation") {
                self.refer("Service", service.get("name"), None, port);
            }
        }
        if self.complete {
            let mut annotations = ingress.find(&["metadata", "annotations"]).into_iter().flat_map(Node::entries);
            let is_issued =
                annotations.any(|(key, _)| key.starts_with("cert-manager.io/") || key.ends_with("/tls-acme"));
            for name in items(spec, "tls").map(|tls| tls.get("secretName")) {
                if is_issued { self.imply("Secret", name) } else { self.refer("Secret", name, None, None) }
            }
        }
    }

    fn route(&mut self, spec: Node<'_>) {
        for backend in items(spec, "rules").flat_map(|rule| items(rule, "backendRefs")) {
            let is = |key, default| backend.get(key).is_none_or(|written| written.as_str() == Some(default));
            if is("group", "") && is("kind", "Service") {
                self.refer("Service", backend.get("name"), backend.get("namespace"), backend.get("port"));
            }
        }
    }

    fn binding(&mut self, binding: Node<'_>) {
        self.typed(binding.get("roleRef"));
        for subject in items(binding, "subjects").filter(|subject| subject.str_at("kind") == Some("ServiceAccount")) {
            self.namespaced("ServiceAccount", Some(subject));
        }
    }

    /// A hook that may create Secrets is there to make a password or a certificate.
    fn hook_role(&mut self, role: Node<'_>) {
        let has = |rule, key, word| items(rule, key).any(|item| item.text() == word);
        if items(role, "rules").any(|rule| has(rule, "resources", "secrets") && has(rule, "verbs", "create")) {
            self.implied.push(target("Secret", None));
        }
    }

    fn custom_resource(&mut self, object: Node<'_>, kind: &str, spec: Node<'_>) {
        if spec.find(&["template", "spec", "containers"]).is_some() {
            return self.workload(spec);
        }
        let own_name = || object.find(&["metadata", "name"]);
        match kind {
            "Certificate" => self.imply("Secret", spec.get("secretName")),
            "ExternalSecret" => self.imply("Secret", spec.find(&["target", "name"]).or_else(own_name)),
            "SealedSecret" | "OnePasswordItem" => self.imply("Secret", own_name()),
            "VaultStaticSecret" | "VaultDynamicSecret" => self.imply("Secret", spec.find(&["destination", "name"])),
            "SecretProviderClass" => {
                items(spec, "secretObjects").for_each(|one| self.imply("Secret", one.get("secretName")))
            }
            // An operator makes pods for it, with labels of its own choice.
            _ if self.complete
                && ["replicas", "instances", "podMetadata"].iter().any(|key| spec.get(key).is_some()) =>
            {
                (self.pods, self.members) = (Some(Pods::Unknown), Members::Listed(Box::default()));
            }
            _ => {}
        }
    }

    pub fn imply(&mut self, kind: &str, name: Option<Node<'_>>) {
        self.implied.extend(name.map(|name| target(kind, text(name))));
    }

    /// A reference that says its kind.
    fn typed(&mut self, reference: Option<Node<'_>>) {
        if let Some((reference, kind)) = reference.and_then(|node| Some((node, node.str_at("kind")?))) {
            self.refer(kind.to_owned(), reference.get("name"), None, None);
        }
    }

    /// A reference that may say its namespace.
    fn namespaced(&mut self, kind: &'static str, reference: Option<Node<'_>>) {
        if let Some(reference) = reference {
            self.refer(kind, reference.get("name"), reference.get("namespace"), None);
        }
    }

    /// Notes that the object `name` must have each of `members`, and in a complete input that it must exist.
    pub fn refer<'a>(
        &mut self,
        kind: impl Into<Cow<'static, str>>,
        name: Option<Node<'_>>,
        namespace: Option<Node<'_>>,
        members: impl IntoIterator<Item = Node<'a>>,
    ) {
        let name = name.and_then(|node| Some((node, text(node).filter(|name| name.len() <= LONGEST_NAME)?)));
        let Some((at, name)) = name else { return };
        let kind = kind.into();
        let namespace = match Namespace::of(namespace) {
            _ if kind == "ClusterRole" => Namespace::UNWRITTEN,
            written => written.unwrap_or(self.namespace),
        };
        let reference = |member, at| Reference {
            target: target(&kind, Some(name)),
            namespace,
            is_foreign: namespace != self.namespace && namespace != Namespace::UNWRITTEN,
            wanted: Wanted::Object { kind: kind.clone(), name: name.into() },
            member,
            place: Place::of(at),
        };
        let is_the_clusters = || {
            is_provided_by_cluster(&kind, name)
                || namespace != self.namespace && namespace == Namespace::named("kube-system")
        };
        let existence = (self.complete && !is_the_clusters()).then(|| reference(None, at));
        let members = members.into_iter().filter_map(|node| Some(reference(Some(port_text(node)?.into()), node)));
        self.references.extend(existence.into_iter().chain(members));
    }
}

fn key_text(key: Node<'_>) -> Option<&str> {
    (!is_unknown(key)).then(|| key.text())
}

/// A key, or a port by name or number. `0x50` is port 80.
fn port_text(node: Node<'_>) -> Option<Cow<'_, str>> {
    match node.as_i64() {
        Some(number) if node.text().starts_with('0') || !node.text().bytes().all(|byte| byte.is_ascii_digit()) => {
            Some(number.to_string().into())
        }
        _ => key_text(node).map(Cow::from),
    }
}

fn is_provided_by_cluster(kind: &str, name: &str) -> bool {
    match kind {
        "ServiceAccount" => name == "default",
        "ConfigMap" => matches!(name, "kube-root-ca.crt" | "openshift-service-ca.crt"),
        "Service" => matches!(name, "kubernetes" | "kube-dns"),
        "ClusterRole" => matches!(name, "cluster-admin" | "admin" | "edit" | "view") || name.starts_with("system:"),
        "Role" => name == "extension-apiserver-authentication-reader" || name.starts_with("system:"),
        _ => false,
    }
}
