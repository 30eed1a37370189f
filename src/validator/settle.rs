//! The last word on an object's findings: severity, acknowledgement, order and number.

use std::sync::atomic::Ordering;

use super::acknowledge::{self, Acknowledgements};
use super::entry::{Entry, Reported};
use super::policy::Exemption;
use super::{Validator, catalogue};
use crate::finding::{Finding, Region, rules};
use crate::wording::count;

/// The most findings shown for one object.
const MOST_FINDINGS: usize = 100;

rules! {
    /// Reports show 100 findings for one object, errors first, and count the rest. Fix those and run again.
    TOO_MANY = Warning("too-many-findings", 1, concat!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\n  labels: &n {a: 1, b: 2, c: 3, d: 4, e: 5, f: 6}\n",
        "  finalizers: [\n",
        "    *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n,\n",
        "    *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n,\n",
        "    *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n,\n",
        "    *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n, *n]\n"));
}

impl Validator {
    /// Adds `found` to `entry`, as the configuration and the document's acknowledgements would have them.
    pub(super) fn settle(
        &self,
        entry: &mut Entry,
        mut found: Vec<Reported>,
        file: &str,
        mut written: Option<&mut Acknowledgements>,
    ) {
        found.retain_mut(|reported| self.policy.grade(&mut reported.finding));
        for reported in found.iter_mut().filter(|reported| catalogue::can_be_accepted(reported.finding.rule())) {
            written.iter_mut().for_each(|written| written.offer(&mut reported.finding));
            self.policy.exemptions.iter().for_each(|exemption| exemption.offer(reported, &entry.label, file));
        }
        if found.len() > MOST_FINDINGS {
            found.sort_by_key(|Reported { finding, .. }| {
                (!finding.fails(), finding.acknowledgement.is_some(), finding.position())
            });
            let Finding { path, region, .. } = found[MOST_FINDINGS].finding.clone();
            let left_out = found.drain(MOST_FINDINGS..).map(|reported| 1 + reported.finding.others as usize).sum();
            let message =
                format!("{} not shown: the limit is {MOST_FINDINGS} for one object", count(left_out, "more finding"));
            let mut note = Finding { path, region, ..Finding::new(&TOO_MANY, message) };
            found.extend(self.policy.grade(&mut note).then(|| note.into()));
        }
        entry.findings.extend(found);
        entry.findings.sort_by_key(|reported| reported.finding.position());
        entry.findings.shrink_to_fit();
    }

    /// The ids that can be acknowledged: the built-in ones and the user's own.
    pub(crate) fn rule_ids(&self) -> Vec<&str> {
        let own = self.rules.descriptions().map(|rule| rule.id.as_str());
        catalogue::all().map(|rule| -> &str { rule.id }).chain(own).collect()
    }

    pub(crate) fn own_rules(&self) -> Vec<(String, String)> {
        self.rules.descriptions().filter_map(|rule| Some((rule.id.clone(), rule.text.clone()?))).collect()
    }

    /// A warning for each exemption that names no rule, or that accepted nothing although it `had_its_chance`.
    pub(crate) fn unused_exemptions(&self, had_its_chance: impl Fn(&Exemption) -> bool) -> Vec<Finding> {
        let unused = self.policy.exemptions.iter().filter(|exemption| !exemption.is_used.load(Ordering::Relaxed));
        let complaint = |exemption: &Exemption| {
            let known = self.rule_ids();
            let mut finding =
                Finding { region: Region::point(exemption.written_at), ..acknowledge::unused(&exemption.rule, &known) };
            let is_due = !known.contains(&exemption.rule.as_str()) || had_its_chance(exemption);
            (is_due && self.policy.grade(&mut finding)).then_some(finding)
        };
        unused.filter_map(complaint).collect()
    }
}
