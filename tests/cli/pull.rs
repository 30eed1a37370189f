//! `validate pull` of schemas, files and git repositories, and `validate init`. Charts are with the tests of tools.

use crate::harness::{Project, Ran};
use crate::samples::{CONFIG_MAP, CRD, DEPLOYMENT, TOO_LARGE, misspelt};
use crate::web::{CREDENTIALS, Web};

const SCHEMA: &str =
    r#"{"properties": {"spec": {"additionalProperties": false, "properties": {"size": {"maximum": 10}}}}}"#;
const GADGET: &str = "apiVersion: example.com/v1\nkind: Gadget\nmetadata: {name: a}\n";
const LAYOUT: &str = "{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json";

fn catalogue() -> (Web, String) {
    let web = Web::with(&[("example.com/widget_v1.json", SCHEMA)]);
    let pull = format!("pull --schema-location {}/{LAYOUT}", web.url);
    (web, pull)
}

fn list(project: &Project) -> String {
    project.read(".validate/pulled.json")
}

fn pulled_files(project: &Project, shelf: &str) -> Vec<std::path::PathBuf> {
    std::fs::read_dir(project.path().join(".validate").join(shelf)).unwrap().map(|it| it.unwrap().path()).collect()
}

/// A server with the repository `PATH.git`, whose `base` is valid at the tag `v1.0.0` and misspelt after it.
fn git_server(path: &str) -> Web {
    let (web, work) = (Web::with(&[]), Project::with(&[("base/kustomization.yaml", "resources: [web.yaml]\n")]));
    work.write(".gitattributes", "*.yaml export-ignore\n");
    work.git("init --initial-branch=main");
    for (manifest, tag) in [(DEPLOYMENT.to_owned(), "v1.0.0"), (misspelt(), "v1.1.0")] {
        work.write("base/web.yaml", manifest);
        work.commit();
        work.git(&format!("tag --annotate --message=release {tag}"));
    }
    work.git(&format!("clone --bare . {}.git", web.files.path().join(path).display()));
    web
}

fn using(resources: &[String]) -> Project {
    Project::with(&[("kustomization.yaml", &format!("resources: {resources:?}\n"))])
}

#[test]
fn kinds_without_a_schema_make_one_block() {
    let ran = Project::with(&[("w.yaml", TOO_LARGE), ("g.yaml", GADGET)]).run(".");
    ran.expect(1, "no schema for 2 kinds (2 objects)").expect(1, "run `validate pull`");
    assert_eq!(ran.stdout.matches("[missing-schema]").count(), 1);
}

#[test]
fn what_is_not_pulled_makes_one_block() {
    let ran = using(&Vec::from_iter((0..7).map(|number| format!("https://example.com/{number}.yaml"))))
        .run(". --allow-empty");
    ran.expect(0, "7 places name what is not in the repository").expect(0, "and 2 more");
    assert_eq!(ran.stdout.matches("[unchecked-resource]").count(), 1);
}

#[test]
#[cfg(unix)]
fn no_line_of_a_block_starts_like_a_command_of_github_actions() {
    let resources = "resources: [https://example.com/a.yaml, https://example.com/b.yaml]\n";
    let ran = Project::with(&[("::error::a/kustomization.yaml", resources)]).run("::error::a --allow-empty");
    assert!(ran.expect(0, "2 places").stdout.lines().all(|line| !line.trim().starts_with("::")), "{}", ran.stdout);
}

