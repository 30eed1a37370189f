//! `validate explain`.

use crate::finding::Rule;
use crate::validator::catalogue;
use crate::wording::{did_you_mean, quote};

const WIDTH: usize = 100;

/// The docs of one rule, or the list of all.
pub(super) fn explain(id: Option<&str>) -> Result<String, String> {
    let Some(id) = id else { return Ok(list()) };
    catalogue::find(id).map(show).ok_or_else(|| {
        let help = did_you_mean(id, catalogue::all().map(|rule| rule.id));
        format!("there is no rule {}; {}", quote(id), help.as_deref().unwrap_or("`validate explain` lists the rules"))
    })
}

fn list() -> String {
    let rules = catalogue::sorted();
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or_default();
    rules
        .iter()
        .map(|rule| format!("{:width$}  {:7}  {}\n", rule.id, rule.severity.to_string(), rule.summary()))
        .collect()
}

fn show(rule: &Rule) -> String {
    let Rule { id, severity, ruleset, .. } = rule;
    let example: String = rule.example.lines().map(|line| format!("    {line}\n")).collect();
    format!(
        "{id} ({severity}, since ruleset {ruleset})\n\n{}\n\nThis breaks the rule:\n\n{example}",
        wrap(&rule.docs())
    )
}

fn wrap(paragraph: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => line.extend([" ", word]),
            _ => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}
