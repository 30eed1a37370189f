//! The library's `Workspace`, used as an embedder would.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use kube_validate::*;
use serde_json::json;

use crate::samples::{DEPLOYMENT, misspelt};

/// Counts the objects that it is asked about.
struct Counter(Arc<AtomicUsize>);

impl Schema for Counter {
    fn check(&self, _: &Input<'_>, _: &mut Vec<Finding>) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

fn root() -> PathBuf {
    std::env::temp_dir().join("only-in-memory")
}

fn json_of(report: &Report) -> String {
    let mut out = Vec::new();
    report.write(Format::Json, Style::default(), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn a_second_run_redoes_only_what_changed_and_agrees_with_a_first() {
    let (files, checked) = (Overlay::default(), Arc::new(AtomicUsize::new(0)));
    let widget = |name| format!("apiVersion: example.com/v1\nkind: Widget\nmetadata: {{name: {name}}}\n");
    for name in ["a", "b"] {
        files.insert(root().join(name).join("kustomization.yaml"), "resources: [widget.yaml]\n");
        files.insert(root().join(name).join("widget.yaml"), widget(name));
    }
    files.insert(root().join("loose.yaml"), widget("c"));
    let build = |checked| {
        Workspace::builder().files(files.clone()).schema("Widget".parse().unwrap(), Counter(checked)).build().unwrap()
    };
    let mut workspace = build(Arc::clone(&checked));
    let mut checks_after = |file: &str, content: &str| {
        files.insert(root().join(file), content);
        assert_eq!(json_of(&workspace.check([root()])), json_of(&build(Arc::default()).check_once([root()])));
        checked.swap(0, Ordering::Relaxed)
    };
    assert_eq!(checks_after("web.yaml", &misspelt()), 3);
    assert_eq!(checks_after("web.yaml", DEPLOYMENT), 0);
    assert_eq!(checks_after("a/widget.yaml", &widget("d")), 1);
    assert_eq!(checks_after("loose.yaml", &widget("e")), 1);
    assert_eq!(checks_after("b/kustomization.yaml", "resources: [absent.yaml]\n"), 1);
}

#[test]
fn the_use_of_an_acknowledgement_does_not_leak_into_the_next_run() {
    let (files, mut options) = (Overlay::default(), Options::default());
    options.acknowledge.push(Acknowledgement::new("unknown-field", "our fork reads it"));
    let mut workspace = Workspace::builder().options(options).files(files.clone()).build().unwrap();
    let mut summary_of = |content: &str| {
        files.insert(root().join("web.yaml"), content);
        let Summary { acknowledged, warnings, .. } = workspace.check([root()]).summary();
        (acknowledged, warnings)
    };
    assert_eq!(summary_of(&misspelt()), (1, 0));
    assert_eq!(summary_of(DEPLOYMENT), (0, 1));
}

#[test]
fn any_serializable_object_is_checked_and_findings_serialize() {
    let object =
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"on": "yes", "port": 80}});
    let report = Workspace::builder().build().unwrap().check(Inputs::new().object("map", &object).unwrap());
    let findings = serde_json::to_value(report.findings().collect::<Vec<_>>()).unwrap();
    let [finding] = &findings.as_array().unwrap()[..] else { panic!("{findings}") };
    assert_eq!([&finding["rule"], &finding["path"], &finding["file"]], ["wrong-type", "data.port", "map"]);
}

#[test]
fn a_schema_of_your_own_comes_before_the_bundled_one() {
    let validator = Validator::builder().schema("apps/Deployment".parse().unwrap(), NullSchema).build();
    assert!(validator.validate_bytes(misspelt().as_bytes()).is_ok());
    assert!(validator.validate_bytes(b"{apiVersion: v1, kind: Namespace, metadata: {name: Shop}}").is_err());
}
