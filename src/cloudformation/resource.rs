//! Checking the resources of a template.

use super::derive::Derived;
use super::entry::TemplateEntry;
use super::evaluated::Evaluated;
use super::explore::{Analysis, Survey};
use super::function::{Term, placed};
use super::neighbours::Neighbours;
use super::rules::{MISSING_TRANSFORM, MODULE, READ_ONLY, RETIRED_TYPE, UNKNOWN_TYPE, not_checked};
use super::template::{Declaration, Template};
use super::types::TypeSchema;
use super::{conflicts, dependencies, nested_stacks, placeholders, policy, sam, sections, services};
use crate::cursor::Scope;
use crate::document::Node;
use crate::finding::{Finding, FindingKind};
use crate::meta::FORBIDDEN_FIELD;
use crate::rules::{Identity, RuleSet};
use crate::wording::{self, quote};

pub(super) fn check_all<'a>(
    analysis: &Analysis<'_, 'a>,
    schema: &TypeSchema,
    rules: &RuleSet,
) -> Vec<TemplateEntry<'a>> {
    let (template, items) = (analysis.template, &analysis.template.resources.items);
    let mut surveys: Vec<_> = items.iter().map(|item| analysis.survey(item)).collect();
    for (user, finding) in [dependencies::find(analysis, &surveys), conflicts::find(analysis, &surveys)].concat() {
        if let Some(survey) = surveys.get_mut(user) {
            survey.findings.push(finding);
        }
    }
    let neighbours = &Neighbours::new(template, &surveys);
    let check = |(item, survey)| ResourceCheck { template, item, neighbours, schema, rules }.run(analysis, survey);
    items.iter().zip(&surveys).map(check).collect()
}

struct ResourceCheck<'r, 'a> {
    template: &'r Template<'a>,
    item: &'r Declaration<'a>,
    neighbours: &'r Neighbours<'r, 'a>,
    /// The schema of templates.
    schema: &'r TypeSchema,
    rules: &'r RuleSet,
}

