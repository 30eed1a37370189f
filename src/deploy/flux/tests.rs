use crate::deploy::Settings;
use crate::deploy::discovery::tests::{Fixture, config_map};

/// A Kustomization on one line.
fn kustomization(name: &str, path: &str, more: &str) -> String {
    let source = if more.contains("sourceRef") { "" } else { "sourceRef: {kind: GitRepository, name: flux-system}, " };
    format!(
        "{{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, \
         metadata: {{name: {name}, namespace: flux-system}}, spec: {{path: '{path}', {source}{more}}}}}"
    )
}

fn git_repository(name: &str, spec: &str) -> String {
    let metadata = format!("metadata: {{name: {name}, namespace: flux-system}}");
    format!("{{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, {metadata}, spec: {{{spec}}}}}")
}

/// The Kustomization `apps`, with more in its `spec`, of a folder that has this ConfigMap `web`.
fn apps(more: &str, data: &str, other_files: &str) -> Fixture {
    let (apps, web) = (kustomization("apps", "./apps", more), config_map("web", data));
    Fixture::of(&format!("//- cluster/apps.yaml\n{apps}\n//- apps/web.yaml\n{web}\n{other_files}"))
}

#[test]
fn a_bootstrapped_cluster_is_one_tree() {
    let fixture = Fixture::of(&format!(
        "//- prod/flux-system/kustomization.yaml\nresources: [sync.yaml]\n//- prod/flux-system/sync.yaml\n{}\n\
         //- prod/apps.yaml\n{}\n//- apps/kustomization.yaml\nresources: [web.yaml]\n//- apps/web.yaml\n{}\n",
        kustomization("flux-system", "./prod", ""),
        kustomization("apps", "./apps", ""),
        config_map("web", ""),
    ));
    let root = "Kustomization flux-system/flux-system";
    assert_eq!(fixture.targets(), [root.to_owned(), format!("{root} > Kustomization flux-system/apps")]);
    assert!(fixture.is_spoken_for("prod/apps.yaml") && fixture.findings().is_empty());
}

#[test]
fn what_a_bootstrap_overlay_holds_is_filled_in_by_its_own_kustomization() {
    let fixture = Fixture::of(&format!(
        "//- prod/kustomization.yaml\nresources: [all.yaml]\n//- prod/all.yaml\n{}\n---\n{}\n//- apps/prod/a.yaml\n{}\n",
        kustomization("apps", "./apps/${STAGE}", ""),
        kustomization("flux-system", "./prod", "postBuild: {substitute: {STAGE: prod}}"),
        config_map("web", "a: b"),
    ));
    assert_eq!((fixture.targets().len(), fixture.field("web", "data.a")), (2, "b"));
}

#[test]
fn an_artifact_may_be_one_folder_of_the_repository() {
    let apps = kustomization("apps", "./apps", "sourceRef: {kind: OCIRepository, name: flux-system}");
    let text = format!("//- k8s/prod/a.yaml\n{apps}\n//- k8s/apps/web.yaml\n{}\n", config_map("web", "a: b"));
    assert_eq!(Fixture::of(&text).field("web", "data.a"), "b");
}

#[test]
fn a_path_that_an_archive_names_may_be_gone() {
    let fixture = Fixture::of(&format!("//- .archive/old/a.yaml\n{}\n", kustomization("old", "./apps/old", "")));
    assert_eq!(fixture.findings(), ["warning missing-path .archive/old/a.yaml:1"]);
}

#[test]
fn the_kustomization_edits_what_it_builds() {
    let patch = r#"patches: [{target: {kind: ConfigMap}, patch: '[{"op": "add", "path": "/data/b", "value": "2"}]'}]"#;
    let more = format!("targetNamespace: shop, namePrefix: a-, commonMetadata: {{labels: {{team: x}}}}, {patch}");
    let fixture = apps(&more, "a: b", "");
    let fields = ["metadata.namespace", "metadata.labels.team", "data.b"];
    assert_eq!(fields.map(|path| fixture.field("a-web", path)), ["shop", "x", "2"]);
}

