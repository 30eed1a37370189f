//! Resources that depend on each other.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::evaluate::Reference;
use super::explore::{Analysis, Survey};
use super::function::placed;
use super::graph;
use super::rules::{CIRCULAR_DEPENDENCY, undecided};
use super::template::Declaration;
use crate::finding::Finding;
use crate::wording::quote;

const MOST_NAMED: usize = 8;

/// A resource's index, and its reference to the next one in the circle.
type Link<'r, 'a> = (usize, &'r Reference<'a>);

/// Each circle that some scenario has, with the index of the resource that closes it.
pub(super) fn find(analysis: &Analysis<'_, '_>, surveys: &[Survey<'_>]) -> Vec<(usize, Finding)> {
    let items = &analysis.template.resources.items;
    // A transform splits a resource into several, which need not all depend on what it refers to.
    let edges: Vec<&[Reference<'_>]> = (items.iter().zip(surveys))
        .map(|(item, survey)| if item.is_expanded() { &[][..] } else { &survey.references })
        .collect();
    let mut findings = Vec::new();
    let (mut reported, mut doubted) = (HashSet::default(), HashSet::default());
    graph::cycles(
        &edges,
        |edge| edge.target,
        |circle| {
            let Some(&(user, last)) = circle.last() else { return };
            if reported.contains(&(user, last.target)) || analysis.template.is_exhausted() {
                return;
            }
            let detour;
            let (circle, verdict) = match is_reachable(analysis, circle) {
                Some(false) => {
                    detour = analysis.template.budget.in_passing(|| other_circle(analysis, &edges, (user, last)));
                    let Some(circle) = &detour else { return };
                    // Its links fit the last one. If they do not fit each other, a third way still might.
                    (&circle[..], is_reachable(analysis, circle).filter(|holds| *holds))
                }
                verdict => (circle, verdict),
            };
            match verdict {
                Some(true) => {
                    reported.insert((user, last.target));
                    findings.extend(describe(items, circle));
                }
                None if doubted.insert((user, last.target)) => {
                    findings.push((user, undecided(last.at, "whether this closes a circle of dependencies")))
                }
                _ => {}
            }
        },
    );
    findings
}

/// The shortest circle that ends with `closing`, through links that can each hold together with it.
fn other_circle<'r, 'a>(
    analysis: &Analysis<'_, '_>,
    edges: &[&'r [Reference<'a>]],
    closing: Link<'r, 'a>,
) -> Option<Vec<Link<'r, 'a>>> {
    let (user, start) = (closing.0, closing.1.target);
    let mut arrivals = HashMap::from_iter([(start, closing)]);
    let mut pending = VecDeque::from([start]);
    is_reachable(analysis, &[closing]).unwrap_or(true).then_some(())?;
    while !arrivals.contains_key(&user) {
        let resource = pending.pop_front()?;
        for reference in *edges.get(resource)? {
            analysis.template.spend(1).then_some(())?;
            if !arrivals.contains_key(&reference.target)
                && is_reachable(analysis, &[(resource, reference), closing]) != Some(false)
            {
                arrivals.insert(reference.target, (resource, reference));
                pending.push_back(reference.target);
            }
        }
    }
    let earlier = |&(resource, _): &Link<'r, 'a>| arrivals.get(&resource).copied().filter(|_| resource != start);
    let mut circle: Vec<_> = std::iter::successors(Some(closing), earlier).collect();
    circle.reverse();
    Some(circle)
}

fn is_reachable(analysis: &Analysis<'_, '_>, circle: &[Link<'_, '_>]) -> Option<bool> {
    let premises = circle.iter().filter_map(|(resource, _)| *analysis.premises.get(*resource)?);
    let guards = circle.iter().flat_map(|(_, reference)| reference.guards.iter().copied());
    let literals: Vec<_> = premises.chain(guards).collect();
    analysis.template.spend((circle.len() + literals.len()) / 16);
    analysis.conditions.can_hold(&literals)
}

fn describe(items: &[Declaration<'_>], circle: &[Link<'_, '_>]) -> Option<(usize, Finding)> {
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
