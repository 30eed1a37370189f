//! Dynamic resource allocation: devices, their classes, and claims on them.

mod claim;
mod class;
mod device;
mod names;
mod slice;
mod taint;

use super::Check;
use crate::cursor::Cursor;
use crate::finding::Rule;

pub(super) static RULES: &[&[&Rule]] = &[claim::RULES];

// The release from which each feature is on by default. Earlier servers drop its fields.
const ALTERNATIVE_REQUESTS: u32 = 34;
const ADMIN_ACCESS: u32 = 34;
const PARTITIONS: u32 = 36;
const TAINTS: u32 = 36;
const BINDING_CONDITIONS: u32 = 36;
const CONSUMABLE_CAPACITY: u32 = 36;
const EXTENDED_RESOURCES: u32 = 36;

/// The first release that can have them. They pass from then on, since no server was at hand to say when they are dropped.
const LIST_ATTRIBUTES: u32 = 36;

pub(super) fn check_for(api_version: &str, kind: &str) -> Option<Check> {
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

/// How an API version nests its fields.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    /// Up to `v1beta1`: a request has no `exactly`, and a device keeps its fields under `basic`.
    Early,
    Current,
}

impl Layout {
    fn of(object: Cursor<'_>) -> Self {
        match object.field("apiVersion").str() {
            Some("resource.k8s.io/v1alpha3" | "resource.k8s.io/v1beta1") => Self::Early,
            _ => Self::Current,
        }
    }
}
