//! Binding, which assigns a pod to a node.

use crate::builtin::cluster::common::required;
use crate::cursor::Cursor;
use crate::meta::ALLOWED_VALUE;

pub(crate) fn binding(object: Cursor<'_>) {
    // Nothing is stored: the name is that of the pod.
    required(object.field("metadata"), "name");
    let target = object.field("target");
    target.field("kind").nonzero().one_of(&["Node"], &ALLOWED_VALUE);
    required(target, "name");
}
