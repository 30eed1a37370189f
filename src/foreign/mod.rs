//! Telling the files of other tools, which lie among a repository's manifests and often look like them.
//!
//! Only what a walk finds is asked about. A file that is named, or that a target deploys, is never passed over.

mod document;
mod files;
mod settings;

pub(crate) use document::{is_broken_but_no_manifest, is_kustomizes_own, is_no_manifest};
pub(crate) use files::OtherTools;
pub(crate) use settings::is_settings_object;