#[test]
fn a_parent_patches_and_fills_its_children() {
    let patch = r#"[{"op": "add", "path": "/spec/postBuild", "value": {"substitute": {"B": "${A}-b"}}}]"#;
    let more = format!(
        "postBuild: {{substitute: {{A: a}}}}, patches: [{{target: {{kind: Kustomization}}, patch: '{patch}'}}]"
    );
    let (child, leaf) = (kustomization("child", "./leaf/${A}", ""), config_map("leaf", "v: '${B}'"));
    let fixture = apps(&more, "", &format!("//- apps/child.yaml\n{child}\n//- leaf/a/leaf.yaml\n{leaf}\n"));
    assert_eq!(fixture.field("leaf", "data.v"), "a-b");
    assert_eq!(fixture.targets().len(), 2);
}

#[test]
fn variables_come_from_whichever_target_deploys_them() {
    let from = "postBuild: {substitute: {C: own}, substituteFrom: [{kind: ConfigMap, name: settings}, {kind: Secret, name: keys}]}";
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: keys, namespace: flux-system}, data: {B: eA==}, \
                  stringData: {D: 'ENC[AES256_GCM,data:x]'}, sops: {}}";
    let files = format!(
        "//- cluster/vars.yaml\n{}\n//- vars/a.yaml\n{}\n//- vars/b.yaml\n{secret}\n",
        kustomization("vars", "./vars", "decryption: {provider: sops}"),
        config_map("settings", "A: a, B: b, C: c"),
    );
    let fixture = apps(from, "v: '${A} ${B} ${C} ${E:=e}', w: '${D}'", &files);
    assert_eq!([fixture.field("web", "data.v"), fixture.field("web", "data.w")], ["a x own e", "?"]);
    assert!(fixture.findings().is_empty());
}

#[test]
fn a_source_of_variables_that_is_elsewhere_may_set_any() {
    let from =
        "postBuild: {substitute: {B: b}, substituteFrom: [{kind: ConfigMap, name: here}, {kind: Secret, name: x}]}";
    let here = format!("//- cluster/here.yaml\n{}\n", config_map("here", "A: a"));
    let fixture = apps(from, "a: '${A}', b: '${B}', c: '${C:=c}'", &here);
    assert_eq!(["data.a", "data.b", "data.c"].map(|path| fixture.field("web", path)), ["?", "b", "?"]);
    assert!(fixture.findings().is_empty());
}

#[test]
fn substitution_fails_as_in_flux() {
    let substitute = "postBuild: {substitute: {A: \"it's\"}}";
    for (data, rule) in [
        ("v: '${B}'", "unset-variable"),
        ("v: '${items[@]}'", "placeholder-syntax"),
        ("v: 'Note: ${A}'", "substitution-syntax"),
    ] {
        assert_eq!(apps(substitute, data, "").findings(), [format!("error {rule} apps/web.yaml:1")]);
    }
    assert_eq!(
        apps("postBuild: {substitute: {a-b: c}}", "", "").findings(),
        ["error variable-name cluster/apps.yaml:1"]
    );
}

#[test]
fn with_no_variable_nothing_is_substituted() {
    assert_eq!(apps("postBuild: {}", "v: '${A:=a} $$'", "").field("web", "data.v"), "${A:=a} $$");
    assert_eq!(apps("postBuild: {substituteStrategy: Always}", "v: '${A:=a} $$'", "").field("web", "data.v"), "a $");
}

#[test]
fn an_earlier_controller_leaves_a_variable_empty() {
    let controller = "//- cluster/flux.yaml\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: kustomize-controller}, \
                      spec: {template: {spec: {containers: [{image: 'fluxcd/kustomize-controller:v1.8.5'}]}}}}\n";
    let fixture = apps("postBuild: {substitute: {A: a}}", "v: '${A}-${B}'", controller);
    assert_eq!(fixture.field("web", "data.v"), "a-");
    assert_eq!(fixture.findings(), ["warning unset-variable apps/web.yaml:1"]);
}

