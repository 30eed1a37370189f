//! The `default` of a CRD's field, which the server checks almost as it does a value of that field.

use super::embedded;
use super::schema::VersionSchema;
use super::validations::{self, Occasion};
use crate::cel::Budget;
use crate::cursor::Scope;
use crate::document::{Builder, Node, Position, Span, Step, Style, Tree, ValueKind};
use crate::finding::{Finding, FindingKind};
use crate::model::Type;
use crate::schema::{Extent, walk};

/// `resource` is the schema of the embedded resource in whose `apiVersion`, `kind` or `metadata` the field is, if any.
pub(in crate::crd) fn check_default(
    scope: &Scope,
    default: Node<'_>,
    schema: &VersionSchema,
    of: Type<'_>,
    resource: Option<Node<'_>>,
    budget: &Budget,
) {
    let own = scope.fresh();
    walk(&own, default, of.model(), of.id(), Extent::Whole);
    embedded::check_all(&own, default, schema, of, Extent::Whole);
    for occasion in [Occasion::Create, Occasion::Unchanged] {
        if !own.has_errors() {
            validations::check(&own, default, schema, of, occasion, budget);
        }
    }
    own.into_findings().into_iter().filter(counts).for_each(|finding| scope.push(finding));
    if let Some(resource) = resource {
        let (own, holder) = (scope.fresh(), resource_with(default, resource));
        embedded::check_one(&own, holder.root(), Extent::Fragment);
        for finding in own.into_findings().into_iter().filter(counts) {
            scope.push(Finding { related: Vec::new(), ..finding.at(default) });
        }
    }
}

/// In a default, the server looks neither for repeated items nor for unknown fields of `metadata`.
fn counts(finding: &Finding) -> bool {
    let is_in_metadata = matches!(finding.path.steps(), [.., Step::Key(parent), _] if &**parent == "metadata");
    finding.rule() != "schema-unique" && !(is_in_metadata && matches!(finding.kind, FindingKind::UnknownField { .. }))
}

/// An object of the schema `resource` that holds `default` in its place, and nothing else.
fn resource_with(default: Node<'_>, resource: Node<'_>) -> Tree {
    let mut below: Vec<_> = default.lineage().skip(1).take_while(|schema| schema.id() != resource.id()).collect();
    below.reverse();
    let mut keys = below.iter().filter_map(|node| node.key()).map(Node::text);
    let (mut builder, mut depth) = (Builder::new("", Position::START), 0);
    while let Some(keyword) = keys.next() {
        let name = if keyword == "properties" { keys.next() } else { None };
        builder.open(if name.is_some() { ValueKind::Object } else { ValueKind::Array }, Span::default());
        name.into_iter().for_each(|name| builder.scalar(ValueKind::String, Style::Plain, name, Span::default()));
        depth += 1;
    }
    builder.copy(default, Some(Span::default()));
    (0..depth).for_each(|_| builder.close());
    builder.finish()
}
