//! The built-in kinds of each bundled Kubernetes release.

use std::borrow::Cow;

use super::table::{FieldRow, ResourceRow, Stretch, TypeRow, tag};
use super::{Codec, Dialect, Model, Others, Shape, Type, TypeId};
use crate::version::KubernetesVersion;

include!(concat!(env!("OUT_DIR"), "/kubernetes.rs"));

static MODELS: [Model; RELEASES] = [
    model_at(0),
    model_at(1),
    model_at(2),
    model_at(3),
    model_at(4),
    model_at(5),
    model_at(6),
    model_at(7),
    model_at(8),
];

const fn model_at(index: u32) -> Model {
    Model {
        dialect: Dialect::Builtin,
        is_bundled: true,
        types: Cow::Borrowed(&TYPES),
        fields: Cow::Borrowed(&FIELDS),
        names: Cow::Borrowed(NAMES),
        release: 1 << index,
        keywords: Vec::new(),
        constants: None,
    }
}

/// A built-in kind, as one release serves it.
#[derive(Clone, Copy)]
pub(crate) struct Resource {
    pub api_version: &'static str,
    pub kind: &'static str,
    pub plural: &'static str,
    pub model: &'static Model,
    pub root: TypeId,
    pub namespaced: bool,
    pub on_by_default: bool,
    pub can_be_created: bool,
}

pub(crate) fn resource(version: KubernetesVersion, api_version: &str, kind: &str) -> Option<Resource> {
    let (model, tag) = (model(version), tag(kind));
    let rows = &RESOURCES[RESOURCES.partition_point(|row| row.tag < tag)..];
    let mut candidates = rows.iter().take_while(|row| row.tag == tag);
    served(model, candidates.find(|row| model.name(row.api_version) == api_version && model.name(row.kind) == kind)?)
}

/// Every kind that `version` can serve.
pub(crate) fn resources(version: KubernetesVersion) -> impl Iterator<Item = Resource> + Clone {
    RESOURCES.iter().filter_map(move |row| served(model(version), row))
}

/// The type of every object's `metadata`.
pub(crate) fn object_meta(version: KubernetesVersion) -> Type<'static> {
    model(version).get(OBJECT_META)
}

/// The releases in which `owner` has this field. There are none unless `owner` is a bundled type.
pub(crate) fn releases_with(
    owner: Type<'_>,
    field: &str,
) -> impl DoubleEndedIterator<Item = KubernetesVersion> + use<> {
    let rows = owner.rows_named(field).filter(|_| owner.model().dialect == Dialect::Builtin);
    let releases = rows.fold(0, |releases, row| releases | row.releases);
    KubernetesVersion::all().filter(move |&version| releases & model(version).release != 0)
}

pub(crate) fn model(version: KubernetesVersion) -> &'static Model {
    &MODELS[(version.minor() - KubernetesVersion::OLDEST.minor()) as usize]
}

fn served(model: &'static Model, row: &ResourceRow) -> Option<Resource> {
    (row.releases & model.release != 0).then(|| Resource {
        api_version: model.name(row.api_version),
        kind: model.name(row.kind),
        plural: model.name(row.plural),
        model,
        root: row.root,
        namespaced: row.is_namespaced,
        on_by_default: row.on_by_default & model.release != 0,
        can_be_created: row.can_be_created,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(text: &str) -> KubernetesVersion {
        text.parse().unwrap()
    }

    #[test]
    fn each_version_has_its_own_file() {
        assert_eq!(KubernetesVersion::all().count(), RELEASES);
        for version in KubernetesVersion::all() {
            let text = std::fs::read_to_string(format!("specs/kubernetes/{version}.txt")).unwrap();
            assert_eq!(resources(version).count(), text.lines().filter(|line| line.starts_with("resource ")).count());
        }
    }

    #[test]
    fn every_field_and_resource_is_found_by_its_name() {
        for version in KubernetesVersion::all() {
            for owner in model(version).types() {
                assert!(owner.fields().all(|(name, field)| owner.field(name).map(Type::id) == Some(field.id())));
            }
            assert!(resources(version).all(|each| resource(version, each.api_version, each.kind).is_some()));
        }
    }

    #[test]
    fn resources_follow_the_release() {
        let beta = |text| resource(version(text), "flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema");
        assert!(beta("1.31").unwrap().on_by_default);
        assert!(beta("1.32").is_none());
        let node = resource(version("1.37"), "v1", "Node").unwrap();
        assert_eq!((node.plural, node.namespaced), ("nodes", false));
    }

    #[test]
    fn fields_follow_the_release() {
        let pod = resource(version("1.29"), "v1", "Pod").unwrap();
        let spec = pod.model.get(pod.root).field("spec").unwrap();
        assert!(spec.field("hostnameOverride").is_none());
        assert_eq!(releases_with(spec, "hostnameOverride").next(), Some(version("1.34")));
    }
}
