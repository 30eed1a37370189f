//! Optional values.

use super::{Library, elsewhere, ok};
use crate::cel::{Failure, Value};

pub(super) fn declare(library: &mut Library) {
    library.add("optional.none() -> optional(A)", |_| Ok(Value::NONE));
    library.add("optional.of(A) -> optional(A)", |a| Ok(Value::optional(Some(a.at(0).clone()))));
    library.add("optional.ofNonZeroValue(A) -> optional(A)", |a| {
        Ok(Value::optional(Some(a.at(0)).filter(|value| !is_zero(value)).cloned()))
    });
    library.add(".hasValue(optional(A)) -> bool", |a| ok(a.at(0).inner()?.is_some()));
    library.add(".value(optional(A)) -> A", |a| {
        a.at(0).inner()?.ok_or_else(|| Failure::runtime("it takes the value of an empty optional"))
    });
    library.add(".or(optional(A), optional(A)) -> optional(A)", elsewhere);
    library.add(".orValue(optional(A), A) -> A", elsewhere);

    library.since = 33;
    library.add(".first(list(A)) -> optional(A)", |a| {
        a.at(0).get(&Value::Int(0), a.budget)?.map(Value::into_known).transpose().map(Value::optional)
    });
    library.add(".last(list(A)) -> optional(A)", |a| Ok(Value::optional(a.items(0)?.pop())));
    for signature in ["optional.unwrap(list(optional(A))) -> list(A)", ".unwrapOpt(list(optional(A))) -> list(A)"] {
        library.add(signature, |a| {
            let inner: Result<Vec<_>, _> = a.items(0)?.iter().map(Value::inner).collect();
            Ok(Value::list(inner?.into_iter().flatten()))
        });
    }
}

fn is_zero(value: &Value<'_>) -> bool {
    match value {
        Value::Null | Value::Bool(false) | Value::Int(0) | Value::Uint(0) | Value::Duration(0) => true,
        Value::Double(number) => *number == 0.0,
        Value::String(_) | Value::Bytes(_) => value.byte_len() == 0,
        Value::List(list) => list.len() == 0,
        Value::Map(map) => map.len() == 0,
        _ => false,
    }
}
