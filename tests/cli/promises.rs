//! What a release made public stays: these lists and signatures may grow, and never change.

use std::borrow::Cow;
use std::error::Error;

use kube_validate::rules::{RuleError, RuleSet};
use kube_validate::*;

use crate::harness::Project;
use crate::samples::{CONFIG_MAP, misspelt};

/// The names under `heading`, each of which must be one of the words of `now`.
fn assert_kept(heading: &str, now: &str) {
    let released = include_str!("../../testdata/interface.txt").replace('\r', "");
    let section = released.split("\n\n").find_map(|section| section.strip_prefix(&format!("[{heading}]"))).unwrap();
    let words: Vec<_> = now.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').collect();
    let lost: Vec<_> = section.split_whitespace().filter(|name| !words.contains(name)).collect();
    assert!(lost.is_empty() && !section.trim().is_empty(), "{heading}: {lost:?}");
}

/// The start of each line, up to its description.
fn names_in(listing: &str) -> String {
    listing.lines().filter_map(|line| line.trim_start().split("  ").next()).collect::<Vec<_>>().join(" ")
}

#[test]
#[cfg(feature = "cloudformation")]
fn rule_ids_stay() {
    assert_kept("rules", &names_in(&Project::with(&[]).run("explain").stdout));
}

#[test]
fn flags_tasks_and_formats_stay() {
    let project = Project::with(&[]);
    let help = project.run("--help").stdout;
    assert_kept("flags and tasks", &names_in(help.split("Examples:").next().unwrap()));
    let of_tasks = ["pull", "render"].map(|task| names_in(&project.run(&format!("{task} --help")).stdout));
    assert_kept("flags of tasks", &of_tasks.join(" "));
    assert_kept("formats", &project.run("--report none=file").stderr);
}

#[test]
#[cfg(feature = "cloudformation")]
fn the_fields_of_the_json_report_stay() {
    let beta = "apiVersion: flowcontrol.apiserver.k8s.io/v1beta3\nkind: FlowSchema\nmetadata: {name: a}\n";
    let rendered =
        format!("# Source: a.yaml\n# validate: ignore unknown-field -- known\n{}kind: Deployment\n", misspelt());
    let project = crate::samples::overlaid();
    let construct = "Resources: {Q: {Type: 'AWS::SQS::Queue', Metadata: {'aws:cdk:path': Shop/Queue}}}";
    let remote = "resources: [https://example.com/a.yaml]";
    for (name, text) in [
        ("a.yaml", &*rendered),
        ("b.yaml", beta),
        ("c.yaml", CONFIG_MAP),
        ("t.yaml", construct),
        ("r/kustomization.yaml", remote),
    ] {
        project.write(name, text);
    }
    let report = project.run(". absent.yaml -o json --skip ConfigMap --kubernetes-version 1.31,1.32").stdout;
    let keys: Vec<_> = report.split("\":").filter_map(|before| before.rsplit('"').next()).collect();
    assert_kept("json", &keys.join(" "));
}

