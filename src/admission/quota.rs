//! What a ResourceQuota demands of a pod, and what pods and claims use of it.

use foldhash::{HashMap, HashSet};

use super::amount::{Amount, Amounts, ONE, Side, shown};
use super::defaulted::Defaulted;
use super::examples::guarded;
use super::quota_scope::QuotaScope;
use super::workload::{Claim, ClassName, Workload};
use crate::cursor::Cursor;
use crate::finding::{Finding, rules};
use crate::wording::{count, list, quote};

rules! {
    /// Where a ResourceQuota limits CPU or memory, each container has that request or limit, of its own or from a
    /// LimitRange. No pod or claim alone needs more than the whole quota.
    QUOTA_VIOLATION = Error("quota-violation", 2, guarded!(
        "ResourceQuota", "  namespace: shop\nspec:\n  hard: {limits.memory: 8Gi}", "resources: {requests: {memory: 1Gi}}"
    ));
    /// The replicas and claims of a namespace together fit into its ResourceQuota. Otherwise some pods never start.
    QUOTA_TOTAL = Warning("quota-total", 2, guarded!(
        "ResourceQuota", "  namespace: shop\nspec:\n  hard: {requests.memory: 2Gi}", "resources: {requests: {memory: 1Gi}}"
    ));
}

pub(super) struct Quota {
    hard: Amounts,
    scopes: Vec<QuotaScope>,
}

/// What one workload's pod, or one of its claims, uses of one entry of a quota.
pub(super) struct Charge<'f> {
    hard: &'f Amount,
    each: i64,
    /// What is reported if it is too much. It has its place, and no message yet.
    finding: Finding,
}

impl Quota {
    pub fn read(spec: Cursor<'_>) -> Option<Self> {
        Some(Self { hard: Amounts::read(spec.field("hard"))?, scopes: QuotaScope::read_all(spec)? })
    }

    pub fn len(&self) -> usize {
        self.hard.len() + self.scopes.iter().map(QuotaScope::len).sum::<usize>()
    }

    /// Reports what the pod lacks or exceeds, and adds the rest to `charges`.
    pub fn judge_pod<'g>(&'g self, pod: Defaulted<'_>, findings: &mut Vec<Finding>, charges: &mut Vec<Charge<'g>>) {
        if !self.scopes.iter().all(|scope| scope.has_pod(pod)) {
            return;
        }
        self.demands(pod, findings);
        for hard in self.hard.iter() {
            let charge = match compute_resource(&hard.resource) {
                None if matches!(hard.resource.as_str(), "pods" | "count/pods") => {
                    Some(Charge { hard, each: ONE, finding: pod.at_container(beside(hard), None) })
                }
                None => None,
                Some((resource, side)) => pod.of_pod(resource, side).and_then(|setting| {
                    Some(Charge { hard, each: setting.millis?, finding: pod.at(beside(hard), setting) })
                }),
            };
            charges.extend(charge.and_then(|charge| charge.if_it_fits("pod", findings)));
        }
    }

    fn demands(&self, pod: Defaulted<'_>, findings: &mut Vec<Finding>) {
        let demanded = self.hard.iter().filter_map(|hard| Some((hard, compute_resource(&hard.resource)?)));
        let mut demanded: Vec<_> =
            demanded.filter(|(_, (resource, _))| matches!(*resource, "cpu" | "memory")).collect();
        // `cpu` and `requests.cpu` are one demand.
        demanded.sort_by_key(|&(_, (resource, side))| (side.field(), resource));
        demanded.dedup_by_key(|(_, demand)| *demand);
        let is_excused = pod.pod.own_resources().is_some();
        for container in pod.pod.containers.iter().filter(|container| container.resources.is_some() && !is_excused) {
            let lacking =
                demanded.iter().filter(|(_, (resource, side))| pod.of_container(container, resource, *side).is_none());
            let Some((first, _)) = lacking.clone().next() else { continue };
            let names = lacking.map(|(_, (resource, side))| format!("{}.{resource}", side.field()));
            let message =
                format!("this container must set {}, since its namespace has a quota for that", list(names, "and"));
            let finding = Finding { message, ..beside(first) }
                .with_help("add it to `resources`, or give a default in a LimitRange");
            findings.push(pod.at_container(finding, Some(container)));
        }
    }

    pub fn judge_claim<'g>(&'g self, claim: &Claim, findings: &mut Vec<Finding>, charges: &mut Vec<Charge<'g>>) {
        for hard in self.hard.iter().filter(|_| self.scopes.iter().all(|scope| scope.has_claim(claim))) {
            let resource = match hard.resource.split_once(".storageclass.storage.k8s.io/") {
                Some((class, resource)) if claim.storage_class == ClassName::Named(class.into()) => resource,
                _ => &hard.resource,
            };
            let each = match resource {
                "persistentvolumeclaims" | "count/persistentvolumeclaims" => Some(ONE),
                "requests.storage" => claim.size(Side::Request),
                _ => None,
            };
            let charge = each.map(|each| Charge { hard, each, finding: beside(hard).at_place(&claim.place) });
            charges.extend(charge.and_then(|charge| charge.if_it_fits("claim", findings)));
        }
    }
}

