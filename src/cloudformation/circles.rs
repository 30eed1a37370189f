//! Resources that depend on each other.

use foldhash::HashSet;

use super::catalogue::CIRCULAR_DEPENDENCY;
use super::evaluate::Reference;
use super::function::placed;
use super::graph;
use super::item::{Context, Survey};
use super::template::Item;
use crate::finding::Finding;
use crate::wording::quote;

const MOST_NAMED: usize = 8;

/// A resource's index, and its reference to the next one in the circle.
type Link<'r, 'a> = (usize, &'r Reference<'a>);

/// Each circle that some scenario has, with the index of the resource that closes it.
pub(super) fn find(context: &Context<'_, '_>, surveys: &[Survey<'_>]) -> Vec<(usize, Finding)> {
    let items = &context.template.resources.items;
    // A transform splits a resource into several, which need not all depend on what it refers to.
    let edges: Vec<&[Reference<'_>]> = (items.iter().zip(surveys))
        .map(|(item, survey)| if item.is_expanded() { &[][..] } else { &survey.references })
        .collect();
    let mut reported = HashSet::default();
    let circles = graph::cycles(&edges, |edge| edge.target).into_iter().filter(|circle| is_reachable(context, circle));
    circles
        .filter(|circle| reported.insert(circle.last().map(|(user, last)| (*user, last.target))))
        .filter_map(|circle| describe(items, &circle))
        .collect()
}

fn is_reachable(context: &Context<'_, '_>, circle: &[Link<'_, '_>]) -> bool {
    let premises = circle.iter().filter_map(|(resource, _)| *context.premises.get(*resource)?);
    let guards = circle.iter().flat_map(|(_, reference)| reference.guards.iter().copied());
    context.conditions.can_hold(&premises.chain(guards).collect::<Vec<_>>()) == Some(true)
}

fn describe(items: &[Item<'_>], circle: &[Link<'_, '_>]) -> Option<(usize, Finding)> {
    let (&(user, last), others) = circle.split_last()?;
    let name = |index: usize| items.get(index).map(|item| quote(&item.name)).unwrap_or_default();
    let Some((_, back)) = others.last() else {
        return Some((user, placed(&CIRCULAR_DEPENDENCY, last.at, format!("{} depends on itself", name(user)))));
    };
    let route = match others.len() {
        ..=MOST_NAMED => others.iter().map(|(resource, _)| name(*resource)).collect::<Vec<_>>().join(", then "),
        _ => format!("{} and many more", name(last.target)),
    };
    let finding = placed(&CIRCULAR_DEPENDENCY, last.at, format!("{} depends on itself through {route}", name(user)));
    Some((user, finding.with_related(back.at, "the circle comes back here")))
}
