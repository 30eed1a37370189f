//! What the configuration makes of findings: severities, the rule-set version and acknowledgements.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashMap;
use globset::GlobSet;

use super::entry::{Label, Reported};
use crate::document::Position;
use crate::finding::{Finding, Severity};
use crate::load::excludes;

/// The newest rule-set version. A release that adds rules raises it.
pub(crate) const RULESET: u32 = 1;

#[derive(Debug, Default)]
pub(crate) struct Policy {
    /// Built-in rules that the pinned rule set does not have yet, and that therefore cannot fail the run.
    pub too_new: Vec<&'static str>,
    /// `None` turns a rule off.
    pub severities: HashMap<String, Option<Severity>>,
    pub exemptions: Vec<Exemption>,
}

/// An acknowledgement in the configuration. Each part that is given must match.
#[derive(Debug)]
pub(crate) struct Exemption {
    pub rule: String,
    pub reason: String,
    /// A glob, with the folder that it starts from.
    pub files: Option<(PathBuf, GlobSet)>,
    pub kind: Option<String>,
    pub name: Option<GlobSet>,
    pub namespace: Option<GlobSet>,
    /// A field, with `[*]` for any item. It covers all below it.
    pub path: Option<String>,
    pub written_at: Position,
    pub is_used: AtomicBool,
}

impl Policy {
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

impl Exemption {
    /// Marks the finding as acknowledged if this covers it.
    pub(super) fn offer(&self, reported: &mut Reported, object: &Label, file: &str) {
        if self.covers_finding(&reported.finding) && self.covers_object(object) && self.covers_file(file) {
            self.is_used.store(true, Ordering::Relaxed);
            if reported.finding.acknowledgement.is_none() {
                reported.finding.acknowledgement = Some(self.reason.clone());
                reported.is_exempted = true;
            }
        }
    }

    pub fn covers_file(&self, file: &str) -> bool {
        self.files
            .as_ref()
            .is_none_or(|(folder, glob)| excludes::is_at_or_below(Path::new(file), folder, |path| glob.is_match(path)))
    }

    fn covers_object(&self, label: &Label) -> bool {
        let fits = |glob: &Option<GlobSet>, text: Option<&str>| {
            glob.as_ref().is_none_or(|glob| glob.is_match(text.unwrap_or_default()))
        };
        self.kind.as_deref().is_none_or(|kind| label.kind() == Some(kind))
            && fits(&self.name, label.name())
            && fits(&self.namespace, label.namespace())
    }

    fn covers_finding(&self, finding: &Finding) -> bool {
        finding.rule == self.rule
            && self.path.as_ref().is_none_or(|pattern| {
                let path = finding.path.to_string();
                // An object in a list is named from its own root.
                let own = path.strip_prefix("items[").and_then(|rest| rest.split_once("].")).map(|(_, own)| own);
                is_at_or_below(&path, pattern) || own.is_some_and(|own| is_at_or_below(own, pattern))
            })
    }
}

fn is_at_or_below(path: &str, pattern: &str) -> bool {
    let mut pieces = pattern.split("[*]");
    let after_first = path.strip_prefix(pieces.next().unwrap_or_default());
    let rest = pieces.fold(after_first, |rest, piece| rest?.strip_prefix('[')?.split_once(']')?.1.strip_prefix(piece));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_covers_whole_steps_below_it() {
        assert!(is_at_or_below("spec.containers[12].image", "spec.containers[*].image"));
        assert!(is_at_or_below("spec.containers[0].image", "spec.containers"));
        assert!(!is_at_or_below("spec.containers[0].imagePullPolicy", "spec.containers[*].image"));
        assert!(!is_at_or_below("spec", "spec.containers"));
    }

    #[test]
    fn a_pinned_ruleset_drops_newer_rules_unless_they_are_asked_for() {
        let mut policy = Policy { too_new: vec!["later"], ..Policy::default() };
        assert!(!policy.grade(&mut Finding::error("later", "")));
        assert!(policy.grade(&mut Finding::error("earlier", "")));
        policy.severities.insert("later".to_owned(), Some(Severity::Warning));
        let mut finding = Finding::error("later", "");
        assert!(policy.grade(&mut finding) && !finding.fails());
    }
}
