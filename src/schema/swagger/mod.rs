//! Validation against a spec that the caller supplies, enforced as it is written.

mod dispatch;
mod spec;
#[cfg(test)]
mod tests;
#[cfg(feature = "openapiv3")]
mod typed;

use std::fmt;

use dispatch::Route;
use spec::Spec;

use super::{Input, Schema};
use crate::document::{self, Node};
use crate::finding::Finding;
use crate::model::{SpecError, Type};

/// Validates objects against a Swagger 1.2, Swagger 2.0 or OpenAPI v3 spec.
///
/// It finds each object's model by its `apiVersion` and `kind`, and reports every missing field, unknown field and
/// wrong type. A null field is skipped. The items of a list, and of an array of `runtime.RawExtension`, are each
/// validated by their own `apiVersion` and `kind`.
///
/// ```
/// use kube_validate::{FindingKind, Schema, SwaggerSchema, ValueKind};
///
/// let schema = SwaggerSchema::new(br#"{"swaggerVersion": "1.2", "apiVersion": "example.com/v1", "models": {
///     "v1.Widget": {"properties": {
///         "apiVersion": {"type": "string"}, "kind": {"type": "string"}, "size": {"type": "integer"}}}}}"#)?;
///
/// let errors = schema.validate_bytes(b"apiVersion: example.com/v1\nkind: Widget\nsize: big\n").unwrap_err();
/// assert!(matches!(errors[0].kind(), FindingKind::WrongType { observed: ValueKind::String, .. }));
/// assert_eq!(errors.to_string(), "3:7: size: `size` must be an integer, not the string `big`");
/// # Ok::<(), kube_validate::SpecError>(())
/// ```
pub struct SwaggerSchema {
    spec: Spec,
    delegate: Option<Box<dyn Schema>>,
}

impl SwaggerSchema {
    /// Compiles a spec, given as JSON or YAML.
    ///
    /// # Errors
    ///
    /// If the bytes are no spec of the three formats, describe no kind, or have a `$ref` that leads nowhere.
    pub fn new(spec: &[u8]) -> Result<Self, SpecError> {
        match &document::parse_all(spec)[..] {
            [Ok(tree)] => Self::from_root(tree.root()),
            [Err(error), ..] => Err(SpecError(format!("line {}: {}", error.position.line(), error.message))),
            _ => Err(SpecError("a spec must be one JSON or YAML document".into())),
        }
    }

    /// Has `delegate` check each object of an API group and version that this spec does not describe.
    ///
    /// The object keeps its path and its line. Without a delegate, its type is not found.
    #[must_use]
    pub fn with_delegate(self, delegate: impl Schema + 'static) -> Self {
        Self { delegate: Some(Box::new(delegate)), ..self }
    }

    pub(crate) fn from_root(root: Node<'_>) -> Result<Self, SpecError> {
        Ok(Self { spec: Spec::read(root)?, delegate: None })
    }

    /// The model of this kind.
    pub(crate) fn find(&self, api_version: &str, kind: &str) -> Option<Type<'_>> {
        self.spec.find(api_version, kind)
    }

    /// Each `apiVersion` and kind.
    pub(crate) fn kinds(&self) -> impl Iterator<Item = (&str, &str)> {
        self.spec.kinds()
    }

    /// Whether a document looks like a spec, for picking them out of a folder.
    pub(crate) fn is_spec(root: Node<'_>) -> bool {
        spec::layout(root).is_some()
    }

    fn route(&self, (api_version, kind): (&str, &str)) -> Route<'_> {
        match self.spec.find(api_version, kind) {
            Some(model) => Route::Model(model),
            None if self.spec.owns(api_version) => Route::NoSuchKind(&self.spec),
            None => self.delegate.as_deref().map_or(Route::Nowhere, Route::Delegate),
        }
    }
}

impl Schema for SwaggerSchema {
    fn check(&self, input: &Input<'_>, findings: &mut Vec<Finding>) {
        dispatch::check(input, findings, &|id| self.route(id));
    }
}

impl fmt::Debug for SwaggerSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = self.spec.kinds().count();
        f.debug_struct("SwaggerSchema").field("kinds", &kinds).field("has_delegate", &self.delegate.is_some()).finish()
    }
}

/// Picks the schema for each object by its API group and version. It is the ready-made delegate.
///
/// Its specs delegate to each other through it, so they need no delegates of their own.
///
/// ```
/// use kube_validate::{NullSchema, Schema, SchemaRegistry, SwaggerSchema};
///
/// # let core_spec = std::fs::read("testdata/specs/core-1.2.json").unwrap();
/// # let apps_spec = std::fs::read("testdata/specs/apps-1.2.json").unwrap();
/// let registry = SchemaRegistry::new()
///     .with_spec(SwaggerSchema::new(&apps_spec)?)
///     .with_schema("example.com/v1", NullSchema);
/// let schema = SwaggerSchema::new(&core_spec)?.with_delegate(registry);
///
/// let list = "
/// apiVersion: v1
/// kind: List
/// items:
/// - {apiVersion: example.com/v1, kind: Anything}
/// - {apiVersion: apps/v1, kind: Deployment, spec: {selector: {}, replicas: two}}
/// ";
/// let errors = schema.validate_bytes(list.as_bytes()).unwrap_err();
/// assert_eq!(errors[0].path().to_string(), "items[1].spec.replicas");
/// # Ok::<(), kube_validate::SpecError>(())
/// ```
#[derive(Default)]
pub struct SchemaRegistry {
    specs: Vec<SwaggerSchema>,
    others: Vec<(String, Box<dyn Schema>)>,
}

impl SchemaRegistry {
    /// A registry in which no type is found.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a spec for the kinds that it describes. Where two describe one kind, the later wins.
    #[must_use]
    pub fn with_spec(mut self, spec: SwaggerSchema) -> Self {
        self.specs.push(spec);
        self
    }

    /// Adds any schema for one `apiVersion`, such as `apps/v1`. It wins over every spec.
    #[must_use]
    pub fn with_schema(mut self, api_version: impl Into<String>, schema: impl Schema + 'static) -> Self {
        self.others.push((api_version.into(), Box::new(schema)));
        self
    }

    fn route(&self, (api_version, kind): (&str, &str)) -> Route<'_> {
        let other = self.others.iter().rfind(|(served, _)| served == api_version);
        let owner = || self.specs.iter().rfind(|schema| schema.spec.owns(api_version));
        let delegate = || self.specs.iter().rev().find_map(|schema| schema.delegate.as_deref());
        (other.map(|(_, schema)| Route::Delegate(&**schema)))
            .or_else(|| self.specs.iter().rev().find_map(|spec| spec.find(api_version, kind)).map(Route::Model))
            .or_else(|| owner().map(|schema| Route::NoSuchKind(&schema.spec)))
            .unwrap_or_else(|| delegate().map_or(Route::Nowhere, Route::Delegate))
    }
}

impl Schema for SchemaRegistry {
    fn check(&self, input: &Input<'_>, findings: &mut Vec<Finding>) {
        dispatch::check(input, findings, &|id| self.route(id));
    }
}

impl fmt::Debug for SchemaRegistry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let others: Vec<_> = self.others.iter().map(|(api_version, _)| api_version).collect();
        f.debug_struct("SchemaRegistry").field("specs", &self.specs).field("others", &others).finish()
    }
}