impl<'a> ResourceCheck<'_, 'a> {
    fn run(&self, analysis: &Analysis<'_, 'a>, survey: &Survey<'a>) -> TemplateEntry<'a> {
        let Self { item, template, .. } = *self;
        let mut findings = analysis.explore(item, survey, |value| self.check_scenario(value));
        let mut unfilled = placeholders::check(template, item, "Properties");
        unfilled.retain(|new| findings.iter().all(|old| old.position() != new.position() || !old.fails()));
        findings.extend(unfilled);
        findings.extend(sections::name_fault(template, item).into_iter().chain(self.type_finding()));
        findings.extend(self.misplaced_attributes().chain(sam::check_written(template, item)));
        // Other objects see only what holds in every scenario.
        let deferred = (!self.rules.is_empty() && !template.is_exhausted()).then(|| {
            let derived = Derived::of_resource(template, item, &survey.value);
            self.rules.visit(&Scope::default(), derived.item(), self.identity())
        });
        TemplateEntry {
            kind: item.type_name(),
            name: Some(item.name.clone()),
            node: item.key,
            declaration: item.node,
            is_skipped: item.is_module() || template.transforms.unknown_macro.is_some(),
            findings,
            deferred: deferred.flatten(),
        }
    }

    fn identity(&self) -> Identity<'_> {
        let kind = self.item.type_name().unwrap_or_default();
        Identity { kind, name: Some(&self.item.name), links: Some(self.neighbours), ..Identity::default() }
    }

    fn check_scenario(&self, value: &Evaluated<'a>) -> Vec<Finding> {
        let derived = Derived::of_resource(self.template, self.item, value);
        let (scope, object) = (Scope::default(), derived.item());
        self.schema.walk(&scope, derived.root());
        if let Some((schema, properties)) = self.template.schema_of(self.item).zip(object.get("Properties")) {
            self.check_properties(&scope, schema, properties);
        }
        services::check(&scope, object, self.identity());
        self.rules.visit(&scope, object, self.identity());
        derived.with_findings(scope)
    }

    fn check_properties(&self, scope: &Scope, schema: &TypeSchema, properties: Node<'_>) {
        let type_name = self.identity().kind;
        schema.walk(scope, properties);
        policy::check(self.template, type_name, scope.cursor(properties));
        if let Some(nested) = self.template.nested.get(&*self.item.name) {
            nested_stacks::check_parameters(nested.root(), scope.cursor(properties));
        }
        if self.item.is_serverless() {
            sam::check_policies(self.template, scope.cursor(properties));
        }
        let is_provider = type_name.starts_with("AWS::") && !type_name.ends_with("::CustomResource");
        for node in schema.read_only_paths().filter_map(|name| properties.get(name)).filter(|_| is_provider) {
            let name = node.key().map(Node::shown).unwrap_or_default();
            scope.push(Finding::new(&READ_ONLY, format!("{name} is set by the service, not by a template")).at(node));
        }
    }

    fn type_finding(&self) -> Option<Finding> {
        let Self { item, template, .. } = *self;
        let at = item.node.get("Type")?;
        let Some(name) = item.type_name() else {
            let is_call = Term::from(at).call().is_some() && item.bindings.is_empty();
            return is_call.then(|| placed(&UNKNOWN_TYPE, at, "`Type` must be written out, and takes no function"));
        };
        if item.is_serverless() && !template.transforms.sam {
            let finding =
                placed(&MISSING_TRANSFORM, at, format!("{} needs a transform that this template lacks", quote(name)));
            return Some(finding.with_help("add `Transform: AWS::Serverless-2016-10-31`"));
        }
        match template.schema_of(item) {
            _ if item.is_module() => Some(not_checked(at, "what this module adds")),
            Some(schema) => {
                let message = format!("AWS shut down the service of {} on {}", quote(name), schema.shut_down()?);
                Some(placed(&RETIRED_TYPE, at, message))
            }
            None => (!name.contains('{')).then(|| self.unknown_type(at, name)),
        }
    }

    fn unknown_type(&self, at: Node<'_>, name: &str) -> Finding {
        let is_affordable = self.template.spend(1000);
        let meant = wording::closest(name, self.template.types.names().take_while(|_| is_affordable));
        let help = meant.map_or_else(
            || "pass a private type's schema with `--schema`".to_owned(),
            |meant| format!("did you mean {}?", quote(meant)),
        );
        let finding = placed(&UNKNOWN_TYPE, at, format!("there is no resource type {}", quote(name))).with_help(help);
        // Only a type that may exist counts as lacking a schema. AWS names a successor `…V2`.
        let is_successor = |meant: &str| name.replace("V2", "").replace("V3", "") == meant.replace("V2", "");
        if meant.is_some_and(|meant| wording::is_within(2, name, meant) && !is_successor(meant)) {
            return finding;
        }
        finding.with_kind(FindingKind::TypeNotFound { api_version: String::new(), kind: name.to_owned() })
    }

    fn misplaced_attributes(&self) -> impl Iterator<Item = Finding> {
        let (is_module, lacks_sam) = (self.item.is_module(), !self.template.transforms.sam);
        let forbidden: [(&[&str], bool, _, &str); 6] = [
            (&["Connectors"], lacks_sam, &FORBIDDEN_FIELD, "without the SAM transform"),
            (&["IgnoreGlobals"], lacks_sam, &FORBIDDEN_FIELD, "without the SAM transform"),
            (&["CreationPolicy"], is_module, &MODULE, "on a module"),
            (&["UpdatePolicy"], is_module, &MODULE, "on a module"),
            (&["Properties", "Tags"], is_module, &MODULE, "on a module"),
            (&["Metadata", "AWS::CloudFormation::Module"], true, &MODULE, "by a template"),
        ];
        forbidden.into_iter().filter(|(_, applies, ..)| *applies).filter_map(|(path, _, rule, when)| {
            Some(placed(rule, self.item.node.find(path)?, format!("{} cannot be set {when}", quote(path.last()?))))
        })
    }
}
