use super::*;
use crate::document::ValueKind;
use crate::finding::{Finding, Region};
use crate::source::Repository;

fn build(fixture: &str) -> Arc<Rendering> {
    let (repository, _) = Repository::of_fixture(fixture);
    Kustomize::default().build(&repository.reader(), repository.root(), &NoExtensions)
}

/// Each case of a file, after its name. `tests/tools` has the real kustomize confirm them.
fn cases(file: &str) -> impl Iterator<Item = (&str, &str)> {
    file.split("=== ").skip(1).map(|case| case.split_once('\n').unwrap())
}

fn place(region: &Region) -> String {
    format!("{}:{}", region.file, region.start.line)
}

fn said(finding: &Finding) -> String {
    format!(
        "{}: {}: {} {}",
        place(&finding.region),
        finding.severity,
        finding.message,
        finding.help().unwrap_or_default()
    )
}

#[test]
fn prints_what_kustomize_prints() {
    let files = [
        include_str!("../../../testdata/kustomize/patches.txt"),
        include_str!("../../../testdata/kustomize/transformers.txt"),
        include_str!("../../../testdata/kustomize/corners.txt"),
    ];
    for (name, case) in files.into_iter().flat_map(cases) {
        let (fixture, expected) = case.split_once("//- built\n").unwrap();
        let rendering = build(fixture);
        assert_eq!(rendering.findings.iter().map(said).collect::<Vec<_>>(), [""; 0], "{name}");
        let printed: Vec<_> = rendering.objects.iter().map(Value::to_yaml).collect();
        assert_eq!(printed.join("---\n").trim_end(), expected.trim_end(), "{name}");
    }
}

#[test]
fn each_finding_stands_on_the_line_that_causes_it() {
    let files = [
        include_str!("../../../testdata/kustomize/failures.txt"),
        include_str!("../../../testdata/kustomize/corner_failures.txt"),
    ];
    for (name, fixture) in files.into_iter().flat_map(cases) {
        let mut findings: Vec<_> = build(fixture).findings.iter().map(said).collect();
        assert!(!findings.concat().contains("hunter2"), "{name}");
        for (file, text) in fixture.split("//- ").filter_map(|file| file.split_once('\n')) {
            for (line, mark) in
                (1..).zip(text.lines()).filter_map(|(line, text)| Some((line, text.split_once(" # ")?.1)))
            {
                let (severity, words) = mark.split_once(": ").unwrap();
                let is_it =
                    |said: &String| said.starts_with(&format!("{file}:{line}: {severity}")) && said.contains(words);
                let found = findings.iter().position(is_it);
                findings.remove(found.unwrap_or_else(|| panic!("{name}: {file}:{line} is not among {findings:#?}")));
            }
        }
        assert_eq!(findings, [""; 0], "{name}");
    }
}

#[test]
fn each_value_stands_where_it_would_be_fixed() {
    let rendering = build(
        "//- kustomization.yaml
resources: [pod.yaml]
namespace: shop
nameSuffix: -fine
labels: [{pairs: {team: a}}]
images: [{name: web, newTag: '2'}]
patches:
  - path: patch.yaml
  - target: {kind: Pod}
    patch: |
      - op: add
        path: /spec/hostname
        value: web
configMapGenerator: [{name: settings, envs: [app.env]}]
//- pod.yaml
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: web
      image: web
//- patch.yaml
apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {containers: [{name: web, tty: true}]}
//- app.env
# Ports
PORT=80
",
    );
    let [settings, pod] = &rendering.objects[..] else { panic!("{rendering:?}") };
    let container = &pod.find(&["spec", "containers"]).unwrap().items()[0];
    let at = |value: &Value, keys: &[&str]| place(&Region::of_origin(value.find(keys).unwrap().origin()));
    assert_eq!(at(pod, &["metadata", "name"]), "pod.yaml:3");
    assert_eq!(at(pod, &["metadata", "namespace"]), "kustomization.yaml:2");
    assert_eq!(at(pod, &["metadata", "labels", "team"]), "kustomization.yaml:4");
    assert_eq!(at(pod, &["spec", "hostname"]), "kustomization.yaml:12");
    assert_eq!([at(container, &[]), at(container, &["name"])], ["pod.yaml:6", "pod.yaml:6"]);
    assert_eq!([at(container, &["image"]), at(container, &["tty"])], ["kustomization.yaml:5", "patch.yaml:4"]);
    assert_eq!(at(settings, &["data", "PORT"]), "app.env:2");
}

