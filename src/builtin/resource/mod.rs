//! Dynamic resource allocation: devices, their classes, and claims on them.

mod claim;
mod class;
mod device;
mod layout;
mod names;
mod slice;
mod taint;

use crate::cursor::Cursor;
use crate::finding::Rule;

pub(super) static RULES: &[&[&Rule]] = &[claim::RULES];

pub(super) fn check_for(api_version: &str, kind: &str) -> Option<fn(Cursor<'_>)> {
    Some(match (api_version.strip_prefix("resource.k8s.io/")?, kind) {
        ("v1alpha2", _) => return None,
        (_, "DeviceClass") => class::device_class,
        (_, "ResourceClaim") => claim::resource_claim,
        (_, "ResourceClaimTemplate") => claim::resource_claim_template,
        (_, "ResourceSlice") => slice::resource_slice,
        (_, "DeviceTaintRule") => taint::device_taint_rule,
        _ => return None,
    })
}
