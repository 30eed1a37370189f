//! Bounds under which some expressions would cost no more than a limit.

use foldhash::HashSet;

use super::Expression;
use crate::cel::{Bound, Sizes};
use crate::model::Type;

const MOST_CHANGES: usize = 40;
/// The bounds that are tried are powers of two, from this one down.
const LARGEST_POWER: u32 = 14;
/// With fewer items than this, lowering a bound that is there may be the better advice.
const SMALLEST_USEFUL_POWER: u32 = 3;
/// Strings are longer than lists, by about this factor.
const CHARACTERS_PER_ITEM: u64 = 4;

/// Each schema with its new bound; nothing if no bounds are enough. The dearest expression comes first.
///
/// Missing bounds are added before written ones are lowered. All are tightened in step until the limit holds, and then
/// those that it does not need are taken back.
pub(super) fn find<'m>(expressions: &[&Expression<'m>], limit: u64, sizes: &mut Sizes<'m>) -> Vec<(Type<'m>, u64)> {
    let total = |sizes: &Sizes<'m>| expressions.iter().fold(0_u64, |sum, it| sum.saturating_add(it.cost(sizes)));
    sizes.trial.clear();
    sizes.take_consulted();
    total(sizes);
    let (mut all, mut seen) = (sizes.take_consulted(), HashSet::default());
    all.retain(|schema| schema.allowed_count() == 0 && seen.insert(schema.id()));
    all.truncate(MOST_CHANGES);
    let unbounded: Vec<_> = all.iter().copied().filter(|&schema| Bound::stated(schema)[1].is_none()).collect();

    let mut passes = |bounds: &[(Type<'m>, u64)]| {
        sizes.trial = bounds.iter().map(|&(schema, size)| (schema.id(), size)).collect();
        sizes.take_consulted();
        total(sizes) <= limit
    };
    let additions = (SMALLEST_USEFUL_POWER..=LARGEST_POWER).rev().map(|power| tightened(&unbounded, power));
    let changes = (0..=LARGEST_POWER).rev().map(|power| tightened(&all, power));
    let mut bounds = additions.chain(changes).find(|bounds| passes(bounds)).unwrap_or_default();
    for index in (0..bounds.len()).rev() {
        let change = bounds.remove(index);
        if !passes(&bounds) {
            bounds.insert(index, change);
        }
    }
    bounds
}

fn tightened<'m>(schemas: &[Type<'m>], power: u32) -> Vec<(Type<'m>, u64)> {
    let tighter = |&schema: &Type<'m>| {
        let [least, most] = Bound::stated(schema);
        let size = if Bound::of(schema)? == Bound::Length { CHARACTERS_PER_ITEM << power } else { 1 << power };
        let size = size.max(least.unwrap_or(0));
        most.is_none_or(|most| size < most).then_some((schema, size))
    };
    schemas.iter().filter_map(tighter).collect()
}
