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
    assert_eq!(files("repo/apps"), ["new-web", "web"]);
    assert_eq!(files("repo --no-gitignore"), ["new-api", "new-web", "old", "web"]);
    project.run(".").expect(2, "--no-gitignore");
}

#[test]
fn files_and_folders_come_in_the_order_of_their_names() {
    let names = ["a.yaml", "b/a.yaml", "b/c/d.yaml", "b/e.yaml", "c.JSON", "d/a.yml"];
    let project = Project::with(&names.map(|name| (name, "a: [\n")));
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
