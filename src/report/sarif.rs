//! SARIF 2.1.0, for code scanning.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::Row;
use super::fingerprint::Fingerprints;
use super::json::write_array;
use crate::engine::Run;
use crate::finding::Region;
use crate::validator::catalogue;

pub(super) fn write(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let rows = Row::all(run);
    let mut rules: Vec<_> = rows.iter().map(|row| row.finding.rule()).collect();
    rules.sort_unstable();
    rules.dedup();
    let failures: Vec<_> =
        run.failures.iter().map(|text| json!({"level": "error", "message": message(text)})).collect();
    let tool = json!({"driver": {
        "name": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.iter().map(|id| rule(run, id)).collect::<Vec<_>>(),
    }});
    let invocation = json!({"executionSuccessful": failures.is_empty(), "toolExecutionNotifications": failures});
    writeln!(out, r#"{{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{{"#)?;
    write!(out, r#""tool":{tool},"invocations":[{invocation}],"columnKind":"unicodeCodePoints","results":"#)?;
    let mut fingerprints = Fingerprints::default();
    write_array(rows.iter().map(|row| result(row, &rules, fingerprints.next(row))), out)?;
    writeln!(out, "}}]}}")
}

fn rule(run: &Run, id: &str) -> Value {
    let Some(rule) = catalogue::find(id) else {
        let description = run.own_rules.iter().find(|(own, _)| own == id).map(|(_, text)| text.as_str());
        return json!({"id": id, "shortDescription": {"text": description.unwrap_or("A rule of this repository's own.")}});
    };
    json!({
        "id": id,
        "shortDescription": {"text": rule.summary()},
        "fullDescription": {"text": rule.docs()},
        "help": {
            "text": format!("{}\n\nThis breaks the rule:\n\n{}", rule.docs(), rule.example),
            "markdown": format!("{}\n\nThis breaks the rule:\n\n```yaml\n{}\n```", rule.docs(), rule.example.trim_end()),
        },
        "defaultConfiguration": {"level": rule.severity.as_str()},
    })
}

fn result(row: &Row<'_>, rules: &[&str], fingerprint: String) -> Value {
    let finding = row.finding;
    let mut result = json!({
        "ruleId": finding.rule,
        "ruleIndex": rules.partition_point(|id| *id < finding.rule()),
        "level": finding.severity.as_str(),
        "message": message(&row.sentence()),
        "locations": [{
            "physicalLocation": location(row, finding.region),
            "logicalLocations": [{"name": row.entry.label.to_string(), "kind": "resource"}],
        }],
        "partialFingerprints": {"kubeValidate/v1": fingerprint},
    });
    if let Some(related) = &finding.related {
        result["relatedLocations"] =
            json!([{"id": 1, "physicalLocation": location(row, related.region), "message": message(&related.label)}]);
    }
    if let Some(reason) = &finding.acknowledgement {
        let kind = if row.reported.is_exempted { "external" } else { "inSource" };
        result["suppressions"] = json!([{"kind": kind, "status": "accepted", "justification": reason}]);
    }
    result
}

/// SARIF reads `[text](target)` in a message as a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "\\](")})
}

fn location(row: &Row<'_>, Region { start, end }: Region) -> Value {
    json!({
        "artifactLocation": {"uri": uri(&row.portable_file())},
        "region": {"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column},
    })
}

fn uri(file: &str) -> String {
    let encode = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let path: String = file.bytes().map(encode).collect();
    if std::path::Path::new(file).is_absolute() { format!("file:///{}", path.trim_start_matches('/')) } else { path }
}
