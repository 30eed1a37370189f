//! The volume types that Kubernetes had for each storage system before CSI.

use super::projections::{VOLUME_PATH, descending_path};
use crate::cursor::Cursor;
use crate::format::Flaw;
use crate::format::name::{self, dns_label};
use crate::meta::{ALLOWED_VALUE, EXCLUSIVE_FIELDS, NAME_FORMAT, RANGE, REQUIRED, TOO_LONG, VALUE_FORMAT, required};

pub(super) fn source(name: &str, source: Cursor<'_>, volume_name: Cursor<'_>) {
    for field in required_fields(name) {
        required(source, field);
    }
    match name {
        "awsElasticBlockStore" | "gcePersistentDisk" => _ = source.field("partition").within(0..=255, &RANGE),
        "azureDisk" => azure_disk(source),
        "cinder" => secret_reference(source),
        "fc" => fibre_channel(source),
        "flexVolume" => flex_volume(source),
        "flocker" => flocker(source),
        "gitRepo" => _ = source.field("directory").conforms(descending_path, &VOLUME_PATH),
        "iscsi" => iscsi(source, volume_name),
        "nfs" => nfs(source),
        "quobyte" => quobyte(source),
        "storageos" => storage_os(source),
        _ => {}
    }
}

fn required_fields(name: &str) -> &'static [&'static str] {
    match name {
        "awsElasticBlockStore" | "cinder" | "portworxVolume" => &["volumeID"],
        "azureDisk" => &["diskName", "diskURI"],
        "azureFile" => &["secretName", "shareName"],
        "cephfs" => &["monitors"],
        "flexVolume" => &["driver"],
        "gcePersistentDisk" => &["pdName"],
        "gitRepo" => &["repository"],
        "glusterfs" => &["endpoints", "path"],
        "iscsi" => &["targetPortal", "iqn"],
        "nfs" => &["server", "path"],
        "photonPersistentDisk" => &["pdID"],
        "quobyte" => &["registry", "volume"],
        "rbd" => &["monitors", "image"],
        "scaleIO" => &["gateway", "system", "volumeName"],
        "storageos" => &["volumeName"],
        "vsphereVolume" => &["volumePath"],
        _ => &[],
    }
}

fn secret_reference(source: Cursor<'_>) {
    source.field("secretRef").if_present(|secret| _ = required(secret, "name"));
}

fn azure_disk(disk: Cursor<'_>) {
    disk.field("cachingMode").one_of(&["None", "ReadOnly", "ReadWrite"], &ALLOWED_VALUE);
    let kind = disk.field("kind").one_of(&["Shared", "Dedicated", "Managed"], &ALLOWED_VALUE);
    let Some(kind) = kind.str_or("Shared") else { return };
    let start = if kind == "Managed" { "/subscriptions/" } else { "https://" };
    let uri = disk.field("diskURI");
    uri.fail_if(uri.str().is_some_and(|uri| !uri.starts_with(start)), &VALUE_FORMAT, || {
        format!("`diskURI` must start with `{start}` when `kind` is `{kind}`")
    });
}

fn fibre_channel(source: Cursor<'_>) {
    let names @ [targets, ids] = [source.field("targetWWNs").nonzero(), source.field("wwids").nonzero()];
    source.exactly_one_of(&names, &EXCLUSIVE_FIELDS);
    if targets.is_present() && ids.is_absent() {
        source.field("lun").required(&REQUIRED).within(0..=255, &RANGE);
    }
}

fn flex_volume(source: Cursor<'_>) {
    for (key, _) in source.field("options").entries() {
        let domain = key.str().and_then(|key| key.split('/').next()).unwrap_or_default();
        let domain = format!(".{}", domain.to_lowercase());
        key.fail_if(domain.ends_with(".kubernetes.io") || domain.ends_with(".k8s.io"), &NAME_FORMAT, || {
            format!("{} is in a domain that Kubernetes reserves", key.shown())
        });
    }
}

