//! Volumes whose files come from the API: ConfigMaps, Secrets, the downward API and projections of them.

use super::downward::{self, DownwardUse};
use super::volume_index::VOLUME_SOURCE;
use crate::builtin::signer::{signer_name, user_annotations};
use crate::cursor::{Cursor, unique_by};
use crate::finding::rules;
use crate::format::Flaw;
use crate::format::name::dns_subdomain;
use crate::gate::Gate;
use crate::meta::{self, EXCLUSIVE_FIELDS, NAME_FORMAT, RANGE, required, required_choice};

rules! {
    /// A path within a volume is relative and has no `..` step. A host path or a device path has no `..` step either.
    VOLUME_PATH = Error(
        "volume-path", 1,
        pod!("volumes:", "- name: config", "  configMap: {name: web, items: [{key: a, path: /etc/a}]}"),
    );
    /// A file mode is from 0 to 0777 in octal, which is 511 in decimal. Without its leading zero, `644` is decimal.
    FILE_MODE = Error("file-mode", 1, pod!("volumes:", "- name: tls", "  secret: {secretName: tls, defaultMode: 644}"));
    /// Two files of a volume should not have the same path, and one should not lie inside another.
    OVERLAPPING_PATHS = Warning(
        "overlapping-paths", 1,
        pod!("volumes:", "- name: config", "  configMap: {name: web, items: [{key: a, path: a}, {key: b, path: a/b}]}"),
    );
    /// A source of a projected volume that has no type adds no file.
    EMPTY_PROJECTION = Warning("empty-projection", 1, pod!("volumes:", "- name: config", "  projected: {sources: [{}]}"));
}

pub(super) fn without_parent_steps(path: &str) -> Result<(), Flaw> {
    if path.split('/').any(|step| step == "..") {
        return Err(Flaw::new("an allowed path", "it cannot have a `..` step"));
    }
    Ok(())
}

pub(super) fn descending_path(path: &str) -> Result<(), Flaw> {
    if path.starts_with('/') {
        return Err(Flaw::new("a relative path", "it cannot start with `/`"));
    }
    without_parent_steps(path)
}

/// The kubelet keeps names that start with `..` for itself.
fn file_path(path: &str) -> Result<(), Flaw> {
    descending_path(path)?;
    if path.starts_with("..") { Err(Flaw::new("an allowed path", "it cannot start with `..`")) } else { Ok(()) }
}

/// A ConfigMap or Secret volume, whose object is named by `name_field`.
pub(super) fn keyed_volume(source: Cursor<'_>, name_field: &'static str) {
    mode(source.field("defaultMode"));
    keyed_files(source, name_field);
    apart(paths(source));
}

pub(super) fn downward_volume(source: Cursor<'_>) {
    mode(source.field("defaultMode"));
    downward_files(source);
    apart(paths(source));
}

pub(super) fn projected_volume(volume: Cursor<'_>) {
    mode(volume.field("defaultMode"));
    let projections = volume.field("sources").items();
    projections.clone().for_each(projection);

    let sources = projections.flat_map(live_sources);
    // The server lets a token's path repeat another.
    let exclusive =
        sources.clone().filter(|(name, _)| *name != "serviceAccountToken").flat_map(|(_, source)| paths(source));
    unique_by(exclusive.filter_map(|path| Some((path.str()?, path))), &VOLUME_PATH, |path| {
        format!("two files of this volume have the path {}", path.shown())
    });
    apart(sources.flat_map(|(_, source)| paths(source)));
}

/// The sources of a projection that this version does not drop.
fn live_sources(projection: Cursor<'_>) -> impl Iterator<Item = (&str, Cursor<'_>)> + Clone {
    projection.set_fields().filter(|(name, source)| match *name {
        "clusterTrustBundle" => source.has(Gate::ClusterTrustBundleProjection),
        "podCertificate" => source.has(Gate::PodCertificateRequest),
        _ => matches!(*name, "configMap" | "secret" | "downwardAPI" | "serviceAccountToken"),
    })
}

fn projection(projection: Cursor<'_>) {
    let mut sources = live_sources(projection);
    match (sources.next(), sources.next()) {
        (Some((_, first)), Some((_, second))) => projection.at_most_one_of(&[first, second], &VOLUME_SOURCE),
        (Some(("configMap" | "secret", source)), _) => keyed_files(source, "name"),
        (Some(("downwardAPI", source)), _) => downward_files(source),
        (Some(("serviceAccountToken", source)), _) => token(source),
        (Some(("clusterTrustBundle", source)), _) => trust_bundle(source),
        (Some((_, source)), _) => pod_certificate(source),
        (None, _) if projection.entries().any(|(_, source)| source.is_unknown()) => {}
        (None, _) => {
            _ = projection
                .report(&EMPTY_PROJECTION, "this source has no type that the server keeps, so it adds no file")
        }
    }
}