#[test]
fn a_ciphertext_needs_decryption() {
    let secret = "//- apps/key.yaml\napiVersion: v1\nkind: Secret\nmetadata: {name: key, namespace: a}\n\
                  data: {k: 'ENC[AES256_GCM,data:x]'}\nsops: {version: 3.9.0}\n";
    assert_eq!(apps("", "", secret).findings(), ["error not-decrypted apps/key.yaml:5"]);
    let fixture = apps("decryption: {provider: sops}", "", secret);
    assert!(fixture.findings().is_empty() && fixture.deployment.filling.sops);
    assert_eq!(fixture.field("key", "data.k"), "?");
}

#[test]
fn the_walk_takes_each_yaml_file_that_is_shipped() {
    assert_eq!(
        apps("", "", "//- apps/deep/lint.yml\nwidth: 120\n").findings(),
        ["error kustomize-build apps/deep/lint.yml:1"]
    );
    for ignored in
        ["//- apps/.sops.yaml\na: 1\n", "//- apps/a.json\n{}\n", "//- apps/x/y.yaml\na: 1\n//- .sourceignore\nx/\n"]
    {
        assert_eq!(apps("", "", ignored).findings(), [""; 0], "{ignored}");
    }
}

#[test]
fn a_path_is_missing_only_from_this_repository() {
    let with_source = |spec: &str| {
        let web = kustomization("web", "./wbe", "sourceRef: {kind: GitRepository, name: code}");
        Fixture::of(&format!("//- a.yaml\n{web}\n---\n{}\n", git_repository("code", spec)))
    };
    assert_eq!(with_source("url: 'https://example.com/shop/deploy'").findings(), ["error missing-path a.yaml:1"]);
    let pinned = with_source("url: 'https://example.com/shop/deploy', ref: {tag: v1}");
    assert_eq!(pinned.findings(), ["warning missing-path a.yaml:1"]);
    let other = with_source("url: 'https://example.com/other/tool'");
    assert_eq!((other.findings().len(), other.unchecked()), (0, vec!["another repository"]));
    let outside = Fixture::of(&format!("//- a.yaml\n{}\n", kustomization("web", "../x", "")));
    assert_eq!(outside.findings(), ["error missing-path a.yaml:1"]);
}

#[test]
fn without_a_remote_the_paths_tell() {
    let source = "sourceRef: {kind: GitRepository, name: code}";
    let text = format!(
        "//- a.yaml\n{}\n---\n{}\n---\n{}\n//- apps/web.yaml\n{}\n",
        kustomization("apps", "./apps", source),
        kustomization("more", "./mroe", source),
        git_repository("code", "url: 'https://example.com/shop/deploy'"),
        config_map("web", ""),
    );
    assert_eq!(Fixture::with(Settings::default(), &text).findings(), ["error missing-path a.yaml:3"]);
}

#[test]
fn a_generated_artifact_leads_back_to_its_folder() {
    let generator = "{apiVersion: source.extensions.fluxcd.io/v1beta1, kind: ArtifactGenerator, metadata: {name: g}, spec: {\
                     sources: [{alias: all, kind: GitRepository, name: flux-system}], \
                     artifacts: [{name: a, copy: [{from: '@all/apps/prod/**', to: '@artifact/live/'}]}]}}";
    let apps = kustomization("apps", "./live", "sourceRef: {kind: ExternalArtifact, name: a}");
    let text = format!("//- a.yaml\n{apps}\n---\n{generator}\n//- apps/prod/web.yaml\n{}\n", config_map("web", "a: b"));
    assert_eq!(Fixture::of(&text).field("web", "data.a"), "b");
}

#[test]
fn dependencies_exist_and_form_no_circle() {
    let base = |more| format!("//- cluster/base.yaml\n{}\n", kustomization("base", "./apps", more));
    assert!(apps("dependsOn: [{name: base}]", "", &base("")).findings().is_empty());
    let elsewhere = apps("dependsOn: [{name: base, namespace: other}]", "", &base(""));
    assert_eq!(elsewhere.findings(), ["warning flux-reference cluster/apps.yaml:1"]);
    assert_eq!(
        apps("dependsOn: [{name: base}]", "", &base("dependsOn: [{name: apps}]")).findings(),
        ["error dependency-circle cluster/apps.yaml:1", "error dependency-circle cluster/base.yaml:1"]
    );
}

