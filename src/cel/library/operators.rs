//! Operators, and `size`.

use super::{Arguments, Library, elsewhere, in_range, ok};
use crate::cel::{Failure, Value};

const COMPARABLE: &[&str] = &[
    "int, int",
    "string, string",
    "double, double",
    "duration, duration",
    "timestamp, timestamp",
    "uint, uint",
    "bool, bool",
    "bytes, bytes",
    "int, double",
    "int, uint",
    "double, int",
    "double, uint",
    "uint, int",
    "uint, double",
];

const SIZED: &[&str] = &["string", "list(A)", "map(A, B)", "bytes"];

pub(super) fn declare(library: &mut Library) {
    library.add("!_(bool) -> bool", |a| ok(!a.at(0).truth()?));
    library.add("_?_:_(bool, A, A) -> A", elsewhere);
    library.add("_==_(A, A) -> bool", |a| ok(a.at(0).equals(a.at(1), a.budget)?));
    library.add("_!=_(A, A) -> bool", |a| ok(!a.at(0).equals(a.at(1), a.budget)?));
    library.add_each(COMPARABLE, "_<_(T) -> bool", |a| ok(a.order()?.is_lt()));
    library.add_each(COMPARABLE, "_<=_(T) -> bool", |a| ok(a.order()?.is_le()));
    library.add_each(COMPARABLE, "_>_(T) -> bool", |a| ok(a.order()?.is_gt()));
    library.add_each(COMPARABLE, "_>=_(T) -> bool", |a| ok(a.order()?.is_ge()));
    arithmetic(library);
    collections(library);
}

fn arithmetic(library: &mut Library) {
    library.add("-_(int) -> int", |a| in_range(a.int(0)?.checked_neg()));
    library.add("_+_(int, int) -> int", |a| in_range(a.int(0)?.checked_add(a.int(1)?)));
    library.add("_-_(int, int) -> int", |a| in_range(a.int(0)?.checked_sub(a.int(1)?)));
    library.add("_*_(int, int) -> int", |a| in_range(a.int(0)?.checked_mul(a.int(1)?)));
    library.add("_/_(int, int) -> int", |a| in_range(a.int(0)?.checked_div(divisor(a.int(1)?)?)));
    library.add("_%_(int, int) -> int", |a| in_range(a.int(0)?.checked_rem(divisor(a.int(1)?)?)));

    library.add("_+_(uint, uint) -> uint", |a| in_range(a.uint(0)?.checked_add(a.uint(1)?)));
    library.add("_-_(uint, uint) -> uint", |a| in_range(a.uint(0)?.checked_sub(a.uint(1)?)));
    library.add("_*_(uint, uint) -> uint", |a| in_range(a.uint(0)?.checked_mul(a.uint(1)?)));
    library.add("_/_(uint, uint) -> uint", |a| ok(a.uint(0)? / divisor(a.uint(1)?)?));
    library.add("_%_(uint, uint) -> uint", |a| ok(a.uint(0)? % divisor(a.uint(1)?)?));

    library.add("-_(double) -> double", |a| ok(-a.double(0)?));
    library.add("_+_(double, double) -> double", |a| ok(a.double(0)? + a.double(1)?));
    library.add("_-_(double, double) -> double", |a| ok(a.double(0)? - a.double(1)?));
    library.add("_*_(double, double) -> double", |a| ok(a.double(0)? * a.double(1)?));
    library.add("_/_(double, double) -> double", |a| ok(a.double(0)? / a.double(1)?));
}

fn collections(library: &mut Library) {
    library.add("_+_(string, string) -> string", |a| ok([a.string(0)?, a.string(1)?].concat()));
    library.add("_+_(bytes, bytes) -> bytes", |a| Ok(Value::Bytes([a.bytes(0)?, a.bytes(1)?].concat().into())));
    library.add("_+_(list(A), list(A)) -> list(A)", |a| a.list(0)?.join(a.list(1)?, a.budget));
    library.add("@in(A, list(A)) -> bool", |a| ok(a.list(1)?.contains(a.at(0), a.budget)?));
    library.add("@in(A, map(A, B)) -> bool", |a| match a.at(0) {
        key @ Value::String(_) => ok(a.at(1).get(key, a.budget)?.is_some()),
        key => ok(a.map(1)?.entry(key, a.budget)?.is_some()),
    });
    library.add_each(SIZED, "size(T) -> int", |a| ok(size(a)?));
    library.add_each(SIZED, ".size(T) -> int", |a| ok(size(a)?));

    let optional = ["optional(list(A)), int", "optional(map(B, A)), B"];
    library.add_each(&["list(A), int", "map(B, A), B"], "_[_](T) -> A", elsewhere);
    library.add_each(&optional, "_[_](T) -> optional(A)", elsewhere);
    library.add_each(&["list(A), int", "map(B, A), B"], "_[?_](T) -> optional(A)", elsewhere);
    library.add_each(&optional, "_[?_](T) -> optional(A)", elsewhere);
}

fn divisor<N: Default + PartialEq>(number: N) -> Result<N, Failure> {
    if number == N::default() { Err(Failure::runtime("it divides by zero")) } else { Ok(number) }
}

fn size(a: &Arguments<'_, '_>) -> Result<usize, Failure> {
    Ok(match a.at(0) {
        Value::String(text) => text.chars().count(),
        Value::Bytes(bytes) => bytes.len(),
        Value::List(list) => list.len(),
        _ => a.map(0)?.len(),
    })
}
