//! The `metadata` of an object that a custom resource embeds.

use super::object::OBJECT_NAME;
use super::{RANGE, annotations, finalizers, labels, owners};
use crate::cursor::Cursor;
use crate::format::name;

/// Such an object needs no name, and its name only has to fit in a URL.
pub(crate) fn embedded_meta(object: Cursor<'_>) {
    let metadata = object.field("metadata");
    metadata.field("name").nonzero().conforms(name::path_segment, &OBJECT_NAME);
    let prefix = metadata.field("generateName").nonzero();
    prefix.only_if(!prefix.is(".") && !prefix.is("..")).conforms(name::path_segment, &OBJECT_NAME);
    metadata.field("namespace").nonzero().conforms(name::dns_label, &OBJECT_NAME);
    metadata.field("generation").at_least(0, &RANGE);
    labels(metadata.field("labels"));
    annotations(metadata.field("annotations"));
    owners::owner_references(metadata.field("ownerReferences"));
    // The embedded object's own kind has no say here, so it is not named.
    finalizers::finalizers(metadata.field("finalizers"), object.only_if(false));
}
