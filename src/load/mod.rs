//! Files, streams and schema sources.

pub(crate) mod http;
