//! The flow schemas and priority levels that belong to the server.

use serde_json::Value;

use crate::cursor::Cursor;
use crate::finding::rules;
use crate::meta::example;

rules! {
    /// The flow schemas and priority levels named `exempt` and `catch-all` belong to the server, which fixes their
    /// `spec`. No other object can have the type `Exempt` or the precedence 1.
    MANDATORY_OBJECT = Error("mandatory-flow-object", 1, example!(
        "flowcontrol.apiserver.k8s.io/v1", "PriorityLevelConfiguration", "spec:", "  type: Exempt"
    ));
}

/// The `spec` of one of the server's own objects is `fixed`, unless a mistake in it has been reported already.
pub(super) fn fixed_spec(object: Cursor<'_>, fixed: &Value) {
    let (name, spec) = (object.field("metadata").field("name"), object.field("spec"));
    if !object.scope().has_errors() && !equals(spec, fixed) {
        spec.report(
            &MANDATORY_OBJECT,
            format!("the server fixes the `spec` of {}, and this one differs", name.shown()),
        )
        .related(name, "a reserved name")
        .help("choose another name");
    }
}

/// A zero value equals an absent one, and an unknown value equals anything.
fn equals(written: Cursor<'_>, fixed: &Value) -> bool {
    let written = written.nonzero();
    written.is_unknown()
        || match fixed {
            Value::Object(fields) => {
                let is_extra = |(key, value): (Cursor<'_>, Cursor<'_>)| {
                    value.nonzero().is_present() && key.str().is_some_and(|key| !fields.contains_key(key))
                };
                !written.entries().any(is_extra)
                    && fields.iter().all(|(name, value)| equals(written.entry(name), value))
            }
            Value::Array(items) => {
                written.len() == items.len() && written.items().zip(items).all(|(one, other)| equals(one, other))
            }
            _ => (written.str(), written.int(), written.bool()) == (fixed.as_str(), fixed.as_i64(), fixed.as_bool()),
        }
}
