//! Checking values against `values.schema.json`. Helm's own check gives no lines, and may reach the network.

use super::chart::{Author, LoadedChart, Presence};
use super::rules::{HELM_VALUES, UNCHECKED_CHART};
use super::values::Installed;
use crate::cursor::Scope;
use crate::document::{self, Origin, Value};
use crate::finding::{Finding, FindingKind, Region, Severity};
use crate::model::{Dialect, Model};
use crate::schema::{Extent, syntax_finding, walk};
use crate::wording::quote;

pub(super) const FILE: &str = "values.schema.json";

/// What the schema of one installed chart refuses. `root` is the release's own chart.
pub(super) fn check(
    Installed { chart, values, .. }: &Installed<'_>,
    root: &LoadedChart,
    release_at: &Origin,
) -> Vec<Finding> {
    let Some(bytes) = chart.files.get(FILE) else { return Vec::new() };
    let file = chart.file_name(FILE);
    let own_or = |region| if chart.presence == Presence::Own { region } else { Region::of_origin(release_at) };
    let schema = match document::parse_file(&file, bytes).into_iter().next() {
        None => return Vec::new(),
        Some(Ok(schema)) => schema,
        Some(Err(error)) => {
            let finding = syntax_finding(&error);
            return vec![Finding { region: own_or(finding.region), ..finding }];
        }
    };
    let (model, root_type) = match Model::compile(schema.root(), Dialect::JsonSchema) {
        Ok(compiled) => compiled,
        Err(error) => {
            let message = format!("the values are not checked against the chart's `{FILE}`: {error}");
            return vec![Finding {
                region: own_or(Region::of(schema.root())),
                ..Finding::new(&UNCHECKED_CHART, message)
            }];
        }
    };
    let mendable = |node: &Value| match root.author_of(node.origin()) {
        Author::Foreign => release_at.clone(),
        Author::Release | Author::Chart => node.origin().clone(),
    };
    let (tree, scope) = (values.relocated(&mut |node| mendable(node)).to_tree(), Scope::default());
    walk(&scope, tree.root(), &model, root_type, Extent::Whole);
    let of_chart = |finding: Finding| match finding.severity {
        Severity::Error => Finding {
            rule: HELM_VALUES.id.into(),
            message: format!("the values of the chart {} break its schema: {}", quote(chart.name()), finding.message),
            ..finding
        },
        Severity::Warning => finding,
    };
    scope.into_findings().into_iter().map(of_chart).collect()
}

/// Whether more values could mend what `finding` says.
pub(super) fn asks_for_more(finding: &Finding) -> bool {
    matches!(finding.kind, FindingKind::MissingField { .. })
}
