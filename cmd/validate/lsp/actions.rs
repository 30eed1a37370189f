//! Quick fixes, "fix all", and acknowledging a finding.

use std::path::Path;

use kube_validate::{Finding, Fix, FixedFile, Rule, Safety, absolute_path};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Server;
use super::diagnostics::diagnostic;
use super::documents::{Named, as_shown, path_of};
use super::text::{Place, Range, Text};

pub(super) const FIX_ALL: &str = "source.fixAll.validate";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Asked {
    text_document: Named,
    range: Range,
    #[serde(default)]
    context: Context,
}

#[derive(Default, Deserialize)]
struct Context {
    only: Option<Vec<String>>,
}

impl Server {
    pub(super) fn actions(&mut self, Asked { text_document, range, context }: Asked) -> Option<Vec<Value>> {
        let (file, mut actions) = (path_of(&text_document.uri), Vec::new());
        let wants = |kind: &str| context.only.as_ref().is_none_or(|only| only.iter().any(|it| kind.starts_with(it)));
        let (text, findings) = (self.documents.text(&file), self.published.of(&file));
        for finding in findings.iter().filter(|_| wants("quickfix")) {
            let own = text.range(finding.position(), finding.end());
            if own.start.line <= range.end.line && range.start.line <= own.end.line {
                let repair = finding.fix().and_then(|fix| self.repair(fix));
                for mut action in repair.into_iter().chain(self.acknowledgement(finding, &file, &text)) {
                    action["kind"] = "quickfix".into();
                    action["diagnostics"] = json!([diagnostic(finding, &text, &self.documents)]);
                    actions.push(action);
                }
            }
        }
        if wants(FIX_ALL) && findings.iter().filter_map(Finding::fix).any(|fix| fix.safety() == Safety::Safe) {
            let action = json!({"title": "Apply all safe fixes", "kind": FIX_ALL, "data": text_document.uri});
            // It takes whole checks, and some editors ask at each move of the cursor.
            let can_wait = self.client_has("/textDocument/codeAction/resolveSupport").is_some();
            actions.push(if can_wait { action } else { self.resolve_action(action) });
        }
        Some(actions)
    }

    pub(super) fn resolve_action(&mut self, mut action: Value) -> Value {
        let file = action["data"].as_str().map(path_of).filter(|_| action["kind"] == FIX_ALL);
        let Some((workspace, file)) = file.and_then(|file| Some((self.projects.workspace_of(&file)?, file))) else {
            return action;
        };
        let edits_of = |fixed: &FixedFile| {
            let (file, new) = (absolute_path(fixed.path()), str::from_utf8(fixed.bytes()).ok()?);
            let new = if self.documents.is_open(&file) { new.to_owned() } else { as_shown(new.as_bytes()) };
            Some((self.documents.uri(&file), changed_lines(&self.documents.text(&file), &new)))
        };
        let changes: Map<_, _> = workspace.fix([file], Safety::Safe).files.iter().filter_map(edits_of).collect();
        action["edit"] = json!({"changes": changes});
        action
    }

    fn repair(&self, fix: &Fix) -> Option<Value> {
        let file = absolute_path(fix.edits().first()?.file()?);
        let text = self.documents.text(&file);
        let edits =
            fix.edits().iter().map(|it| json!({"range": text.range(it.start(), it.end()), "newText": it.text()}));
        let changes = json!({self.documents.uri(&file): edits.collect::<Value>()});
        Some(json!({"title": fix.title(), "isPreferred": fix.safety() == Safety::Safe, "edit": {"changes": changes}}))
    }

    fn acknowledgement(&self, finding: &Finding, file: &Path, text: &Text) -> Option<Value> {
        let takes_comments = file.extension().is_none_or(|extension| extension != "json");
        (takes_comments && Rule::named(finding.rule()).map_or(true, Rule::can_be_acknowledged)).then_some(())?;
        let start = Place { character: 0, ..text.range(finding.position(), finding.end()).start };
        let (line, rule) = (text.line(start.line), finding.rule());
        let indent = &line[..line.len() - line.trim_start_matches(' ').len()];
        let end = if text.content.contains("\r\n") { "\r\n" } else { "\n" };
        let comment = format!("{indent}# validate: ignore {rule} -- TODO: say why{end}");
        let changes = json!({self.documents.uri(file): [{"range": Range { start, end: start }, "newText": comment}]});
        Some(json!({"title": format!("Acknowledge this {rule}"), "edit": {"changes": changes}}))
    }
}

/// Small edits leave the editor's marks and folds where they are.
fn changed_lines(old: &Text, new: &str) -> Value {
    let [old_lines, new_lines] = [&old.content, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let place = |line: usize| old.place(old_lines[..line].iter().map(|line| line.len()).sum());
    let changes = similar::capture_diff_slices(similar::Algorithm::Myers, &old_lines, &new_lines);
    let edits = changes.iter().filter(|change| change.tag() != similar::DiffTag::Equal).map(|change| {
        let range = Range { start: place(change.old_range().start), end: place(change.old_range().end) };
        json!({"range": range, "newText": new_lines[change.new_range()].concat()})
    });
    edits.collect()
}
