//! `--against` and `--only-new`: finding the old side, and pairing its objects with the new ones.

use crate::harness::Project;
use crate::samples::{CONFIG_MAP, DEPLOYMENT, misspelt};

fn relabelled() -> String {
    DEPLOYMENT.replace("app: web", "app: shop")
}

/// A repository with these files in its only commit, on `main`.
fn committed(files: &[(&str, &str)]) -> Project {
    let project = Project::with(files);
    project.git("init --initial-branch=main");
    project.commit();
    project
}

fn rules(project: &Project, line: &str) -> Vec<String> {
    project.findings(line).iter().map(|finding| finding.split(' ').take(2).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn a_label_that_an_overlay_adds_to_a_selector_stands_on_the_overlay() {
    let project = committed(&[
        ("base/kustomization.yaml", "resources: [web.yaml]\n"),
        ("base/web.yaml", DEPLOYMENT),
        ("prod/kustomization.yaml", "resources: [../base]\n"),
    ]);
    project.run(". --against main").expect(0, "1 valid");
    project.write("prod/kustomization.yaml", "resources: [../base]\ncommonLabels:\n  team: shop\n");
    project.run(".").expect(0, "1 valid");
    assert_eq!(rules(&project, ". --against main"), ["./prod/kustomization.yaml:3 immutable-field"]);
}

#[test]
fn a_revision_means_its_merge_base() {
    let project = committed(&[("web.yaml", DEPLOYMENT)]);
    project.git("branch feature");
    project.write("web.yaml", relabelled());
    project.commit();
    project.git("switch feature");
    project.run(". --against main").expect(0, "1 valid");
}

#[test]
fn a_moved_object_is_paired_and_a_copied_one_is_new() {
    let project = committed(&[("prod/web.yaml", DEPLOYMENT)]);
    project.write("dev/web.yaml", relabelled());
    project.run(". --against main").expect(0, "2 valid");
    project.write("prod/web.yaml", CONFIG_MAP);
    project.run(". --against main").expect(1, "immutable-field");
}

#[test]
fn two_folders_pair_their_files_by_path() {
    let project = Project::with(&[
        ("old/a/web.yaml", DEPLOYMENT),
        ("old/b/web.yaml", &relabelled()),
        ("new/a/web.yaml", DEPLOYMENT),
        ("new/b/web.yaml", DEPLOYMENT),
    ]);
    project.run("new --against old").expect(1, "new/b/web.yaml").expect(1, "1 valid, 1 invalid");
    project.run("new/a/web.yaml --against old/b/web.yaml").expect(1, "immutable-field");
    project.pipe("--against old/b/web.yaml", DEPLOYMENT).expect(1, "immutable-field");
}

#[test]
fn an_old_side_that_does_not_render_is_named() {
    let project =
        committed(&[("kustomization.yaml", "resources: [web.yaml, absent.yaml]\n"), ("web.yaml", DEPLOYMENT)]);
    project.write("kustomization.yaml", "resources: [web.yaml]\n");
    project.write("web.yaml", relabelled());
    project.run(". --against main").expect(0, "an old side that does not render");
}

#[test]
fn a_commit_that_is_not_there_is_exit_2_with_the_way_to_get_it() {
    let project = committed(&[("web.yaml", DEPLOYMENT)]);
    project.run(". --against mian").expect(2, "`mian` is no file, folder or git revision");
    project.run(". --against=--output=x").expect(2, "is no file, folder or git revision");
    project.write("map.yaml", CONFIG_MAP);
    project.commit();
    project.git(&format!("clone --depth=1 file://{} shallow", project.path().display()));
    project
        .run("shallow --against origin/base")
        .expect(2, "git fetch --unshallow origin base:refs/remotes/origin/base");
}

#[test]
fn only_new_follows_moved_lines_and_renamed_files() {
    let project = committed(&[("web.yaml", &misspelt())]);
    project.git("mv web.yaml shop.yaml");
    project.write("shop.yaml", format!("{CONFIG_MAP}---\n{}", misspelt()));
    project.run(". --against main").expect(1, "unknown-field");
    project.run(". --against main --only-new").expect(0, "0 errors, 0 warnings, 1 from before this change");
    project.write("api.yaml", misspelt().replace("web", "api"));
    assert_eq!(rules(&project, ". --against main --only-new"), ["./api.yaml:14 unknown-field"]);
    project.run(". --only-new").expect(2, "--only-new needs --against");
}

#[test]
fn a_rename_that_deletes_a_claim_is_a_warning() {
    let flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: db, namespace: flux-system}\n\
        spec: {path: ./db, prune: true, targetNamespace: db, sourceRef: {kind: GitRepository, name: flux-system}}\n";
    let claim = |name: &str| {
        let spec = "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}";
        format!("apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {{name: {name}}}\nspec: {spec}\n")
    };
    let project = committed(&[("cluster/db.yaml", flux), ("db/claim.yaml", &claim("data"))]);
    let line = ". --against main --ignore-missing-schemas";
    project.git("mv db/claim.yaml db/data.yaml");
    assert!(!project.run(line).stdout.contains("pruned-data"));
    project.write("db/data.yaml", claim("store"));
    project.run(line).expect(0, "warning[pruned-data]: this change deletes PersistentVolumeClaim db/data");
}

#[test]
fn clusters_that_share_their_declarations_are_not_mixed_up() {
    let sync = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: disks, namespace: flux-system}\n\
                spec: {path: ./none, sourceRef: {kind: GitRepository, name: flux-system}}\n";
    let class = |driver| {
        format!("apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {{name: a}}\nprovisioner: {driver}\n")
    };
    let project = Project::with(&[("base/kustomization.yaml", "resources: [sync.yaml]\n"), ("base/sync.yaml", sync)]);
    for cluster in ["east", "west"] {
        let patch = format!("- {{op: replace, path: /spec/path, value: clusters/{cluster}}}");
        let overlay =
            format!("resources: [../../base, class.yaml]\npatches: [{{target: {{name: disks}}, patch: '{patch}'}}]\n");
        project.write(&format!("clusters/{cluster}/kustomization.yaml"), overlay);
        project.write(&format!("clusters/{cluster}/class.yaml"), class(cluster));
    }
    project.git("init");
    project.commit();
    let line = ". --against HEAD --ignore-missing-schemas";
    assert_eq!(project.findings(line), [""; 0]);
    project.write("clusters/east/class.yaml", class("west"));
    assert_eq!(project.findings(line), ["./clusters/east/class.yaml:4 immutable-field provisioner"]);
}

#[test]
fn an_old_file_past_the_limit_is_named_as_unchecked() {
    let project = committed(&[("web.yaml", DEPLOYMENT), ("dump.json", &" ".repeat((200 << 20) + 1))]);
    std::fs::remove_file(project.path().join("dump.json")).unwrap();
    project.write("web.yaml", relabelled());
    project.run(". --against main").expect(1, "immutable-field").expect(1, "count as new (dump.json)");
}