#[test]
fn only_a_namespaced_kind_needs_a_namespace() {
    let object = |kind| format!("//- apps/a.yaml\n{{apiVersion: v1, kind: {kind}, metadata: {{name: a}}}}\n");
    assert_eq!(apps("", "", &object("ServiceAccount")).findings(), ["error no-namespace apps/a.yaml:1"]);
    assert!(apps("", "", &object("Namespace")).findings().is_empty());
}

#[test]
fn an_app_that_is_switched_off_lacks_nothing_that_its_parent_would_give() {
    let files = format!(
        "//- apps/kustomization.yaml\nresources: [web.yaml]\n//- apps/old/ks.yaml\n{}\n//- apps/old/app/a.yaml\n{}\n",
        kustomization("old", "./apps/old/app", "postBuild: {substitute: {A: a}}, dependsOn: [{name: gone}]"),
        config_map("old", "v: '${FROM_PARENT}'"),
    );
    let fixture = apps("", "", &files);
    assert_eq!((fixture.field("old", "data.v"), fixture.findings().len()), ("?", 0));
}

#[test]
fn a_release_that_nothing_deploys_may_lack_what_kustomizations_patch_in() {
    let release = "//- idle/kustomization.yaml\nresources: [r.yaml]\n\
                   //- idle/r.yaml\n{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: r}}\n";
    let lacks_edits = |more| apps(more, "", release).deployment.targets[1].rendering.lacks_edits;
    assert!(lacks_edits("patches: [{target: {kind: HelmRelease}, patch: '[]'}]") && !lacks_edits(""));
}

#[test]
fn kustomizations_that_make_each_other_end() {
    let next = kustomization("'${N}a'", "./apps", "postBuild: {substitute: {N: '${N}a'}}").replace("{N: ", "{'N': ");
    let fixture = apps("postBuild: {substitute: {'N': a}}", "", &format!("//- apps/next.yaml\n{next}\n"));
    assert_eq!(fixture.findings(), ["error target-limit apps/next.yaml:1"]);
}

#[test]
fn a_release_takes_its_values_in_the_order_of_flux() {
    let release = "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: r, namespace: flux-system}, \
                   spec: {chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}}},\n\
                   values: {b: 1, c: x}, valuesFrom: [{kind: ConfigMap, name: web}, \
                   {kind: ConfigMap, name: web, valuesKey: c, targetPath: c}]}}";
    let schema = r#"{"properties": {"a": {"type": "integer"}, "b": {"type": "integer"}, "c": {"type": "integer"}}}"#;
    let files = format!(
        "//- apps/release.yaml\n{release}\n//- chart/Chart.yaml\n{{apiVersion: v2, name: web, version: 1.0.0}}\n\
         //- chart/values.schema.json\n{schema}\n"
    );
    let errors =
        |data| apps("", data, &files).findings().into_iter().filter(|it| it.starts_with("error")).collect::<Vec<_>>();
    assert_eq!(errors("values.yaml: '{a: 1, b: x}', c: '1'"), [""; 0]);
    assert_eq!(errors("c: '1',\nvalues.yaml: 'a: x'"), ["error helm-values apps/web.yaml:2"]);
}

#[test]
fn a_value_for_a_target_path_may_be_quoted_or_literal() {
    let errors = |more: &str, data| {
        let files = format!(
            "//- apps/release.yaml\n{{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, \
             metadata: {{name: r, namespace: flux-system}}, spec: {{\
             chart: {{spec: {{chart: ./chart, sourceRef: {{kind: GitRepository, name: flux-system}}}}}}, \
             valuesFrom: [{{kind: ConfigMap, name: web, valuesKey: a, targetPath: a, {more}}}]}}}}\n\
             //- chart/Chart.yaml\n{{apiVersion: v2, name: web, version: 1.0.0}}\n\
             //- chart/values.schema.json\n{}\n",
            r#"{"properties": {"a": {"enum": ["1"]}}}"#
        );
        apps("", data, &files).findings().iter().filter(|it| it.starts_with("error")).count()
    };
    assert_eq!([errors("", "a: '1'"), errors("", r#"a: '"1"'"#), errors("literal: true", "a: '1'")], [1, 0, 0]);
}
