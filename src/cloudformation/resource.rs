//! Checking the resources of a template.

use super::catalogue::{MISSING_TRANSFORM, READ_ONLY, UNKNOWN_TYPE, not_checked};
use super::derive::Derived;
use super::function::{Operand, placed};
use super::item::{Context, Survey};
use super::template::{Item, Template};
use super::types::TypeSchema;
use super::value::{Data, Field, Value};
use super::{Entry, circles, cross_field, policy, sections};
use crate::cursor::Scope;
use crate::document::{Node, Step};
use crate::finding::{Finding, FindingKind, Severity};
use crate::meta::FORBIDDEN_FIELD;
use crate::rules::{Identity, RuleSet};
use crate::wording::{self, quote};

pub(super) fn check_all<'a>(context: &Context<'_, 'a>, schema: &TypeSchema, rules: &RuleSet) -> Vec<Entry<'a>> {
    let items = &context.template.resources.items;
    let mut surveys: Vec<_> = items.iter().map(|item| context.survey(item)).collect();
    for (user, finding) in circles::find(context, &surveys) {
        if let Some(survey) = surveys.get_mut(user) {
            survey.findings.push(finding);
        }
    }
    let resource = |(item, survey)| Resource { template: context.template, item, schema, rules }.check(context, survey);
    items.iter().zip(&surveys).map(resource).collect()
}

struct Resource<'r, 'a> {
    template: &'r Template<'a>,
    item: &'r Item<'a>,
    /// The schema of templates.
    schema: &'r TypeSchema,
    rules: &'r RuleSet,
}

impl<'a> Resource<'_, 'a> {
    fn check(&self, context: &Context<'_, 'a>, survey: &Survey<'a>) -> Entry<'a> {
        let Self { item, template, .. } = *self;
        let mut findings = context.explore(item, survey, |value| self.check_scenario(value));
        findings.extend(
            sections::name_fault(template, item)
                .into_iter()
                .chain(self.type_finding())
                .chain(self.misplaced_attributes()),
        );
        // Other objects see only what holds in every scenario.
        let deferred = (!self.rules.is_empty() && !template.is_exhausted()).then(|| {
            let derived = self.derive(&survey.value);
            self.rules.visit(&Scope::default(), derived.item(), self.identity())
        });
        Entry {
            kind: item.type_name(),
            name: Some(item.name.clone()),
            node: item.key,
            is_skipped: item.is_expanded() || template.unknown_macro.is_some(),
            findings,
            deferred: deferred.flatten(),
        }
    }

    fn identity(&self) -> Identity<'_> {
        Identity { kind: self.item.type_name().unwrap_or_default(), name: Some(&self.item.name), ..Identity::default() }
    }

    fn derive(&self, value: &Value<'a>) -> Derived<'a> {
        // Without `Properties`, nothing would say which of them are required.
        let completed = match &value.data {
            Data::Map(fields) if value.get("Properties").is_none_or(Value::is_absent) => {
                let key = self.item.key;
                let empty = Field { name: "Properties".into(), key, value: Data::Map(Vec::new()).at(key) };
                Some(Data::Map(fields.iter().cloned().chain([empty]).collect()).at(value.at))
            }
            _ => None,
        };
        Derived::of_item(self.template, "Resources", self.item, completed.as_ref().unwrap_or(value))
    }

    fn check_scenario(&self, value: &Value<'a>) -> Vec<Finding> {
        let derived = self.derive(value);
        let (scope, object) = (Scope::default(), derived.item());
        self.schema.walk(&scope, derived.root());
        if let Some((schema, properties)) = self.template.schema_of(self.item).zip(object.get("Properties")) {
            self.check_properties(&scope, schema, properties);
        }
        cross_field::check(&scope, object, self.identity());
        self.rules.visit(&scope, object, self.identity());
        let mut findings = derived.with_findings(scope);
        findings.retain(|finding| !self.is_left_to_globals(finding));
        // SAM accepts more forms of events and authorizers than its schema describes.
        for finding in
            findings.iter_mut().filter(|finding| self.item.is_serverless() && finding.rule == "schema-alternatives")
        {
            finding.severity = Severity::Warning;
        }
        findings
    }

    /// SAM merges `Globals` into the properties, so a required one may stand there.
    fn is_left_to_globals(&self, finding: &Finding) -> bool {
        let section = self.identity().kind.strip_prefix("AWS::Serverless::");
        let property =
            finding.path.steps().get(3).and_then(|step| if let Step::Key(key) = step { Some(key) } else { None });
        matches!(finding.kind, FindingKind::MissingField { .. })
            && section
                .zip(property)
                .is_some_and(|(section, key)| self.template.root.find(&["Globals", section, key]).is_some())
    }

    fn check_properties(&self, scope: &Scope, schema: &TypeSchema, properties: Node<'_>) {
        let type_name = self.identity().kind;
        schema.walk(scope, properties);
        policy::check(type_name, scope.cursor(properties));
        let is_provider =
            type_name.starts_with("AWS::") && !self.item.is_serverless() && !type_name.ends_with("::CustomResource");
        for node in schema.read_only_paths().filter_map(|name| properties.get(name)).filter(|_| is_provider) {
            let name = node.key().map(Node::shown).unwrap_or_default();
            scope.push(Finding::new(&READ_ONLY, format!("{name} is set by the service, not by a template")).at(node));
        }
    }

    fn type_finding(&self) -> Option<Finding> {
        let Self { item, template, .. } = *self;
        let at = item.node.get("Type")?;
        let Some(name) = item.type_name() else {
            let is_call = Operand::from(at).call().is_some() && item.bindings.is_empty();
            return is_call.then(|| placed(&UNKNOWN_TYPE, at, "`Type` must be written out, and takes no function"));
        };
        if item.is_serverless() && !template.has_sam {
            let finding =
                placed(&MISSING_TRANSFORM, at, format!("{} needs a transform that this template lacks", quote(name)));
            return Some(finding.with_help("add `Transform: AWS::Serverless-2016-10-31`"));
        }
        if item.is_expanded() {
            return Some(not_checked(
                at,
                if item.is_serverless() { "what SAM makes of this resource" } else { "what this module adds" },
            ));
        }
        (template.schema_of(item).is_none() && !name.contains('{')).then(|| {
            let is_affordable = template.spend(1000);
            let help = wording::did_you_mean(name, template.types.names().take_while(|_| is_affordable));
            placed(&UNKNOWN_TYPE, at, format!("there is no resource type {}", quote(name)))
                .with_help(help.unwrap_or_else(|| "pass a private type's schema with `--schema`".to_owned()))
                .with_kind(FindingKind::TypeNotFound { api_version: String::new(), kind: name.to_owned() })
        })
    }

    fn misplaced_attributes(&self) -> impl Iterator<Item = Finding> {
        let only_with_sam = ["Connectors", "IgnoreGlobals"].into_iter().filter(|_| !self.template.has_sam);
        only_with_sam.filter_map(|name| {
            Some(placed(
                &FORBIDDEN_FIELD,
                self.item.node.get(name)?,
                format!("{} cannot be set without the SAM transform", quote(name)),
            ))
        })
    }
}
