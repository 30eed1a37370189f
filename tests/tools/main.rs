//! Workflows with the real helm, kustomize, pre-commit and actionlint, which must be on `PATH`.
//! Run them with `cargo test --test tools -- --ignored`.

#![allow(clippy::unwrap_used, reason = "a failed step fails the test")]

#[allow(dead_code, reason = "shared with the tests of the command, which use all of it")]
#[path = "../cli/harness.rs"]
mod harness;
#[allow(dead_code, reason = "likewise")]
#[path = "../cli/samples.rs"]
mod samples;

use std::path::{Path, PathBuf};
use std::process::Command;

use harness::{Project, Ran};
use samples::{DEPLOYMENT, PATCH, misspelt, overlaid};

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
    project.pipe("", render("--no-such-flag")).expect(2, "did the command before the pipe fail?");
}

#[test]
#[ignore = "needs kustomize"]
fn a_kustomization_is_rendered_and_checked_in_full() {
    let project = overlaid();
    project.run("-k prod").expect(0, "3 valid, 0 invalid");
    project.run("-k base").expect(1, "base (rendered):");
    project.write("prod/web.yaml", PATCH.replace("name: data", "name: date"));
    project.run("-k prod").expect(1, "did you mean `date`?");
    project.write("prod/kustomization.yaml", "resources: [gone.yaml]\n");
    project.run("-k prod").expect(2, "could not render prod");
    Ran::of(project.command(&["-k", "base"]).env("PATH", ""), b"").expect(2, "neither is on PATH");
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
