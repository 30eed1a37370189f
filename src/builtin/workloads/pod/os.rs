//! What depends on the operating system of a pod.

use super::context::Pod;
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::Flaw;
use crate::format::name::{dns_label, dns_subdomain};
use crate::gate::Gate;
use crate::meta::{NAME_FORMAT, REQUIRED, TOO_LONG, required_choice};

rules! {
    /// A pod that states its `os` has no setting of the other system: no `windowsOptions` on Linux, and on Windows no
    /// user or group numbers, capabilities, profiles or host namespaces.
    OS_FIELD = Error("os-field", 1, pod!("os: {name: windows}", "securityContext: {runAsUser: 1000}"));
    /// If one container of a pod is a Windows host process, all are, and the pod has `hostNetwork: true`.
    HOST_PROCESS = Error("host-process", 1, pod!("securityContext:", "  windowsOptions: {hostProcess: true}"));
}

pub(super) fn os(os: Cursor<'_>, pod: &Pod<'_>) {
    let name = required_choice(os, "name", &["linux", "windows"]);
    let is_foreign = match name.str() {
        Some("linux") => |field: &str, _: Cursor<'_>| field == "windowsOptions",
        Some(_) => is_linux_only,
        None => return,
    };
    let contexts = pod.all_containers().chain([pod.spec]).map(|owner| owner.field("securityContext"));
    for (_, value) in
        contexts.chain([pod.spec]).flat_map(Cursor::set_fields).filter(|&(field, value)| is_foreign(field, value))
    {
        value
            .report(&OS_FIELD, format!("{} cannot be set in a {} pod", value.name(), name.shown()))
            .related(name, "the pod's system");
    }
}

/// For the fields of a pod spec and of both kinds of security context.
fn is_linux_only(field: &str, value: Cursor<'_>) -> bool {
    match field {
        "hostIPC" | "hostPID" | "sysctls" => value.nonzero().is_present(),
        "hostUsers" => value.has(Gate::UserNamespacesSupport),
        "seLinuxChangePolicy" => value.has(Gate::SELinuxChangePolicy),
        "supplementalGroupsPolicy" => value.has(Gate::SupplementalGroupsPolicy),
        "resources" => value.has(Gate::PodLevelResources),
        "allowPrivilegeEscalation"
        | "appArmorProfile"
        | "capabilities"
        | "fsGroup"
        | "fsGroupChangePolicy"
        | "privileged"
        | "procMount"
        | "readOnlyRootFilesystem"
        | "runAsGroup"
        | "runAsUser"
        | "seccompProfile"
        | "seLinuxOptions"
        | "shareProcessNamespace"
        | "supplementalGroups" => true,
        _ => false,
    }
}

pub(super) fn windows_options(options: Cursor<'_>) {
    options.field("gmsaCredentialSpecName").conforms(dns_subdomain, &NAME_FORMAT);
    options.field("gmsaCredentialSpec").if_present(|spec| {
        spec.nonzero().required(&REQUIRED).max_len(64 * 1024, &TOO_LONG);
    });
    options.field("runAsUserName").conforms(user_name, &NAME_FORMAT);
}

/// `USER` or `DOMAIN\USER`.
fn user_name(name: &str) -> Result<(), Flaw> {
    let (domain, user) = name.split_once('\\').map_or((None, name), |(domain, user)| (Some(domain), user));
    let reason = if name.contains(|c: char| c.is_ascii_control()) {
        "it cannot have control characters"
    } else if !domain.is_none_or(is_windows_domain) {
        "the part before the backslash must be a NetBIOS or DNS name"
    } else if user.chars().all(|c| matches!(c, '.' | ' ')) {
        "the user needs a character other than dots and spaces"
    } else if user.len() > 104 {
        "the user can have at most 104 characters"
    } else if user.contains(|c| r#""/\:;|=,+*?<>@[]"#.contains(c)) {
        r#"the user cannot have any of `"/\:;|=,+*?<>@[]`"#
    } else {
        return Ok(());
    };
    Err(Flaw::new("a Windows user name", reason))
}

fn is_windows_domain(domain: &str) -> bool {
    let is_net_bios = (1..=15).contains(&domain.chars().count())
        && !domain.starts_with('.')
        && !domain.contains(|c| r#"/:*?"<>|"#.contains(c));
    is_net_bios || (domain.len() < 256 && domain.split('.').all(|label| dns_label(&label.to_ascii_lowercase()).is_ok()))
}

pub(super) fn host_processes(pod: &Pod<'_>) {
    let of_pod = host_process(pod.spec);
    let settings = pod.all_containers().map(host_process);
    let Some(asked) = settings.clone().chain([of_pod]).find(|setting| setting.is_true()) else { return };
    let applied = |own: Cursor<'_>| if own.is_absent() { of_pod.bool_or(false) } else { own.bool() };
    let dissent = settings
        .chain([of_pod].into_iter().filter(|setting| setting.is_present()))
        .find(|own| applied(*own) == Some(false));
    let host_network = pod.spec.field("hostNetwork");
    if let Some(dissent) = dissent {
        dissent
            .report(&HOST_PROCESS, "`hostProcess` must be true for the pod and all its containers, or for none")
            .related(asked, "true here");
    } else if host_network.bool_or(false) == Some(false) {
        host_network
            .report(&HOST_PROCESS, "a pod of host processes needs `hostNetwork: true`")
            .related(asked, "asked for here");
    }
}

fn host_process(owner: Cursor<'_>) -> Cursor<'_> {
    owner.field("securityContext").field("windowsOptions").field("hostProcess")
}
