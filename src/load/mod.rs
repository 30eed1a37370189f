//! Files, streams and schema sources.

pub(crate) mod catalogue;
pub(crate) mod cluster;
pub(crate) mod http;
pub(crate) mod kubectl;
