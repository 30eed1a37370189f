//! Files, streams and schema sources.

pub(crate) mod catalogue;
pub(crate) mod cluster;
pub(crate) mod excludes;
pub(crate) mod files;
pub(crate) mod helm;
pub(crate) mod http;
pub(crate) mod inputs;
pub(crate) mod kubectl;
pub(crate) mod kustomize;
mod regular;
pub(crate) mod tools;
mod walk;