/// The request or the limit of a pod that an entry of a quota counts.
fn compute_resource(entry: &str) -> Option<(&str, Side)> {
    let is_plain = |resource| matches!(resource, "cpu" | "memory" | "ephemeral-storage");
    match entry.split_once('.') {
        Some(("limits", resource)) => is_plain(resource).then_some((resource, Side::Limit)),
        Some(("requests", resource)) => Some((resource, Side::Request)),
        _ => (is_plain(entry) || entry.starts_with("hugepages-")).then_some((entry, Side::Request)),
    }
}

fn beside(hard: &Amount) -> Finding {
    Finding::new(&QUOTA_VIOLATION, String::new()).with_related_region(hard.region.clone(), "the quota")
}

impl Charge<'_> {
    fn if_it_fits(self, subject: &str, findings: &mut Vec<Finding>) -> Option<Self> {
        let Some(hard) = self.hard.millis.filter(|&hard| self.each > hard) else { return Some(self) };
        let name = &self.hard.resource;
        let (each, hard) = (shown(name, self.each), shown(name, hard));
        let message =
            format!("this {subject} alone needs {each} of {}, and its namespace's quota is {hard}", quote(name));
        findings.push(Finding { message, ..self.finding });
        None
    }
}

/// What the workloads together use of each entry of each quota.
#[derive(Default)]
pub(super) struct Ledger<'f> {
    /// By the address of the entry.
    accounts: HashMap<*const Amount, Account<'f>>,
}

struct Account<'f> {
    total: i64,
    workloads: HashSet<u64>,
    /// The object that uses the most, how much that is, and its charge.
    largest: (usize, i64, Charge<'f>),
}

impl<'f> Ledger<'f> {
    pub fn enter(&mut self, number: usize, workload: &Workload, mut charges: Vec<Charge<'f>>) {
        let account_of = |charge: &Charge<'_>| self.accounts.get(&std::ptr::from_ref(charge.hard));
        charges
            .retain(|charge| account_of(charge).is_none_or(|account| !account.workloads.contains(&workload.identity)));
        for charge in charges {
            let (key, used) = (std::ptr::from_ref(charge.hard), charge.each.saturating_mul(workload.replicas));
            let mut account = match self.accounts.remove(&key) {
                Some(account) if account.largest.1 >= used => account,
                Some(account) => Account { largest: (number, used, charge), ..account },
                None => Account { total: 0, workloads: HashSet::default(), largest: (number, used, charge) },
            };
            account.total = account.total.saturating_add(used);
            account.workloads.insert(workload.identity);
            self.accounts.insert(key, account);
        }
    }

    /// A warning for each entry that is exceeded, on the workload that uses the most of it.
    pub fn overdrafts(self) -> Vec<(usize, Finding)> {
        let mut accounts: Vec<_> = self.accounts.into_values().collect();
        accounts.sort_by_key(|account| (account.largest.0, &account.largest.2.hard.region));
        let overdraft = |Account { total, workloads, largest: (number, used, charge) }: Account<'_>| {
            let (name, hard) = (&charge.hard.resource, charge.hard.millis.filter(|&hard| total > hard)?);
            let needs = match workloads.len() {
                1 => "this workload needs".to_owned(),
                many => format!("{} together need", count(many, "workload")),
            };
            let message = format!(
                "{needs} {} of {}, and the namespace's quota is {}",
                shown(name, total),
                quote(name),
                shown(name, hard)
            );
            let help = format!("this one needs {} × {}", used / charge.each.max(1), shown(name, charge.each));
            let finding =
                Finding { rule: QUOTA_TOTAL.id.into(), severity: QUOTA_TOTAL.severity, message, ..charge.finding };
            Some((number, finding.with_help(help)))
        };
        accounts.into_iter().filter_map(overdraft).collect()
    }
}
