//! Kustomizations that reach beyond their own file.

use crate::harness::Project;

const BINDING: &str = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRoleBinding\nmetadata: {name: web}\n\
    roleRef: {kind: ClusterRole, name: view}\nsubjects: [{kind: ServiceAccount, name: web}]\n";

#[test]
fn transformers_set_namespaces_and_name_patches() {
    let transformer = |kind, rest| format!("apiVersion: builtin\nkind: {kind}\nmetadata: {{name: a}}\n{rest}");
    let project = Project::with(&[
        ("kustomization.yaml", "resources: [binding.yaml]\ntransformers: [one.yaml, two.yaml]\n"),
        ("binding.yaml", BINDING),
        (
            "one.yaml",
            &transformer("NamespaceTransformer", "setRoleBindingSubjects: allServiceAccounts")
                .replace("{name: a}", "{name: a, namespace: shop}"),
        ),
        ("two.yaml", &transformer("PatchTransformer", "path: part.yaml")),
        ("part.yaml", BINDING.split("roleRef").next().unwrap()),
    ]);
    project.run(".").expect(0, "1 valid");
}

#[test]
fn a_file_that_is_named_twice_patches_both_targets() {
    let patches = "patches:\n- {path: p.yaml, target: {name: web}}\n- {path: p.yaml, target: {name: api}}\n";
    let project = Project::with(&[
        ("kustomization.yaml", &format!("resources: [all.yaml]\n{patches}")),
        ("all.yaml", &["web", "api", "job"].map(|name| BINDING.replace("web", name)).join("---\n")),
        ("p.yaml", "- {op: add, path: /subjects/0/namespace, value: shop}\n"),
    ]);
    assert_eq!(project.findings("."), ["./all.yaml:17 rbac-subject subjects[0].namespace"]);
}

#[test]
fn a_config_maps_files_are_rendered_but_for_their_secrets() {
    let project = Project::with(&[
        ("kustomization.yaml", "configMapGenerator: [{name: a, envs: [a.env], files: [motd.txt]}]\n"),
        ("a.env", "PORT=8080\nDB_PASSWORD=hunter2\n"),
        ("motd.txt", "Good morning"),
    ]);
    let ran = project.run("render -k .");
    assert!(!ran.expect(0, "8080").expect(0, "Good morning").stdout.contains("hunter2"), "{}", ran.stdout);
}
