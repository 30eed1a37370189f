//! CEL inside built-in kinds.

use crate::cel::{CompileError, Environment, Type};
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::meta::{REQUIRED, example};

rules! {
    /// A CEL expression does not compile. The server parses and type-checks it when the object is created, with the
    /// variables of its field and the functions of the release before its own.
    EXPRESSION = Error("cel-expression", 1, example!(
        "resource.k8s.io/v1", "DeviceClass",
        "spec:",
        "  selectors:",
        "  - cel: {expression: device.drivr == 'gpu.example.com'}",
    ));
}

/// A required expression whose result has one of the `allowed` types.
pub(super) fn expression<'m>(field: Cursor<'_>, environment: &Environment<'m>, allowed: &[Type<'m>]) {
    compiled(field, |source| environment.compile_as_any(source, allowed).err());
}

/// A required expression, and what `compile` has against it.
pub(super) fn compiled<'a>(field: Cursor<'a>, compile: impl FnOnce(&'a str) -> Option<CompileError>) {
    let field = field.only_if(field.str().is_none_or(|source| !source.trim().is_empty())).required(&REQUIRED);
    if let Some(error) = field.str().and_then(|source| compile(source.trim())) {
        let verdict = if error.is_limit { "passes a limit of this validator" } else { "does not compile" };
        field.report(&EXPRESSION, format!("{} {verdict}: {}", field.name(), error.message)).maybe_help(error.help);
    }
}
