//! The group `flowcontrol.apiserver.k8s.io`.

pub(super) mod mandatory;
pub(super) mod priority_level;
pub(super) mod schema;
