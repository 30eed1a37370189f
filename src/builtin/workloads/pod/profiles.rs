//! Seccomp and AppArmor profiles, as fields and as the annotations that came before them.

use super::Pod;
use super::files::descending_path;
use crate::builtin::workloads::fields::required_choice;
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::Flaw;
use crate::meta::TOO_LONG;

rules! {
    /// A seccomp or AppArmor profile has a `localhostProfile` if, and only if, its type is `Localhost`. As an
    /// annotation it is `runtime/default`, `unconfined` or `localhost/NAME`, and agrees with the field.
    PROFILE = Error("security-profile", 1, container!("securityContext:", "  seccompProfile: {type: Localhost}"));
}

pub(super) const SECCOMP_OF_POD: &str = "seccomp.security.alpha.kubernetes.io/pod";
pub(super) const SECCOMP_PREFIX: &str = "container.seccomp.security.alpha.kubernetes.io/";
pub(super) const APP_ARMOR_PREFIX: &str = "container.apparmor.security.beta.kubernetes.io/";

pub(super) fn seccomp(profile: Cursor<'_>) {
    localhost_profile(profile).conforms(descending_path, &PROFILE);
}

pub(super) fn app_armor(profile: Cursor<'_>) {
    let name = localhost_profile(profile);
    name.must_be(name.str().is_none_or(is_app_armor_name), &PROFILE, || "a name with no space around it".to_owned())
        .max_len(4095, &TOO_LONG);
}

fn is_app_armor_name(name: &str) -> bool {
    !name.is_empty() && name.trim() == name
}

fn localhost_profile(profile: Cursor<'_>) -> Cursor<'_> {
    let name = profile.field("localhostProfile");
    match required_choice(profile, "type", &["RuntimeDefault", "Localhost", "Unconfined"]).str() {
        Some("Localhost") => name.required(&PROFILE),
        Some(_) => name.forbidden("unless `type` is `Localhost`", &PROFILE),
        None => name.only_if(false),
    }
}

pub(super) fn seccomp_annotation(value: &str) -> Result<(), Flaw> {
    match value.strip_prefix("localhost/") {
        Some(path) => descending_path(path),
        None if matches!(value, "runtime/default" | "docker/default" | "unconfined") => Ok(()),
        None => Err(Flaw::new("a seccomp profile", "use `runtime/default`, `unconfined` or `localhost/PATH`")),
    }
}

pub(super) fn app_armor_annotation(value: &str) -> Result<(), Flaw> {
    if matches!(value, "" | "runtime/default" | "unconfined") || value.starts_with("localhost/") {
        return Ok(());
    }
    Err(Flaw::new("an AppArmor profile", "use `runtime/default`, `unconfined` or `localhost/NAME`"))
}

/// Where an annotation and a field set the same profile, they say the same.
pub(super) fn annotations_agree<'a>(annotations: Cursor<'a>, pod: &Pod<'a>) {
    let with_prefix = |prefix| {
        let of_container = |(key, value): (Cursor<'a>, _)| Some((key.str()?.strip_prefix(prefix)?, value));
        annotations.entries().filter_map(of_container).collect::<foldhash::HashMap<_, _>>()
    };
    let pod_context = pod.spec.field("securityContext");
    if annotations.node().is_some_and(|map| map.get(SECCOMP_OF_POD).is_some()) {
        agree(annotations.entry(SECCOMP_OF_POD), pod_context.field("seccompProfile"));
    }
    let (seccomp, app_armor) = (with_prefix(SECCOMP_PREFIX), with_prefix(APP_ARMOR_PREFIX));
    if seccomp.is_empty() && app_armor.is_empty() {
        return;
    }
    for container in pod.all_containers() {
        let (name, context) = (container.field("name").str().unwrap_or_default(), container.field("securityContext"));
        if let Some(&annotation) = seccomp.get(name) {
            agree(annotation, context.field("seccompProfile"));
        }
        if let Some(&annotation) = app_armor.get(name) {
            let own = context.field("appArmorProfile");
            // A Pod copies a usable annotation into the container's field, which overrides the pod's.
            let is_usable = |text: &str| is_app_armor_name(text.strip_prefix("localhost/").unwrap_or(text));
            let inherits = own.is_absent() && (pod.is_template || !annotation.str().is_some_and(is_usable));
            agree(annotation, if inherits { pod_context.field("appArmorProfile") } else { own });
        }
    }
}

fn agree(annotation: Cursor<'_>, profile: Cursor<'_>) {
    let (Some(text), kind) = (annotation.str_or(""), profile.field("type")) else { return };
    let agrees = match kind.str() {
        Some("Unconfined") => text == "unconfined",
        Some("RuntimeDefault") => matches!(text, "runtime/default" | "docker/default"),
        Some("Localhost") => {
            profile.field("localhostProfile").str().is_none_or(|name| text.strip_prefix("localhost/") == Some(name))
        }
        _ => true,
    };
    if !agrees {
        kind.report(&PROFILE, format!("{} differs from its annotation, {}", profile.name(), annotation.shown()))
            .help("remove the annotation")
            .related(annotation, "the annotation");
    }
}
