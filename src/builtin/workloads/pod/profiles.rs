//! Seccomp and AppArmor profiles, as fields and as the annotations that came before them.

use foldhash::HashMap;

use super::context::Pod;
use super::projections::descending_path;
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::Flaw;
use crate::gate::Gate;
use crate::meta::{TOO_LONG, required_choice};

rules! {
    /// A field has replaced this annotation. Except for AppArmor's, it no longer does anything.
    RETIRED_ANNOTATION = Warning(
        "retired-pod-annotation", 1,
        annotated_pod!("seccomp.security.alpha.kubernetes.io/pod: runtime/default"),
    );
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
        Some("Localhost") => {
            name.fail_if(name.is_absent(), &PROFILE, || "the type `Localhost` needs a `localhostProfile`".to_owned())
        }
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

/// Where an annotation and a field set the same profile, they say the same. An annotation alone is out of date.
pub(super) fn annotations_agree<'a>(annotations: Cursor<'a>, pod: &Pod<'a>) {
    let with_prefix = |prefix| {
        let of_container = |(key, value): (Cursor<'a>, _)| Some((key.str()?.strip_prefix(prefix)?, value));
        annotations.entries().filter_map(of_container).collect::<HashMap<_, _>>()
    };
    annotations.entry(SECCOMP_OF_POD).if_present(|annotation| seccomp_agrees(annotation, pod.spec));
    let (seccomp, app_armor) = (with_prefix(SECCOMP_PREFIX), with_prefix(APP_ARMOR_PREFIX));
    if seccomp.is_empty() && app_armor.is_empty() {
        return;
    }
    let has_app_armor_fields = pod.spec.has(Gate::AppArmorFields) && !pod.spec.field("os").field("name").is("windows");
    let of_pod = pod.spec.field("securityContext").field("appArmorProfile");
    for container in pod.all_containers() {
        let Some(name) = container.field("name").str() else { continue };
        if let Some(&annotation) = seccomp.get(name) {
            seccomp_agrees(annotation, container);
        }
        if let Some(&annotation) = app_armor.get(name).filter(|_| has_app_armor_fields) {
            app_armor_agrees(annotation, container.field("securityContext").field("appArmorProfile"), of_pod, pod);
        }
    }
}

fn seccomp_agrees(annotation: Cursor<'_>, owner: Cursor<'_>) {
    let profile = owner.field("securityContext").field("seccompProfile");
    if profile.is_absent() {
        retired(annotation, "securityContext.seccompProfile");
    } else if let Some(difference) = difference(annotation, profile) {
        report_difference(difference, annotation, profile);
    }
}

fn app_armor_agrees<'a>(annotation: Cursor<'a>, own: Cursor<'a>, of_pod: Cursor<'a>, pod: &Pod<'a>) {
    // A Pod copies a usable annotation into the container's field, which overrides the pod's.
    let is_usable = |text: &str| is_app_armor_name(text.strip_prefix("localhost/").unwrap_or(text));
    let is_copied = own.is_absent() && !pod.is_template() && annotation.str().is_some_and(is_usable);
    let profile = if own.is_absent() { of_pod } else { own };
    match difference(annotation, profile) {
        Some(difference) if !is_copied => report_difference(difference, annotation, profile),
        None if !profile.is_absent() => {}
        _ => {
            annotation
                .report(&RETIRED_ANNOTATION, "AppArmor annotations are deprecated since Kubernetes 1.30")
                .help("use the field `securityContext.appArmorProfile`");
        }
    }
}

/// The field of `profile` that contradicts `annotation`.
fn difference<'a>(annotation: Cursor<'_>, profile: Cursor<'a>) -> Option<Cursor<'a>> {
    let (text, kind, name) = (annotation.str_or("")?, profile.field("type"), profile.field("localhostProfile"));
    match (kind.str()?, text.strip_prefix("localhost/")) {
        ("Localhost", Some(annotated)) => (name.str()? != annotated).then_some(name),
        ("Unconfined", _) if text == "unconfined" => None,
        ("RuntimeDefault", _) if matches!(text, "runtime/default" | "docker/default") => None,
        _ => Some(kind),
    }
}

fn report_difference(field: Cursor<'_>, annotation: Cursor<'_>, profile: Cursor<'_>) {
    field
        .report(&PROFILE, format!("{} differs from its annotation, {}", profile.name(), annotation.shown()))
        .help("remove the annotation")
        .related(annotation, "the annotation");
}

pub(super) fn retired(annotation: Cursor<'_>, field: &str) {
    annotation
        .report(&RETIRED_ANNOTATION, format!("the annotation {} no longer has any effect", annotation.name()))
        .help(format!("use the field `{field}`"));
}
