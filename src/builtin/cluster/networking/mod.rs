//! The group `networking.k8s.io`.

pub(super) mod allocation;
pub(super) mod ingress;
pub(super) mod policy;
