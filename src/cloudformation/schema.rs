//! The public schema of templates.

use super::template::NestedTemplates;
use super::types::ResourceTypes;
use crate::document;
use crate::finding::Finding;
use crate::model::SpecError;
use crate::rules::RuleSet;
use crate::schema::{Input, Schema};
use crate::values::Values;

/// Checks each document as a CloudFormation template.
///
/// ```
/// use kube_validate::Schema;
/// use kube_validate::cloudformation::{Expression, Intrinsic, TemplateSchema};
///
/// let properties = Expression::map([("DelaySeconds", Intrinsic::import_value("delay"))]);
/// let queue = Expression::map([("Type", "AWS::SQS::Queue".into()), ("Properties", properties)]);
/// let template = serde_json::to_vec(&Expression::map([("Resources", Expression::map([("Jobs", queue)]))]))?;
///
/// assert!(TemplateSchema::new().validate_bytes(&template).is_ok());
/// let errors = TemplateSchema::new().with_value("delay", "9000").validate_bytes(&template).unwrap_err();
/// assert_eq!(errors[0].path().to_string(), "Resources.Jobs.Properties.DelaySeconds");
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Default)]
pub struct TemplateSchema {
    types: ResourceTypes,
    values: Values,
    rules: RuleSet,
}

impl TemplateSchema {
    /// A schema that knows AWS's resource types.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a value to a parameter, a pseudo parameter, an import or a dynamic reference.
    #[must_use]
    pub fn with_value(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.values.set(name, value);
        self
    }

    /// Adds a private resource type.
    ///
    /// # Errors
    ///
    /// If `provider_schema` is not a resource provider schema.
    pub fn with_type(mut self, provider_schema: &[u8]) -> Result<Self, SpecError> {
        let tree =
            document::parse_all(provider_schema).pop().ok_or_else(|| SpecError("the schema is empty".to_owned()))?;
        let tree = tree.map_err(|error| SpecError(format!("line {}: {}", error.position.line, error.message)))?;
        self.types.add(tree.root())?;
        Ok(self)
    }

    /// Applies `rules` to each resource, as it is once its functions are evaluated.
    #[must_use]
    pub fn with_rules(self, rules: RuleSet) -> Self {
        Self { rules, ..self }
    }
}

impl Schema for TemplateSchema {
    fn check(&self, input: &Input<'_>, findings: &mut Vec<Finding>) {
        let mut deferred = Vec::new();
        for root in input.documents() {
            for entry in super::check(root, &self.types, &self.values, &NestedTemplates::default(), &self.rules) {
                findings.extend(entry.findings);
                deferred.extend(entry.deferred);
            }
        }
        findings.extend(self.rules.resolve(deferred.iter().enumerate()).into_iter().map(|(_, finding)| finding));
    }
}

impl std::fmt::Debug for TemplateSchema {
    /// Shows no value, since some may be secret.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TemplateSchema").field("rules", &self.rules).finish_non_exhaustive()
    }
}
