//! Telling what a catalogue's file is: a CRD, a JSON Schema, or an error page that came with status 200.

use std::sync::Arc;

use crate::assist::KindModel;
use crate::crd::{self, Definitions};
use crate::document::{self, Node, Tree, ValueKind};
use crate::finding::FindingKind;
use crate::model::{Dialect, Model, Type, TypeId};
use crate::schema::{self, Extent};
use crate::stored::Request;

/// The keywords by which a JSON Schema says something about an object, with the type of their values.
const CONSTRAINTS: [(&str, ValueKind); 15] = [
    ("properties", ValueKind::Object),
    ("patternProperties", ValueKind::Object),
    ("additionalProperties", ValueKind::Object),
    ("additionalProperties", ValueKind::Boolean),
    ("propertyNames", ValueKind::Object),
    ("minProperties", ValueKind::Integer),
    ("maxProperties", ValueKind::Integer),
    ("required", ValueKind::Array),
    ("allOf", ValueKind::Array),
    ("anyOf", ValueKind::Array),
    ("oneOf", ValueKind::Array),
    ("not", ValueKind::Object),
    ("if", ValueKind::Object),
    ("$ref", ValueKind::String),
    ("x-kubernetes-preserve-unknown-fields", ValueKind::Boolean),
];

/// What a catalogue has for one kind.
pub(crate) enum KindSchema {
    JsonSchema { model: Box<Model>, root: TypeId, source: Arc<Tree> },
    Crds(Definitions),
}

impl KindSchema {
    /// The error completes "cannot use FILE: ".
    pub fn read(bytes: &[u8], origin: &str) -> Result<Self, String> {
        let trees =
            document::parse_file(&document::FileName::new(origin), bytes).into_iter().map(|tree| tree.map(Arc::new));
        let trees = trees.collect::<Result<Vec<_>, _>>();
        let trees = trees.map_err(|error| format!("line {}: {}", error.position.line(), error.message))?;
        if let Some(definitions) = definitions_among(&trees)? {
            return Ok(Self::Crds(definitions));
        }
        match &trees[..] {
            [] => Err("it is empty".to_owned()),
            [tree] if is_json_schema(tree.root()) => {
                let compiled = Model::compile(tree.root(), Dialect::JsonSchema);
                let (model, root) = compiled.map_err(|error| error.to_string())?;
                Ok(Self::JsonSchema { model: Box::new(model), root, source: Arc::clone(tree) })
            }
            [tree, ..] => {
                let said = tree.root().get("message").map(|message| format!("; its `message` is {}", message.shown()));
                Err(format!("it is neither a CRD nor the JSON Schema of an object{}", said.unwrap_or_default()))
            }
        }
    }

    /// A location that leaves out the group can lead to the CRD of a namesake.
    pub fn describes(&self, api_version: &str, kind: &str) -> bool {
        match self {
            Self::JsonSchema { .. } => true,
            Self::Crds(definitions) => definitions.get(api_version, kind).is_some(),
        }
    }

    pub fn model(&self, api_version: &str, kind: &str) -> Option<KindModel<'_>> {
        match self {
            Self::JsonSchema { model, root, source } => {
                Some(KindModel { root: model.get(*root), source: Some(source) })
            }
            Self::Crds(definitions) => definitions.get(api_version, kind)?.model(),
        }
    }

    /// Whether it may be meant for `object`. A comment is often copied along with a file of another kind.
    pub fn suits(&self, object: Node<'_>, (api_version, kind): (&str, &str)) -> bool {
        let Self::JsonSchema { model, root, .. } = self else { return self.describes(api_version, kind) };
        let root = model.get(*root);
        let allows = |field, value| {
            let mut allowed = root.field(field).into_iter().flat_map(Type::allowed_values).peekable();
            allowed.peek().is_none() || allowed.any(|allowed| allowed.as_str() == Some(value))
        };
        let lacks_spec = root.has_fields() && root.field("spec").is_none() && object.get("spec").is_some();
        allows("apiVersion", api_version) && allows("kind", kind) && !lacks_spec
    }

    /// Like `check`, for a schema that was published apart from the operator that the cluster runs.
    pub fn check_as_published(&self, request: &Request<'_>, extent: Extent) {
        const CAVEAT: &str = "this schema is a catalogue's, and may be older than your operator; \
                              if so, give the operator's CRD with `--crd`";
        self.check(request, extent);
        for mut finding in request.scope.take_findings() {
            if matches!(finding.kind, FindingKind::UnknownField { .. }) {
                finding.help = Some(finding.help.map_or(CAVEAT.to_owned(), |help| format!("{help} ({CAVEAT})")));
            }
            request.scope.push(finding);
        }
    }

    pub fn check(&self, request: &Request<'_>, extent: Extent) {
        let (scope, object, resource) = (request.scope, request.written(), request.resource);
        match self {
            Self::JsonSchema { model, root, .. } => {
                // A JSON Schema seldom describes more of `metadata` than its type.
                crd::check_any_metadata(scope, object, extent);
                schema::walk(scope, object, model, *root, extent);
            }
            Self::Crds(definitions) => {
                if let Some(custom) = definitions.get(resource.api_version, resource.kind) {
                    custom.check(request, extent);
                }
            }
        }
    }
}

/// The document itself, or the items of a list.
pub(crate) fn crds_in(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    let objects = schema::objects(tree.root());
    objects.filter(|object| matches!(object.type_meta, Ok((_, "CustomResourceDefinition")))).map(|crd| crd.node)
}

fn definitions_among(trees: &[Arc<Tree>]) -> Result<Option<Definitions>, String> {
    let mut definitions: Option<Definitions> = None;
    for tree in trees {
        for crd in crds_in(tree) {
            crd::usable(crd).map_err(|error| error.to_string())?;
            definitions.get_or_insert_default().add(Arc::clone(tree), crd.id());
        }
    }
    Ok(definitions)
}

/// JSON Schema ignores keywords that it does not know, so any JSON object would compile to "anything goes".
fn is_json_schema(root: Node<'_>) -> bool {
    match root.get("type") {
        Some(types) => types.items().chain([types]).any(|name| name.as_str() == Some("object")),
        None => CONSTRAINTS.iter().any(|&(keyword, kind)| root.get(keyword).is_some_and(|value| value.kind() == kind)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_describes_an_object_is_a_schema() {
        let reads = |text: &str| KindSchema::read(text.as_bytes(), "a.json").is_ok();
        for schema in [r#"{"type": "object"}"#, r#"{"type": ["null", "object"]}"#, "required: [spec]"] {
            assert!(reads(schema), "{schema}");
        }
        for other in [
            "",
            "{}",
            "true",
            "<html>Please sign in</html>",
            r#"{"message": "API rate limit exceeded"}"#,
            r#"{"type": "about:blank", "title": "Too Many Requests", "status": 429}"#,
            r#"{"type": "file", "name": "widget.json", "content": "e30="}"#,
            r#"{"error": "login", "required": true}"#,
            r#"{"swagger": "2.0", "definitions": {}}"#,
            "{apiVersion: v1, kind: List, items: []}",
            "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {}}",
            "type: object\n---\nrequired: [spec]",
        ] {
            assert!(!reads(other), "{other}");
        }
    }
}
