//! The Pod Security Standards: what the levels `baseline` and `restricted` forbid, in each of their versions.
//!
//! A pod is read once, whatever its level. Each violation says at which levels and versions it counts.

mod container;
mod pod;
mod profile;
#[cfg(test)]
mod tests;

pub(crate) use profile::{Level, Reach, policy_version};
pub use profile::{PodSecurity, PodSecurityError};

use crate::cursor::Cursor;
use crate::document::Node;
use crate::gate::Gate;

/// A row of the Standards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Control {
    HostProcess,
    HostNamespaces,
    PrivilegedContainers,
    Capabilities,
    HostPathVolumes,
    HostPorts,
    HostProbes,
    AppArmor,
    SeLinux,
    ProcMount,
    Seccomp,
    Sysctls,
    VolumeTypes,
    PrivilegeEscalation,
    NonRoot,
    NonRootUser,
}

/// What `restricted` wants every container to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Omission {
    PrivilegeEscalation,
    Capabilities,
    NonRoot,
    Seccomp,
}

impl Omission {
    pub const ALL: [Self; 4] = [Self::PrivilegeEscalation, Self::Capabilities, Self::NonRoot, Self::Seccomp];

    /// What to write in a `securityContext`.
    pub fn setting(self) -> &'static str {
        match self {
            Self::PrivilegeEscalation => "allowPrivilegeEscalation: false",
            Self::Capabilities => "capabilities: {drop: [ALL]}",
            Self::NonRoot => "runAsNonRoot: true",
            Self::Seccomp => "seccompProfile: {type: RuntimeDefault}",
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Fault {
    /// The value is written, and not allowed. The text says what would be.
    Forbidden(&'static str),
    Omitted(Omission),
}

#[derive(Clone, Copy)]
pub(crate) struct Violation<'a> {
    pub control: Control,
    pub reach: Reach,
    pub fault: Fault,
    /// The value, which is absent for an omission.
    pub at: Cursor<'a>,
    pub container: Option<Cursor<'a>>,
}

impl Violation<'_> {
    /// It reads on with " at the level …".
    pub fn complaint(&self) -> String {
        match self.fault {
            Fault::Omitted(omission) => format!("this container must set `{}`", omission.setting()),
            Fault::Forbidden(_) if self.control == Control::Capabilities && self.at.str().is_none() => {
                "`drop` must have `ALL`".to_owned()
            }
            Fault::Forbidden(_) if self.at.node().is_some_and(|node| node.is_collection()) => {
                format!("{} is not allowed", self.at.name())
            }
            // Every run words these in advance, and a search for secrets would cost it more than all the checks.
            Fault::Forbidden(_) => format!(
                "{} cannot be {}",
                self.at.name(),
                self.at.node().map(Node::shown_as_setting).unwrap_or_default()
            ),
        }
    }
}

/// Tells `found` of each violation in a Pod or a pod template. What is unknown violates nothing.
pub(crate) fn violations<'a>(template: Cursor<'a>, found: &mut dyn FnMut(Violation<'a>)) {
    let spec = template.field("spec");
    let is_windows = spec.field("os").field("name").str_or("").is_none_or(|name| name == "windows");
    let has_user_namespace = spec.field("hostUsers").behind(Gate::UserNamespacesSupport).bool_or(true) != Some(true);
    let mut inspection = Inspection {
        found,
        container: None,
        pod_context: spec.field("securityContext"),
        linux_until: if is_windows { 25 } else { u8::MAX },
        host_users_until: match has_user_namespace {
            true if spec.has(Gate::UserNamespacesPodSecurityStandards) => 0,
            true => 35,
            false => u8::MAX,
        },
    };
    inspection.pod(template, spec);
    for container in ["initContainers", "containers"].into_iter().flat_map(|list| spec.field(list).items()) {
        inspection.container = Some(container);
        inspection.container(container);
    }
}

struct Inspection<'f, 'a> {
    found: &'f mut dyn FnMut(Violation<'a>),
    container: Option<Cursor<'a>>,
    pod_context: Cursor<'a>,
    /// The version from which this pod is spared what only Linux has.
    linux_until: u8,
    /// The version from which this pod may be root, because it is not the host's root.
    host_users_until: u8,
}

impl<'a> Inspection<'_, 'a> {
    /// Notes a violation if `at` is set.
    fn forbid(&mut self, at: Cursor<'a>, control: Control, reach: Reach, instead: &'static str) {
        if at.is_present() {
            self.note(at, control, reach, Fault::Forbidden(instead));
        }
    }

    fn note(&mut self, at: Cursor<'a>, control: Control, reach: Reach, fault: Fault) {
        (self.found)(Violation { control, reach, fault, at, container: self.container });
    }
}

/// `value`, unless it is a string that is allowed.
fn unless<'a>(value: Cursor<'a>, is_allowed: impl FnOnce(&str) -> bool) -> Cursor<'a> {
    value.only_if(value.str().is_some_and(|text| !is_allowed(text)))
}
