//! Every object with its findings, for programs.

use std::io::{self, Write};

use serde::Serialize;

use crate::engine::Run;
use crate::validator::{Entry, Reported, Status};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Resource<'a> {
    file: &'a str,
    line: u32,
    api_version: Option<&'a str>,
    kind: Option<&'a str>,
    name: Option<&'a str>,
    namespace: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    helm_template: Option<&'a str>,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    skip_reason: Option<&'static str>,
    findings: Vec<Finding<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Finding<'a> {
    rule: &'a str,
    severity: &'static str,
    path: String,
    line: u32,
    column: u32,
    message: &'a str,
    help: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    related: Option<Related<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    kubernetes_versions: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    acknowledged: Option<&'a str>,
}

#[derive(Serialize)]
struct Related<'a> {
    line: u32,
    column: u32,
    message: &'a str,
}

pub(super) fn write(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(b"{\"version\":1,\"resources\":")?;
    write_array(run.entries.iter().map(|entry| resource(run, entry)), out)?;
    if !run.failures.is_empty() {
        write!(out, ",\"failures\":{}", serde_json::to_string(&run.failures)?)?;
    }
    writeln!(out, ",\"summary\":{}}}", serde_json::to_string(&run.summary())?)
}

/// An item on each line, and one at a time, so that a long report takes no more memory than a short one.
pub(super) fn write_array(items: impl Iterator<Item = impl Serialize>, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(b"[")?;
    let mut line = Vec::new();
    for (index, item) in items.enumerate() {
        line.clear();
        line.extend_from_slice(if index == 0 { b"\n" } else { b",\n" });
        serde_json::to_writer(&mut line, &item)?;
        out.write_all(&line)?;
    }
    out.write_all(b"\n]")
}

fn resource<'a>(run: &'a Run, entry: &'a Entry) -> Resource<'a> {
    let status = entry.status();
    Resource {
        file: run.file_of(entry),
        line: entry.line,
        api_version: entry.label.api_version(),
        kind: entry.label.kind(),
        name: entry.label.name(),
        namespace: entry.label.namespace(),
        helm_template: entry.template.as_deref(),
        status: status.as_str(),
        skip_reason: entry.skip.filter(|_| status == Status::Skipped).map(|skip| skip.reason()),
        findings: entry.findings.iter().map(finding).collect(),
    }
}

fn finding(Reported { finding, versions, .. }: &Reported) -> Finding<'_> {
    Finding {
        rule: &finding.rule,
        severity: finding.severity.as_str(),
        path: finding.path.to_string(),
        line: finding.region.start.line,
        column: finding.region.start.column,
        message: &finding.message,
        help: finding.help(),
        related: finding.related.as_ref().map(|related| Related {
            line: related.region.start.line,
            column: related.region.start.column,
            message: &related.label,
        }),
        kubernetes_versions: versions.iter().map(ToString::to_string).collect(),
        acknowledged: finding.acknowledgement.as_deref(),
    }
}