fn token(token: Cursor<'_>) {
    token.field("expirationSeconds").within(600..=1 << 32, &RANGE);
    required(token, "path").behind(Gate::TokenPathValidation).conforms(file_path, &VOLUME_PATH);
}

fn trust_bundle(bundle: Cursor<'_>) {
    let (name, signer, selector) = (bundle.field("name"), bundle.field("signerName"), bundle.field("labelSelector"));
    bundle.exactly_one_of(&[name, signer], &EXCLUSIVE_FIELDS);
    if signer.is_absent() {
        bundle.at_most_one_of(&[name, selector], &EXCLUSIVE_FIELDS);
    }
    // The name of a signer's bundle starts with the signer's, up to the last `:`.
    name.conforms(|name| dns_subdomain(name.rsplit_once(':').map_or(name, |(_, own)| own)), &NAME_FORMAT);
    signer_name(signer);
    meta::label_selector(selector);
    required(bundle, "path").conforms(file_path, &VOLUME_PATH);
}

fn pod_certificate(certificate: Cursor<'_>) {
    const KEY_TYPES: &[&str] = &["RSA3072", "RSA4096", "ECDSAP256", "ECDSAP384", "ECDSAP521", "ED25519"];
    signer_name(required(certificate, "signerName"));
    user_annotations(certificate.field("userAnnotations"));
    required_choice(certificate, "keyType", KEY_TYPES);
    certificate.field("maxExpirationSeconds").within(3600..=91 * 24 * 3600, &RANGE);
    let paths = ["credentialBundlePath", "keyPath", "certificateChainPath"]
        .map(|name| certificate.field(name).nonzero().conforms(file_path, &VOLUME_PATH));
    certificate.at_least_one_of(&paths, &meta::REQUIRED);
}

fn keyed_files(source: Cursor<'_>, name_field: &'static str) {
    required(source, name_field);
    for item in source.field("items").items() {
        required(item, "key");
        file(item);
    }
}

fn downward_files(source: Cursor<'_>) {
    for item in source.field("items").items() {
        file(item);
        let selectors @ [field, resource] = [item.field("fieldRef"), item.field("resourceFieldRef")];
        item.exactly_one_of(&selectors, &EXCLUSIVE_FIELDS);
        field.if_present(|selector| downward::field_selector(selector, DownwardUse::File));
        resource
            .only_if(field.is_absent())
            .if_present(|selector| downward::resource_selector(selector, DownwardUse::File));
    }
}

fn file(item: Cursor<'_>) {
    required(item, "path").conforms(file_path, &VOLUME_PATH);
    mode(item.field("mode"));
}

fn mode(mode: Cursor<'_>) {
    let Some(bits) = mode.int().filter(|bits| !(0..=0o777).contains(bits)) else { return };
    let as_octal = i64::from_str_radix(&bits.to_string(), 8).ok().filter(|meant| (0..=0o777).contains(meant));
    mode.report(&FILE_MODE, format!("{} must be from 0 to 0777 (511 in decimal), not {}", mode.name(), mode.shown()))
        .maybe_help(as_octal.map(|meant| format!("for the octal mode write `0{bits}`, or `{meant}` in JSON")));
}

/// The path of each file of a source.
fn paths(source: Cursor<'_>) -> impl Iterator<Item = Cursor<'_>> + Clone {
    let fields = source.field("items").items().chain([source]).flat_map(Cursor::set_fields);
    fields.filter(|(name, _)| *name == "path" || name.ends_with("Path")).map(|(_, path)| path.nonzero())
}

fn apart<'a>(paths: impl Iterator<Item = Cursor<'a>> + Clone) {
    if paths.clone().nth(1).is_none() {
        return;
    }
    let mut sorted: Vec<_> = paths.filter_map(|path| Some((path.str()?.trim_end_matches('/'), path))).collect();
    sorted.sort_by(|(one, _), (other, _)| one.split('/').cmp(other.split('/')));
    for (&(outer_text, outer), &(inner_text, inner)) in sorted.iter().zip(sorted.iter().skip(1)) {
        if inner_text.strip_prefix(outer_text).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')) {
            inner
                .report(&OVERLAPPING_PATHS, format!("the path {} overlaps {}", inner.shown(), outer.shown()))
                .related(outer, "the other file");
        }
    }
}
