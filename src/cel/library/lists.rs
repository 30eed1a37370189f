//! Lists, and lists taken as sets.

use std::cmp::Ordering;

use super::{Arguments, Library, in_range, ok};
use crate::cel::value::{Evaluated, List};
use crate::cel::{Budget, Failure, Value};

/// The first release that allows `sort`, `slice` and their kin in a new expression.
pub(in crate::cel) const LIST_EXTENSIONS: u32 = 35;

const ORDERED: &[&str] = &["int", "uint", "double", "bool", "duration", "timestamp", "string", "bytes"];

pub(super) fn declare(library: &mut Library) {
    library.add_each(ORDERED, ".isSorted(list(T)) -> bool", is_sorted);
    library.add_each(ORDERED, ".min(list(T)) -> T", |a| extreme(a, Ordering::Less));
    library.add_each(ORDERED, ".max(list(T)) -> T", |a| extreme(a, Ordering::Greater));
    library.add(".sum(list(int)) -> int", |a| sum(a, Value::Int(0)));
    library.add(".sum(list(uint)) -> uint", |a| sum(a, Value::Uint(0)));
    library.add(".sum(list(double)) -> double", |a| sum(a, Value::Double(0.0)));
    library.add(".sum(list(duration)) -> duration", |a| sum(a, Value::Duration(0)));
    library.add(".indexOf(list(A), A) -> int", |a| position(a, a.items(0)?.iter().zip(0..)));
    library.add(".lastIndexOf(list(A), A) -> int", |a| {
        let items = a.items(0)?;
        position(a, items.iter().rev().zip((0..items.len() as i64).rev()))
    });

    library.since = 30;
    library.add("sets.contains(list(A), list(A)) -> bool", |a| ok(a.list(0)?.contains_all(a.list(1)?, a.budget)?));
    library.add("sets.equivalent(list(A), list(A)) -> bool", |a| {
        ok(a.list(0)?.contains_all(a.list(1)?, a.budget)? && a.list(1)?.contains_all(a.list(0)?, a.budget)?)
    });
    library.add("sets.intersects(list(A), list(A)) -> bool", intersects);

    library.since = LIST_EXTENSIONS;
    library.add(".slice(list(A), int, int) -> list(A)", slice);
    library.add(".reverse(list(A)) -> list(A)", |a| Ok(Value::list(a.items(0)?.into_iter().rev())));
    library.add(".distinct(list(A)) -> list(A)", distinct);
    library.add(".flatten(list(list(A))) -> list(A)", flatten);
    library.add(".flatten(list(dyn), int) -> list(dyn)", flatten);
    library.add_each(ORDERED, ".sort(list(T)) -> list(T)", |a| {
        sorted_by_key(a.items(0)?.into_iter().map(|item| (item.clone(), item)).collect(), a.budget)
    });
    library.add("lists.range(int) -> list(int)", |a| {
        a.budget.spend_on_items(a.int(0)?.try_into().unwrap_or(0))?;
        Ok(Value::list((0..a.int(0)?).map(Value::Int)))
    });

    library.since = 38;
    library.add(".includes(dyn, dyn) -> bool", |a| match a.at(0) {
        Value::List(list) => ok(list.contains(a.at(1), a.budget)?),
        single => ok(single.equals(a.at(1), a.budget)?),
    });
}

fn is_sorted<'a>(a: &Arguments<'_, 'a>) -> Evaluated<'a> {
    let items = a.items(0)?;
    for (earlier, later) in items.iter().zip(items.iter().skip(1)) {
        if earlier.compare(later)?.is_gt() {
            return ok(false);
        }
    }
    ok(true)
}

fn extreme<'a>(a: &Arguments<'_, 'a>, wanted: Ordering) -> Evaluated<'a> {
    let mut items = a.items(0)?.into_iter();
    let first = items.next().ok_or_else(|| Failure::runtime("an empty list has no least or greatest item"))?;
    first.compare(&first)?;
    items.try_fold(first, |best, item| Ok(if item.compare(&best)? == wanted { item } else { best }))
}

