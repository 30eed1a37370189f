//! Judging each workload by the guards that it may meet.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::defaulted::Defaulted;
use super::examples::guarded;
use super::guard::Terms;
use super::namespace::Labels;
use super::neighbours::{Locality, Neighbours, Scenario};
use super::quota::{Charge, Ledger};
use super::workload::Workload;
use super::{Facts, Role, limit_range};
use crate::budget::{Budget, Exhausted, MOST_STEPS};
use crate::finding::{Finding, rules};
use crate::pod_security::PodSecurity;
use crate::schema::INPUT_LIMIT;
use crate::version::KubernetesVersion;

rules! {
    /// A Namespace, LimitRange or ResourceQuota would refuse these pods or claims, but it may be meant for another
    /// cluster. It lies outside a loose file's folder, or another definition of it would admit them.
    POSSIBLE_REFUSAL = Warning("possible-refusal", 2, concat!(
        "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop\n---\n",
        guarded!(
            "Namespace", "  labels: {pod-security.kubernetes.io/enforce: baseline}", "securityContext: {privileged: true}"
        ),
    ));
}

/// Beyond the steps that every run has.
const STEPS_PER_OBJECT: usize = 10_000;

/// The findings of admission. Each object comes with a number, which its findings get. `default` is the level that the
/// cluster enforces in a namespace without the label.
pub(crate) fn resolve<'f>(
    objects: impl Iterator<Item = (usize, Locality, &'f Facts)> + Clone,
    default: PodSecurity,
    server: KubernetesVersion,
) -> Vec<(usize, Finding)> {
    let (mut neighbours, budget) = (Neighbours::default(), Budget::new(MOST_STEPS));
    for (_, locality, facts) in objects.clone() {
        budget.grant(STEPS_PER_OBJECT);
        if let Role::Guard(guard) = &facts.role {
            neighbours.add(locality, &facts.namespace, guard);
        }
    }
    let mut findings = Vec::new();
    for (number, locality, facts) in objects.clone() {
        if let Role::AdminAccess(access) = &facts.role {
            // Past the limit no Namespace is found, so the warning stays.
            let scenarios = neighbours.scenarios(locality, &facts.namespace, &budget).unwrap_or_default();
            findings.extend(access.judge(&scenarios, server).map(|finding| (number, finding)));
        }
    }
    if neighbours.is_empty() && default == PodSecurity::default() {
        return findings;
    }
    let judge = Judge { default, server, budget: &budget };
    let mut known = HashMap::default();
    // Clusters that are built from one base share the facts of its quota.
    let mut ledgers = BTreeMap::<_, Ledger<'_>>::new();
    for (number, locality, facts) in objects {
        let Role::Workload(workload) = &facts.role else { continue };
        let namespace = facts.namespace.as_str();
        let scenarios =
            known.entry((locality, namespace)).or_insert_with(|| neighbours.scenarios(locality, namespace, &budget));
        match scenarios.as_ref().map_err(|&limit| limit).and_then(|scenarios| judge.in_all(workload, scenarios)) {
            Ok((own, charges)) => {
                findings.extend(own.into_iter().map(|finding| (number, finding)));
                let cluster = if let Locality::Cluster(cluster) = locality { Some(cluster) } else { None };
                ledgers.entry(cluster).or_default().enter(number, workload, charges);
            }
            Err(Exhausted { limit }) => {
                let message =
                    format!("admission is not checked from here on: LimitRanges and quotas take over {limit} steps");
                findings.push((number, workload.at_start(Finding::new(&INPUT_LIMIT, message))));
                break;
            }
        }
    }
    findings.extend(ledgers.into_values().flat_map(Ledger::overdrafts));
    findings
}

/// The findings, and what the workload uses of quotas.
type Judgement<'f> = (Vec<Finding>, Vec<Charge<'f>>);

struct Judge<'b> {
    default: PodSecurity,
    server: KubernetesVersion,
    budget: &'b Budget,
}

impl Judge<'_> {
    /// It is an error only if every scenario refuses the workload.
    fn in_all<'f>(&self, workload: &Workload, scenarios: &[Scenario<'f>]) -> Result<Judgement<'f>, Exhausted> {
        let judgements = scenarios.iter().map(|scenario| self.in_one(workload, scenario));
        let judgements = judgements.collect::<Result<Vec<_>, _>>()?;
        let is_refused = judgements.iter().all(|(findings, _)| findings.iter().any(Finding::fails));
        let mut judgements = judgements.into_iter();
        let (mut findings, charges) = judgements.next().unwrap_or_default();
        if !is_refused {
            let mut seen: HashSet<_> = findings.iter().map(|it| (it.rule.clone(), it.path.clone())).collect();
            let others = judgements.flat_map(|(findings, _)| findings);
            findings.extend(others.filter(|it| seen.insert((it.rule.clone(), it.path.clone()))));
            for finding in findings.iter_mut().filter(|finding| finding.fails()) {
                (finding.rule, finding.severity) = (POSSIBLE_REFUSAL.id.into(), POSSIBLE_REFUSAL.severity);
                finding.message.insert_str(0, "this may be refused: ");
            }
        }
        Ok((findings, charges))
    }

    fn in_one<'f>(&self, workload: &Workload, guards: &Scenario<'f>) -> Result<Judgement<'f>, Exhausted> {
        let (unlabelled, mut ranges, mut quotas, mut knows_defaults) =
            (Labels::default(), Vec::new(), Vec::new(), true);
        let mut labels = &unlabelled;
        for guard in guards {
            match &guard.terms {
                Terms::Namespace(own) => labels = own,
                Terms::LimitRange(Some(range)) => ranges.push(range),
                Terms::LimitRange(None) => knows_defaults = false,
                Terms::Quota(quota) => quotas.push(quota),
            }
        }
        let parts = workload.claims.len() + workload.pod.as_ref().map_or(0, |pod| pod.containers.len());
        let weight: usize = guards.iter().map(|guard| guard.weight()).sum();
        self.budget.spend(parts.saturating_mul(weight).saturating_mul(1 + ranges.len()))?;

        let (mut findings, mut charges) = Judgement::default();
        if let Some(pod) = &workload.pod {
            labels.judge(pod, self.default, self.server, &mut findings);
        }
        if let Some(pod) = workload.pod.as_ref().filter(|_| knows_defaults) {
            let pod = Defaulted { pod, ranges: &ranges };
            limit_range::judge_pod(pod, &mut findings);
            quotas.iter().for_each(|quota| quota.judge_pod(pod, &mut findings, &mut charges));
        }
        for claim in &workload.claims {
            ranges.iter().for_each(|range| range.judge_claim(claim, &mut findings));
            quotas.iter().for_each(|quota| quota.judge_claim(claim, &mut findings, &mut charges));
        }
        Ok((findings, charges))
    }
}
