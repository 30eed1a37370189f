//! The names of compute resources, and the amounts that each can have.

use foldhash::HashMap;

use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::quantity::Quantity;
use crate::format::{Flaw, name};
use crate::wording::did_you_mean;

rules! {
    /// A resource is one that Kubernetes knows in that place, such as `cpu`, `memory` or `hugepages-2Mi`, or an
    /// extended resource with a domain, such as `nvidia.com/gpu`.
    RESOURCE_NAME = Error("resource-name", 1, container!("resources:", "  limits: {gpu: 1}"));
    /// An amount of a resource is not negative. Extended resources and counts of objects are whole numbers, and huge
    /// pages come in whole pages.
    RESOURCE_AMOUNT = Error("resource-amount", 1, container!("resources:", "  limits: {nvidia.com/gpu: 0.5}"));
}

const OF_CONTAINERS: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];
const OF_QUOTAS: [&str; 7] = [
    "requests.cpu",
    "requests.memory",
    "requests.storage",
    "requests.ephemeral-storage",
    "limits.cpu",
    "limits.memory",
    "limits.ephemeral-storage",
];
const OBJECT_COUNTS: [&str; 9] = [
    "pods",
    "services",
    "services.nodeports",
    "services.loadbalancers",
    "replicationcontrollers",
    "resourcequotas",
    "secrets",
    "configmaps",
    "persistentvolumeclaims",
];

/// An amount in thousandths. The server rounds every amount of a resource up to these before it checks anything.
pub(super) type Millis = i128;
pub(super) const ONE: Millis = 1000;

/// The amount at a key of a resource list, where null means zero.
pub(super) fn millis(amount: Cursor<'_>) -> Option<Millis> {
    if amount.is_absent() { Some(0) } else { amount.quantity().map(to_millis) }
}

fn to_millis(quantity: Quantity) -> Millis {
    if quantity.is_whole() { Millis::from(quantity.to_i64()) * ONE } else { quantity.to_milli().into() }
}

pub(super) fn is_huge_pages(resource: &str) -> bool {
    resource.starts_with("hugepages-")
}

fn is_native(resource: &str) -> bool {
    !resource.contains('/') || resource.contains("kubernetes.io/")
}

/// A quota names an extended resource with `requests.` before it, so that name must be valid and unambiguous.
fn is_extended(resource: &str) -> bool {
    const PREFIX: &str = "requests.";
    !is_native(resource)
        && !resource.starts_with(PREFIX)
        && resource.find('/').is_some_and(|domain| PREFIX.len() + domain <= 253)
}

/// Whether a request may be lower than its limit.
pub(super) fn can_overcommit(resource: &str) -> bool {
    is_native(resource) && !is_huge_pages(resource)
}

pub(super) fn is_standard_in_quota(resource: &str) -> bool {
    quota_resources().any(|known| known == resource)
        || is_huge_pages(resource.strip_prefix("requests.").unwrap_or(resource))
}

fn quota_resources() -> impl Iterator<Item = &'static str> {
    OF_CONTAINERS.into_iter().chain(OF_QUOTAS).chain(OBJECT_COUNTS)
}

pub(super) fn container_resource(resource: &str) -> Result<(), Flaw> {
    const EXPECTED: &str = "a resource of containers";
    if OF_CONTAINERS.contains(&resource) {
        return Ok(());
    }
    name::qualified_name(resource)?;
    if !resource.contains('/') && !is_huge_pages(resource) {
        let reason = "use `cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE` or a name with a domain";
        let help = match resource {
            "gpu" => Some("name it with its maker's domain, as in `nvidia.com/gpu`".to_owned()),
            _ => did_you_mean(resource, OF_CONTAINERS),
        };
        return Err(Flaw { help, ..Flaw::new(EXPECTED, reason) });
    }
    if !is_native(resource) && !is_extended(resource) {
        return Err(Flaw::new(EXPECTED, "its domain cannot start with `requests.` or exceed 244 characters"));
    }
    Ok(())
}

pub(super) fn quota_resource(resource: &str) -> Result<(), Flaw> {
    name::qualified_name(resource)?;
    if resource.contains('/') || is_standard_in_quota(resource) {
        return Ok(());
    }
    let reason = "use a standard name such as `requests.cpu` or `pods`, or one with a slash such as `count/jobs.batch`";
    Err(Flaw { help: did_you_mean(resource, quota_resources()), ..Flaw::new("a known resource", reason) })
}

pub(super) fn any_resource(resource: &str) -> Result<(), Flaw> {
    if resource == "storage" { Ok(()) } else { quota_resource(resource) }
}

/// One entry of a resource list.
pub(in crate::builtin) fn amount(resource: &str, amount: Cursor<'_>) -> Option<Millis> {
    let value = millis(amount)?;
    let is_split = value % ONE != 0 && (OBJECT_COUNTS.contains(&resource) || is_extended(resource));
    amount.must_be(value >= 0, &RESOURCE_AMOUNT, || "0 or more".to_owned()).must_be(
        !is_split,
        &RESOURCE_AMOUNT,
        || "a whole number".to_owned(),
    );
    (value >= 0 && !is_split).then_some(value)
}

pub(super) fn whole_pages(key: Cursor<'_>, amount: Cursor<'_>, value: Millis) {
    let Some(size) = key.str().and_then(|resource| resource.strip_prefix("hugepages-")) else { return };
    let page = Quantity::parse(size).ok().map(to_millis);
    match page.filter(|page| *page > 0 && page % ONE == 0) {
        Some(page) => {
            let bytes = value.saturating_add(ONE - 1) / ONE;
            amount.must_be(bytes % (page / ONE) == 0, &RESOURCE_AMOUNT, || format!("a multiple of {size}"));
        }
        None => drop(key.report(&RESOURCE_NAME, format!("{} must end in a page size, such as `2Mi`", key.shown()))),
    }
}

/// A resource list in which many names are looked up, in linear time however long it is.
pub(super) struct ResourceList<'a> {
    list: Cursor<'a>,
    index: Option<HashMap<&'a str, Cursor<'a>>>,
}

impl<'a> ResourceList<'a> {
    pub fn of(list: Cursor<'a>) -> Self {
        let index = || list.entries().filter_map(|(key, amount)| Some((key.str()?, amount))).collect();
        Self { list, index: (list.len() > 16).then(index) }
    }

    /// The amount of `resource`, if the list has that key or is itself unknown.
    pub fn get(&self, resource: &'a str) -> Option<Cursor<'a>> {
        if let Some(index) = &self.index {
            return index.get(resource).copied();
        }
        let is_listed = self.list.is_unknown() || self.list.node()?.get(resource).is_some();
        is_listed.then(|| self.list.entry(resource))
    }
}
