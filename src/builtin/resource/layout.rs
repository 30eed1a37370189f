//! How an API version of `resource.k8s.io` nests its fields.

use crate::cursor::Cursor;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ApiLayout {
    /// Up to `v1beta1`: a request has no `exactly`, and a device keeps its fields under `basic`.
    Early,
    Current,
}

impl ApiLayout {
    pub fn of(object: Cursor<'_>) -> Self {
        match object.field("apiVersion").str() {
            Some("resource.k8s.io/v1alpha3" | "resource.k8s.io/v1beta1") => Self::Early,
            _ => Self::Current,
        }
    }
}
