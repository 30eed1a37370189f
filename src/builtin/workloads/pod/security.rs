//! The security contexts of a pod and of its containers.

use super::{host, os, profiles};
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::gate::Gate;
use crate::meta::{ALLOWED_VALUE, RANGE};

rules! {
    /// A container that is privileged, or that adds `CAP_SYS_ADMIN`, can always gain privileges, so it cannot set
    /// `allowPrivilegeEscalation` to false.
    ESCALATION = Error(
        "privilege-escalation", 1,
        container!("securityContext: {privileged: true, allowPrivilegeEscalation: false}"),
    );
}

pub(super) fn pod_security(context: Cursor<'_>, spec: Cursor<'_>) {
    for (name, value) in context.set_fields() {
        match name {
            "fsGroup" => id(value),
            "fsGroupChangePolicy" => _ = value.one_of(&["Always", "OnRootMismatch"], &ALLOWED_VALUE),
            "seLinuxChangePolicy" => {
                let policies: &[&str] =
                    if value.has(Gate::SELinuxMount) { &["Recursive", "MountOption"] } else { &["Recursive"] };
                value.behind(Gate::SELinuxChangePolicy).one_of(policies, &ALLOWED_VALUE);
            }
            "supplementalGroups" => value.items().for_each(id),
            "supplementalGroupsPolicy" => {
                _ = value.behind(Gate::SupplementalGroupsPolicy).one_of(&["Merge", "Strict"], &ALLOWED_VALUE)
            }
            "sysctls" => host::sysctls(value, spec),
            _ => common_field(name, value),
        }
    }
}

pub(super) fn container_security(context: Cursor<'_>, spec: Cursor<'_>) {
    for (name, value) in context.set_fields() {
        match name {
            "allowPrivilegeEscalation" if value.bool() == Some(false) => no_escalation(value, context),
            "procMount" => host::proc_mount(value.behind(Gate::ProcMountType), spec),
            _ => common_field(name, value),
        }
    }
}

fn common_field(name: &str, value: Cursor<'_>) {
    match name {
        "appArmorProfile" => profiles::app_armor(value),
        "runAsGroup" | "runAsUser" => id(value),
        "seccompProfile" => profiles::seccomp(value),
        "windowsOptions" => os::windows_options(value),
        _ => {}
    }
}

/// The number of a user or a group.
fn id(id: Cursor<'_>) {
    id.within(0..=i32::MAX.into(), &RANGE);
}

fn no_escalation(setting: Cursor<'_>, context: Cursor<'_>) {
    let privileged = Some(context.field("privileged")).filter(|privileged| privileged.is_true());
    let admin = || context.field("capabilities").field("add").items().find(|added| added.is("CAP_SYS_ADMIN"));
    if let Some(grant) = privileged.or_else(admin) {
        let holder = if privileged.is_some() { "a privileged container" } else { "a container with `CAP_SYS_ADMIN`" };
        setting
            .report(&ESCALATION, format!("`allowPrivilegeEscalation` cannot be false in {holder}"))
            .related(grant, "granted here");
    }
}
