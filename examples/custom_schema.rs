//! A schema of a few lines, joined to the built-in validator.
//!
//! Run it with `cargo run --example custom_schema`.

use kube_validate::{ConjunctiveSchema, Finding, Input, Schema, Validator};

/// Every object must say which team owns it.
struct HasTeam;

impl Schema for HasTeam {
    fn check(&self, input: &Input<'_>, findings: &mut Vec<Finding>) {
        for metadata in input.documents().filter_map(|object| object.get("metadata")) {
            if metadata.get("labels").and_then(|labels| labels.get("team")).is_none() {
                findings.push(Finding::error("has-team", "the label `team` is required").at(metadata));
            }
        }
    }
}

const MANIFEST: &str = "
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  debug: no
";

fn main() {
    let schema = ConjunctiveSchema::new().with(Validator::builder().build()).with(HasTeam);
    let findings = schema.findings(MANIFEST.as_bytes());
    for finding in &findings {
        println!("{finding} [{}]", finding.rule());
    }
    assert_eq!(findings.iter().map(Finding::rule).collect::<Vec<_>>(), ["has-team", "wrong-type"]);
}
