//! Flux and other tools' files, through the command.

use crate::harness::Project;
use crate::samples::in_utf_16;

const APPS: &str = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n\
                    metadata: {name: apps, namespace: flux-system}\nspec:\n  path: ./apps\n  targetNamespace: shop\n  \
                    sourceRef: {kind: GitRepository, name: flux-system}\n  \
                    postBuild: {substituteFrom: [{kind: Secret, name: settings}]}\n";
const SETTINGS: &str =
    "apiVersion: v1\nkind: Secret\nmetadata: {name: settings, namespace: flux-system}\nstringData: {PORT: '80800'}\n";
const SERVICE: &str = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  ports:\n    - port: ${PORT}\n";

fn repository(files: &[(&str, &str)]) -> Project {
    let project = Project::with(files);
    project.git("init -q");
    project
}

#[test]
fn the_example_of_the_manual_holds() {
    let page = include_str!("../../docs/gitops.md").replace('\r', "");
    let blocks = page.split("```yaml\n# ").skip(1).filter_map(|block| block.split("```").next()?.split_once('\n'));
    let project = repository(&blocks.collect::<Vec<_>>());
    project.run(". --ignore-missing-schemas -o short").expect(1, "service.yaml:6:13: error[value-range]");
}

#[test]
fn naming_the_variables_gives_the_verdict_of_what_they_fill_and_shows_no_secret() {
    let project = repository(&[("prod/apps.yaml", APPS), ("prod/settings.yaml", SETTINGS), ("apps/web.yaml", SERVICE)]);
    for named in [".", "prod/settings.yaml", "prod/apps.yaml", "apps/web.yaml"] {
        let ran = project.run(&format!("{named} --ignore-missing-schemas"));
        let shown = &ran.expect(1, "value-range").stdout;
        assert!(!shown.contains("80800") && !shown.contains("--placeholders"), "{shown}");
    }
}

#[cfg(unix)]
#[test]
fn a_path_that_links_out_of_the_repository_is_refused() {
    let (project, outside) = (repository(&[("prod/apps.yaml", APPS)]), Project::with(&[("web.yaml", SERVICE)]));
    std::os::unix::fs::symlink(outside.path(), project.path().join("apps")).unwrap();
    project.run(". --ignore-missing-schemas").expect(1, "outside the repository");
}

#[test]
fn other_tools_files_are_quiet_unless_a_target_deploys_them() {
    let part = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nstatus: {readyReplicas: 1}\n";
    let project = repository(&[
        ("e2e/00-assert.yaml", part),
        ("mkdocs.yml", "nav:\n  - Home: index.md\n   - Help: help.md\n"),
        ("shop.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n"),
    ]);
    project.run(".").expect(0, "1 valid");
    project.write("kustomization.yaml", "resources: [shop.yaml, e2e/00-assert.yaml]\n");
    project.run(".").expect(1, "00-assert.yaml");
}

#[test]
fn a_declaration_in_utf_16_is_followed() {
    let project = repository(&[("prod/settings.yaml", SETTINGS), ("apps/web.yaml", SERVICE)]);
    project.write("prod/apps.yaml", in_utf_16(APPS));
    for named in [".", "apps/web.yaml"] {
        project.run(&format!("{named} --ignore-missing-schemas")).expect(1, "value-range");
    }
}
