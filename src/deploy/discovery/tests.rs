use std::path::PathBuf;
use std::sync::Arc;

use super::*;
use crate::deploy::object::{name_of, text_at};
use crate::document::{Value, ValueKind};
use crate::source::Overlay;

/// A repository in memory whose remote is `example.com/shop/deploy`, and what it deploys.
pub(in crate::deploy) struct Fixture {
    repository: Repository,
    overlay: Overlay,
    files: Vec<PathBuf>,
    deployer: Deployer,
    pub deployment: Deployment,
}

impl Fixture {
    pub fn of(text: &str) -> Self {
        Self::with(Settings { remotes: vec!["git@example.com:shop/deploy.git".into()], ..Settings::default() }, text)
    }

    pub fn with(settings: Settings, text: &str) -> Self {
        let (repository, overlay) = Repository::of_fixture(text);
        let names = text.lines().filter_map(|line| line.strip_prefix("//- "));
        let files: Vec<_> = names.map(|name| repository.root().join(name)).collect();
        let deployer = Deployer::new(settings);
        let deployment = deployer.discover(&repository, &files);
        Self { repository, overlay, files, deployer, deployment }
    }

    /// Each target, after its parent's name if it has one.
    pub fn targets(&self) -> Vec<String> {
        let targets = &self.deployment.targets;
        let parent = |target: &Target| target.parent.map_or(String::new(), |it| format!("{} > ", targets[it].name));
        targets.iter().map(|target| parent(target) + &target.name).collect()
    }

    /// Each finding, as `severity rule file:line`.
    pub fn findings(&self) -> Vec<String> {
        let of_targets = self.deployment.targets.iter().flat_map(|target| &target.rendering.findings);
        let show = |it: &Finding| format!("{} {} {}:{}", it.severity, it.rule, it.region.file, it.region.start.line);
        of_targets.chain(&self.deployment.findings).map(show).collect()
    }

    pub fn unchecked(&self) -> Vec<&str> {
        let of_targets = self.deployment.targets.iter().flat_map(|target| &target.rendering.unchecked);
        of_targets.chain(&self.deployment.unchecked).map(|it| it.reason).collect()
    }

    pub fn objects(&self) -> impl Iterator<Item = &Value> {
        self.deployment.targets.iter().flat_map(|target| &target.rendering.objects)
    }

    /// A field of the first object of that name, or `?` if it is unknown.
    pub fn field(&self, name: &str, path: &str) -> &str {
        let (object, keys) = (self.objects().find(|it| name_of(it) == name).unwrap(), Vec::from_iter(path.split('.')));
        let is_unknown = object.find(&keys).is_some_and(|it| it.kind() == ValueKind::Unknown);
        if is_unknown { "?" } else { text_at(object, &keys).unwrap_or_default() }
    }

    pub fn is_spoken_for(&self, file: &str) -> bool {
        self.deployment.is_spoken_for(&self.repository.root().join(file))
    }
}

/// A ConfigMap on one line.
pub(in crate::deploy) fn config_map(name: &str, data: &str) -> String {
    format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}, namespace: flux-system}}, data: {{{data}}}}}")
}

fn two_overlays() -> String {
    let web = config_map("web", "");
    format!(
        "//- base/kustomization.yaml\nresources: [web.yaml]\n//- base/web.yaml\n{web}\n\
         //- dev/kustomization.yaml\nresources: [../base]\n//- prod/kustomization.yaml\nresources: [../base]\n"
    )
}

#[test]
fn a_base_is_judged_through_its_users() {
    let fixture = Fixture::of(&format!("{}//- loose.yaml\n{}\n", two_overlays(), config_map("loose", "")));
    assert_eq!(fixture.targets(), ["dev", "prod"]);
    assert_eq!(fixture.deployment.targets.iter().map(|it| it.cluster).collect::<Vec<_>>(), [0, 1]);
    assert!(fixture.is_spoken_for("base/web.yaml") && !fixture.is_spoken_for("loose.yaml"));
    assert!(fixture.findings().is_empty());
}

#[test]
fn a_second_run_redoes_only_what_changed() {
    let mut fixture = Fixture::of(&two_overlays());
    let edited = fixture.repository.root().join("prod/kustomization.yaml");
    fixture.overlay.insert(edited, "resources: [../base]\nnamePrefix: prod-\n");
    fixture.repository.start_run();
    let after = fixture.deployer.discover(&fixture.repository, &fixture.files);
    let is_kept =
        |index: usize| Arc::ptr_eq(&after.targets[index].rendering, &fixture.deployment.targets[index].rendering);
    assert_eq!([is_kept(0), is_kept(1)], [true, false]);
    assert_eq!(name_of(&after.targets[1].rendering.objects[0]), "prod-web");
}

#[test]
fn a_circle_of_bases_still_has_a_target() {
    let fixture =
        Fixture::of("//- a/kustomization.yaml\nresources: [../b]\n//- b/kustomization.yaml\nresources: [../a]\n");
    assert_eq!(fixture.targets(), ["a"]);
    assert!(fixture.findings()[0].starts_with("error kustomize-build"));
}

#[test]
fn an_unused_component_is_named_as_unchecked() {
    let fixture = Fixture::of(
        "//- tls/kustomization.yaml\napiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n\
         patches: [{path: part.yaml}]\n//- tls/part.yaml\n{apiVersion: v1, kind: Service, metadata: {name: web}}\n",
    );
    assert!(fixture.targets().is_empty() && fixture.is_spoken_for("tls/part.yaml"));
    assert_eq!(fixture.unchecked(), ["a component that nothing uses"]);
}

#[test]
fn what_nothing_lists_gets_a_warning_unless_it_is_commented_out() {
    let service = |spec| format!("{{apiVersion: v1, kind: Service, metadata: {{name: web}}, spec: {{{spec}}}}}");
    let fixture = Fixture::of(&format!(
        "//- kustomization.yaml\nresources: [web.yaml]\n# - later.yaml\n#- path: tls_patch.yaml\n//- web.yaml\n{}\n\
         //- stale.yaml\n{}\n//- tls_patch.yaml\n{}\n//- later.yaml\n{}\n//- new.yaml\n{}\n//- notes.yaml\na: 1\n",
        service("ports: [{port: 80}]"),
        service("type: NodePort"),
        service("ports: []"),
        config_map("later", ""),
        config_map("new", ""),
    ));
    assert_eq!(fixture.findings(), ["warning unlisted-manifest stale.yaml:1", "warning unlisted-manifest new.yaml:1"]);
    let files = ["stale.yaml", "tls_patch.yaml", "later.yaml", "new.yaml"];
    assert_eq!(
        files.map(|file| fixture.deployment.is_fragment(&fixture.repository.root().join(file))),
        [true, true, false, false]
    );
}

#[test]
fn a_template_of_a_kustomization_is_no_target() {
    assert!(Fixture::of("//- kustomization.yaml\nresources:\n{% for app in apps %}\n").targets().is_empty());
}
