//! Binding, which assigns a pod to a node.

use crate::cursor::Cursor;
use crate::format::name;
use crate::gate::Gate;
use crate::meta::{ALLOWED_VALUE, NAME_FORMAT, required};

pub(crate) fn binding(object: Cursor<'_>) {
    // Nothing is stored: the name is that of the pod.
    required(object.field("metadata"), "name");
    let target = object.field("target");
    target.field("kind").nonzero().one_of(&["Node"], &ALLOWED_VALUE);
    required(target, "name").behind(Gate::BindingTargetValidation).conforms(name::dns_subdomain, &NAME_FORMAT);
}