fn sum<'a>(a: &Arguments<'_, 'a>, zero: Value<'a>) -> Evaluated<'a> {
    let mut items = a.items(0)?.into_iter();
    let first = items.next().unwrap_or(zero);
    items.try_fold(first, |total, item| match (&total, &item) {
        (Value::Int(total), Value::Int(item)) => in_range(total.checked_add(*item)),
        (Value::Uint(total), Value::Uint(item)) => in_range(total.checked_add(*item)),
        (Value::Double(total), Value::Double(item)) => ok(total + item),
        (Value::Duration(total), Value::Duration(item)) => in_range(total.checked_add(*item).map(Value::Duration)),
        _ => Err(Failure::runtime("`sum` needs numbers of one type, or durations")),
    })
}

fn position<'i, 'a: 'i>(a: &Arguments<'_, 'a>, items: impl Iterator<Item = (&'i Value<'a>, i64)>) -> Evaluated<'a> {
    for (item, index) in items {
        if item.equals(a.at(1), a.budget)? {
            return ok(index);
        }
    }
    ok(-1_i64)
}

fn intersects<'a>(a: &Arguments<'_, 'a>) -> Evaluated<'a> {
    for item in a.items(0)? {
        if a.list(1)?.contains(&item, a.budget)? {
            return ok(true);
        }
    }
    ok(false)
}

fn slice<'a>(a: &Arguments<'_, 'a>) -> Evaluated<'a> {
    let (items, bounds) = (a.items(0)?, usize::try_from(a.int(1)?).ok().zip(usize::try_from(a.int(2)?).ok()));
    let slice = bounds.and_then(|(start, end)| items.get(start..end));
    Ok(Value::list(slice.ok_or_else(|| Failure::runtime("a slice lies outside its list"))?.iter().cloned()))
}

fn distinct<'a>(a: &Arguments<'_, 'a>) -> Evaluated<'a> {
    let mut kept: Vec<Value<'a>> = Vec::new();
    'items: for item in a.items(0)? {
        for earlier in &kept {
            if earlier.equals(&item, a.budget)? {
                continue 'items;
            }
        }
        kept.push(item);
    }
    Ok(Value::list(kept))
}

fn flatten<'a>(a: &Arguments<'_, 'a>) -> Evaluated<'a> {
    fn append<'a>(list: &List<'a>, depth: u64, flat: &mut Vec<Value<'a>>, budget: &Budget) -> Result<(), Failure> {
        budget.spend_on_items(list.len())?;
        for item in list.items() {
            item.pay_for_decoding(budget)?;
            match item.into_known()? {
                Value::List(inner) if depth > 0 => append(&inner, depth - 1, flat, budget)?,
                item => flat.push(item),
            }
        }
        Ok(())
    }
    let depth =
        a.int_if_given(1)?.unwrap_or(1).try_into().map_err(|_| Failure::runtime("a depth cannot be negative"))?;
    let mut flat = Vec::new();
    append(a.list(0)?, depth, &mut flat, a.budget)?;
    Ok(Value::list(flat))
}

/// The items of `(item, key)` pairs, in the order of their keys.
pub(in crate::cel) fn sorted_by_key<'a>(mut keyed: Vec<(Value<'a>, Value<'a>)>, budget: &Budget) -> Evaluated<'a> {
    // Keys of one type that each compare with the first are in a total order, which sorting needs.
    for (_, key) in &keyed {
        budget.spend(16 + key.byte_len() / 8)?;
        let first = &keyed[0].1;
        if key.compare(first).map(|_| key.type_name())? != first.type_name() {
            return Err(key.is_not(first.type_name()));
        }
    }
    keyed.sort_by(|(_, one), (_, other)| one.compare(other).unwrap_or(Ordering::Equal));
    Ok(Value::list(keyed.into_iter().map(|(item, _)| item)))
}
