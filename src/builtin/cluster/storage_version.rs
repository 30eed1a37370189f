//! StorageVersion and StorageVersionMigration: the versions in which resources are stored.

use crate::cursor::Cursor;
use crate::format::{Flaw, name};
use crate::meta::{self, OBJECT_NAME, Scoped, dns_named, required};

pub(super) fn storage_version(object: Cursor<'_>) {
    let metadata = object.field("metadata");
    // Here a prefix cannot end with `-`.
    metadata.field("generateName").nonzero().conforms(group_and_resource, &OBJECT_NAME);
    meta::object_meta(metadata, group_and_resource, Scoped::Cluster);
}

fn group_and_resource(text: &str) -> Result<(), Flaw> {
    match text.rsplit_once('.') {
        Some((group, resource)) if name::dns_subdomain(group).is_ok() && name::dns_1035_label(resource).is_ok() => {
            Ok(())
        }
        _ => {
            Err(Flaw::new("a StorageVersion's name", "it must be a group, `.` and a resource, like `apps.deployments`"))
        }
    }
}

pub(super) fn migration(object: Cursor<'_>) {
    dns_named(object, Scoped::Cluster);
    let resource = object.field("spec").field("resource");
    required(resource, "resource");
    if object.field("apiVersion").is("storagemigration.k8s.io/v1alpha1") {
        required(resource, "version");
    }
}
