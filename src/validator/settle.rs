//! The last word on an object's findings: severity, acknowledgement, order and number.

use super::acknowledge::{self, Acknowledgements};
use super::entry::{Entry, Reported};
use super::{Validator, catalogue};
use crate::finding::{Finding, rules};
use crate::rules::Description;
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
    pub(crate) fn settle(
        &self,
        entry: &mut Entry,
        mut found: Vec<Reported>,
        mut written: Option<&mut Acknowledgements>,
        used_exemptions: &mut Vec<usize>,
    ) {
        // A tree that a check makes for itself names no file.
        for Reported { finding, .. } in found.iter_mut().filter(|it| it.finding.file().is_none()) {
            finding.region.file = entry.file.clone();
        }
        found.retain_mut(|reported| self.grading.grade(&mut reported.finding));
        for reported in found.iter_mut().filter(|reported| catalogue::can_be_accepted(reported.finding.rule())) {
            written.iter_mut().for_each(|written| written.offer(&mut reported.finding));
            self.exemptions.offer(reported, entry, used_exemptions);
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
            found.extend(self.grading.grade(&mut note).then(|| note.into()));
        }
        entry.findings.extend(found);
        entry.findings.sort_by_key(|reported| reported.finding.position());
        entry.findings.shrink_to_fit();
    }

    /// The ids that can be acknowledged: the built-in ones, the user's own, and those that a run found `deployed`.
    pub(crate) fn rule_ids<'a>(&'a self, deployed: &'a [Description]) -> Vec<&'a str> {
        let own = self.own_rules().chain(deployed).map(|rule| rule.id.as_str());
        catalogue::all().map(|rule| -> &str { rule.id }).chain(own).collect()
    }

    pub(crate) fn own_rules(&self) -> impl Iterator<Item = &Description> {
        self.rules.descriptions().chain(&self.deployed_rules)
    }

    /// A warning for each exemption that names no rule, or that is not among `used` although it `had_its_chance`.
    pub(crate) fn unused_exemptions(&self, used: &[usize], had_its_chance: impl Fn(usize) -> bool) -> Vec<Finding> {
        let used: foldhash::HashSet<_> = used.iter().collect();
        let mut unused =
            self.exemptions.list().iter().enumerate().filter(|(number, _)| !used.contains(number)).peekable();
        let known = if unused.peek().is_some() { self.rule_ids(&[]) } else { Vec::new() };
        let due = unused.filter(|(number, it)| !known.contains(&it.rule.as_str()) || had_its_chance(*number));
        due.map(|(_, it)| Finding { region: it.written_at.clone(), ..acknowledge::unused(&it.rule, &known) }).collect()
    }
}
