//! What is remembered of an object that makes pods or claims. Every run pays for this, so the usual workload keeps no
//! text and no paths.

use std::hash::BuildHasher;

use smol_str::SmolStr;

use super::amount::{Amount, Resources, Side};
use crate::cursor::Cursor;
use crate::document::{FieldPath, Node, Step};
use crate::finding::{Finding, Place, Region};
use crate::gate::Gate;
use crate::pod_security::{self, Fault, Omission, Reach};

pub(super) struct Workload {
    /// A digest of its kind and name. Of several definitions, only one runs.
    pub identity: u64,
    /// How many pods it runs at once, at least.
    pub replicas: i64,
    /// `None` for a claim.
    pub pod: Option<Pod>,
    pub claims: Box<[Claim]>,
}

pub(super) struct Pod {
    /// The fields that lead from the object to the pod's `spec`.
    way: &'static [&'static str],
    /// In the order in which they start.
    pub containers: Box<[Container]>,
    /// Whether some containers, or some of their resources, are unknown.
    pub is_partial: bool,
    pub has_deadline: Option<bool>,
    pub has_cross_namespace_affinity: bool,
    unusual: Option<Box<Unusual>>,
}

/// What few pods have.
#[derive(Default)]
struct Unusual {
    /// Of an item of a list.
    object: FieldPath,
    resources: Resources,
    priority_class: ClassName,
    forbidden: Vec<Forbidden>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) enum ClassName {
    #[default]
    Absent,
    Named(SmolStr),
    Unknown,
}

/// A setting that some level of Pod Security does not allow.
pub(super) struct Forbidden {
    pub reach: Reach,
    pub complaint: String,
    pub instead: &'static str,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Init,
    Sidecar,
    Main,
}

pub(super) struct Container {
    pub phase: Phase,
    index: u32,
    region: Region,
    /// `None` if it is not known which it names.
    pub resources: Option<Resources>,
    /// In the order of `Omission::ALL`.
    pub omissions: [Option<Reach>; Omission::ALL.len()],
}

pub(super) struct Claim {
    pub resources: Resources,
    pub storage_class: ClassName,
    pub attributes_class: ClassName,
    /// Of the size that it requests.
    pub place: Place,
}

impl Workload {
    pub fn read(object: Cursor<'_>, api_version: &str, kind: &str) -> Option<Self> {
        let spec = || object.field("spec");
        let job =
            |spec: Cursor<'_>| spec.field("parallelism").int_or(1).min(spec.field("completions").int_or(i64::MAX));
        let (way, replicas): (&'static [_], _) = match (api_version, kind) {
            ("v1", "PersistentVolumeClaim") => (&[], Some(1)),
            ("v1", "Pod") => (&["spec"], Some(1)),
            ("v1", "PodTemplate") => (&["template", "spec"], Some(0)),
            ("v1", "ReplicationController") | ("apps/v1", "Deployment" | "ReplicaSet" | "StatefulSet") => {
                (&["spec", "template", "spec"], spec().field("replicas").int_or(1))
            }
            ("apps/v1", "DaemonSet") => (&["spec", "template", "spec"], Some(1)),
            ("batch/v1", "Job") => (&["spec", "template", "spec"], job(spec())),
            ("batch/v1", "CronJob") => {
                (&["spec", "jobTemplate", "spec", "template", "spec"], job(spec().field("jobTemplate").field("spec")))
            }
            _ => return None,
        };
        let template = way.split_last().map(|(_, to)| to.iter().fold(object, |parent, name| parent.entry(name)));
        let claims = match template {
            None => Claim::read(object).into_iter().collect(),
            Some(template) => {
                let volumes = template.field("spec").field("volumes").items();
                let ephemeral = volumes.map(|volume| volume.field("ephemeral").field("volumeClaimTemplate"));
                let stateful = spec().only_if(kind == "StatefulSet").field("volumeClaimTemplates").items();
                stateful.chain(ephemeral).filter_map(Claim::read).collect()
            }
        };
        let node = object.node()?;
        let name = node.find(&["metadata", "name"]).map(Node::text).ok_or_else(|| node.position());
        Some(Self {
            identity: foldhash::quality::FixedState::default().hash_one((kind, name)),
            replicas: replicas.unwrap_or(0),
            pod: template.map(|template| Pod::read(node, template, way)),
            claims,
        })
    }

    /// At its first container or claim.
    pub fn at_start(&self, finding: Finding) -> Finding {
        match (self.pod.as_ref().and_then(|pod| Some((pod, pod.containers.first()?))), self.claims.first()) {
            (Some((pod, container)), _) => pod.at_container(finding, container),
            (_, Some(claim)) => finding.at_place(&claim.place),
            _ => finding,
        }
    }
}

