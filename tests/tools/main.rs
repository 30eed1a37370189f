//! Workflows with the real helm, kustomize, docker-registry, Neovim, openssl, pre-commit and actionlint, which must be on `PATH`.
//! Run them with `cargo test --test tools -- --ignored`.

#![allow(clippy::unwrap_used, reason = "a failed step fails the test")]

#[allow(dead_code, reason = "shared with the tests of the command, which use all of it")]
#[path = "../cli/harness.rs"]
mod harness;
#[allow(dead_code, reason = "likewise")]
#[path = "../cli/samples.rs"]
mod samples;
#[allow(dead_code, reason = "likewise")]
#[path = "../cli/web.rs"]
mod web;

mod editors;
mod kustomize;
mod packages;
mod pull;

use std::path::{Path, PathBuf};
use std::process::Command;

use harness::{Project, Ran};
use samples::{DEPLOYMENT, misspelt};

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

fn installation_builds() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("installation")
}

fn tool(folder: &Path, line: &str) -> Ran {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    let built = Path::new(env!("CARGO_BIN_EXE_validate")).parent().unwrap().to_owned();
    let path = std::env::var_os("PATH").unwrap();
    command.env("PATH", std::env::join_paths([built].into_iter().chain(std::env::split_paths(&path))).unwrap());
    command.env("KUBECONFIG", folder.join("no-kubeconfig")).env("PRE_COMMIT_HOME", folder.join(".git/pre-commit"));
    // The installations share their dependencies, and need not be fast to prove that they work.
    command.env("CARGO_TARGET_DIR", installation_builds()).env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0");
    command.env("CARGO_PROFILE_RELEASE_LTO", "off");
    Ran::of(command.args(words).current_dir(folder), b"")
}

#[test]
#[ignore = "needs helm"]
fn helm_output_is_checked_and_traced_to_its_template() {
    let project = Project::with(&[]);
    tool(project.path(), "helm create web").expect(0, "web");
    project.run(".").expect(0, "0 invalid");
    let render = |flags: &str| tool(project.path(), &format!("helm template shop web {flags}")).stdout;
    project.pipe("", render("")).expect(0, "0 errors, 0 warnings");
    project.pipe("", render("--set service.type=nodePort")).expect(1, "rendered from web/templates/service.yaml");
    project.pipe("", render("--no-such-flag")).expect(2, "did the command that writes it fail?");
}

#[test]
#[ignore = "needs helm"]
fn a_chart_that_nothing_deploys_may_be_given_more_values() {
    let application = |helm: &str| {
        format!(
            "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: shop}}\nspec:\n  destination: {{namespace: a}}\n  \
             source:\n    repoURL: https://git.example/shop\n    path: shop\n    helm:\n      {helm}\n"
        )
    };
    let project = Project::with(&[
        ("start/Chart.yaml", "apiVersion: v2\nname: start\nversion: 1.0.0\n"),
        ("start/values.yaml", "stage:\n"),
        ("shop/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n"),
        (
            "shop/templates/a.yaml",
            "{apiVersion: v1, kind: Namespace, metadata: {name: {{ required \"no stage\" .Values.stage }} }}",
        ),
    ]);
    project.git("init");
    for (helm, code) in [
        ("valueFiles: ['values-{{ .Values.stage }}.yaml']", 0),
        ("values: |\n        {{- toYaml .Values | nindent 8 }}", 0),
        ("valueFiles: [values-.yaml]", 1),
        ("values: 'other: 1'", 1),
    ] {
        project.write("start/templates/shop.yaml", application(helm));
        project.run(". --ignore-missing-schemas").expect(code, "");
    }
}

#[test]
#[ignore = "needs helm"]
fn only_the_data_of_a_secrets_template_is_hidden() {
    let head = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: {{ .Release.Name }}-a\nstringData:\n  a: hunter2ZQX\n";
    let project = Project::with(&[("Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n")]);
    for (rest, said) in [
        ("  {{- if .Values.b }}\n  b: c\n", "has no `end`"),
        ("  b: {{ .Values.db.user }}\n", "`.Values.db.user`"),
        ("type: kubernetes.io/tls\n", "`tls.crt`"),
        ("tpye: Opaque\n", "no field `tpye`"),
        ("  port: {{ 987654321 }}\n", "`port` must be a string"),
        ("  b: a{{hunter2ZQX\n", "not defined"),
    ] {
        project.write("templates/a.yaml", format!("{head}{rest}"));
        let ran = project.run(".");
        let shown = &ran.expect(1, said).stdout;
        assert!(!shown.contains("hunter2ZQX") && !shown.contains("987654321"), "{shown}");
    }
}

fn hook_checks_changed_manifests(hook: &str) {
    let project = Project::with(&[("values.yaml", "replicas: 3\n"), ("empty.yaml", "# nothing\n")]);
    let run = |line: &str| tool(project.path(), line);
    run("git init").expect(0, "");
    let head = tool(Path::new(REPOSITORY), "git rev-parse HEAD").stdout;
    let repos = serde_json::json!({"repos": [{"repo": REPOSITORY, "rev": head.trim(), "hooks": [{"id": hook}]}]});
    project.write(".pre-commit-config.yaml", repos.to_string());
    let commit = || run("git add .").expect(0, "").code + run("pre-commit run").code;
    assert_eq!(commit(), 0, "{}", run("pre-commit run").stdout);
    project.write("web.yaml", misspelt());
    assert_eq!(commit(), 1);
    run("pre-commit run").expect(1, "did you mean `image`?");
    project.write("web.yaml", DEPLOYMENT);
    assert_eq!(commit(), 0);
}

#[test]
#[ignore = "needs pre-commit"]
fn the_hook_runs_an_installed_validate() {
    hook_checks_changed_manifests("kube-validate-system");
}

#[test]
#[ignore = "needs pre-commit, and builds the command"]
fn installation_by_the_hook() {
    hook_checks_changed_manifests("kube-validate");
}

fn works_alone(root: &Path) {
    let template = "Resources:\n  Queue: {Type: 'AWS::SQS::Queue', Properties: {Bogus: 1}}\n";
    let elsewhere = Project::with(&[("web.yaml", &misspelt()), ("stack.yaml", template)]);
    let mut installed = Command::new(root.join("bin/validate"));
    Ran::of(installed.arg(".").current_dir(elsewhere.path()), b"").expect(1, "imagee").expect(1, "Bogus");
}

#[test]
#[ignore = "builds the command"]
fn installation_from_git_and_from_the_package() {
    let scratch = Project::with(&[]);
    let cargo = |line: String| _ = tool(scratch.path(), &format!("cargo {line} --locked")).expect(0, "");
    cargo(format!("install --git file://{REPOSITORY} --root from-git kube-validate"));
    works_alone(&scratch.path().join("from-git"));

    let name = concat!(env!("CARGO_PKG_NAME"), "-", env!("CARGO_PKG_VERSION"));
    cargo(format!("package --no-verify --allow-dirty --manifest-path {REPOSITORY}/Cargo.toml"));
    let package = installation_builds().join(format!("package/{name}.crate"));
    assert!(package.metadata().unwrap().len() < 10_000_000);
    tool(scratch.path(), &format!("tar xzf {}", package.display())).expect(0, "");
    cargo(format!("install --path {name} --root from-package"));
    works_alone(&scratch.path().join("from-package"));
}

#[test]
#[ignore = "needs actionlint"]
fn the_workflows_pass_actionlint() {
    tool(Path::new(REPOSITORY), "actionlint -verbose").expect(0, "Found total 0 errors");
}
