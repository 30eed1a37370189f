//! Checks a folder with one file replaced from memory and a schema of our own for one kind, and prints SARIF.

use kube_validate::{Finding, Format, Input, Options, Overlay, Schema, Style, Workspace};

/// A Widget has a size from 1 to 10.
struct WidgetSchema;

impl Schema for WidgetSchema {
    fn check(&self, input: &Input<'_>, findings: &mut Vec<Finding>) {
        for widget in input.documents() {
            let size = widget.get("spec").and_then(|spec| spec.get("size"));
            if !size.and_then(|size| size.as_i64()).is_some_and(|size| (1..=10).contains(&size)) {
                findings
                    .push(Finding::error("widget-size", "the size must be from 1 to 10").at(size.unwrap_or(widget)));
            }
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let buffers = Overlay::default();
    buffers.insert(
        "examples/manifests/widget.yaml",
        "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: large}\nspec: {size: 99}\n",
    );

    let mut options = Options::default();
    options.kubernetes_version = vec!["1.33-1.34".parse()?];
    let mut workspace = Workspace::builder()
        .options(options)
        .files(buffers.clone())
        .schema("example.com/Widget".parse()?, WidgetSchema)
        .build()?;

    let report = workspace.check(["examples/manifests"]);
    report.write(Format::Sarif, Style::default(), &mut std::io::stdout())?;
    assert_eq!(report.findings().map(Finding::rule).collect::<Vec<_>>(), ["widget-size"]);

    // Without the buffer, the file on the disk counts again. Only that one is checked anew.
    buffers.remove("examples/manifests/widget.yaml");
    assert!(workspace.check(["examples/manifests"]).has_passed());
    Ok(())
}
