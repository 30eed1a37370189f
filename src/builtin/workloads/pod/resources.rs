//! Requests and limits.

use crate::builtin::workloads::resource_list::{
    self, Millis, ONE, RESOURCE_NAME, ResourceList, can_overcommit, container_resource, is_huge_pages, millis,
};
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::Flaw;
use crate::wording::quote;

rules! {
    /// A request is at most its limit.
    ABOVE_LIMIT = Error(
        "request-above-limit", 1,
        container!("resources:", "  requests: {memory: 2Gi}", "  limits: {memory: 1Gi}"),
    );
    /// Extended resources and huge pages cannot be overcommitted: a request for one needs an equal limit.
    OVERCOMMIT = Error("resource-overcommit", 1, container!("resources:", "  requests: {nvidia.com/gpu: 1}"));
    /// Whatever asks for huge pages also asks for CPU or memory.
    HUGE_PAGES_ALONE = Error("huge-pages-alone", 1, container!("resources:", "  limits: {hugepages-2Mi: 64Mi}"));
    /// Memory and storage are counted in whole bytes. A fraction most often means that `m`, thousandths, was written
    /// for `Mi`.
    FRACTIONAL_BYTES = Warning("fractional-bytes", 1, container!("resources:", "  limits: {memory: 512m}"));
}

pub(super) fn container_resources(resources: Cursor<'_>) {
    let lists = requirements(resources, container_resource, |_| false);
    huge_pages_have_company(resources, &lists);
}

/// What a runtime adds to each pod. It is checked like a list of limits.
pub(in crate::builtin::workloads) fn overhead(overhead: Cursor<'_>) {
    for (key, amount) in overhead.entries() {
        entry(key.conforms(container_resource, &RESOURCE_NAME), amount);
    }
    huge_pages_have_company(overhead, &[overhead]);
}

/// Checks `limits` and `requests`, and returns them. `gets_limit` tells for which requests the server adds a limit.
pub(super) fn requirements<'a>(
    resources: Cursor<'a>,
    resource_name: fn(&str) -> Result<(), Flaw>,
    gets_limit: impl Fn(&str) -> bool,
) -> [Cursor<'a>; 2] {
    let (limits, requests) = (resources.field("limits"), resources.field("requests"));
    for (key, amount) in limits.entries() {
        entry(key.conforms(resource_name, &RESOURCE_NAME), amount);
    }
    let limit_of = ResourceList::of(limits);
    for (key, request) in requests.entries() {
        if let Some((resource, value)) = entry(key.conforms(resource_name, &RESOURCE_NAME), request) {
            within_limit(
                resource,
                request,
                value,
                limit_of.get(resource).or_else(|| gets_limit(resource).then_some(request)),
            );
        }
    }
    [limits, requests]
}

fn entry<'a>(key: Cursor<'a>, amount: Cursor<'a>) -> Option<(&'a str, Millis)> {
    let resource = key.str()?;
    let value = resource_list::amount(resource, amount)?;
    resource_list::whole_pages(key, amount, value);
    if matches!(resource, "memory" | "ephemeral-storage") && value % ONE != 0 {
        let meant = amount.str().and_then(|text| text.strip_suffix('m'));
        amount
            .report(&FRACTIONAL_BYTES, format!("{} is not a whole number of bytes", amount.shown()))
            .maybe_help(meant.map(|number| format!("did you mean {}?", quote(&format!("{number}Mi")))));
    }
    Some((resource, value))
}

fn within_limit(resource: &str, request: Cursor<'_>, requested: Millis, limit: Option<Cursor<'_>>) {
    let Some(limit) = limit else {
        request.fail_if(!can_overcommit(resource), &OVERCOMMIT, || {
            format!("{} cannot be overcommitted, so its request needs an equal entry in `limits`", quote(resource))
        });
        return;
    };
    let Some(allowed) = millis(limit) else { return };
    let (rule, fault) = match can_overcommit(resource) {
        true if requested > allowed => (&ABOVE_LIMIT, "is above"),
        false if requested != allowed => (&OVERCOMMIT, "must equal"),
        _ => return,
    };
    let message =
        format!("the request for {}, {}, {fault} its limit of {}", quote(resource), request.shown(), limit.shown());
    request.report(rule, message).related(limit, "the limit");
}

pub(super) fn huge_pages_have_company(owner: Cursor<'_>, lists: &[Cursor<'_>]) {
    let keys = || lists.iter().flat_map(|list| list.entries()).filter_map(|(key, _)| key.str());
    let is_alone = !keys().any(|resource| matches!(resource, "cpu" | "memory"))
        && keys().any(is_huge_pages)
        && !lists.iter().any(|list| list.is_unknown())
        && keys().all(|resource| container_resource(resource).is_ok());
    owner.fail_if(is_alone, &HUGE_PAGES_ALONE, || "huge pages need `cpu` or `memory` beside them".to_owned());
}
