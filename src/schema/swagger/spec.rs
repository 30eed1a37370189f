//! The kinds that a Swagger or OpenAPI document describes.

use foldhash::{HashMap, HashSet};

use crate::document::{Node, ValueKind};
use crate::model::{Compiler, Dialect, Model, SpecError, Type, TypeId};

/// A spec for one group also defines these, which belong to others.
const BORROWED_KINDS: [&str; 3] = ["Scale", "Eviction", "TokenRequest"];

pub(super) struct Spec {
    model: Model,
    /// By `apiVersion`, then by kind.
    kinds: HashMap<Box<str>, HashMap<Box<str>, TypeId>>,
    /// The `apiVersion`s that this spec describes in full.
    own: HashSet<Box<str>>,
}

impl Spec {
    pub fn read(root: Node<'_>) -> Result<Self, SpecError> {
        let (dialect, definitions) = layout(root).ok_or_else(|| {
            SpecError(
                "this is no Swagger or OpenAPI spec: it has no `models`, `definitions` or `components.schemas`".into(),
            )
        })?;
        let is_labelled = definitions.entries().any(|(_, schema)| schema.get(KIND_LABEL).is_some());
        let mut compiler = Compiler::new(root, dialect);
        let (mut kinds, mut own) = (HashMap::<_, HashMap<_, _>>::default(), HashSet::default());
        for (name, schema) in definitions.entries() {
            let ids = match dialect {
                Dialect::Swagger12 => Vec::from_iter(by_declaration(root, name, schema)?),
                _ if is_labelled => by_label(schema),
                _ => Vec::from_iter(by_enums(schema).or_else(|| by_name(name, schema))),
            };
            for (api_version, kind) in ids {
                if !name.contains(".meta.v1.") && (dialect == Dialect::Swagger12 || !BORROWED_KINDS.contains(&kind)) {
                    own.insert(api_version.as_str().into());
                }
                kinds.entry(api_version.into()).or_default().insert(kind.into(), compiler.add(schema)?);
            }
        }
        if kinds.is_empty() {
            return Err(SpecError(format!(
                "this spec describes no kind: give its schemas `{KIND_LABEL}`, or names such as `v1.Pod`"
            )));
        }
        Ok(Self { model: compiler.finish()?, kinds, own })
    }

    pub fn find(&self, api_version: &str, kind: &str) -> Option<Type<'_>> {
        Some(self.model.get(*self.kinds.get(api_version)?.get(kind)?))
    }

    pub fn owns(&self, api_version: &str) -> bool {
        self.own.contains(api_version)
    }

    /// Each `apiVersion` and kind.
    pub fn kinds(&self) -> impl Iterator<Item = (&str, &str)> {
        self.kinds.iter().flat_map(|(api_version, kinds)| kinds.keys().map(move |kind| (&**api_version, &**kind)))
    }
}

/// The dialect of a spec, and its schemas by name.
pub(super) fn layout(root: Node<'_>) -> Option<(Dialect, Node<'_>)> {
    let is_mapping = |node: &Node<'_>| node.kind() == ValueKind::Object;
    let openapi = root.find(&["components", "schemas"]).or(root.get("definitions")).filter(is_mapping);
    let models = root.get("models").filter(is_mapping);
    models.map(|models| (Dialect::Swagger12, models)).or(openapi.map(|schemas| (Dialect::OpenApi, schemas)))
}

const KIND_LABEL: &str = "x-kubernetes-group-version-kind";

type KindId<'a> = (String, &'a str);

/// Swagger 1.2 names models without their group: `v1.Deployment` in the spec whose `apiVersion` is `apps/v1`.
fn by_declaration<'a>(root: Node<'a>, name: &'a str, schema: Node<'a>) -> Result<Option<KindId<'a>>, SpecError> {
    let api_version = root.str_at("apiVersion").filter(|api_version| !api_version.is_empty());
    let api_version = api_version.ok_or_else(|| SpecError("a Swagger 1.2 spec needs an `apiVersion`".into()))?;
    let kind = name.split_once('.').filter(|&(version, _)| Some(version) == api_version.rsplit('/').next());
    Ok(kind.filter(|_| could_be_a_kind(schema)).map(|(_, kind)| (api_version.to_owned(), kind)))
}

fn by_label(schema: Node<'_>) -> Vec<KindId<'_>> {
    let labels = schema.get(KIND_LABEL).into_iter().flat_map(|label| label.items().chain([label]));
    labels
        .filter_map(|id| Some((join(id.str_at("group").unwrap_or(""), id.str_at("version")?), id.str_at("kind")?)))
        .collect()
}

fn by_enums(schema: Node<'_>) -> Option<KindId<'_>> {
    let only = |field| {
        schema.find(&["properties", field, "enum"]).filter(|values| values.len() == 1)?.items().next()?.as_str()
    };
    Some((only("apiVersion")?.to_owned(), only("kind")?))
}

/// `v1.Pod`, `io.k8s.api.apps.v1.Deployment`, or `com.example.v1.Widget` for the group `example.com`.
fn by_name<'a>(name: &'a str, schema: Node<'a>) -> Option<KindId<'a>> {
    let mut parts = name.strip_prefix("io.k8s.api.").unwrap_or(name).rsplit('.');
    let (kind, version) = (parts.next()?, parts.next().filter(|version| version.starts_with('v'))?);
    let group = parts.collect::<Vec<_>>().join(".");
    could_be_a_kind(schema).then(|| (join(if group == "core" { "" } else { &group }, version), kind))
}

fn could_be_a_kind(schema: Node<'_>) -> bool {
    schema.get("properties").is_none_or(|properties| properties.len() == 0 || properties.get("kind").is_some())
}

fn join(group: &str, version: &str) -> String {
    if group.is_empty() { version.to_owned() } else { format!("{group}/{version}") }
}
