//! The severity that the configuration gives each rule.

use foldhash::HashMap;

use crate::finding::{Finding, Severity};

/// The newest rule-set version. A release that adds rules raises it.
pub(crate) const RULESET: u32 = 2;

#[derive(Debug, Default)]
pub(crate) struct Grading {
    /// Built-in rules that the pinned rule set does not have yet, and that therefore cannot fail the run.
    pub too_new: Vec<&'static str>,
    /// `None` turns a rule off.
    pub severities: HashMap<String, Option<Severity>>,
}

impl Grading {
    /// Sets the finding's severity, and says whether to keep it.
    pub fn grade(&self, finding: &mut Finding) -> bool {
        match self.severities.get(finding.rule()) {
            Some(&Some(severity)) => finding.severity = severity,
            Some(None) => return false,
            None => return !self.too_new.contains(&finding.rule()),
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pinned_ruleset_drops_newer_rules_unless_they_are_asked_for() {
        let mut grading = Grading { too_new: vec!["later"], ..Grading::default() };
        assert!(!grading.grade(&mut Finding::error("later", "")));
        assert!(grading.grade(&mut Finding::error("earlier", "")));
        grading.severities.insert("later".to_owned(), Some(Severity::Warning));
        let mut finding = Finding::error("later", "");
        assert!(grading.grade(&mut finding) && !finding.fails());
    }
}
