//! What a walk finds, and what must not stop it.

use crate::harness::Project;
use crate::samples::{CONFIG_MAP, misspelt};

#[test]
fn a_gitignore_counts_only_within_its_repository() {
    let project = Project::with(&[
        (".gitignore", "*\n"),
        ("repo/.git/HEAD", ""),
        ("repo/.gitignore", "/apps/old.yaml\nnew-*\n"),
        ("repo/apps/.gitignore", "!new-web.yaml\n"),
    ]);
    for name in ["old", "new-api", "new-web", "web"] {
        project.write(&format!("repo/apps/{name}.yaml"), misspelt());
    }
    let files = |line| -> Vec<_> {
        project
            .findings(line)
            .iter()
            .map(|finding| finding["repo/apps/".len()..].split('.').next().unwrap().to_owned())
            .collect()
    };
    assert_eq!(files("repo"), ["new-web", "web"]);
    assert_eq!(files("repo --no-gitignore"), ["new-api", "new-web", "old", "web"]);
    project.run("repo").expect(1, "not checked: 2 × ignored by git (repo/apps/new-api.yaml, repo/apps/old.yaml)");
    project.run(".").expect(2, "--no-gitignore");
}

#[test]
fn a_gitignore_hides_neither_what_git_tracks_nor_the_files_of_a_named_folder() {
    let project = Project::with(&[("out/tracked.yaml", "kind: [\n")]);
    project.git("init");
    project.git("add out");
    project.write(".gitignore", "out/\n*.gen.yaml\nnode_modules\n");
    for name in ["out/deep/a.yaml", "apps/a.gen.yaml", "apps/node_modules/a.yaml"] {
        project.write(name, "kind: [\n");
    }
    assert_eq!(project.findings("."), ["./out/tracked.yaml:1 syntax"]);
    assert_eq!(project.findings("out"), ["out/deep/a.yaml:1 syntax", "out/tracked.yaml:1 syntax"]);
    assert_eq!(project.findings("apps"), ["apps/a.gen.yaml:1 syntax"]);
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_followed_once_and_only_within_the_repository() {
    let (project, elsewhere) =
        (Project::with(&[("shared/map.yaml", CONFIG_MAP), ("apps/README", "")]), Project::with(&[]));
    project.git("init");
    for (target, link) in
        [("../shared".as_ref(), "apps/a"), ("../shared".as_ref(), "apps/b"), (elsewhere.path(), "apps/c")]
    {
        std::os::unix::fs::symlink(target, project.path().join(link)).unwrap();
    }
    for named in ["apps", "."] {
        project.run(named).expect(0, "1 valid").expect(0, "1 × a link to a folder outside the repository");
    }
}

#[test]
fn files_and_folders_come_in_the_order_of_their_names() {
    let names = ["a.yaml", "b/a.yaml", "b/c/d.yaml", "b/e.yaml", "c.JSON", "d/a.yml"];
    let project = Project::with(&names.map(|name| (name, "kind: [\n")));
    assert_eq!(project.findings(". --jobs 3"), names.map(|name| format!("./{name}:1 syntax")));
}

#[cfg(unix)]
#[test]
fn fifos_devices_and_link_loops_are_passed_over() {
    use std::os::unix::fs::symlink;

    let project = Project::with(&[("sub/map.yaml", CONFIG_MAP)]);
    let made =
        std::process::Command::new("mkfifo").args([".gitignore", "pipe.yaml"]).current_dir(project.path()).status();
    assert!(made.unwrap().success());
    for (target, link) in [("..", "sub/up"), ("/dev/zero", "zero.yaml"), ("../pipe.yaml", "sub/.gitignore")] {
        symlink(target, project.path().join(link)).unwrap();
    }
    project.run(".").expect(0, "1 valid, 0 invalid, 0 skipped");
    symlink("self.yaml", project.path().join("self.yaml")).unwrap();
    project.run(".").expect(2, "cannot read ./self.yaml").expect(2, "1 valid");
}

#[cfg(unix)]
#[test]
fn a_link_cannot_show_a_private_file_from_elsewhere() {
    let elsewhere = Project::with(&[("credentials", "token: [hunter2\n"), ("map.yaml", CONFIG_MAP)]);
    let project = Project::with(&[]);
    for (target, link) in [("credentials", "a.yaml"), ("map.yaml", "b.yaml")] {
        std::os::unix::fs::symlink(elsewhere.path().join(target), project.path().join(link)).unwrap();
    }
    let ran = project.run(".");
    assert!(!ran.expect(2, "a.yaml links to a file outside").expect(2, "1 valid").stdout.contains("hunter2"));
}
