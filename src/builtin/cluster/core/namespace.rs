//! Namespace and ServiceAccount.

use crate::builtin::cluster::deprecations::{annotation, deprecated};
use crate::cursor::Cursor;
use crate::format::name;
use crate::gate::Gate;
use crate::meta::{self, FINALIZER, Scoped, dns_named};

pub(crate) fn namespace(object: Cursor<'_>) {
    let metadata = object.field("metadata");
    // The server overwrites this label with the name.
    let name_label = metadata.field("labels").entry("kubernetes.io/metadata.name");
    if let Some(value) = name_label.only_if(!metadata.field("name").nonzero().is_absent()).node() {
        object.scope().mark_unknown(value);
    }
    meta::object_meta(metadata, name::dns_label, Scoped::Cluster);
    for item in object.field("spec").field("finalizers").items() {
        meta::finalizer(item, &FINALIZER);
    }
}

pub(crate) fn service_account(object: Cursor<'_>) {
    dns_named(object, Scoped::Namespaced);
    deprecated(
        annotation(object, "kubernetes.io/enforce-mountable-secrets").behind(Gate::MountableSecretsDeprecation),
        "keep Secrets that pods must not mount in another namespace",
    );
}