#[test]
fn a_name_stands_at_the_affix_that_spoils_it() {
    let name_at = |setting: &str| {
        let rendering = build(&format!(
            "//- kustomization.yaml\n{setting}\nresources: [a.yaml]\n//- a.yaml\nkind: Pod\nmetadata: {{name: web}}"
        ));
        place(&Region::of_origin(rendering.objects[0].find(&["metadata", "name"]).unwrap().origin()))
    };
    for setting in
        ["namePrefix: Prod-", "namePrefix: '1'", "nameSuffix: a-", &format!("nameSuffix: {}", "a".repeat(61))]
    {
        assert_eq!(name_at(setting), "kustomization.yaml:1", "{setting}");
    }
    assert_eq!(name_at("namePrefix: prod-"), "a.yaml:2");
}

#[test]
fn what_depends_on_a_remote_base_or_a_plugin_gives_no_error() {
    let rendering = build(
        "//- kustomization.yaml
resources: ['https://ann:hunter2@git.invalid/base', pod.yaml]
generators: ['{apiVersion: viaduct.ai/v1, kind: ksops, metadata: {name: a}}']
configMapGenerator: [{name: far, behavior: merge}]
replicas: [{name: far, count: 2}]
patches:
  - patch: '{apiVersion: v1, kind: Pod, metadata: {name: far}, spec: {hostname: a, priority: null}}'
  - {target: {name: far}, patch: '- {op: remove, path: /a}'}
replacements: [{source: {name: far}, targets: [{select: {name: near}, fieldPaths: [spec.hostname]}]}]
//- pod.yaml
{apiVersion: v1, kind: Pod, metadata: {name: near}, spec: {hostname: PLACEHOLDER}}
",
    );
    assert_eq!(rendering.findings.iter().map(Finding::rule).collect::<Vec<_>>(), ["unchecked-resource"; 2]);
    assert_eq!(
        rendering.unchecked.iter().map(|it| &it.what).collect::<Vec<_>>(),
        ["https://git.invalid/base", "ksops"]
    );
    assert_eq!(rendering.objects[0].find(&["spec", "hostname"]).unwrap().kind(), ValueKind::Unknown);
    assert_eq!(rendering.fragments[0].get("spec").unwrap().to_yaml(), "hostname: a\n");
    assert!(!rendering.lacks_edits);
    assert!(build("//- kustomization.yaml\ncomponents: [github.com/shop/deploy/part]\n").lacks_edits);
}

#[test]
fn a_failed_build_keeps_the_objects_that_the_failure_cannot_have_changed() {
    let kept = |settings: &str| {
        let rendering =
            build(&format!("//- kustomization.yaml\nconfigMapGenerator: [{{name: a}}, {{name: b}}]\n{settings}"));
        assert!(!rendering.is_complete());
        rendering.objects.len()
    };
    assert_eq!(kept("resources: [gone.yaml]"), 2);
    assert_eq!(kept("patches: [{target: {name: a}, patch: '- {op: remove, path: /x}'}]"), 1);
    assert_eq!(kept("patches: [{path: gone.yaml}]"), 0);
    assert_eq!(kept("patchs: []"), 0);
}

