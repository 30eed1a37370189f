//! The group `storage.k8s.io`.

pub(super) mod class;
pub(super) mod csi;
