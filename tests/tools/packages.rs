//! The wheel, the npm package, and the hook and Action with a prebuilt binary. Each is tried outside the checkout.

use std::path::Path;
use std::process::Command;

use crate::harness::{Project, Ran};
use crate::{REPOSITORY, tool};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const FINDING: &str = "did you mean `image`?";

fn built() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_validate")).parent().unwrap()
}

/// A repository whose one mistake is in an overlay's patch.
fn repository() -> Project {
    let patch = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containers: [{name: web, imagee: web}]}\n";
    Project::with(&[
        ("my deploy/base/kustomization.yaml", "resources: [pod.yaml]\n"),
        ("my deploy/base/pod.yaml", &patch.replace("imagee", "image")),
        ("my deploy/prod/kustomization.yaml", "resources: [../base]\npatches: [{path: patch.yaml}]\n"),
        ("my deploy/prod/patch.yaml", patch),
    ])
}

/// Runs `script` with the checkout, the built programs and the version in its environment.
fn shell(folder: &Path, script: &str) -> Command {
    let mut command = Command::new("bash");
    command.args(["-euo", "pipefail", "-c", script]).current_dir(folder);
    command.env("CHECKOUT", REPOSITORY).env("BUILT", built()).env("VERSION", VERSION);
    command
}

fn run(folder: &Path, script: &str) -> Ran {
    Ran::of(&mut shell(folder, script), b"")
}

fn both_names_work(programs: &Path) {
    let project = repository();
    for name in ["validate", "kube-validate"] {
        let ran = |argument| Ran::of(Command::new(programs.join(name)).arg(argument).current_dir(project.path()), b"");
        ran("my deploy").expect(1, FINDING).expect(1, "patch.yaml:4");
        ran("--version").expect(0, VERSION);
    }
}

#[test]
#[ignore = "needs maturin and Python"]
fn the_wheel_installs_both_names() {
    let scratch = Project::with(&[]);
    let script = r#"
        (cd "$CHECKOUT" && maturin build --profile dev --compatibility linux --out "$OLDPWD/dist")
        python3 -m venv clean && clean/bin/pip install --quiet --no-index dist/*.whl"#;
    run(scratch.path(), script).expect(0, "");
    both_names_work(&scratch.path().join("clean/bin"));
}

#[test]
#[ignore = "needs npm"]
fn the_npm_package_installs_both_names() {
    let scratch = Project::with(&[("package.json", "{}")]);
    let install = "npm install --offline --no-audit --no-fund";
    run(scratch.path(), &format!(r#"node "$CHECKOUT/packaging/npm/pack.js" dist && {install} ./dist/*.tgz"#))
        .expect(0, "");
    run(scratch.path(), "node_modules/.bin/validate").expect(2, "is not installed");

    let pack =
        r#"node "$CHECKOUT/packaging/npm/pack.js" dist "$("$CHECKOUT/packaging/install" --target)" "$BUILT/validate""#;
    run(scratch.path(), &format!("{pack} && {install} ./dist/*.tgz")).expect(0, "");
    both_names_work(&scratch.path().join("node_modules/.bin"));
}

/// A folder with a release of the checkout, as the workflow makes it, and a `cargo` that only says it was called.
fn releases() -> Project {
    let releases = Project::with(&[("bin/cargo", "#!/bin/sh\necho \"cargo $1\"\nexit 3\n")]);
    let script = r#"
        chmod +x bin/cargo && mkdir "v$VERSION" && cd "v$VERSION"
        "$CHECKOUT/packaging/archive" "$("$CHECKOUT/packaging/install" --target)" "$BUILT" .
        "$CHECKOUT/packaging/install" --digest > SOURCE_DIGEST
        sha256sum -- *.tar.gz > SHA256SUMS"#;
    run(releases.path(), script).expect(0, "");
    releases
}

fn with_releases(mut command: Command, releases: &Project) -> Command {
    let path = format!("{}/bin:{}", releases.path().display(), std::env::var("PATH").unwrap());
    command.env("KUBE_VALIDATE_RELEASES", format!("file://{}", releases.path().display())).env("PATH", path);
    command
}

#[test]
#[ignore = "needs curl"]
fn the_action_runs_the_prebuilt_binary_of_its_own_source() {
    let action: serde_json::Value = yaml_serde::from_str(include_str!("../../action.yml")).unwrap();
    let steps = action["runs"]["steps"].as_array().unwrap();
    let script = steps.iter().filter_map(|step| step["run"].as_str()).collect::<Vec<_>>().join("\n");
    let (releases, project) = (releases(), repository());
    let act_in = |folder: &Path, base: &str, arguments: &str| {
        let temporary = Project::with(&[]);
        let mut command = with_releases(shell(folder, &script), &releases);
        command.env("BASE", base);
        command.env("GITHUB_ACTION_PATH", REPOSITORY).env("RUNNER_TEMP", temporary.path());
        command.env("GITHUB_OUTPUT", temporary.path().join("output")).env("REPOSITORY", "");
        Ran::of(command.env("PATHS", "my deploy\n").env("VERSION", "1.33").env("ARGUMENTS", arguments), b"")
    };
    let act = |arguments| act_in(project.path(), "", arguments);
    act("").expect(1, "::error file=my deploy/prod/patch.yaml,line=4");
    act("--skip=Pod\n--allow-empty").expect(0, "");

    project.git("init");
    project.commit();
    let base = tool(project.path(), "git rev-parse HEAD").stdout;
    project.write("notes.txt", "a change that brings no finding");
    project.commit();
    project.git(&format!("clone --depth=1 file://{} checkout", project.path().display()));
    act_in(&project.path().join("checkout"), base.trim(), "").expect(0, "1 from before this change");

    releases.write(&format!("v{VERSION}/SHA256SUMS"), "");
    act("").expect(2, "does not have its published checksum");
    releases.write(&format!("v{VERSION}/SOURCE_DIGEST"), "of another revision");
    act("").expect(3, "cargo install");
}

#[test]
#[ignore = "needs pre-commit and curl"]
fn the_hook_runs_the_prebuilt_binary() {
    let (releases, project) = (releases(), repository());
    // With uncommitted changes, `try-repo` takes the checkout as it is, as the release has.
    tool(project.path(), "git init").expect(0, "");
    let script = r#"git add . && PRE_COMMIT_HOME="$PWD/.git/pre-commit" pre-commit try-repo "$CHECKOUT" kube-validate"#;
    Ran::of(&mut with_releases(shell(project.path(), script), &releases), b"").expect(1, FINDING);
}
