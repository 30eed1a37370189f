//! SARIF 2.1.0, for code scanning.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::fingerprint::Fingerprints;
use super::json::write_array;
use super::{Report, Row};
use crate::finding::{Edit, Region};
use crate::validator::catalogue;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let rows = Row::all(report);
    let mut rules: Vec<_> = rows.iter().map(|row| row.finding.rule()).collect();
    rules.sort_unstable();
    rules.dedup();
    let failures: Vec<_> =
        report.failures.iter().map(|text| json!({"level": "error", "message": message(text)})).collect();
    let tool = json!({"driver": {
        "name": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.iter().map(|id| rule(report, id)).collect::<Vec<_>>(),
    }});
    let invocation = json!({"executionSuccessful": failures.is_empty(), "toolExecutionNotifications": failures});
    writeln!(out, r#"{{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{{"#)?;
    write!(out, r#""tool":{tool},"invocations":[{invocation}],"columnKind":"unicodeCodePoints","results":"#)?;
    let mut fingerprints = Fingerprints::default();
    write_array(rows.iter().map(|row| result(row, &rules, fingerprints.next(row))), out)?;
    writeln!(out, "}}]}}")
}

fn rule(report: &Report, id: &str) -> Value {
    let Some(rule) = catalogue::find(id) else {
        let description = report.own_rules.iter().find(|own| own.id == *id).and_then(|own| own.text.as_deref());
        let description = description.filter(|text| !text.is_empty());
        let text = json!({"text": description.unwrap_or("A rule of this repository's own.")});
        // GitHub requires all three.
        return json!({"id": id, "shortDescription": text, "fullDescription": text, "help": text});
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
            "physicalLocation": location(row, &finding.region),
            "logicalLocations": [{"name": row.entry.label.to_string(), "kind": "resource"}],
        }],
        "partialFingerprints": {"kubeValidate/v1": fingerprint},
    });
    if !finding.related.is_empty() {
        let related = (1..).zip(&finding.related).map(|(id, related): (u32, _)| {
            json!({"id": id, "physicalLocation": location(row, &related.region), "message": message(&related.label)})
        });
        result["relatedLocations"] = related.collect();
    }
    if let Some(fix) = finding.fix().filter(|fix| !fix.holds_secret()) {
        let places: Vec<_> = fix.edits.iter().map(|edit| location(row, &edit.region)).collect();
        let replace = |(edit, place): (&Edit, &Value)| json!({"deletedRegion": place["region"], "insertedContent": {"text": edit.text}});
        let replacements: Vec<_> = fix.edits.iter().zip(&places).map(replace).collect();
        result["fixes"] = json!([{
            "description": message(&fix.title),
            "artifactChanges": [{"artifactLocation": places[0]["artifactLocation"], "replacements": replacements}],
            "properties": {"safety": fix.safety.as_str()},
        }]);
    }
    if let Some(reason) = &finding.acknowledgement {
        let kind = if row.reported.is_exempted { "external" } else { "inSource" };
        // GitHub does not read `suppressions`.
        result["level"] = json!("none");
        result["suppressions"] = json!([{"kind": kind, "status": "accepted", "justification": reason}]);
    }
    result
}

/// SARIF reads `[text](target)` in a message as a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "\\](")})
}

fn location(row: &Row<'_>, Region { file, start, end }: &Region) -> Value {
    let file = if file.path().is_some() { file } else { &row.entry.file };
    json!({
        "artifactLocation": {"uri": uri(&super::portable(file))},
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
