//! The requests and limits of a pod as a whole, which its containers share.

use foldhash::HashMap;

use super::context::Pod;
use super::resources;
use crate::builtin::workloads::resource_list::{Millis, ResourceList, is_huge_pages, millis};
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::{Flaw, name};
use crate::gate::Gate;
use crate::meta::FORBIDDEN_FIELD;
use crate::wording::quote;

rules! {
    /// A pod's own `resources` cover its containers: its request is at least what they request together, and its limit
    /// is at least the limit of each.
    POD_RESOURCES = Error(
        "pod-resources", 1,
        container!("resources: {requests: {cpu: 2}}\n  resources: {requests: {cpu: 1}}"),
    );
}

type Totals<'a> = HashMap<&'a str, Millis>;

pub(super) fn pod_resources<'a>(shared: Cursor<'a>, pod: &Pod<'a>) {
    if pod.spec.field("os").field("name").is("windows") {
        return;
    }
    shared.field("claims").forbidden("for the pod as a whole; list claims in a container", &FORBIDDEN_FIELD);
    // A Pod gets a limit for each request that all its containers limit.
    let completes = !pod.is_template() && shared.has(Gate::PodLevelResourcesFixDefaulting);
    let gets_limit = |resource: &str| {
        let mut limits = pod.all_containers().map(|container| container.field("resources").field("limits"));
        completes && limits.all(|limits| limits.is_unknown() || limits.has_key(resource))
    };
    let lists @ [limits, requests] = resources::requirements(shared, pod_resource, gets_limit);
    let requested = totals(pod, |resources| requests_of(resources, pod));
    // A Pod with limits takes the requests that it lacks from its containers.
    let inherits = !pod.is_template() && (limits.len() > 0 || completes);
    if !(inherits && ["cpu", "memory"].iter().any(|resource| requested.contains_key(resource))) {
        resources::huge_pages_have_company(shared, &lists);
    }

    for (key, request) in requests.entries() {
        covers(key, request, &requested, "request");
    }
    let limited = totals(pod, |resources| entries(resources.field("limits")).collect());
    let request_of = ResourceList::of(requests);
    for (key, limit) in limits.entries() {
        match key.str() {
            Some(resource) if is_huge_pages(resource) => covers(key, limit, &limited, "are limited to"),
            Some(resource) if inherits && request_of.get(resource).is_none() => {
                covers(key, limit, &requested, "request")
            }
            _ => {}
        }
    }
    let limit_of = ResourceList::of(limits);
    for container in pod.containers.items() {
        container_limits(container.field("resources").field("limits"), &limit_of);
    }
}

fn pod_resource(resource: &str) -> Result<(), Flaw> {
    if matches!(resource, "cpu" | "memory") || is_huge_pages(resource) {
        return name::qualified_name(resource);
    }
    Err(Flaw::new("a resource of a whole pod", "use `cpu`, `memory` or `hugepages-SIZE`"))
}

fn covers(key: Cursor<'_>, amount: Cursor<'_>, totals: &Totals<'_>, verb: &str) {
    let total = key.str().and_then(|resource| totals.get(resource));
    amount.fail_if(millis(amount).zip(total).is_some_and(|(value, total)| value < *total), &POD_RESOURCES, || {
        format!("the pod's {}, {}, is less than its containers {verb} together", key.shown(), amount.shown())
    });
}

fn container_limits<'a>(limits: Cursor<'a>, pod_limits: &ResourceList<'a>) {
    for (key, limit) in limits.entries() {
        let Some(resource) = key.str().filter(|resource| !is_huge_pages(resource)) else { continue };
        let Some(pod_limit) = pod_limits.get(resource) else { continue };
        if millis(limit).zip(millis(pod_limit)).is_some_and(|(own, shared)| own > shared) {
            limit
                .report(
                    &POD_RESOURCES,
                    format!("the limit of {} is above the pod's, {}", quote(resource), pod_limit.shown()),
                )
                .related(pod_limit, "the pod's limit");
        }
    }
}

fn entries(list: Cursor<'_>) -> impl Iterator<Item = (&str, Millis)> {
    list.entries().filter_map(|(key, amount)| Some((key.str()?, millis(amount).unwrap_or(0))))
}

/// In a Pod, a limit without a request is also the request.
fn requests_of<'a>(resources: Cursor<'a>, pod: &Pod<'a>) -> Totals<'a> {
    let requests = resources.field("requests");
    let defaults = resources.field("limits").only_if(!pod.is_template() && !requests.is_unknown());
    entries(defaults).chain(entries(requests)).collect()
}

/// The most that the containers need at one time. Each init container runs beside the sidecars before it.
fn totals<'a>(pod: &Pod<'a>, needs: impl Fn(Cursor<'a>) -> Totals<'a>) -> Totals<'a> {
    let (mut running, mut peak) = (Totals::default(), Totals::default());
    let init = pod.init_containers.items().map(|container| (container, container.field("restartPolicy").is("Always")));
    for (container, keeps_running) in init.chain(pod.containers.items().map(|container| (container, true))) {
        for (resource, amount) in needs(container.field("resources")) {
            let now = running.get(resource).unwrap_or(&0).saturating_add(amount);
            if keeps_running {
                running.insert(resource, now);
            }
            peak.entry(resource).and_modify(|most| *most = now.max(*most)).or_insert(now);
        }
    }
    peak
}
