//! Every object with its findings, for programs.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;

use super::Report;
use crate::deploy::Unchecked;
use crate::validator::{Entry, Status};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Resource<'a, F> {
    file: Cow<'a, str>,
    line: u32,
    api_version: Option<&'a str>,
    kind: Option<&'a str>,
    name: Option<&'a str>,
    namespace: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    helm_template: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    construct_path: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    targets: Vec<&'a str>,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    skip_reason: Option<&'static str>,
    findings: Vec<F>,
}

#[derive(Serialize)]
struct LeftOut<'a> {
    what: &'a str,
    reason: &'a str,
    file: Cow<'a, str>,
    line: usize,
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(b"{\"version\":1,\"resources\":")?;
    write_array(report.entries.iter().map(resource), out)?;
    if !report.unchecked.is_empty() {
        out.write_all(b",\"unchecked\":")?;
        write_array(report.unchecked.iter().map(left_out), out)?;
    }
    if !report.failures.is_empty() {
        write!(out, ",\"failures\":{}", serde_json::to_string(&report.failures)?)?;
    }
    writeln!(out, ",\"summary\":{}}}", serde_json::to_string(&report.summary())?)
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

fn resource(entry: &Entry) -> impl Serialize {
    let status = entry.status();
    Resource {
        file: entry.file().to_string_lossy(),
        line: entry.line,
        api_version: entry.api_version(),
        kind: entry.kind(),
        name: entry.name(),
        namespace: entry.namespace(),
        helm_template: entry.template.as_deref(),
        construct_path: entry.construct_path(),
        targets: entry.targets().collect(),
        status: status.as_str(),
        skip_reason: entry.skip.filter(|_| status == Status::Skipped).map(|skip| skip.reason()),
        findings: entry.findings().map(|finding| finding.record_in(&entry.file)).collect(),
    }
}

fn left_out(unchecked: &Unchecked) -> LeftOut<'_> {
    let (what, reason, file, line) = (unchecked.what(), unchecked.reason(), unchecked.file(), unchecked.line());
    LeftOut { what, reason, file: file.to_string_lossy(), line }
}
