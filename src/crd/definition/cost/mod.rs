//! The server's limits on the estimated cost of a schema's CEL expressions.

mod remedy;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;

use crate::cel::{Bound, Sizes, Typed};
use crate::crd::examples::crd;
use crate::cursor::Cursor;
use crate::document::Step;
use crate::finding::rules;
use crate::model::Type;
use crate::wording::{self, quote};

rules! {
    /// The server estimates the most that each `rule` and `messageExpression` of a CRD can cost, from `maxItems`,
    /// `maxLength` and `maxProperties`, or else from the 3 MiB of a request. The limit is 10 million for one expression,
    /// and 100 million for all those of a schema.
    CRD_COST = Error("crd-cost", 2, crd!(
        "{type: array, items: {type: string}, x-kubernetes-validations: [{rule: \"self.all(x, x.contains('.'))\"}]}"
    ));
}

const EXPRESSION_LIMIT: u64 = 10_000_000;
const SCHEMA_LIMIT: u64 = 100_000_000;
/// A remedy takes up to a hundred estimates, so a schema gets only so many.
const MOST_REMEDIES: usize = 30;

/// A `rule` or a `messageExpression` that compiles.
pub(super) struct Expression<'m> {
    source: Cursor<'m>,
    typed: Typed<'m>,
    /// The type of `self`.
    schema: Type<'m>,
    /// The lists and maps for each of whose elements it runs. A message is counted only once.
    repeats: Option<Vec<Type<'m>>>,
}

impl<'m> Expression<'m> {
    pub fn rule(source: Cursor<'m>, typed: Typed<'m>, schema: Type<'m>) -> Self {
        Self { source, typed, schema, repeats: Some(Vec::new()) }
    }

    pub fn message(source: Cursor<'m>, typed: Typed<'m>, schema: Type<'m>) -> Self {
        Self { source, typed, schema, repeats: None }
    }

    pub fn repeat_for(&mut self, collection: Type<'m>) {
        self.repeats.iter_mut().for_each(|repeats| repeats.push(collection));
    }

    fn cost(&self, sizes: &Sizes<'m>) -> u64 {
        let times = self.repeats.as_ref().map_or(1, |repeats| sizes.occurrences(self.schema, repeats));
        self.typed.cost(self.schema, sizes).saturating_mul(times)
    }
}

/// Checks all the expressions of one version's schema.
pub(super) fn check(expressions: &[Expression<'_>]) {
    let Some(first) = expressions.first() else { return };
    let mut sizes = Sizes::new(first.source.scope().features());
    let mut priced: Vec<_> = expressions.iter().map(|expression| (expression.cost(&sizes), expression)).collect();
    priced.sort_by_key(|&(cost, _)| Reverse(cost));
    let dear = priced.iter().take_while(|&&(cost, _)| cost > EXPRESSION_LIMIT);
    for (rank, &(cost, expression)) in dear.enumerate() {
        let remedy = (rank < MOST_REMEDIES).then(|| remedy::find(&[expression], EXPRESSION_LIMIT, &mut sizes));
        let subject = format!("this {}", expression.source.name());
        report(expression, excess(&subject, cost, EXPRESSION_LIMIT), remedy);
    }
    let total = priced.iter().fold(0_u64, |sum, &(cost, _)| sum.saturating_add(cost));
    if let Some(&(_, dearest)) = priced.first().filter(|&&(cost, _)| cost <= EXPRESSION_LIMIT && total > SCHEMA_LIMIT) {
        let all: Vec<_> = priced.iter().map(|&(_, expression)| expression).collect();
        let message = excess("all the rules of this schema", total, SCHEMA_LIMIT) + ", and this one costs the most";
        report(dearest, message, Some(remedy::find(&all, SCHEMA_LIMIT, &mut sizes)));
    }
}

fn excess(subject: &str, cost: u64, limit: u64) -> String {
    // Only a size that the server cannot tell, or a product of several that have no bound, comes to this much.
    let estimate = if cost > u64::MAX / 1000 { "beyond counting".to_owned() } else { with_commas(cost) };
    format!("the estimated cost of {subject} is {estimate}, and the server's limit is {}", with_commas(limit))
}

fn with_commas(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", with_commas(number / 1000), number % 1000) }
}

/// `remedy` is `None` if none was looked for, and empty if there is none.
fn report(expression: &Expression<'_>, message: String, remedy: Option<Vec<(Type<'_>, u64)>>) {
    let (source, mut changes) = (expression.source, Vec::new());
    let Some(tree) = source.node().map(|node| node.tree()) else { return };
    let mut finding = source.report(&CRD_COST, message);
    for &(schema, size) in remedy.iter().flatten() {
        let (Some(bound), Some(origin)) = (Bound::of(schema), schema.origin()) else { continue };
        let (written, keyword) = (tree.node(origin), bound.keyword());
        changes.push(format!("`{keyword}: {size}` on {}", field_name(written.path().steps())));
        finding = match written.get(keyword) {
            Some(stated) => finding.related(source.scope().cursor(stated), "this allows too much"),
            None => finding.related(source.scope().cursor(written), format!("this has no `{keyword}`")),
        };
    }
    finding.maybe_help(remedy.map(|_| {
        match changes.is_empty() {
            false => format!("it would pass with {}", wording::join(&changes, "and")),
            true => {
                "no bound is enough, so simplify it; the server knows no size for `string(…)`, `a.?b` or `map.key`, \
                 and does know that of `map['key']`"
                    .to_owned()
            }
        }
    }));
}

/// The path in a custom resource, such as `spec.hosts[*]`, of the schema at `steps` of a CRD.
fn field_name(steps: &[Step]) -> String {
    let keys = steps.iter().filter_map(|step| if let Step::Key(key) = step { Some(&**key) } else { None });
    let (mut keys, mut name) = (keys.skip_while(|&key| key != "openAPIV3Schema").skip(1), String::new());
    while let Some(keyword) = keys.next() {
        name += &match keyword {
            "properties" => format!(".{}", keys.next().unwrap_or_default()),
            "items" => "[*]".to_owned(),
            _ => ".*".to_owned(),
        };
    }
    quote(name.trim_start_matches('.'))
}
