//! Conversions between scalars, and `type`.

use super::{Library, in_range, not_a, ok};
use crate::cel::{Failure, Value};

const INT_BOUND: f64 = i64::MAX as f64;
const UINT_BOUND: f64 = u64::MAX as f64;

pub(super) fn declare(library: &mut Library) {
    library.add("type(A) -> type", |a| Ok(Value::Type(a.at(0).type_name())));
    let unchanged = [
        "dyn(A) -> dyn",
        "bool(bool) -> bool",
        "int(int) -> int",
        "uint(uint) -> uint",
        "double(double) -> double",
        "string(string) -> string",
        "bytes(bytes) -> bytes",
        "duration(duration) -> duration",
        "timestamp(timestamp) -> timestamp",
    ];
    for signature in unchanged {
        library.add(signature, |a| a.at(0).read());
    }

    library.add("bool(string) -> bool", |a| match a.string(0)? {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => ok(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => ok(false),
        _ => Err(not_a("a boolean")),
    });

    library.add("int(uint) -> int", |a| in_range(i64::try_from(a.uint(0)?).ok()));
    library.add("int(double) -> int", |a| {
        in_range(Some(a.double(0)?).filter(|it| it.abs() < INT_BOUND).map(|it| it as i64))
    });
    library.add("int(string) -> int", |a| a.string(0)?.parse().map(Value::Int).map_err(|_| not_a("an integer")));

    library.add("uint(int) -> uint", |a| in_range(u64::try_from(a.int(0)?).ok()));
    library.add("uint(double) -> uint", |a| {
        in_range(Some(a.double(0)?).filter(|it| (0.0..UINT_BOUND).contains(it)).map(|it| it as u64))
    });
    library.add("uint(string) -> uint", |a| {
        let digits = Some(a.string(0)?).filter(|text| !text.starts_with('+'));
        digits.and_then(|digits| digits.parse().ok()).map(Value::Uint).ok_or_else(|| not_a("an unsigned integer"))
    });

    library.add("double(int) -> double", |a| ok(a.int(0)? as f64));
    library.add("double(uint) -> double", |a| ok(a.uint(0)? as f64));
    library.add("double(string) -> double", |a| a.string(0)?.parse().map(Value::Double).map_err(|_| not_a("a number")));

    library.add("bytes(string) -> bytes", |a| Ok(Value::Bytes(a.string(0)?.as_bytes().into())));
    library.add_each(
        &["bool", "int", "uint", "double", "bytes", "duration", "timestamp"],
        "string(T) -> string",
        |a| ok(to_text(a.at(0))?),
    );
}

/// What `string()` gives.
pub(super) fn to_text(value: &Value<'_>) -> Result<String, Failure> {
    Ok(match value {
        Value::Bool(truth) => truth.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Uint(number) => number.to_string(),
        Value::Double(number) => shortest(*number),
        Value::Bytes(bytes) => str::from_utf8(bytes).map_err(|_| not_a("UTF-8"))?.to_owned(),
        Value::Duration(nanos) => format!("{}s", *nanos as f64 / 1e9),
        Value::Timestamp(instant) => instant.to_rfc3339()?,
        _ => value.text()?.to_owned(),
    })
}

/// As few digits as identify the number, with an exponent if it is very large or small.
fn shortest(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ if number.is_infinite() => if number > 0.0 { "+Inf" } else { "-Inf" }.to_owned(),
        _ => number.to_string(),
    }
}
