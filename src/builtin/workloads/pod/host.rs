//! The Linux namespaces that a pod shares with its host or keeps to itself, and the sysctls within them.

use super::context::Pod;
use crate::cursor::{Cursor, unique};
use crate::finding::rules;
use crate::format::Flaw;
use crate::gate::Gate;
use crate::meta::{ALLOWED_VALUE, required};

rules! {
    /// A pod's namespaces fit together. With `hostUsers: false` it shares no other namespace with the host and has no
    /// block devices, and only then can it unmask `/proc`. `shareProcessNamespace` excludes `hostPID`.
    HOST_NAMESPACE = Error("host-namespace", 1, pod!("hostPID: true", "shareProcessNamespace: true"));
    /// A sysctl has a valid name and is set once. A pod cannot set one in a namespace that it shares with the host.
    SYSCTL = Error(
        "sysctl", 1,
        pod!("hostNetwork: true", "securityContext:", "  sysctls: [{name: net.core.somaxconn, value: \"1024\"}]"),
    );
}

pub(super) fn user_namespace(host_users: Cursor<'_>, pod: &Pod<'_>) {
    if host_users.bool() != Some(false) {
        return;
    }
    let network = pod.spec.field("hostNetwork").only_if(!host_users.has(Gate::UserNamespacesHostNetworkSupport));
    let shared = [network, pod.spec.field("hostPID"), pod.spec.field("hostIPC")];
    let devices = pod
        .all_containers()
        .map(|container| container.field("volumeDevices").behind(Gate::UserNamespaceDeviceValidation));
    for field in shared.into_iter().chain(devices).filter(|field| field.nonzero().is_present()) {
        field
            .report(&HOST_NAMESPACE, format!("a pod with its own user namespace cannot use {}", field.name()))
            .related(host_users, "asked for here");
    }
}

pub(super) fn shared_processes(share: Cursor<'_>, spec: Cursor<'_>) {
    let host_pid = spec.field("hostPID");
    if share.is_true() && host_pid.is_true() {
        share
            .report(&HOST_NAMESPACE, "`shareProcessNamespace` and `hostPID` cannot both be true")
            .related(host_pid, "remove this or the other");
    }
}

pub(super) fn proc_mount(mode: Cursor<'_>, spec: Cursor<'_>) {
    let mode = mode.one_of(&["Default", "Unmasked"], &ALLOWED_VALUE);
    mode.fail_if(mode.is("Unmasked") && spec.field("hostUsers").bool_or(true) == Some(true), &HOST_NAMESPACE, || {
        "`procMount: Unmasked` needs `hostUsers: false` in the pod".to_owned()
    });
}

pub(super) fn sysctls(sysctls: Cursor<'_>, spec: Cursor<'_>) {
    let names = sysctls.items().map(|sysctl| required(sysctl, "name").conforms(sysctl_name, &SYSCTL));
    unique(names, &SYSCTL);
    for name in sysctls.items().map(|sysctl| sysctl.field("name")) {
        let switch = name.str().and_then(namespace_switch).map(|switch| spec.field(switch));
        if let Some(switch) = switch.filter(|switch| switch.is_true()) {
            name.report(
                &SYSCTL,
                format!("{} would change the host, because the pod has {}", name.shown(), switch.name()),
            )
            .related(switch, "set here");
        }
    }
}

fn sysctl_name(name: &str) -> Result<(), Flaw> {
    let is_edge = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_word = |word: &str| {
        word.starts_with(is_edge)
            && word.ends_with(is_edge)
            && word.chars().all(|c| is_edge(c) || matches!(c, '-' | '_'))
    };
    if name.len() <= 253 && name.split(['.', '/']).all(is_word) {
        return Ok(());
    }
    Err(Flaw::new("the name of a sysctl", "write at most 253 characters of lower-case words joined by `.` or `/`"))
}

/// The field that gives the pod the host's copy of this sysctl.
fn namespace_switch(name: &str) -> Option<&'static str> {
    const IPC: [&str; 10] =
        ["sem", "shm", "shmall", "shmmax", "shmmni", "shm_rmid_forced", "msg", "msgmax", "msgmnb", "msgmni"];
    // Whichever separator comes first is the separator throughout.
    let mut words = name.split(name.chars().find(|c| matches!(c, '.' | '/'))?);
    match (words.next()?, words.next()?, words.next()) {
        ("net", ..) => Some("hostNetwork"),
        ("fs", "mqueue", Some(_)) => Some("hostIPC"),
        ("kernel", word, None) if IPC.contains(&word) => Some("hostIPC"),
        _ => None,
    }
}
