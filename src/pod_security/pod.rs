//! The controls on a pod as a whole.

use super::{Control, Inspection, Reach, unless};
use crate::cursor::Cursor;

/// Each with the first version that allows it.
const SAFE_SYSCTLS: [(&str, u8); 14] = [
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_wmem", 32),
    ("net.ipv4.tcp_notsent_lowat", 37),
    ("net.ipv4.tcp_slow_start_after_idle", 37),
];

impl<'a> Inspection<'_, 'a> {
    pub(super) fn pod(&mut self, template: Cursor<'a>, spec: Cursor<'a>) {
        for (name, value) in spec.set_fields() {
            match name {
                "hostNetwork" | "hostPID" | "hostIPC" => {
                    self.forbid(value.nonzero(), Control::HostNamespaces, Reach::BASELINE, "leave it out");
                }
                "volumes" => value.items().for_each(|volume| self.volume(volume)),
                "securityContext" => self.security_context(value),
                _ => {}
            }
        }
        for (key, value) in template.field("metadata").field("annotations").entries() {
            self.annotation(key.str().unwrap_or_default(), value, spec);
        }
    }

    fn volume(&mut self, volume: Cursor<'a>) {
        const INSTEAD: &str = "use an `emptyDir`, a `persistentVolumeClaim` or a `csi` volume";
        for (source, value) in volume.set_fields() {
            match source {
                "name" | "configMap" | "csi" | "downwardAPI" | "emptyDir" | "ephemeral" | "image" => {}
                "persistentVolumeClaim" | "projected" | "secret" => {}
                "hostPath" => self.forbid(value, Control::HostPathVolumes, Reach::BASELINE, INSTEAD),
                _ => self.forbid(value, Control::VolumeTypes, Reach::RESTRICTED, INSTEAD),
            }
        }
    }

    pub(super) fn sysctl(&mut self, name: Cursor<'a>) {
        let (until, instead) = match SAFE_SYSCTLS.iter().find(|(safe, _)| name.is(safe)) {
            Some(&(_, 0)) => return,
            Some(&(_, allowed)) => (allowed, "a later version of the level allows it"),
            None => (u8::MAX, "only sysctls that cannot affect other pods are allowed"),
        };
        self.forbid(name, Control::Sysctls, Reach::BASELINE.until(until), instead);
    }

    /// The profiles of AppArmor and seccomp were annotations before they were fields.
    fn annotation(&mut self, key: &str, value: Cursor<'a>, spec: Cursor<'a>) {
        const INSTEAD: &str = "use `runtime/default`, or a profile that starts with `localhost/`";
        let is_confined = |profile: &str| profile == "runtime/default" || profile.starts_with("localhost/");
        let is_container = |name| {
            let mut all = spec.field("containers").items().chain(spec.field("initContainers").items());
            all.any(|container| container.field("name").is(name))
        };
        let is_seccomp = match key.split_once('/') {
            Some(("container.apparmor.security.beta.kubernetes.io", _)) => {
                return self.forbid(unless(value.nonzero(), is_confined), Control::AppArmor, Reach::BASELINE, INSTEAD);
            }
            Some(("container.seccomp.security.alpha.kubernetes.io", name)) => is_container(name),
            _ => key == "seccomp.security.alpha.kubernetes.io/pod",
        };
        let unconfined =
            unless(value.only_if(is_seccomp), |profile| is_confined(profile) || profile == "docker/default");
        self.forbid(unconfined, Control::Seccomp, Reach::BASELINE.until(19), INSTEAD);
    }
}
