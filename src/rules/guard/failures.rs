//! From Guard's report on a rule to findings.

use cloudformation_guard_lang::UnResolved;
use cloudformation_guard_lang::eval_context::{
    BinaryCheck, ClauseReport, GuardClauseReport, UnaryCheck, ValueComparisons,
};
use foldhash::HashMap;

use super::input;
use crate::document::{Node, NodeId, ValueKind};
use crate::finding::{Finding, SecretValues};
use crate::wording::{printable, shortened};

const LONGEST_TEXT: usize = 500;

/// A value that fails a clause. It holds nothing of Guard's, so it can leave Guard's thread.
#[derive(Default)]
pub(super) struct Failure {
    rule: String,
    /// `None` for the whole document.
    node: Option<NodeId>,
    /// The field that the clause looks for in the node, in vain.
    missing: Option<String>,
    complaint: String,
    /// The complaint is one of Guard's own errors.
    may_quote_values: bool,
    /// What the rule says between `<<` and `>>`.
    message: Option<String>,
}

/// One failure for each place, since `exists` and a comparison often fail together.
pub(super) fn of(rule: &str, reports: &[ClauseReport<'_>]) -> Vec<Failure> {
    let (mut failures, mut indices) = (Vec::<Failure>::new(), HashMap::default());
    for failure in reports.iter().flat_map(leaves) {
        let index = *indices.entry((failure.node, failure.missing.clone())).or_insert(failures.len());
        match failures.get_mut(index) {
            Some(first) => first.message = first.message.take().or(failure.message),
            None => failures.push(Failure { rule: rule.to_owned(), ..failure }),
        }
    }
    if failures.is_empty() {
        failures.push(Failure { rule: rule.to_owned(), complaint: "this rule fails".to_owned(), ..Failure::default() });
    }
    failures
}

fn leaves(report: &ClauseReport<'_>) -> Vec<Failure> {
    let (clause, messages, unresolved) = match report {
        ClauseReport::Rule(rule) => {
            let inherit = |it: Failure| Failure { message: rule.messages.custom_message.clone().or(it.message), ..it };
            return rule.checks.iter().flat_map(leaves).map(inherit).collect();
        }
        ClauseReport::Disjunctions(alternatives) => return first_alternative(&alternatives.checks),
        ClauseReport::Block(block) => (&block.context, &block.messages, block.unresolved.as_ref()),
        ClauseReport::Clause(GuardClauseReport::Unary(it)) => (
            &it.context,
            &it.messages,
            if let UnaryCheck::UnResolved(gap) = &it.check { Some(&gap.value) } else { None },
        ),
        ClauseReport::Clause(GuardClauseReport::Binary(it)) => (
            &it.context,
            &it.messages,
            if let BinaryCheck::UnResolved(gap) = &it.check { Some(&gap.value) } else { None },
        ),
    };
    let complaint = match (report, unresolved) {
        (ClauseReport::Block(_), Some(gap)) => format!("`{}` is required", one_line(&gap.remaining_query)),
        _ => format!("`{}` does not hold", one_line(clause)),
    };
    vec![Failure {
        node: report.value_from().and_then(|value| input::node_of(&value)),
        missing: unresolved.and_then(missing_field),
        complaint,
        message: messages.custom_message.clone().filter(|message| !message.trim().is_empty()),
        ..Failure::default()
    }]
}

/// When every alternative fails, the first gives the places, and any may give the message.
fn first_alternative(reports: &[ClauseReport<'_>]) -> Vec<Failure> {
    let mut all: Vec<_> = reports.iter().flat_map(leaves).collect();
    let message = all.iter().find_map(|failure| failure.message.clone());
    let first = all.first().map(|failure| failure.complaint.clone()).unwrap_or_default();
    all.retain(|failure| failure.complaint == first);
    let reword = |it: Failure| Failure {
        message: message.clone(),
        complaint: format!("{first}, nor does any alternative"),
        ..it
    };
    all.into_iter().map(reword).collect()
}

fn missing_field(gap: &UnResolved) -> Option<String> {
    let name = gap.remaining_query.split(['.', '[']).next()?;
    (name.starts_with(char::is_alphanumeric) && gap.traversed_to.is_map()).then(|| name.to_owned())
}

fn one_line(text: &str) -> String {
    printable(&shortened(&text.split_whitespace().collect::<Vec<_>>().join(" "), LONGEST_TEXT)).into_owned()
}

impl Failure {
    /// That a rule could not be evaluated.
    pub fn to_run(rule: &str, reason: &str) -> Self {
        let complaint = format!("this rule cannot be applied: {reason}");
        Self { rule: rule.to_owned(), complaint, may_quote_values: true, ..Self::default() }
    }

    /// `None` if it is about a placeholder or a ciphertext, which passes every rule.
    pub fn into_finding(self, root: Node<'_>) -> Option<Finding> {
        let node = self.node.filter(|id| root.ids().contains(id)).map_or(root, |id| root.tree().node(id));
        let complaint =
            if self.may_quote_values { SecretValues::of(root).hide_in(&self.complaint) } else { self.complaint };
        // AWS's registry of rules words each message as "Violation: … Fix: …".
        let text = self.message.unwrap_or(complaint);
        let (message, help) = text.split_once("Fix:").map_or((&*text, None), |(message, help)| (message, Some(help)));
        let message = one_line(message.split_once("Violation:").map_or(message, |(_, violation)| violation));
        let finding = Finding { help: help.map(one_line), ..Finding::error(self.rule, message) };
        (node.kind() != ValueKind::Unknown).then(|| match self.missing {
            Some(name) => finding.at_missing(node, &name),
            None => finding.at(node),
        })
    }
}
