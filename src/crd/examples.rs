//! Short ways to write the examples of rules.

/// A CRD for `Widget`, with more lines for its `spec` or for its version, or with the schema of a widget's `spec`.
macro_rules! crd {
    (spec: $spec:literal) => {
        $crate::crd::examples::crd!($spec, "", "{type: object}")
    };
    (version: $version:literal) => {
        $crate::crd::examples::crd!("", $version, "{type: object}")
    };
    ($schema:expr) => {
        $crate::crd::examples::crd!("", "", $schema)
    };
    ($spec:literal, $version:literal, $schema:expr) => {
        concat!(
            "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: ",
            $schema,
            "\n",
            $version,
            $spec
        )
    };
}
pub(super) use crd;

/// A CRD, followed by a `Widget` with this `spec`.
macro_rules! widget {
    ($crd:expr, $spec:literal) => {
        concat!($crd, "---\napiVersion: example.com/v1\nkind: Widget\nmetadata: {name: gear}\nspec: ", $spec, "\n")
    };
}
pub(super) use widget;
