//! Files, streams and schema sources.
