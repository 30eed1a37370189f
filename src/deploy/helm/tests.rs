//! What needs no helm. Where a test has output, it is what helm prints for that chart.

use super::chart::LoadedChart;
use super::complaint::{Complaint, Stage};
use super::place::Placer;
use super::unknown::Unknowns;
use super::*;
use crate::document::{FileName, Value, ValueKind};
use crate::source::Repository;

const METADATA: &str = "//- web/Chart.yaml\napiVersion: v2\nname: web\nversion: 1.0.0\n";

fn layer(text: &str) -> Value {
    values::parse(&FileName::new("release.yaml"), text.as_bytes()).unwrap()
}

fn json(value: &Value) -> serde_json::Value {
    value.to_tree().root().to_json()
}

fn loaded(fixture: &str) -> Result<LoadedChart, String> {
    let (repository, _) = Repository::of_fixture(&format!("{METADATA}{fixture}"));
    let chart = chart::load(&repository.reader(), &Pulled::default(), &repository.root().join("web"));
    chart.map_err(|error| shown(&error.into_finding("web", layer("").origin())))
}

fn shown(finding: &Finding) -> String {
    format!("{}:{} {}", finding.region.file, finding.position().line(), finding.message).replace('\\', "/")
}

fn printed(chart: &LoadedChart, given: &Value, unknowns: &Unknowns, text: &str) -> output::Output {
    let (values, release_at) = (values::coalesce(chart, given).0, values::start_of(&FileName::new("declaration")));
    let manifests = format!("---\n# Source: web/templates/all.yaml\n{text}");
    output::read(&manifests, chart, &mut Placer::new(chart, &values, unknowns, &release_at), &release_at)
}

/// Each `PATH FILE:LINE` says where a finding about that node stands. A path that ends in `:` means the key.
#[track_caller]
fn assert_places(fixture: &str, given: &str, text: &str, places: &[&str]) {
    let objects = printed(&loaded(fixture).unwrap(), &layer(given), &Unknowns::default(), text).objects;
    let trees = Vec::from_iter(objects.iter().map(Value::to_tree));
    let place = |wanted: &&str| {
        let path = wanted.split(' ').next().unwrap();
        let mut nodes = trees.iter().flat_map(|tree| tree.root().descendants());
        let node = nodes.find(|node| !node.is_key() && node.path().to_string() == path.trim_end_matches(':')).unwrap();
        let finding = Finding::error("", "").at(if path.ends_with(':') { node.key().unwrap() } else { node });
        format!("{path} {}", shown(&finding).trim_end().rsplit('/').next().unwrap())
    };
    assert_eq!(Vec::from_iter(places.iter().map(place)), places);
}

#[test]
fn a_node_stands_in_the_template_or_in_the_values_that_gave_it() {
    let chart = "//- web/values.yaml\nreplicas: 80\nservice:\n  port: 80\n  flag: 'true'\n//- web/templates/all.yaml
spec:
  {{- /* type: {{ Old }} */}}
  {{- if .Values.exposed }}
  type: NodePort
  {{- else }}
  type: ClusterIP # inside only
  {{- end }}
  port: {{ .Values.service.port }}
  flag: {{ .Values.service.flag }}
  name: {{ .Values.name | quote }}
  mixed: {{ .Values.name }}-{{ randAlpha 5 }}
  probe:
    {{- toYaml .Values.liveness | nindent 4 }}
";
    let text = "spec:\n  type: ClusterIP\n  port: 80\n  flag: true\n  name: \"a\"\n  mixed: a-XkQpz\n  probe:\n    htp: {port: 80}\n";
    let places = [
        "spec.type all.yaml:6",
        "spec.port values.yaml:3",
        "spec.port: all.yaml:8",
        "spec.flag all.yaml:9",
        "spec.name release.yaml:1",
        "spec.mixed all.yaml:11",
        "spec.probe release.yaml:3",
        "spec.probe: all.yaml:12",
        "spec.probe.htp: release.yaml:3",
        "spec.probe.htp.port release.yaml:4",
    ];
    for chart in [chart.to_owned(), chart.replace('\n', "\r\n")] {
        assert_places(&chart, "name: a\nliveness:\n  htp:\n    port: 80\n", text, &places);
    }
}

