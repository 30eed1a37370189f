//! The controls on a container, and on the `securityContext` of a container or a pod.

use super::{Control, Fault, Inspection, Omission, Reach, unless};
use crate::cursor::Cursor;
use crate::gate::Gate;

/// What a container runtime grants by default, but for `NET_RAW`.
const BASELINE_CAPABILITIES: [&str; 13] = [
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];

const LEAVE_OUT: &str = "leave it out";
const CONFINE: &str = "use `RuntimeDefault` or `Localhost`";

impl<'a> Inspection<'_, 'a> {
    pub(super) fn container(&mut self, container: Cursor<'a>) {
        for (name, value) in container.set_fields() {
            match name {
                "securityContext" => self.security_context(value),
                "ports" => value.items().for_each(|port| {
                    let instead = "reach the container through a Service";
                    self.forbid(port.field("hostPort").nonzero(), Control::HostPorts, Reach::BASELINE, instead);
                }),
                "livenessProbe" | "readinessProbe" | "startupProbe" => self.handler(value),
                "lifecycle" => value.set_fields().for_each(|(_, hook)| self.handler(hook)),
                _ => {}
            }
        }
        self.omissions(container.field("securityContext"));
    }

    fn handler(&mut self, handler: Cursor<'a>) {
        for (_, action) in handler.set_fields().filter(|(name, _)| matches!(*name, "httpGet" | "tcpSocket")) {
            let instead = "without it, the pod's own address is used";
            self.forbid(action.field("host").nonzero(), Control::HostProbes, Reach::BASELINE.since(34), instead);
        }
    }

    fn omissions(&mut self, context: Cursor<'a>) {
        for omission in Omission::ALL {
            let (control, at, of_pod) = match omission {
                Omission::PrivilegeEscalation => {
                    (Control::PrivilegeEscalation, context.field("allowPrivilegeEscalation"), None)
                }
                Omission::Capabilities => {
                    (Control::Capabilities, context.field("capabilities").field("drop").nonzero(), None)
                }
                Omission::NonRoot => (Control::NonRoot, context.field("runAsNonRoot"), Some("runAsNonRoot")),
                Omission::Seccomp => (Control::Seccomp, context.field("seccompProfile"), Some("seccompProfile")),
            };
            if at.is_absent() && of_pod.is_none_or(|field| self.pod_context.field(field).is_absent()) {
                self.note(at, control, self.reach_of(omission), Fault::Omitted(omission));
            }
        }
    }

    fn reach_of(&self, demand: Omission) -> Reach {
        match demand {
            Omission::PrivilegeEscalation => Reach::RESTRICTED.since(8).until(self.linux_until),
            Omission::Capabilities => Reach::RESTRICTED.since(22).until(self.linux_until),
            Omission::NonRoot => Reach::RESTRICTED.until(self.host_users_until),
            Omission::Seccomp => Reach::RESTRICTED.since(19).until(self.linux_until),
        }
    }

    pub(super) fn security_context(&mut self, context: Cursor<'a>) {
        let unconfined = |profile: Cursor<'a>| unless(profile.field("type"), |kind| kind != "Unconfined");
        for (name, value) in context.set_fields() {
            match name {
                "privileged" => self.forbid(value.nonzero(), Control::PrivilegedContainers, Reach::BASELINE, LEAVE_OUT),
                "allowPrivilegeEscalation" => {
                    let reach = self.reach_of(Omission::PrivilegeEscalation);
                    self.forbid(value.nonzero(), Control::PrivilegeEscalation, reach, "set it to `false`");
                }
                "runAsNonRoot" if !value.is_true() => {
                    self.forbid(value, Control::NonRoot, self.reach_of(Omission::NonRoot), "set it to `true`");
                }
                "runAsUser" if value.int() == Some(0) => {
                    let reach = self.reach_of(Omission::NonRoot).since(23);
                    self.forbid(value, Control::NonRootUser, reach, "run as another user than root");
                }
                "seccompProfile" => {
                    self.forbid(unconfined(value), Control::Seccomp, Reach::BASELINE.since(19), CONFINE)
                }
                "appArmorProfile" => self.forbid(unconfined(value), Control::AppArmor, Reach::BASELINE, CONFINE),
                "windowsOptions" => {
                    self.forbid(value.field("hostProcess").nonzero(), Control::HostProcess, Reach::BASELINE, LEAVE_OUT);
                }
                "procMount" => self.proc_mount(unless(value.behind(Gate::ProcMountType), |mount| mount == "Default")),
                "capabilities" => self.capabilities(value),
                "seLinuxOptions" => self.se_linux(value),
                "sysctls" => value.items().for_each(|sysctl| self.sysctl(sysctl.field("name"))),
                _ => {}
            }
        }
    }

    /// In a user namespace `baseline` came to allow an unmasked `/proc`, and `restricted` did not.
    fn proc_mount(&mut self, mount: Cursor<'a>) {
        self.forbid(mount, Control::ProcMount, Reach::BASELINE.until(self.host_users_until), LEAVE_OUT);
        if !mount.has(Gate::UserNamespacesPodSecurityStandards) {
            self.forbid(mount, Control::ProcMount, Reach::RESTRICTED.since(self.host_users_until), LEAVE_OUT);
        }
    }

    fn capabilities(&mut self, capabilities: Cursor<'a>) {
        let restricted = self.reach_of(Omission::Capabilities);
        for added in capabilities.field("add").items() {
            let (reach, instead) = match added.str() {
                None | Some("NET_BIND_SERVICE") => continue,
                Some(name) if BASELINE_CAPABILITIES.contains(&name) => {
                    (restricted, "only `NET_BIND_SERVICE` can be added")
                }
                Some(_) => (Reach::BASELINE, "only the level `privileged` allows this capability"),
            };
            self.forbid(added, Control::Capabilities, reach, instead);
        }
        let dropped = capabilities.field("drop").nonzero();
        let drops_all = dropped.items().any(|name| name.is("ALL") || name.is_unknown());
        self.forbid(dropped.only_if(!drops_all), Control::Capabilities, restricted, "write `drop: [ALL]`, in capitals");
    }

    fn se_linux(&mut self, options: Cursor<'a>) {
        for field in ["user", "role"] {
            self.forbid(options.field(field).nonzero(), Control::SeLinux, Reach::BASELINE, LEAVE_OUT);
        }
        let is_usual = |name: &str| matches!(name, "" | "container_t" | "container_init_t" | "container_kvm_t");
        let unusual = unless(options.field("type"), is_usual);
        let reach = if unusual.is("container_engine_t") { Reach::BASELINE.until(31) } else { Reach::BASELINE };
        self.forbid(unusual, Control::SeLinux, reach, "use `container_t`, `container_init_t` or `container_kvm_t`");
    }
}
