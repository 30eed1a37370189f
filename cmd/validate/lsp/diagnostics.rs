//! Telling the client of findings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kube_validate::{Finding, Related, Severity, absolute_path};
use lsp_server::Notification;
use serde_json::{Value, json};

use super::documents::Documents;
use super::projects::Findings;
use super::text::Text;
use super::wire;

const MOST_FOR_A_FILE: usize = 1000;
const MOST_TARGETS: usize = 3;

/// What the client has been told.
#[derive(Default)]
pub(super) struct Published {
    findings: Findings,
    /// Those of the open files.
    versions: BTreeMap<PathBuf, Option<i64>>,
    failures: Vec<String>,
}

impl Published {
    pub fn of(&self, file: &Path) -> &[Finding] {
        self.findings.get(file).map_or(&[], Vec::as_slice)
    }

    /// Sends what has changed. An open file gets an answer for each new version.
    pub fn replace(&mut self, mut findings: Findings, failures: Vec<String>, documents: &Documents) {
        for failure in failures.iter().filter(|failure| !self.failures.contains(failure)) {
            let message = json!({"type": 1, "message": format!("validate: {failure}")});
            wire::send(Notification::new("window/showMessage".into(), message));
        }
        for file in documents.paths().chain(self.findings.keys().map(PathBuf::as_path)) {
            findings.entry(file.to_owned()).or_default();
        }
        findings.values_mut().for_each(|own| own.truncate(MOST_FOR_A_FILE));
        let versions: BTreeMap<_, _> =
            documents.paths().map(|file| (file.to_owned(), documents.version(file))).collect();
        for (file, own) in &findings {
            if own != self.of(file) || versions.get(file) != self.versions.get(file) {
                let text = documents.text(file);
                let all: Vec<_> = own.iter().map(|it| diagnostic(it, &text, documents)).collect();
                let mut params = json!({"uri": documents.uri(file), "diagnostics": all});
                documents.version(file).into_iter().for_each(|version| params["version"] = version.into());
                wire::send(Notification::new("textDocument/publishDiagnostics".into(), params));
            }
        }
        findings.retain(|file, own| !own.is_empty() || documents.is_open(file));
        *self = Self { findings, versions, failures };
    }
}

/// `text` is that of the finding's file.
pub(super) fn diagnostic(finding: &Finding, text: &Text, documents: &Documents) -> Value {
    let targets: Vec<_> = finding.targets().collect();
    let more = if targets.len() > MOST_TARGETS { ", …" } else { "" };
    let deployed = format!("deployed by {}{more}", targets[..targets.len().min(MOST_TARGETS)].join(", "));
    let lines = [Some(finding.message()), finding.help(), (!targets.is_empty()).then_some(&deployed)];
    let related = |other: &Related| {
        let file = absolute_path(other.file().or(finding.file())?);
        let range = documents.text(&file).range(other.position(), other.end());
        Some(json!({"location": {"uri": documents.uri(&file), "range": range}, "message": other.label()}))
    };
    json!({
        "range": text.range(finding.position(), finding.end()),
        "severity": if finding.severity() == Severity::Error { 1 } else { 2 },
        "code": finding.rule(),
        "source": "validate",
        "message": lines.into_iter().flatten().collect::<Vec<_>>().join("\n"),
        "relatedInformation": finding.related().iter().filter_map(related).collect::<Vec<_>>(),
    })
}
