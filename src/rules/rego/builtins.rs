//! The functions that OPA has and regorus lacks, and the bound on the memory that builtins may take.
//!
//! regorus can bound memory only with an allocator of its own. So the builtins that can build much more than they are
//! given are charged beforehand. Everything else grows by one value at a time, which the limit on time bounds.

use std::cell::RefCell;

use regorus::unstable::{BUILTINS, Expr, Ref, Span};
use regorus::{Engine, LimitError, Source, Value};

use super::members;
use crate::budget::Budget;
use crate::format::time;

pub(super) const MOST_BYTES: usize = 256 << 20;
const BYTES_PER_VALUE: usize = 32;

thread_local! {
    /// Of the evaluation that this thread is in. regorus hands a builtin nothing but its arguments.
    static ROOM: RefCell<Budget> = RefCell::new(Budget::new(MOST_BYTES));
}

/// An upper bound of what a call builds, from its arguments.
type Cost = fn(&[Value]) -> usize;

const METERED: [(&str, Cost); 16] = [
    ("concat", |given| {
        all(given).saturating_add(size(given.first()).saturating_mul(given.iter().flat_map(members).count()))
    }),
    ("array.concat", |given| given.iter().flat_map(members).count().saturating_mul(BYTES_PER_VALUE)),
    ("sprintf", all),
    ("json.marshal", all),
    ("json.marshal_with_options", all),
    ("yaml.marshal", all),
    ("base64.encode", all),
    ("base64url.encode", all),
    ("base64url.encode_no_pad", all),
    ("hex.encode", all),
    ("replace", replacements),
    ("regex.replace", replacements),
    ("strings.replace_n", |given| size(given.first()).saturating_mul(size(given.get(1))) / BYTES_PER_VALUE),
    ("numbers.range", range),
    ("numbers.range_step", range),
    ("net.cidr_expand", addresses),
];

/// With the number of their arguments. `None` is undefined.
type Added = (&'static str, u8, fn(&[Value]) -> Option<Value>);

const ADDED: [Added; 6] = [
    ("any", 1, |given| Some(members(given.first()?).any(|it| *it == Value::Bool(true)).into())),
    ("all", 1, |given| Some(members(given.first()?).all(|it| *it == Value::Bool(true)).into())),
    ("array.flatten", 1, |given| {
        let items = members(given.first()?);
        let flat = items.flat_map(|item| item.as_array().map_or(vec![item], |inner| inner.iter().collect()));
        Some(flat.cloned().collect::<Vec<_>>().into())
    }),
    ("time.now_ns", 0, |_| Some(jiff::Timestamp::now().as_nanosecond().into())),
    ("time.parse_duration_ns", 1, |given| Some(time::go_duration(given.first()?.as_string().ok()?).ok()?.into())),
    ("time.parse_rfc3339_ns", 1, |given| {
        Some(given.first()?.as_string().ok()?.parse::<jiff::Timestamp>().ok()?.as_nanosecond().into())
    }),
];

/// Rego v0's names for two of today's builtins.
const RENAMED: [(&str, &str); 2] = [("re_match", "regex.match"), ("net.cidr_overlap", "net.cidr_contains")];

pub(super) fn names<'a>() -> impl Iterator<Item = &'a str> {
    let added = ADDED.iter().map(|(name, ..)| *name).chain(RENAMED.map(|(old, _)| old));
    BUILTINS.keys().copied().chain(added).chain(["print"])
}

pub(super) fn add_to(engine: &mut Engine) {
    for (name, arguments, function) in ADDED {
        let extension = move |given: Vec<Value>| Ok(function(&given).unwrap_or(Value::Undefined));
        _ = engine.add_extension(name.to_owned(), arguments, Box::new(extension));
    }
    let free: Cost = |_| 0;
    let renamed = RENAMED.map(|(old, name)| (old, name, free));
    for (name, builtin, cost) in METERED.map(|(name, cost)| (name, name, cost)).into_iter().chain(renamed) {
        wrap(engine, name, builtin, cost);
    }
}

/// Makes `name` call `builtin`, if there is room for what that builds.
fn wrap(engine: &mut Engine, name: &str, builtin: &str, cost: Cost) -> Option<()> {
    let &(function, arguments) = BUILTINS.get(builtin)?;
    // A builtin wants its arguments' syntax for its error messages, which we drop.
    let span =
        Span { source: Source::from_contents(String::new(), " ".to_owned()).ok()?, line: 1, col: 1, start: 0, end: 1 };
    let syntax = vec![Ref::new(Expr::Null { span: span.clone(), value: Value::Null, eidx: 0 }); arguments.into()];
    let is_sprintf = name == "sprintf";
    let extension = move |given: Vec<Value>| {
        if ROOM.with_borrow(|room| room.spend(cost(&given))).is_err() {
            return Err(LimitError::MemoryLimitExceeded { usage: MOST_BYTES as u64, limit: MOST_BYTES as u64 }.into());
        }
        let result = function(&span, &syntax, &given, false).unwrap_or(Value::Undefined);
        Ok(if is_sprintf && result == Value::Undefined { unformatted(&given) } else { result })
    };
    engine.add_extension(name.to_owned(), arguments, Box::new(extension)).ok()
}

/// Go formats whatever it is given, so a message whose values do not fit its verbs is still a violation.
fn unformatted(arguments: &[Value]) -> Value {
    match arguments {
        [Value::String(format), values @ Value::Array(_)] => format!("{format} with {values}").into(),
        _ => Value::Undefined,
    }
}

/// Runs one evaluation, and says whether it ran out of room.
pub(super) fn metered<T>(evaluate: impl FnOnce() -> T) -> (T, bool) {
    ROOM.set(Budget::new(MOST_BYTES));
    (evaluate(), ROOM.with_borrow(Budget::is_spent))
}

/// The bytes of a value once it is written out. Values share their parts, so counting stops at the limit.
fn size(value: Option<&Value>) -> usize {
    let (mut pending, mut bytes) = (Vec::from_iter(value), 0);
    while let Some(value) = pending.pop().filter(|_| bytes < MOST_BYTES) {
        bytes += BYTES_PER_VALUE;
        match value {
            Value::String(text) => bytes += text.len(),
            Value::Object(object) => pending.extend(object.iter().flat_map(|(key, value)| [key, value])),
            Value::Array(_) | Value::Set(_) => pending.extend(members(value)),
            _ => {}
        }
    }
    bytes
}

fn all(given: &[Value]) -> usize {
    given.iter().map(|value| size(Some(value))).sum()
}

/// Each character may be replaced.
fn replacements(given: &[Value]) -> usize {
    size(given.first()).saturating_mul(size(given.last()).saturating_sub(BYTES_PER_VALUE).max(1))
}

fn range(given: &[Value]) -> usize {
    let number = |index: usize| given.get(index).and_then(|value| value.as_f64().ok());
    let steps =
        number(0).zip(number(1)).map_or(0.0, |(from, to)| (to - from).abs() / number(2).unwrap_or(1.0).max(1.0));
    (steps as usize).saturating_mul(BYTES_PER_VALUE)
}

fn addresses(given: &[Value]) -> usize {
    let Some((address, prefix)) = given.first().and_then(|cidr| cidr.as_string().ok()?.split_once('/')) else {
        return 0;
    };
    let free_bits = (if address.contains(':') { 128_u32 } else { 32 }).saturating_sub(prefix.parse().unwrap_or(128));
    2_usize.saturating_pow(free_bits).saturating_mul(2 * BYTES_PER_VALUE)
}
