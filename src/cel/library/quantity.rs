//! Resource quantities.

use super::{Arguments, Library, in_range, not_a, ok};
use crate::cel::value::{Amount, Evaluated};
use crate::cel::{Failure, Value};
use crate::format::quantity::Quantity;

pub(super) fn declare(library: &mut Library) {
    library.add("isQuantity(string) -> bool", |a| ok(Quantity::parse(a.string(0)?).is_ok()));
    library.add("quantity(string) -> Quantity", |a| {
        let quantity = Quantity::parse(a.string(0)?).map_err(|_| not_a("a quantity"))?;
        Ok(Value::Quantity(Amount { quantity, is_integer: is_written_whole(a.string(0)?) }.into()))
    });
    library.add("sign(Quantity) -> int", |a| ok(a.quantity(0)?.quantity.cmp(&Quantity::ZERO) as i64));
    library.add(".isInteger(Quantity) -> bool", |a| ok(integer(a.quantity(0)?).is_some()));
    library.add(".asInteger(Quantity) -> int", |a| {
        ok(integer(a.quantity(0)?)
            .ok_or_else(|| Failure::runtime("`asInteger` meets a quantity that is no integer"))?)
    });
    library.add(".asApproximateFloat(Quantity) -> double", |a| ok(a.quantity(0)?.quantity.to_f64()));
    library.add_each(&["Quantity", "int"], ".add(Quantity, T) -> Quantity", |a| combine(a, Quantity::checked_add));
    library.add_each(&["Quantity", "int"], ".sub(Quantity, T) -> Quantity", |a| combine(a, Quantity::checked_sub));
    declare_order(library, "Quantity");
}

pub(super) fn declare_order(library: &mut Library, of: &'static str) {
    library.add_each(&[of], ".isLessThan(T, T) -> bool", |a| ok(a.order()?.is_lt()));
    library.add_each(&[of], ".isGreaterThan(T, T) -> bool", |a| ok(a.order()?.is_gt()));
    library.add_each(&[of], ".compareTo(T, T) -> int", |a| ok(a.order()? as i64));
}

fn integer(amount: Amount) -> Option<i64> {
    Some(amount.quantity.to_i64()).filter(|&whole| amount.is_integer && Quantity::from_int(whole) == amount.quantity)
}

/// Whether the last written digit stands for whole units, and the digits are few enough for the server's short form.
fn is_written_whole(text: &str) -> bool {
    let text = text.trim_start_matches(['+', '-', '0']);
    let (number, suffix) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = whole.len().max(1) + fraction.len();
    let thousands = |prefixes: &str, prefix: &str| prefixes.find(prefix).map(|index| 3 * (index + 1));
    if let Some(prefix) = suffix.strip_suffix('i') {
        return fraction.is_empty() && thousands("KMGTPE", prefix).is_some_and(|zeros| digits + zeros <= 14);
    }
    let zeros = match suffix.len() {
        0 => Some(0),
        1 => thousands("kMGTPE", suffix),
        _ => suffix.get(1..).and_then(|exponent| exponent.parse().ok()),
    };
    digits <= 18 && zeros.is_some_and(|zeros| zeros >= fraction.len())
}

fn combine<'a>(a: &Arguments<'_, 'a>, operation: fn(Quantity, Quantity) -> Option<Quantity>) -> Evaluated<'a> {
    let one = a.quantity(0)?;
    let other = match *a.at(1) {
        Value::Int(whole) => Amount { quantity: Quantity::from_int(whole), is_integer: true },
        _ => a.quantity(1)?,
    };
    let is_integer = one.is_integer && other.is_integer;
    in_range(
        operation(one.quantity, other.quantity).map(|quantity| Value::Quantity(Amount { quantity, is_integer }.into())),
    )
}
