//! The rules across objects, and their messages.

use super::facts::{Facts, Reference, Wanted};
use crate::document::FieldPath;
use crate::finding::{Finding, rules};
use crate::schema::INPUT_LIMIT;
use crate::wording::{self, quote};

macro_rules! pod {
    ($container:literal) => {
        concat!(
            "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n  labels: {app: web}\nspec:\n  containers:\n",
            "    - name: web\n      image: nginx\n",
            $container
        )
    };
}

macro_rules! service {
    ($port:literal) => {
        concat!(
            "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  selector: {app: web}\n  ports:\n",
            $port
        )
    };
}

macro_rules! config_map {
    () => {
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  log-level: info\n"
    };
}

rules! {
    /// A Service's named `targetPort` is a port of the pods that it selects. Otherwise the Service has no endpoint
    /// for that port. The protocol has to agree too.
    TARGET_PORT = Warning("target-port-not-found", 1, concat!(
        service!("    - {port: 80, targetPort: https}\n"),
        "---\n",
        pod!("      ports: [{name: http, containerPort: 8080}]\n"),
    ));

    /// The backend port of an Ingress or a route is a port of its Service. It is the Service's own `port` or that
    /// port's name, not the `targetPort`.
    BACKEND_PORT = Warning("backend-port-not-found", 1, concat!(
        "apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata:\n  name: web\nspec:\n  defaultBackend:\n",
        "    service: {name: web, port: {number: 8080}}\n---\n",
        service!("    - {port: 80, targetPort: 8080}\n"),
    ));

    /// A key that a pod requires is in its ConfigMap or Secret. Otherwise the pod is created, and never starts.
    KEY = Warning("key-not-found", 1, concat!(
        pod!("      env:\n        - name: LEVEL\n          valueFrom: {configMapKeyRef: {name: settings, key: loglevel}}\n"),
        "---\n",
        config_map!(),
    ));

    /// A file or stream defines an object once. Of two definitions, `kubectl create` refuses the second, and
    /// `kubectl apply` lets it overwrite the first.
    DUPLICATE = Warning("duplicate-object", 1, concat!(config_map!(), "---\n", config_map!()));

    /// In a complete release, every object that another names is there. This covers ConfigMaps, Secrets, claims,
    /// service accounts, Services, roles and scale targets, except those that every cluster has.
    REFERENCE = Warning("reference-not-found", 1, concat!(
        "# validate --complete\n",
        pod!("      envFrom: [{configMapRef: {name: settings}}]\n"),
    ));

    /// In a complete release, a selector matches some pod. This covers Services, disruption budgets and network
    /// policies.
    SELECTOR = Warning("selector-matches-nothing", 1, concat!("# validate --complete\n", service!("    - port: 80\n")));
}

pub(super) fn duplicate(facts: &Facts, first: &Facts) -> Finding {
    let message = format!("an object of this kind and name is already defined on line {}", first.name.start.line());
    at_name(Finding::new(&DUPLICATE, message).with_help("rename one of them, or remove it"), facts)
}

pub(super) fn too_involved(facts: &Facts) -> Finding {
    let message = "references between objects are not checked: matching them passes the limit on steps at this object";
    at_name(
        Finding::new(&INPUT_LIMIT, message).with_help("check unrelated parts of the input in runs of their own"),
        facts,
    )
}

fn at_name(finding: Finding, facts: &Facts) -> Finding {
    match facts.links.as_ref().and_then(|links| links.name.as_ref()) {
        Some(place) => finding.at_place(place),
        None => Finding {
            path: FieldPath::default().child("metadata").child("name"),
            region: facts.name.clone(),
            ..finding
        },
    }
}

pub(super) fn missing(reference: &Reference) -> Finding {
    let finding = match &reference.wanted {
        Wanted::Object { kind, name } => {
            let place = if kind == "ClusterRole" { "" } else { " in this namespace" };
            let place = if reference.is_foreign { " in that namespace" } else { place };
            Finding::new(
                &REFERENCE,
                format!("the input has no {} named {}{place}", wording::printable(kind), quote(name)),
            )
        }
        Wanted::Pods { .. } => Finding::new(&SELECTOR, "the input has no pod with these labels in this namespace"),
    };
    finding.at_place(&reference.place)
}

/// `held` is what the target has instead of `member`, one a line.
pub(super) fn lacking(reference: &Reference, member: &str, held: &str) -> Finding {
    let finding = match &reference.wanted {
        Wanted::Pods { .. } => {
            let (name, protocol) = member.split_once('/').unwrap_or((member, "TCP"));
            let (name, protocol) = (quote(name), wording::printable(protocol));
            Finding::new(
                &TARGET_PORT,
                format!("the pods that this Service selects have no {protocol} port named {name}"),
            )
        }
        Wanted::Object { kind, name } if kind == "Service" => {
            Finding::new(&BACKEND_PORT, format!("Service {} has no port {}", quote(name), quote(member)))
        }
        Wanted::Object { kind, name } => {
            Finding::new(&KEY, format!("{kind} {} has no key {}", quote(name), quote(member)))
        }
    };
    Finding { help: alternatives(reference, member, held), ..finding.at_place(&reference.place) }
}

fn alternatives(reference: &Reference, member: &str, held: &str) -> Option<String> {
    const MOST_LISTED: usize = 8;
    const MOST_SEARCHED: usize = 200;
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    const MOST_SEARCHED_BYTES: usize = 16 << 10;
    let held = Some(held).filter(|held| held.len() <= MOST_SEARCHED_BYTES)?;
    let held: Vec<_> = held.lines().take(MOST_SEARCHED).filter(|other| is_number(other) == is_number(member)).collect();
    let suggestion = wording::did_you_mean(member, held.iter().copied()).filter(|_| !is_number(member));
    let of_pods = matches!(reference.wanted, Wanted::Pods { .. });
    suggestion.or_else(|| match held.len() {
        0 if of_pods => Some("name the container's port, or give its number here".to_owned()),
        1..=MOST_LISTED => {
            Some(format!("{} {}", if of_pods { "they have" } else { "it has" }, wording::list(held, "and")))
        }
        _ => None,
    })
}