#[test]
fn loops_and_definitions_are_followed() {
    let chart = "//- web/templates/_helpers.tpl
{{- define \"labels\" -}}
app: web
{{- end }}
//- web/templates/all.yaml
kind: First
labels: {{- include \"labels\" . | nindent 2 }}
---
kind: Second
env:
- name: FIXED
  value: 1
{{- range $name, $value := .Values.env }}
- name: {{ $name }}
  value: {{ $value }}
{{- end }}
{{- with .Values.more }}
{{ toYaml . }}
{{- end }}
";
    let text = "kind: First\nlabels:\n  app: web\n---\nkind: Second\nenv:\n- name: FIXED\n  value: 1\n\
        - name: A\n  value: 1\n- name: B\n  value: 1\n- name: C\n  valeu: 1\n";
    let places = [
        "labels.app _helpers.tpl:2",
        "env[0].value all.yaml:7",
        "env[1].value release.yaml:2",
        "env[2].name release.yaml:3",
        "env[2].value release.yaml:3",
        "env[2].value: all.yaml:10",
        "env[3].valeu: release.yaml:6",
    ];
    assert_places(chart, "env:\n  A: 1\n  B: 1\nmore:\n- name: C\n  valeu: 1\n", text, &places);
}

#[test]
fn the_inline_values_of_an_application_keep_their_origins() {
    let template = "helm:\n  values: |\n    own: 1\n    {{- toYaml .Values.app | nindent 4 }}\n";
    let chart = loaded(&format!("//- web/templates/all.yaml\n{template}")).unwrap();
    let text = "helm:\n  values: |\n    own: 1\n    port: 80800\n";
    let objects = printed(&chart, &layer("app:\n  port: 80800\n"), &Unknowns::default(), text).objects;
    let inner = objects[0].find(&["helm", "values"]).unwrap().embedded_documents().remove(0).unwrap();
    assert_eq!(format!("{:?}", inner.get("port").unwrap().origin()), "release.yaml:2:9");
    assert_eq!(inner.get("own").unwrap().origin().position().line(), 3);
}

#[test]
fn what_an_unknown_value_went_into_is_unknown() {
    let template = "host: {{ .Values.domain }}.a\nport: {{ int .Values.port }}\nzero: {{ int .Values.other }}\n";
    let (chart, mut given) = (loaded(&format!("//- web/templates/all.yaml\n{template}")).unwrap(), layer(""));
    for key in ["domain", "port"] {
        given.set(key, Value::unknown("${X}", given.origin().clone()));
    }
    let mut unknowns = Unknowns::default();
    let marked = unknowns.marked(&given);
    let text = format!("host: {}.a\nport: 0\nzero: 0\n", marked.str_at("domain").unwrap());
    let object = printed(&chart, &marked, &unknowns, &text).objects.remove(0);
    let found = Vec::from_iter(object.pairs().iter().map(|(_, value)| (value.text(), value.kind())));
    assert_eq!(found, [("${X}.a", ValueKind::Unknown), ("0", ValueKind::Unknown), ("0", ValueKind::Integer)]);
}

#[test]
fn output_that_is_no_yaml_stands_on_the_line_that_printed_it() {
    let template = "{{- $x := 1 }}\n{{- $y := 2 }}\nmetadata:\n  name: a\n  note: {{ .Values.note }}\n  more: b\n";
    let chart = loaded(&format!("//- web/templates/all.yaml\n{template}")).unwrap();
    let output = printed(&chart, &layer(""), &Unknowns::default(), "metadata:\n  name: a\n  note: a: b\n  more: b\n");
    assert!(shown(&output.syntax_errors[0]).starts_with("web/templates/all.yaml:5 "), "{:?}", output.syntax_errors);
}

#[test]
fn the_complaints_of_helm_3_and_4_read_alike() {
    let chart =
        loaded("//- web/templates/a.yaml\na: 1\nb: {{ include \"h\" . }}\n//- web/templates/_h.tpl\n\n\nc\n").unwrap();
    let read = |text: &str| {
        let complaint = Complaint::read(&format!("{text}\n\nUse --debug flag to render out invalid YAML\n"), &chart);
        (complaint.stage, complaint.cause, Vec::from_iter(complaint.calls.iter().map(|(_, at)| at.position().line())))
    };
    let three = "template: web/templates/a.yaml:2:6: executing \"web/templates/a.yaml\" at <include \"h\" .>: error \
        calling include: template: web/templates/_h.tpl:3:0: executing \"h\" at <.Values.a.b>: nil pointer";
    let four = "web/templates/a.yaml:2:6\n  executing \"web/templates/a.yaml\" at <include \"h\" .>:\n    error \
        calling include:\nweb/templates/_h.tpl:3:0\n  executing \"h\" at <.Values.a.b>:\n    nil pointer";
    for text in [three, four] {
        assert_eq!(read(text), (Stage::Running, "`.Values.a.b`: nil pointer".to_owned(), vec![2, 3]));
    }
    assert_eq!(
        read("execution error at (web/templates/a.yaml:2:6): set it"),
        (Stage::Refusal, "set it".into(), vec![2])
    );
    let unclosed = "parse error at (web/templates/a.yaml:3): unclosed action started at web/templates/a.yaml:1";
    assert_eq!(read(unclosed), (Stage::Parsing, "unclosed action".to_owned(), vec![1]));
}

#[test]
fn values_reach_the_subcharts_that_are_on() {
    let chart = loaded(
        "dependencies:
- {name: part, repository: file://../part, alias: one}
- {name: part, repository: file://../part, alias: two, condition: 'none,two.enabled'}
- {name: part, repository: file://../part, alias: three, tags: [extra]}
//- web/values.yaml\n{global: {zone: a}, tags: {extra: false}, one: {size: 2}}
//- part/Chart.yaml\n{apiVersion: v2, name: part, version: 1.0.0}
//- part/values.yaml\n{size: 1, colour: red, enabled: false}",
    )
    .unwrap();
    let (values, installed) = values::coalesce(&chart, &layer("one: {colour: null}"));
    assert_eq!(Vec::from_iter(installed.iter().map(|it| it.key)), ["one", ""]);
    assert_eq!(json(&values)["one"], serde_json::json!({"size": 2, "enabled": false, "global": {"zone": "a"}}));
}

#[test]
fn a_chart_sees_the_defaults_that_it_imports() {
    let chart = loaded(
        "dependencies:
- {name: part, repository: file://../part, import-values: [data, {child: deep, parent: got.here}, {child: size, parent: s}]}
//- web/values.yaml\n{part: {deep: {c: parent}}, got: {here: {a: own}}}
//- part/Chart.yaml\n{apiVersion: v2, name: part, version: 1.0.0}
//- part/values.yaml\n{size: 1, deep: {a: part, b: part}, exports: {data: {kept: 1, dropped: 2}}}",
    )
    .unwrap();
    let mut values = values::coalesce(&chart, &layer("{dropped: null, part: {deep: {b: given}}}")).0;
    values.remove("part");
    assert_eq!(
        json(&values),
        serde_json::json!({"kept": 1, "got": {"here": {"a": "own", "b": "part", "c": "parent"}}})
    );
}

#[test]
fn a_parameter_is_set_within_the_layers_before_it() {
    let mut layers = vec![layer("a: [{b: 1, c: 2}]"), layer("d: 3")];
    for (path, text) in [("a[0].b", "007"), ("a[2]", "TRUE"), (r"e\.f.g", "{1,x}")] {
        let value = typed(&Value::string(text, layers[0].origin().clone()));
        set_value(path, value, &mut layers);
    }
    let wanted = serde_json::json!({"a": [{"b": "007", "c": 2}, null, true], "d": 3, "e.f": {"g": [1, "x"]}});
    assert_eq!(json(&values::merged(&layers).unwrap()), wanted);
}

#[test]
fn a_backslash_in_a_parameter_escapes_the_next_character() {
    let written = |text| Value::string(text, layer("").origin().clone());
    assert_eq!(json(&typed(&written(r"a\,b\.c\\d"))), r"a,b.c\d");
    assert_eq!(json(&typed(&written(r"{a\,b,-09}"))), serde_json::json!(["a,b", -9]));
    assert_eq!(json(&untyped(&written("{1,b}"))), serde_json::json!(["1", "b"]));
}

#[test]
fn a_faulty_dependency_is_named_on_its_line() {
    let part = "//- part/Chart.yaml\n{apiVersion: v2, name: part, version: 1.0.0}\n";
    for (entry, wanted) in [
        ("{name: part, repository: file://../gone}", "no such file"),
        ("{name: part, repository: file://../../part}", "outside the repository"),
        ("{name: part, repository: file://../part, version: 2.0.0}", "the version `1.0.0`, not `2.0.0`"),
        ("{name: web, repository: file://.}", "depends on itself"),
        ("{name: part}", "is not in `charts/`"),
    ] {
        let error = loaded(&format!("dependencies:\n- {entry}\n{part}")).unwrap_err();
        assert!(error.starts_with("web/Chart.yaml:5 ") && error.contains(wanted), "{error}");
    }
}

#[test]
fn without_helm_the_values_are_still_checked_and_the_chart_is_listed() {
    let schema = r#"{"properties": {"port": {"type": "integer"}}, "additionalProperties": false}"#;
    let (repository, _) = Repository::of_fixture(&format!("{METADATA}//- web/values.schema.json\n{schema}"));
    let helm = Helm { program: None.into(), ..Helm::new(KubernetesVersion::NEWEST, None, Arc::default()) };
    let mut release =
        standalone(&repository.reader(), &repository.root().join("web"), &[layer("\nprot: 80\n")]).remove(1).1;
    let rendering = helm.render(&repository.reader(), &release);
    let found = Vec::from_iter(rendering.findings.iter().map(|it| (it.rule(), it.position().line())));
    assert_eq!((found, rendering.unchecked.len()), (vec![("helm-values", 2), ("unchecked-chart", 2)], 1));
    release.skips_schema = true;
    assert!(!helm.render(&repository.reader(), &release).findings.iter().any(Finding::fails));
}

#[test]
fn a_hook_needs_what_it_mounts_to_come_before_it() {
    let faults = |hook_of_secret: &str, reference: &str| {
        let pod = format!("{{containers: [{{envFrom: [{{secretRef: {reference}}}]}}]}}");
        let job = "apiVersion: batch/v1\nkind: Job\nmetadata: {name: m, annotations: {helm.sh/hook: pre-install}}";
        let secret = format!("kind: Secret\nmetadata: {{name: z, annotations: {{{hook_of_secret}}}}}");
        order::hook_order(&[layer(&format!("{job}\nspec: {{template: {{spec: {pod}}}}}")), layer(&secret)], "default")
            .len()
    };
    assert_eq!(faults("", "{name: z}"), 1);
    assert_eq!(faults("", "{name: z, optional: true}"), 0);
    assert_eq!(faults("", "{name: other}"), 0);
    assert_eq!(faults("helm.sh/hook: post-install", "{name: z}"), 1);
    assert_eq!(faults("helm.sh/hook: pre-install", "{name: z}"), 1);
    assert_eq!(faults("helm.sh/hook: pre-install, helm.sh/hook-weight: '-1'", "{name: z}"), 0);
}

#[test]
fn an_object_needs_its_crd_to_come_from_elsewhere() {
    let crd = layer("kind: CustomResourceDefinition\nspec: {group: a.b, names: {kind: Widget}}");
    let widget = |more: &str| [crd.clone(), layer(&format!("apiVersion: a.b/v1\nkind: Widget\n{more}"))];
    assert_eq!(order::crd_order(&widget(""), &[], &[]).len(), 1);
    assert_eq!(order::crd_order(&widget(""), std::slice::from_ref(&crd), &[]).len(), 0);
    assert_eq!(order::crd_order(&widget(""), &[], &["a.b/v1/Widget".to_owned()]).len(), 0);
    assert_eq!(order::crd_order(&widget("metadata: {annotations: {helm.sh/hook: post-install}}"), &[], &[]).len(), 0);
}
