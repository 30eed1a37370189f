//! The real kustomize confirms the cases that the library's own tests hold our build to, and builds what we cannot.

use crate::harness::{Project, Ran};
use crate::tool;

#[test]
#[ignore = "needs kustomize"]
fn kustomize_gives_the_stored_results() {
    let files = [
        include_str!("../../testdata/kustomize/patches.txt"),
        include_str!("../../testdata/kustomize/transformers.txt"),
        include_str!("../../testdata/kustomize/failures.txt"),
        include_str!("../../testdata/kustomize/corners.txt"),
        include_str!("../../testdata/kustomize/corner_failures.txt"),
    ];
    for (name, case) in files.iter().flat_map(|file| file.split("=== ")).filter_map(|case| case.split_once('\n')) {
        let (fixture, built) =
            case.split_once("//- built\n").map_or((case, None), |(files, built)| (files, Some(built)));
        let files: Vec<_> = fixture.split("//- ").filter_map(|file| file.split_once('\n')).collect();
        let ran = tool(Project::with(&files).path(), "kustomize build");
        assert_eq!(ran.code != 0, fixture.contains("# error"), "{name}: {}", ran.stderr);
        assert!(built.is_none_or(|built| built.trim_end() == ran.stdout.trim_end()), "{name}: {}", ran.stdout);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_named_kustomization_with_a_remote_base_goes_to_kustomize() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containers: [{name: web, imagee: web}]}\n";
    let remote = Project::with(&[("base/kustomization.yaml", "resources: [pod.yaml]\n"), ("base/pod.yaml", pod)]);
    for line in ["init", "add .", "-c user.name=a -c user.email=a@shop.example commit -m base"] {
        tool(remote.path(), &format!("git {line}")).expect(0, "");
    }
    let kustomization = format!("resources: ['file://{}//base']\n", remote.path().display());
    let project = Project::with(&[("prod/kustomization.yaml", &kustomization)]);
    project.run("-k prod").expect(1, "prod (rendered)").expect(1, "did you mean `image`?");
    Ran::of(project.command(&["-k", "prod"]).env("PATH", ""), b"").expect(0, "unchecked-resource");
}