#[test]
fn what_doubles_at_each_step_meets_a_limit() {
    let large = format!("a={}", "a".repeat(200_000));
    let chain = |length: usize, level: &dyn Fn(usize) -> String| {
        let last = format!("//- {length}/kustomization.yaml\nconfigMapGenerator: [{{name: a, literals: [{large}]}}]\n");
        (0..length).map(level).chain([last]).collect::<String>()
    };
    let twice = |n: usize| {
        let side =
            |side| format!("//- {n}{side}/kustomization.yaml\n{{resources: [../{}], namePrefix: {side}}}\n", n + 1);
        format!("//- {n}/kustomization.yaml\nresources: [../{n}a, ../{n}b]\n{}{}", side("a"), side("b"))
    };
    let components =
        |n: usize| format!("//- {n}/kustomization.yaml\n{{kind: Component, components: [../{0}, ../{0}]}}\n", n + 1);
    let deep = |n: usize| format!("//- {n}/kustomization.yaml\nresources: [../{}]\n", n + 1);
    let patch = |operations: String| {
        format!(
            "configMapGenerator: [{{name: a, literals: [{large}]}}]\npatches: [{{target: {{}}, patch: \"{operations}\"}}]"
        )
    };
    for (fixture, limit) in [
        (format!("resources: ['0']\n{}", chain(40, &twice)), "limit of 256 MiB"),
        (
            format!(
                "resources: [{}]\n//- a\n{}",
                "a,".repeat(51),
                "{kind: A, metadata: {name: a}}\n---\n".repeat(1000)
            ),
            "limit of 50000 objects",
        ),
        (format!("components: ['0']\n{}", chain(40, &components)), "limit of 1000 components"),
        (format!("resources: ['0']\n{}", chain(150, &deep)), "limit of 100 levels"),
        (
            patch((0..60).map(|n| format!("- {{op: copy, from: /data, path: /data/k{n}}}\\n")).collect()),
            "limit of 256 MiB",
        ),
        (patch("- {op: copy, from: /metadata, path: /metadata/b}\\n".repeat(250)), "limit of 200 levels"),
        (patch("- {op: add, path: /data/b, value: c}\\n".repeat(30_000)), "limit of 400000000 steps"),
    ] {
        let findings: String = build(&format!("//- kustomization.yaml\n{fixture}")).findings.iter().map(said).collect();
        assert!(findings.contains(limit), "{limit}: {findings}");
    }
}

#[test]
fn a_chart_gets_the_nearest_namespace_and_keeps_its_own() {
    struct Echo;
    impl Extensions for Echo {
        fn chart(&self, _: &Reader<'_>, _: &Path, chart: &Value, _: Option<&Value>) -> Rendering {
            let name = chart.get("namespace").or(chart.get("name")).unwrap();
            Rendering {
                objects: vec![generators::new_object("Pod", name, None, chart.origin())],
                ..Rendering::default()
            }
        }
    }
    let (repository, _) = Repository::of_fixture(
        "//- kustomization.yaml\nresources: [a, b]\n//- base/kustomization.yaml\nhelmCharts: [{name: web}]
//- a/kustomization.yaml\n{resources: [../base], namespace: a}\n//- b/kustomization.yaml\n{resources: [../base], namespace: b}",
    );
    let rendering = Kustomize::default().build(&repository.reader(), repository.root(), &Echo);
    let metadata: Vec<_> = rendering.objects.iter().map(|pod| pod.get("metadata").unwrap().to_yaml()).collect();
    assert_eq!(metadata, ["name: a\n", "name: b\n"]);
}

#[test]
fn named_paths_need_no_build() {
    let (repository, _) = Repository::of_fixture(
        "//- kustomization.yaml
resources: [base, 'git@git.invalid:shop/deploy']
patches: [{path: patch.yaml}, {patch: inline}]
secretGenerator: [{name: a, files: [key=secret.txt]}]
generators: [ksops.yaml]
//- ksops.yaml\n{kind: ksops, files: [login.yaml]}\n//- login.yaml\n",
    );
    let (reader, root) = (repository.reader(), repository.root());
    let expected = ["base", "patch.yaml", "secret.txt", "ksops.yaml", "login.yaml"].map(|name| root.join(name));
    assert_eq!(named_paths(&reader, root, &read(&reader, root).unwrap()), expected);
}

#[test]
#[cfg(unix)]
fn paths_in_a_linked_base_start_where_it_really_lies() {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path();
    std::fs::create_dir_all(root.join("shared/base")).unwrap();
    std::fs::write(root.join("shared/pod.yaml"), "{kind: Pod, metadata: {name: a}}").unwrap();
    std::fs::write(root.join("shared/base/kustomization.yaml"), "resources: [../pod.yaml]").unwrap();
    std::fs::write(root.join("kustomization.yaml"), "resources: [link]").unwrap();
    std::os::unix::fs::symlink("shared/base", root.join("link")).unwrap();
    let repository = Repository::new(Arc::new(crate::source::Disk), root, true);
    let rendering = Kustomize::default().build(&repository.reader(), root, &NoExtensions);
    assert_eq!((rendering.objects.len(), &rendering.findings[..]), (1, &[][..]));
}