fn flocker(source: Cursor<'_>) {
    let datasets @ [name, _] = [source.field("datasetName").nonzero(), source.field("datasetUUID").nonzero()];
    source.exactly_one_of(&datasets, &EXCLUSIVE_FIELDS);
    name.must_be(!name.str().is_some_and(|name| name.contains('/')), &NAME_FORMAT, || "a name without `/`".to_owned());
}

fn iscsi(source: Cursor<'_>, volume_name: Cursor<'_>) {
    source.field("iqn").conforms(iscsi_name, &VALUE_FORMAT);
    source.field("lun").within(0..=255, &RANGE);
    if source.field("chapAuthDiscovery").is_true() || source.field("chapAuthSession").is_true() {
        source.field("secretRef").required(&REQUIRED);
    }
    if source.field("initiatorName").conforms(iscsi_name, &VALUE_FORMAT).is_present() {
        let length: usize =
            [volume_name, source.field("targetPortal")].iter().filter_map(|part| part.str()).map(str::len).sum();
        volume_name.fail_if(length > 63, &TOO_LONG, || {
            "with `initiatorName`, the volume's name and `targetPortal` can have 63 characters together".to_owned()
        });
    }
}

fn iscsi_name(name: &str) -> Result<(), Flaw> {
    let has_id =
        |digits: usize| name.chars().count() == 4 + digits && name.chars().skip(4).all(|c| c.is_ascii_alphanumeric());
    let is_valid = match name.get(..3) {
        Some("iqn") => {
            [name.split_once("iqn."), name.rsplit_once("iqn.")].iter().flatten().any(|(_, rest)| is_dated_name(rest))
        }
        Some("eui") => has_id(16),
        Some("naa") => has_id(32),
        _ => false,
    };
    let reason = "write `iqn.2001-04.com.example:disk`, `eui.` and 16 digits, or `naa.` and 32 digits";
    if is_valid { Ok(()) } else { Err(Flaw::new("an iSCSI name", reason)) }
}

/// `2001-04.com.example:disk`
fn is_dated_name(name: &str) -> bool {
    let Some((date, (domain, target))) =
        name.split_once('.').and_then(|(date, rest)| Some((date, rest.split_once(':')?)))
    else {
        return false;
    };
    date.len() == 7
        && date.bytes().enumerate().all(|(at, byte)| if at == 4 { byte == b'-' } else { byte.is_ascii_digit() })
        && !domain.is_empty()
        && domain.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.'))
        && !target.is_empty()
        && !target.contains(|c: char| c.is_ascii_whitespace() || ",;*&$|".contains(c))
}

fn nfs(source: Cursor<'_>) {
    let path = source.field("path");
    path.must_be(path.str().is_none_or(|path| path.starts_with('/')), &VOLUME_PATH, || "an absolute path".to_owned());
}

fn quobyte(source: Cursor<'_>) {
    source.field("tenant").max_len(64, &TOO_LONG);
    let registry = source.field("registry");
    registry.must_be(registry.str().is_none_or(|list| list.split(',').all(is_host_and_port)), &VALUE_FORMAT, || {
        "`HOST:PORT`, or several with commas between them".to_owned()
    });
}

fn is_host_and_port(address: &str) -> bool {
    let Some((host, port)) = address.rsplit_once(':') else { return false };
    let bracketed = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
    !port.contains(['[', ']']) && bracketed.map_or(!host.contains([':', '[', ']']), |host| !host.contains(['[', ']']))
}

fn storage_os(source: Cursor<'_>) {
    source.field("volumeName").conforms(dns_label, &NAME_FORMAT);
    source.field("volumeNamespace").nonzero().conforms(dns_label, &NAME_FORMAT);
    secret_reference(source);
}

pub(in crate::builtin) fn csi_driver_name(driver: Cursor<'_>) -> Cursor<'_> {
    let driver = driver.nonzero().required(&REQUIRED).max_len(63, &TOO_LONG);
    driver.conforms(|text| name::in_any_case(text, name::dns_subdomain), &NAME_FORMAT)
}