impl Pod {
    fn read(object: Node<'_>, template: Cursor<'_>, way: &'static [&'static str]) -> Self {
        let spec = template.field("spec");
        let (first, main) = (spec.field("initContainers"), spec.field("containers"));
        let mut containers = Vec::with_capacity(first.len() + main.len());
        containers.extend((0..).zip(first.items()).filter_map(|(index, it)| Container::read(it, index, Phase::Init)));
        containers.extend((0..).zip(main.items()).filter_map(|(index, it)| Container::read(it, index, Phase::Main)));

        let own_resources = Resources::read(spec.field("resources").behind(Gate::PodLevelResources));
        let is_partial = first.is_unknown()
            || main.len() == 0
            || containers.len() < first.len() + main.len()
            || own_resources.is_none()
            || containers.iter().any(|container| container.resources.is_none());
        let mut unusual = Unusual {
            object: object.path(),
            resources: own_resources.unwrap_or_default(),
            priority_class: ClassName::read(spec.field("priorityClassName")),
            forbidden: Vec::new(),
        };
        // Violations come in the order of the containers.
        let written = first.items().chain(main.items()).filter_map(|container| container.node().map(Node::id));
        let mut rest = written.zip(&mut containers).peekable();
        pod_security::violations(template, &mut |violation| match (violation.fault, violation.at.node()) {
            (Fault::Omitted(omission), _) => {
                let Some(owner) = violation.container.and_then(Cursor::node) else { return };
                while rest.next_if(|(id, _)| *id != owner.id()).is_some() {}
                if let Some((_, container)) = rest.peek_mut() {
                    container.omissions[omission as usize] = Some(violation.reach);
                }
            }
            (Fault::Forbidden(instead), at) => unusual.forbidden.extend(at.map(|at| Forbidden {
                reach: violation.reach,
                complaint: violation.complaint(),
                instead,
                place: Place::of(at),
            })),
        });
        let deadline = spec.field("activeDeadlineSeconds");
        Self {
            way,
            containers: containers.into(),
            is_partial,
            has_deadline: (!deadline.is_unknown()).then(|| deadline.is_present()),
            has_cross_namespace_affinity: has_cross_namespace_affinity(spec.field("affinity")),
            unusual: (!unusual.is_empty()).then(|| unusual.into()),
        }
    }

    /// What the pod sets for all its containers together.
    pub fn own_resources(&self) -> Option<&Resources> {
        self.unusual.as_ref().map(|unusual| &unusual.resources).filter(|resources| !resources.is_empty())
    }

    pub fn priority_class(&self) -> &ClassName {
        self.unusual.as_ref().map_or(&ClassName::Absent, |unusual| &unusual.priority_class)
    }

    pub fn forbidden(&self) -> &[Forbidden] {
        self.unusual.as_ref().map_or(&[], |unusual| &unusual.forbidden)
    }

    pub fn at_container(&self, finding: Finding, container: &Container) -> Finding {
        Finding { path: self.path(Some(container)), region: container.region.clone(), ..finding }
    }

    /// At an amount that `container` states, or else the pod.
    pub fn at_amount(&self, finding: Finding, container: Option<&Container>, side: Side, amount: &Amount) -> Finding {
        let path = self.path(container).child("resources").child(side.field()).child(&amount.resource);
        Finding { path, region: amount.region.clone(), ..finding }
    }

    fn path(&self, container: Option<&Container>) -> FieldPath {
        let mut steps = self.unusual.as_ref().map_or(Vec::new(), |unusual| unusual.object.steps().to_vec());
        steps.extend(self.way.iter().map(|&name| Step::Key(name.into())));
        if let Some(container) = container {
            let list = if container.phase == Phase::Main { "containers" } else { "initContainers" };
            steps.extend([Step::Key(list.into()), Step::Index(container.index as usize)]);
        }
        FieldPath::from_steps(steps)
    }
}

impl Unusual {
    fn is_empty(&self) -> bool {
        self.object.is_root()
            && self.resources.is_empty()
            && self.priority_class == ClassName::Absent
            && self.forbidden.is_empty()
    }
}

fn has_cross_namespace_affinity(affinity: Cursor<'_>) -> bool {
    let crosses = |term: Cursor<'_>| term.field("namespaces").len() > 0 || term.field("namespaceSelector").is_present();
    [affinity.field("podAffinity"), affinity.field("podAntiAffinity")].into_iter().any(|terms| {
        let mut preferred = terms.field("preferredDuringSchedulingIgnoredDuringExecution").items();
        terms.field("requiredDuringSchedulingIgnoredDuringExecution").items().any(crosses)
            || preferred.any(|weighted| crosses(weighted.field("podAffinityTerm")))
    })
}

impl Container {
    fn read(container: Cursor<'_>, index: u32, phase: Phase) -> Option<Self> {
        let is_sidecar = phase == Phase::Init && container.field("restartPolicy").is("Always");
        Some(Self {
            phase: if is_sidecar { Phase::Sidecar } else { phase },
            index,
            region: Region::of(container.node()?),
            resources: Resources::read(container.field("resources")),
            omissions: Default::default(),
        })
    }
}

impl Claim {
    fn read(claim: Cursor<'_>) -> Option<Self> {
        let spec = claim.field("spec");
        let size = spec.field("resources").field("requests").entry("storage").node()?;
        let annotated = claim.field("metadata").field("annotations").entry("volume.beta.kubernetes.io/storage-class");
        Some(Self {
            resources: Resources::read(spec.field("resources"))?,
            storage_class: ClassName::read(if annotated.is_absent() {
                spec.field("storageClassName")
            } else {
                annotated
            }),
            attributes_class: ClassName::read(
                spec.field("volumeAttributesClassName").behind(Gate::VolumeAttributesClass),
            ),
            place: Place::of(size),
        })
    }

    pub fn size(&self, side: Side) -> Option<i64> {
        self.resources.of(side).get("storage")?.millis
    }
}

impl ClassName {
    fn read(name: Cursor<'_>) -> Self {
        match name.str_or("") {
            Some("") => Self::Absent,
            Some(name) => Self::Named(name.into()),
            None => Self::Unknown,
        }
    }
}
