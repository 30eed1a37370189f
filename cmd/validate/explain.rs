//! `validate explain`.

use kube_validate::{OwnRule, Rule};

use crate::Failure;
use crate::arguments::{Arguments, Request};
use crate::check::with_workspace;

const WIDTH: usize = 100;

/// The docs of one rule, or the list of all.
pub(crate) fn explain(id: Option<String>, arguments: Arguments) -> Result<String, Failure> {
    let Some(id) = id else { return Ok(list()) };
    match Rule::named(&id) {
        Ok(rule) => Ok(show(rule)),
        Err(unknown) => Ok(own_rule(&id, &arguments.request()?)?.as_ref().map(show_own).ok_or(unknown)?),
    }
}

fn own_rule(id: &str, request: &Request) -> Result<Option<OwnRule>, Failure> {
    with_workspace(request, |mut workspace| Ok(workspace.own_rules(".").into_iter().find(|rule| rule.id == id)))
}

fn show_own(OwnRule { id, severity, description, .. }: &OwnRule) -> String {
    let lines = description.as_deref().unwrap_or("It has no description.").trim().lines();
    let text: String = lines.map(|line| wrap(&kube_validate::for_log(line)) + "\n").collect();
    format!("{id} ({severity}, one of your own)\n\n{text}")
}

fn list() -> String {
    let rules = Rule::all();
    let width = rules.iter().map(|rule| rule.id().len()).max().unwrap_or_default();
    rules
        .iter()
        .map(|rule| format!("{:width$}  {:7}  {}\n", rule.id(), rule.severity().to_string(), rule.summary()))
        .collect()
}

fn show(rule: &Rule) -> String {
    let (id, severity, ruleset, docs) = (rule.id(), rule.severity(), rule.ruleset(), wrap(&rule.docs()));
    let example: String = rule.example().lines().map(|line| format!("    {line}\n")).collect();
    format!("{id} ({severity}, since ruleset {ruleset})\n\n{docs}\n\nThis breaks the rule:\n\n{example}")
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
