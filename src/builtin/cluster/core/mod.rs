//! The core group, `v1`.

pub(super) mod binding;
pub(super) mod claim;
pub(super) mod config;
pub(super) mod endpoints;
pub(super) mod namespace;
pub(super) mod node;
pub(super) mod service;
pub(super) mod service_addresses;
pub(super) mod service_ports;
pub(super) mod service_type;
pub(super) mod volume;
pub(super) mod volume_sources;