/// The compiler does most of the checking.
#[test]
#[expect(clippy::type_complexity, reason = "the signatures are what is tested")]
fn the_library_keeps_its_signatures() {
    fn schema<T: Schema + std::fmt::Debug + 'static>() {}
    fn error<T: Error + Clone + Eq + Send + Sync + 'static>() {}
    _ = [schema::<NullSchema>, schema::<NoDuplicateKeySchema>, schema::<ConjunctiveSchema>, schema::<SwaggerSchema>];
    _ = [schema::<SchemaRegistry>, schema::<Validator>, schema::<RuleSet>, schema::<std::sync::Arc<NullSchema>>];
    _ = [error::<Errors>, error::<Finding>, error::<SpecError>, error::<RuleError>, error::<VersionError>];

    type Builder = ValidatorBuilder;
    let _: (fn(Builder, KubernetesVersion) -> Builder, fn(Builder, String) -> Builder, fn(Builder, bool) -> Builder) =
        (Builder::kubernetes_version, Builder::enable_api, Builder::ignore_missing_schemas);
    let _: (fn(Builder, SwaggerSchema) -> Builder, fn(Builder, RuleSet) -> Builder) = (Builder::spec, Builder::rules);
    let _: fn(Builder, &[u8]) -> Result<Builder, SpecError> = Builder::crds;
    let _: fn(&[u8]) -> Result<SwaggerSchema, SpecError> = SwaggerSchema::new;
    let _: fn(SwaggerSchema, NullSchema) -> SwaggerSchema = SwaggerSchema::with_delegate;
    let _: fn(SchemaRegistry, SwaggerSchema) -> SchemaRegistry = SchemaRegistry::with_spec;
    let _: fn(SchemaRegistry, String, NullSchema) -> SchemaRegistry = SchemaRegistry::with_schema;
    let _: fn(RuleSet, &[u8]) -> Result<RuleSet, RuleError> = RuleSet::with_bytes;
    let _: [fn(Cow<'static, str>, String) -> Finding; 2] = [Finding::error, Finding::warning];
    let _: (fn(Finding, Node<'_>) -> Finding, fn(Finding, String) -> Finding) = (Finding::at, Finding::with_help);

    let all: Box<dyn Schema> = Box::new(ConjunctiveSchema::new().with(Validator::builder().build()));
    let errors: Errors = all.validate_bytes(misspelt().as_bytes()).unwrap_err();
    let first: &Finding = &errors[0];
    let told: (&str, Severity, &FieldPath, Option<&str>) = (first.rule(), first.severity(), first.path(), first.help());
    assert_eq!((told.0, told.1, told.2.is_root()), ("unknown-field", Severity::Error, false));
    assert!(matches!(first.kind(), FindingKind::UnknownField { field, .. } if first.message().contains(field)));

    let input = Input::new(b"a: [1]");
    let (key, list): (&str, Node<'_>) = input.documents().flat_map(Node::entries).next().unwrap();
    let item: Node<'_> = list.items().next().unwrap();
    let value: (ValueKind, Option<i64>, Option<f64>, Option<bool>, Option<&str>) =
        (item.kind(), item.as_i64(), item.as_f64(), item.as_bool(), item.as_str());
    assert_eq!((key, value), ("a", (ValueKind::Integer, Some(1), Some(1.0), None, None)));
    assert_eq!(
        (item.path().to_string(), item.position().line(), item.position().column()),
        ("a[0]".into(), 1_usize, 5_usize)
    );
    assert!(KubernetesVersion::all().any(|version| version.minor() == 29_u32));
}

#[test]
#[expect(clippy::type_complexity, reason = "the signatures are what is tested")]
fn the_workspace_keeps_its_signatures() {
    type Builder = WorkspaceBuilder;
    let _: (fn(Builder, Options) -> Builder, fn(Builder, Overlay) -> Builder) = (Builder::options, Builder::files);
    let _: fn(Builder, KindName, NullSchema) -> Builder = Builder::schema;
    let _: fn(&mut Workspace, Inputs) -> Report = Workspace::check;
    let _: fn(Workspace, Inputs) -> Report = Workspace::check_once;
    let _: fn(&mut Workspace, Inputs) -> Rendered = Workspace::render;
    let _: fn(&mut Workspace, Inputs, Safety) -> Fixed = Workspace::fix;
    let _: fn(&mut Workspace, String) -> Vec<OwnRule> = Workspace::own_rules;
    let _: fn(&mut Workspace, String, Position) -> Vec<Completion> = Workspace::complete;
    let _: fn(&mut Workspace, String, Position) -> Option<FieldDescription> = Workspace::describe;
    let _: fn(&Workspace, String, Position) -> Vec<Location> = Workspace::definitions;
    let _: fn(&Pull, String) -> Result<PullReport, OptionsError> = Pull::run;
    let _: fn(String) -> Result<Initialized, OptionsError> = initialize;
    let _: fn(String) -> std::path::PathBuf = absolute_path;

    let inputs = Inputs::new().stream("a.yaml", std::io::Cursor::new(misspelt()));
    let Fixed { report, files, fixes, .. } = Workspace::builder().build().unwrap().fix(inputs, Safety::Unsafe);
    assert_eq!((report.summary().valid, files[0].bytes(), fixes), (1, crate::samples::DEPLOYMENT.as_bytes(), 1));
}
