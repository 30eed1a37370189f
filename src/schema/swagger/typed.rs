//! A spec that an embedder already holds as a value of the `openapiv3` crate.

use super::SwaggerSchema;
use crate::model::SpecError;

impl SwaggerSchema {
    /// Compiles a typed OpenAPI v3 document.
    ///
    /// That type has dropped whatever stood beside a `$ref`. If you have the spec's bytes, prefer [`new`](Self::new).
    ///
    /// ```
    /// use kube_validate::{Schema, SwaggerSchema};
    ///
    /// let document: openapiv3::OpenAPI = serde_json::from_str(r#"{
    ///     "openapi": "3.0.0", "info": {"title": "Widgets", "version": "1"}, "paths": {},
    ///     "components": {"schemas": {"Widget": {
    ///         "type": "object",
    ///         "x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Widget"}],
    ///         "properties": {"apiVersion": {}, "kind": {}, "size": {"type": "integer", "maximum": 9}}
    ///     }}}
    /// }"#)?;
    /// let schema = SwaggerSchema::from_openapi(&document)?;
    /// assert!(schema.validate_bytes(b"{apiVersion: example.com/v1, kind: Widget, size: 9}").is_ok());
    /// assert!(schema.validate_bytes(b"{apiVersion: example.com/v1, kind: Widget, size: 10}").is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If it describes no kind, or has a `$ref` that leads nowhere.
    pub fn from_openapi(document: &openapiv3::OpenAPI) -> Result<Self, SpecError> {
        Self::new(&serde_json::to_vec(document).map_err(|error| SpecError(error.to_string()))?)
    }
}
