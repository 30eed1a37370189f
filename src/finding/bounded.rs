//! Gathering the findings of one object in bounded memory.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{Finding, Severity};
use crate::wording::count;

/// Past `MOST_KEPT`, one finding of each rule stands for the rest of that rule. Its path is the one that they share,
/// so only what would have acknowledged all of them acknowledges it.
#[derive(Default)]
pub(crate) struct BoundedFindings {
    kept: Vec<Finding>,
    /// Made on demand, since one of these is made for every object.
    folded: Option<Box<Folded>>,
}

/// For each rule, the place of the finding that stands for others.
type Folded = HashMap<(Cow<'static, str>, Severity), usize>;

impl BoundedFindings {
    /// Ten times what a report shows, since some may yet be acknowledged or turned off.
    const MOST_KEPT: usize = 1000;

    /// The findings of one rule about `faults`, which are in the order of their document.
    pub fn of_sorted<T>(faults: &[T], finding: impl Fn(&T) -> Finding) -> Self {
        let (made, unmade) = faults.split_at(faults.len().min(Self::MOST_KEPT + 1));
        let mut gathered = Self::default();
        made.iter().for_each(|fault| gathered.push(finding(fault)));
        // What holds the first and the last of them holds all.
        if let Some((last, between)) = unmade.split_last() {
            gathered.push(Finding { others: between.len() as u32, ..finding(last) });
        }
        gathered
    }

    pub fn push(&mut self, finding: Finding) {
        if self.kept.len() < Self::MOST_KEPT {
            return self.kept.push(finding);
        }
        let rule = (finding.rule.clone(), finding.severity);
        let place = self.folded.get_or_insert_default().entry(rule).or_insert(self.kept.len());
        match self.kept.get_mut(*place) {
            Some(first) => {
                first.path.keep_shared(&finding.path);
                first.others = first.others.saturating_add(finding.others).saturating_add(1);
            }
            None => self.kept.push(finding),
        }
    }

    pub fn as_slice(&self) -> &[Finding] {
        &self.kept
    }

    pub fn into_findings(mut self) -> Vec<Finding> {
        for finding in self.kept.iter_mut().skip(Self::MOST_KEPT).filter(|finding| finding.others > 0) {
            finding.message += &format!(" (and {} like it)", count(finding.others as usize, "more finding"));
        }
        self.kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::FieldPath;

    #[test]
    fn one_finding_of_each_rule_stands_for_the_excess() {
        let at =
            |finding, key: usize| Finding { path: FieldPath::default().child("a").child(&key.to_string()), ..finding };
        let keys: Vec<_> = (0..BoundedFindings::MOST_KEPT + 5).collect();
        let mut gathered = BoundedFindings::of_sorted(&keys, |&key| at(Finding::warning("common", "often"), key));
        gathered.push(at(Finding::error("rare", "once"), 7));
        let findings = gathered.into_findings();
        let excess: Vec<_> = findings[BoundedFindings::MOST_KEPT..].iter().map(ToString::to_string).collect();
        assert_eq!(excess, ["1:1: a: often (and 4 more findings like it)", "1:1: a.7: once"]);
    }
}