#[test]
fn a_pulled_schema_serves_every_later_run_with_no_network() {
    let ((web, pull), project) = (catalogue(), Project::with(&[("a/w.yaml", TOO_LARGE), ("g.yaml", GADGET)]));
    project.run(&pull).expect(0, "no schema example.com/v1 Gadget").expect(0, "1 fetched");
    let first = list(&project);
    assert_eq!(web.take_asked(), ["/example.com/gadget_v1.json", "/example.com/widget_v1.json"]);
    for named in [".", "a", "a/w.yaml", &format!(". {}", &pull["pull ".len()..])] {
        project.run(named).expect(1, "spec.size").expect(1, "1 error");
    }
    project.pipe("", TOO_LARGE).expect(1, "spec.size");
    project.run("g.yaml").expect(0, "not checked: 1 × no schema (Gadget)");
    project.run(&pull).expect(0, "0 fetched, 1 unchanged");
    assert_eq!((web.take_asked(), list(&project)), (vec![], first));

    web.files.write("example.com/gadget_v1.json", r#"{"required": ["spec"]}"#);
    project.run(&format!("{pull} --update")).expect(0, "1 fetched, 1 unchanged");
    project.run("g.yaml").expect(1, "required");
    project.write("a/w.yaml", CONFIG_MAP);
    project.run(&pull).expect(0, "removed   example.com/v1 Widget");
    assert_eq!(pulled_files(&project, "schemas").len(), 1);
}

#[test]
fn a_check_says_what_is_amiss_with_the_folder() {
    let ((_web, pull), project) = (catalogue(), Project::with(&[("w.yaml", &TOO_LARGE.replace("size", "colour"))]));
    project.run(&pull).expect(0, "");
    project.run(".").expect(1, "may be older than your operator; if so, give the operator's CRD with `--crd`");
    project.pipe("", GADGET).expect(1, "is behind the repository; run `validate pull`");
    project.pipe("", GADGET.replace("Gadget", "Widgte")).expect(1, "did you mean `Widget`?");
    std::fs::write(&pulled_files(&project, "schemas")[0], r#"{"type": "object"}"#).unwrap();
    project.run(".").expect(1, "has a damaged copy");
    project.run(&pull).expect(0, "");
    project.run(".").expect(1, "unknown-field");
    project.write(".validate/pulled.json", r#"{"version": 2}"#);
    project.run(".").expect(1, "it has format 2");
    project.run(&pull).expect(2, "it has format 2");
}

#[test]
fn a_comment_names_a_schema_for_its_own_document() {
    let commented = |link: &str| format!("# yaml-language-server: $schema={link}\n---\n{TOO_LARGE}");
    let project = Project::with(&[("s/w.json", SCHEMA), ("a/w.yaml", &(commented("../s/w.json") + "---\n" + GADGET))]);
    assert_eq!(project.findings("a/w.yaml"), ["a/w.yaml:7 schema-range spec.size", "a/w.yaml:10 missing-schema kind"]);
    project.write("a/w.yaml", commented("../s/w.json").replace("---\n", "").replace('\n', "\r"));
    assert_eq!(project.findings("a/w.yaml"), ["a/w.yaml:1 schema-range spec.size"]);
    project.write("a/w.yaml", commented("../s/lost.json"));
    project.run("a/w.yaml").expect(1, "cannot use `../s/lost.json`, which its comment names: there is no such file");
    project.write("a/w.yaml", commented("ftp://me:hunter2@example.com/w.json"));
    assert!(!project.run("a/w.yaml -o short").expect(1, "`ftp://example.com/w.json`").stdout.contains("hunter2"));

    let (web, pull) = catalogue();
    project.write("a/w.yaml", commented(&format!("{}/example.com/widget_v1.json", web.url)));
    project.write("a/bare.yaml", TOO_LARGE.replace("name: ", "name: other-"));
    project.run("pull").expect(0, "2 fetched");
    project.run("a").expect(1, "2 invalid");
    assert_eq!((web.take_asked().len(), pulled_files(&project, "schemas").len()), (1, 1));
    // Now the comment's host is not asked.
    project.write("a/w.yaml", commented(&format!("{}/linked.json", web.url)));
    project.run(&pull).expect(0, "");
    assert_eq!(web.take_asked(), ["/example.com/widget_v1.json"]);
}

#[test]
fn a_remote_file_brings_its_crd_and_no_catalogue_is_asked() {
    let (web, pull) = catalogue();
    web.files.write("crd.yaml", CRD);
    let project = using(&[format!("{}/crd.yaml", web.url), "w.yaml".to_owned()]);
    project.write("w.yaml", TOO_LARGE);
    project.run(&format!("{pull} --only charts")).expect(0, "0 fetched");
    project.run(&pull).expect(0, "1 fetched");
    assert_eq!(web.take_asked(), ["/crd.yaml"]);
    assert_eq!(project.findings("."), ["./w.yaml:5 validation-rule spec.size"]);
}

#[test]
fn a_remote_base_is_checked_at_the_very_ref() {
    let web = git_server("shop");
    let at = |reference: &str| format!("resources: ['{}/shop.git//base?ref={reference}']\n", web.url);
    let project = Project::with(&[("kustomization.yaml", &at("v1.0.0"))]);
    project.run("pull").expect(0, "shop.git v1.0.0");
    project.run(".").expect(0, "1 valid");
    let commit = list(&project).split("\"resolved\": \"").nth(1).unwrap()[..40].to_owned();
    project.write("kustomization.yaml", at("main"));
    project.run(". --allow-empty").expect(0, "is behind the repository: it has `v1.0.0`");
    for (reference, code) in [("main", 1), (&commit, 0), (&commit[..8], 0)] {
        project.write("kustomization.yaml", at(reference));
        project.run("pull").expect(0, "1 removed");
        project.run(".").expect(code, ["1 valid", "did you mean `image`?"][code as usize]);
        assert_eq!(pulled_files(&project, "sources").len(), 1);
    }
    project.write("kustomization.yaml", at("v9"));
    project.run("pull").expect(2, "couldn't find remote ref v9");
    assert_eq!(pulled_files(&project, "sources").len(), 1);
}

#[test]
fn a_flux_source_in_another_repository_is_followed() {
    let ((_catalogue, pull), web) = (catalogue(), git_server("shop"));
    let project = Project::with(&[]);
    project.git("init");
    project.git("remote add origin https://git.example/fleet");
    let flux = format!(
        "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {{name: shop, namespace: a}}\n\
         spec: {{url: '{}/shop.git', ref: {{semver: 1.x}}}}\n---\napiVersion: kustomize.toolkit.fluxcd.io/v1\n\
         kind: Kustomization\nmetadata: {{name: shop, namespace: a}}\n\
         spec: {{path: base, targetNamespace: a, sourceRef: {{kind: GitRepository, name: shop}}}}\n",
        web.url
    );
    project.write("shop.yaml", flux);
    project.run(&pull).expect(0, "semver:1.x");
    project.run(".").expect(1, "did you mean `image`?");
}

#[test]
fn one_failure_stops_nothing_else() {
    let web = Web::with(&[("good.yaml", DEPLOYMENT), ("closed.yaml", "forbidden")]);
    let ours = ["good.yaml", "closed.yaml", "lost.yaml"].map(|name| format!("{}/{name}", web.url));
    let refused = ["http://plain.invalid/a.yaml", "git::http://plain.invalid/a.git"].map(str::to_owned);
    let project = using(&[&ours[..], &refused].concat());
    project.write(".validate/.partial-left/file", "of an interrupted pull");
    let ran = project.run("pull");
    ran.expect(2, "1 fetched, 0 unchanged, 4 failed").expect(2, "403 Forbidden").expect(2, "no such file");
    assert_eq!(ran.stderr.matches("plain http needs `--allow-http`").count(), 2);
    project.run(".").expect(0, "1 valid");
    assert!(!project.path().join(".validate/.partial-left").exists());
    web.take_asked();
    project.run("pull --update --offline").expect(2, "`--offline` is set");
    assert_eq!(web.take_asked(), [""; 0]);
    project.run(".").expect(0, "1 valid");
}

#[test]
fn plain_http_is_allowed_by_a_flag_and_goes_through_the_proxy() {
    let (web, proxy) = (Web::with(&[("web.yaml", DEPLOYMENT)]), Web::with(&[]));
    let project = using(&[format!("{}/web.yaml", web.url.replace("127.0.0.1", "plain.invalid"))]);
    let mut pull = project.command(&["pull", "--allow-http"]);
    Ran::of(pull.env("http_proxy", &proxy.url), b"").expect(0, "1 fetched");
    assert!(proxy.take_asked()[0].starts_with("plain.invalid:"));
}

#[test]
fn credentials_reach_neither_the_folder_nor_a_message() {
    let web = git_server("private/shop");
    web.files.write("private/map.yaml", CONFIG_MAP);
    let url = web.url.replace("//", &format!("//{CREDENTIALS}@"));
    let names = ["shop.git//base?ref=v1.0.0", "map.yaml?token=hunter2", "lost.git", "lost.yaml?token=hunter2"];
    let project = using(&names.map(|name| format!("{url}/private/{name}")));
    let ran = project.run("pull");
    ran.expect(2, "2 fetched, 0 unchanged, 2 failed");
    assert!(![ran.stdout, ran.stderr, list(&project)].concat().contains("hunter2"));
    project.run(".").expect(0, "2 valid");
}

#[test]
#[cfg(unix)]
fn a_pull_does_not_write_through_a_link() {
    let ((_web, pull), project, elsewhere) = (catalogue(), Project::with(&[("w.yaml", TOO_LARGE)]), Project::with(&[]));
    std::os::unix::fs::symlink(elsewhere.path(), project.path().join(".validate")).unwrap();
    project.run(&pull).expect(2, "is a link");
    assert_eq!(std::fs::read_dir(elsewhere.path()).unwrap().count(), 0);

    // Nor is the list read through one, which could lead to a file without end.
    let project = Project::with(&[("w.yaml", TOO_LARGE), (".validate/.gitignore", "")]);
    std::os::unix::fs::symlink(elsewhere.path().join("list"), project.path().join(".validate/pulled.json")).unwrap();
    project.run(&pull).expect(2, "pulled.json is a link");
}

#[test]
fn a_folder_of_format_1_is_read() {
    let ran = Project::copy_of("testdata/pulled-1").run(". -v");
    for said in ["must be 10 or less", "must be 5 or less", "from-file", "from-git", "no schema (Gadget)", "2 errors"] {
        ran.expect(1, said);
    }
    // It is rendered only where there is a helm.
    assert!(!ran.stdout.contains("a remote chart"), "{}", ran.stdout);
}

#[test]
fn init_writes_a_configuration_pulls_and_checks() {
    let ((_web, pull), project) = (catalogue(), Project::with(&[("apps/w.yaml", TOO_LARGE), (".gitlab-ci.yml", "")]));
    project.write(".tool-versions", "kubectl 1.33.2\n");
    project.git("init");
    let ran = project.run(&pull.replace("pull", "init apps"));
    ran.expect(1, "1 fetched").expect(1, "spec.size").expect(1, "(Kubernetes 1.33)");
    ran.expect(1, ".pre-commit-config.yaml").expect(1, "add this job to .gitlab-ci.yml");
    let mut published = include_str!("../../.pre-commit-hooks.yaml").lines();
    ran.expect(1, published.find_map(|line| line.split_once("files: &inputs ")).unwrap().1);
    let written = project.read(".validate.yaml");
    assert!(written.contains("in .tool-versions:1") && written.contains("ruleset: "), "{written}");
    assert!(project.read(written.lines().next().unwrap().split('=').nth(1).unwrap()).contains("kubernetes-version"));

    project.write(".validate.yaml", "skip: [Widget]\n");
    project.run("init --offline").expect(0, "kept ./.validate.yaml");
    assert_eq!(project.read(".validate.yaml"), "skip: [Widget]\n");
}
