//! Evaluated values as trees that the walker and the rules can read.

mod fit;
mod writer;

use std::borrow::Cow;

use foldhash::HashMap;

use super::evaluated::{Data, Evaluated, EvaluatedField};
use super::function::field_path;
use super::template::{Declaration, Template};
use crate::cursor::Scope;
use crate::document::{FieldPath, Node, NodeId, Step, Tree};
use crate::finding::Finding;
use crate::wording::quote;
use writer::TreeWriter;

/// Where the template has the value of a derived node.
#[derive(Clone, Copy)]
struct Provenance<'a> {
    at: Node<'a>,
    is_secret: bool,
}

/// A tree that stands for a template in one scenario, whole or with one item alone.
pub(super) struct Derived<'a> {
    tree: Tree,
    /// One for each node.
    origins: Vec<Provenance<'a>>,
    /// The faults that showed while it was written.
    faults: Vec<Finding>,
}

impl<'a> Derived<'a> {
    /// `{Outputs: {NAME: value}}`, so that paths are those of the template.
    pub fn of_output(template: &Template<'a>, item: &Declaration<'a>, value: &Evaluated<'a>) -> Self {
        TreeWriter::new(template).item("Outputs", item, value)
    }

    pub fn of_resource(template: &Template<'a>, item: &Declaration<'a>, value: &Evaluated<'a>) -> Self {
        TreeWriter::new(template).item("Resources", item, &with_properties(item, value))
    }

    /// A resource as the rules about another one see it.
    pub fn of_neighbour(template: &Template<'a>, item: &Declaration<'a>, value: &Evaluated<'a>) -> Self {
        TreeWriter::new(template).without_secrets().item("Resources", item, &with_properties(item, value))
    }

    pub fn of_sections(template: &Template<'a>, value: &Evaluated<'a>) -> Self {
        TreeWriter::new(template).root(value)
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root()
    }

    /// The output or the resource.
    pub fn item(&self) -> Node<'_> {
        fn only_value(mapping: Node<'_>) -> Node<'_> {
            mapping.entries().next().map_or(mapping, |(_, value)| value)
        }
        only_value(only_value(self.root()))
    }

    /// Its own faults and what `scope` has found in it, all as findings about the template.
    pub fn with_findings(mut self, scope: Scope) -> Vec<Finding> {
        let faults = std::mem::take(&mut self.faults);
        faults.into_iter().chain(self.translate(scope)).collect()
    }

    /// What `scope` has found, with the paths that the fields have in the template, and no secret.
    pub fn translate(&self, scope: Scope) -> Vec<Finding> {
        let mut findings = scope.into_findings();
        if findings.is_empty() {
            return findings;
        }
        let children = self.children();
        let nodes = self.root().descendants().zip(&self.origins);
        let secrets: Vec<_> = nodes.filter_map(|(node, origin)| origin.is_secret.then_some(node)).collect();
        for finding in &mut findings {
            let (mut id, mut rest) = (0, finding.path.steps());
            while let Some((step, more)) = rest.split_first()
                && let Some(&child) = children.get(&(id, step.clone()))
            {
                (id, rest) = (child, more);
            }
            let Some(origin) = self.origins.get(id as usize) else { continue };
            // The `Properties` that is added to a resource stands at the resource's key.
            let added = self.tree.node(id).key().filter(|_| origin.at.is_key()).map(|key| Step::Key(key.text().into()));
            let written = field_path(origin.at);
            finding.path = FieldPath::from_steps([written.steps(), added.as_slice(), rest].concat());
            let from_here = secrets.iter().skip(secrets.partition_point(|secret| secret.id() < id));
            let within = from_here.take_while(|secret| secret.lineage().any(|above| above.id() == id));
            hide(within.map(|secret| secret.text()), finding);
        }
        findings
    }

    fn children(&self) -> HashMap<(NodeId, Step), NodeId> {
        let link = |node: Node<'_>| {
            let step = node.key().map(|key| Step::Key(key.text().into())).or(node.index().map(Step::Index))?;
            Some(((node.parent()?.id(), step), node.id()))
        };
        self.root().descendants().filter(|node| !node.is_key()).filter_map(link).collect()
    }
}

/// Without `Properties`, nothing would say which of them are required.
fn with_properties<'v, 'a>(item: &Declaration<'a>, value: &'v Evaluated<'a>) -> Cow<'v, Evaluated<'a>> {
    let is_lacking = |given: &Evaluated<'_>| given.is_absent() || (item.is_serverless() && given.is_null());
    match &value.data {
        Data::Map(fields) if value.get("Properties").is_none_or(is_lacking) => {
            let empty =
                EvaluatedField { name: "Properties".into(), key: item.key, value: Data::Map(Vec::new()).at(item.key) };
            Cow::Owned(Data::Map(fields.iter().cloned().chain([empty]).collect()).at(value.at))
        }
        _ => Cow::Borrowed(value),
    }
}

fn hide<'s>(secrets: impl Iterator<Item = &'s str>, finding: &mut Finding) {
    // Marks of one byte, since the words that replace one secret may hold the next, and would multiply.
    const QUOTED: &str = "\0";
    const BARE: &str = "\u{1}";
    for secret in secrets.filter(|secret| !secret.is_empty()) {
        finding.message = finding.message.replace(&quote(secret), QUOTED).replace(secret, BARE);
        finding.help = None;
    }
    finding.message = finding.message.replace(QUOTED, "the secret value").replace(BARE, "(hidden)");
}
