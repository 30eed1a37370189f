//! LimitRange.

use foldhash::HashSet;

use super::resource_list::{
    Millis, ONE, RESOURCE_NAME, ResourceList, any_resource, can_overcommit, container_resource, millis,
};
use crate::cursor::{Cursor, unique};
use crate::finding::rules;
use crate::format::name::{dns_subdomain, qualified_name};
use crate::meta::{self, ALLOWED_VALUE, DUPLICATE_ITEM, FORBIDDEN_FIELD, NAME_FORMAT, REQUIRED, Scoped, required};
use crate::wording::quote;

rules! {
    /// For each resource, `min`, `defaultRequest`, `default` and `max` rise in that order, and `maxLimitRequestRatio`
    /// is from 1 to `max` divided by `min`. A resource that cannot be overcommitted has equal defaults.
    LIMIT_RANGE = Error(
        "limit-range", 1,
        object!("v1", "LimitRange", "spec:\n  limits:\n  - {type: Container, default: {cpu: 2}, max: {cpu: 1}}"),
    );
}

/// The bounds of a resource, lowest first.
const BOUNDS: [&str; 4] = ["min", "defaultRequest", "default", "max"];

type LimitBound<'a> = Option<(Cursor<'a>, Millis)>;

pub(super) fn limit_range(object: Cursor<'_>) {
    object.field("metadata").if_present(metadata);
    let limits = object.field("spec").field("limits");
    limits.items().for_each(limit);
    unique(limits.items().map(|limit| limit.field("type")), &DUPLICATE_ITEM);
}

/// A LimitRange needs no name, because the server makes one up.
fn metadata(metadata: Cursor<'_>) {
    let is_nameless = ["name", "generateName"].into_iter().all(|field| metadata.field(field).nonzero().is_absent());
    if let Some(node) = metadata.node().filter(|_| is_nameless) {
        match node.get("name") {
            Some(blank) => metadata.scope().mark_unknown(blank),
            None => metadata.scope().mark_unknown_field(node, "name"),
        }
    }
    meta::object_meta(metadata, dns_subdomain, Scoped::Namespaced);
}

fn limit(limit: Cursor<'_>) {
    let kind = limit_type(required(limit, "type"));
    let lists @ [min, default_request, default, max] = BOUNDS.map(|name| limit.field(name));
    if let Some(defaults) = [default, default_request].into_iter().find(|list| kind.is("Pod") && list.len() > 0) {
        defaults.forbidden("for the type `Pod`; set it for `Container`", &FORBIDDEN_FIELD);
        return;
    }
    if kind.is("PersistentVolumeClaim")
        && [min, max].iter().all(|list| ResourceList::of(*list).get("storage").is_none())
    {
        limit.report(&REQUIRED, "a limit on claims needs `storage` in `min` or `max`");
        return;
    }

    let ratios = limit.field("maxLimitRequestRatio");
    let resource_name = if kind.is("Pod") || kind.is("Container") { container_resource } else { any_resource };
    let (amounts, ratio_of) = (lists.map(ResourceList::of), ResourceList::of(ratios));
    let mut seen = HashSet::default();
    for (key, _) in lists.into_iter().chain([ratios]).flat_map(Cursor::entries) {
        let is_new = key.str().is_some_and(|resource| seen.insert(resource));
        let Some(resource) = key.only_if(is_new).conforms(resource_name, &RESOURCE_NAME).str() else { continue };
        let bound = |amounts| bound(amounts, resource);
        let bounds = amounts.each_ref().map(bound);
        if rising(resource, bounds) {
            ratio(bound(&ratio_of), bounds);
            let has_unknown = amounts.iter().any(|list| list.get(resource).is_some_and(Cursor::is_unknown));
            if !can_overcommit(resource) && !has_unknown {
                equal_defaults(resource, bounds, kind);
            }
        }
    }
}

fn bound<'a>(amounts: &ResourceList<'a>, resource: &'a str) -> LimitBound<'a> {
    let amount = amounts.get(resource)?;
    Some((amount, millis(amount)?))
}

fn limit_type(kind: Cursor<'_>) -> Cursor<'_> {
    if kind.str().is_some_and(|name| name.contains('/')) {
        kind.conforms(qualified_name, &NAME_FORMAT)
    } else {
        kind.one_of(&["Container", "Pod", "PersistentVolumeClaim"], &ALLOWED_VALUE)
    }
}

fn rising(resource: &str, bounds: [LimitBound<'_>; 4]) -> bool {
    let stated = BOUNDS.into_iter().zip(bounds).filter_map(|(name, bound)| Some((name, bound?)));
    let fall = stated.clone().zip(stated.skip(1)).find(|((_, (_, low)), (_, (_, high)))| low > high);
    let Some(((low_name, (low, _)), (high_name, (high, _)))) = fall else { return true };
    let message = format!(
        "the `{low_name}` of {}, {}, is above its `{high_name}`, {}",
        quote(resource),
        low.shown(),
        high.shown()
    );
    // A default is likelier to be wrong than the range around it.
    let (place, other) = if low_name == "min" && high_name != "max" { (high, low) } else { (low, high) };
    place.report(&LIMIT_RANGE, message).related(other, "the other bound");
    false
}

fn ratio(ratio: LimitBound<'_>, [min, _, _, max]: [LimitBound<'_>; 4]) {
    let Some((ratio, value)) = ratio else { return };
    let widest = min.zip(max).map_or(f64::INFINITY, |((_, min), (_, max))| max as f64 / min as f64 * ONE as f64);
    ratio.must_be(value >= ONE, &LIMIT_RANGE, || "a ratio of 1 or more".to_owned()).fail_if(
        value as f64 > widest,
        &LIMIT_RANGE,
        || format!("the ratio {} is more than `max` divided by `min`", ratio.shown()),
    );
}

fn equal_defaults(resource: &str, [_, request, default, max]: [LimitBound<'_>; 4], kind: Cursor<'_>) {
    // A container's `default` defaults to its `max`.
    let default = default.or(max.filter(|_| kind.is("Container")));
    if let Some(((request, _), (limit, _))) = request.zip(default).filter(|((_, request), (_, limit))| request != limit)
    {
        let message =
            format!("{} cannot be overcommitted, so its `defaultRequest` must be {}", quote(resource), limit.shown());
        request.report(&LIMIT_RANGE, message).related(limit, "the default limit");
    }
}
