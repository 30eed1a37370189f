//! The format of the files of test cases: headings after `= `, cases below them, and indented lines below each case.

use crate::document::Step;
use crate::finding::Finding;
use crate::version::KubernetesVersion;

pub(crate) struct Case<'a> {
    pub heading: &'a str,
    pub line: &'a str,
    pub expected: Vec<&'a str>,
}

impl<'a> Case<'a> {
    /// For expectations like `1.29 valid`, each of which holds from its version on.
    pub fn by_version(&self) -> Vec<(KubernetesVersion, &'a str)> {
        assert!(!self.expected.is_empty(), "{}", self.line);
        let stated = self.expected.iter().map(|line| line.split_once(' ').unwrap());
        let in_force =
            |version| stated.clone().rfind(|(since, _)| since.parse::<KubernetesVersion>().unwrap() <= version);
        KubernetesVersion::all().filter_map(|version| Some((version, in_force(version)?.1))).collect()
    }
}

/// The findings as the cases state them.
pub(crate) fn outcome(findings: &[Finding]) -> String {
    let describe = |finding: &Finding| {
        let field = finding.path().steps().iter().rev().find_map(|step| match step {
            Step::Key(key) => Some(key),
            Step::Index(_) => None,
        });
        format!("{} at {}", finding.rule(), field.unwrap())
    };
    let mut described: Vec<_> = findings.iter().map(describe).collect();
    described.sort();
    if described.is_empty() { "valid".to_owned() } else { described.join(", ") }
}

pub(crate) fn read(file: &str) -> Vec<Case<'_>> {
    let (mut cases, mut heading) = (Vec::<Case<'_>>::new(), "");
    for line in file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.strip_prefix("= ") {
            Some(next) => heading = next,
            None if line.starts_with(' ') => cases.last_mut().unwrap().expected.push(line.trim()),
            None => cases.push(Case { heading, line, expected: Vec::new() }),
        }
    }
    assert!(!cases.is_empty());
    cases
}
