//! The schemas that need no spec.

use std::fmt;

use super::{Input, Schema, duplicate_keys};
use crate::finding::Finding;

/// Accepts everything, without parsing it.
///
/// ```
/// use kube_validate::{NullSchema, Schema};
///
/// assert!(NullSchema.validate_bytes(b"not: [even YAML").is_ok());
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct NullSchema;

impl Schema for NullSchema {
    fn check(&self, _: &Input<'_>, _: &mut Vec<Finding>) {}
}

/// Refuses a key that stands twice in any mapping, in YAML or JSON.
///
/// ```
/// use kube_validate::{FindingKind, NoDuplicateKeySchema, Schema};
///
/// let errors = NoDuplicateKeySchema.validate_bytes(b"labels:\n  app: web\n  app: api\n").unwrap_err();
/// let FindingKind::DuplicateKey { first, .. } = errors[0].kind() else { panic!() };
/// assert_eq!((first.line(), errors[0].position().line()), (2, 3));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct NoDuplicateKeySchema;

impl Schema for NoDuplicateKeySchema {
    fn check(&self, input: &Input<'_>, findings: &mut Vec<Finding>) {
        for document in input.documents() {
            findings.extend(duplicate_keys(document, |_| ()).into_iter().map(|((), finding)| finding));
        }
    }
}

/// Runs all of its schemas over one parse of the input, and gathers what they find.
#[derive(Default)]
pub struct ConjunctiveSchema {
    schemas: Vec<Box<dyn Schema>>,
}

impl ConjunctiveSchema {
    /// A conjunction of no schemas, which accepts everything.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a schema.
    #[must_use]
    pub fn with(mut self, schema: impl Schema + 'static) -> Self {
        self.schemas.push(Box::new(schema));
        self
    }
}

impl FromIterator<Box<dyn Schema>> for ConjunctiveSchema {
    fn from_iter<I: IntoIterator<Item = Box<dyn Schema>>>(schemas: I) -> Self {
        Self { schemas: schemas.into_iter().collect() }
    }
}

impl Schema for ConjunctiveSchema {
    fn check(&self, input: &Input<'_>, findings: &mut Vec<Finding>) {
        for schema in &self.schemas {
            schema.check(input, findings);
        }
    }
}

impl fmt::Debug for ConjunctiveSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ConjunctiveSchema").field("schemas", &self.schemas.len()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Severity;

    struct Warns;

    impl Schema for Warns {
        fn check(&self, input: &Input<'_>, findings: &mut Vec<Finding>) {
            findings.extend(input.documents().map(|document| Finding::warning("seen", "a document").at(document)));
        }
    }

    #[test]
    fn finds_repeated_keys_at_any_depth_in_yaml_and_json() {
        let json = r#"{"metadata": {"annotations": {"a.io/b": "1", "a.io/b": "2"}}}"#;
        for text in [json, "metadata:\n  annotations:\n    a.io/b: x\n    'a.io/b': z\n"] {
            let errors = NoDuplicateKeySchema.validate_bytes(text.as_bytes()).unwrap_err();
            assert_eq!(errors[0].path().to_string(), r#"metadata.annotations["a.io/b"]"#);
        }
        assert!(NoDuplicateKeySchema.validate_bytes(b"a: &a {b: 1}\nc: {<<: *a, b: 2}\n").is_ok());
    }

    #[test]
    fn nested_conjunctions_are_flat_and_report_a_syntax_error_once() {
        let inner = ConjunctiveSchema::new().with(Warns).with(NullSchema);
        let schema = ConjunctiveSchema::new().with(NoDuplicateKeySchema).with(inner);
        let text = b"a: [\n---\na: 1\nb: 1\nb: 2\n";
        assert_eq!(
            schema.findings(text).iter().map(Finding::rule).collect::<Vec<_>>(),
            ["syntax", "seen", "duplicate-key"]
        );
        assert!(schema.validate_bytes(text).unwrap_err().iter().all(|error| error.severity() == Severity::Error));
    }

    #[test]
    fn warnings_alone_do_not_fail() {
        assert!(Warns.validate_bytes(b"a: 1").is_ok());
    }
}
