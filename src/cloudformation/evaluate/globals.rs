//! Merging SAM's `Globals` into a resource's properties.

use super::{Data, Evaluated, EvaluatedField, Evaluator, Term};
use crate::cloudformation::function::key_text;
use crate::cloudformation::template::Declaration;
use crate::document::{Node, ValueKind};

/// A resource's own value of these replaces the global one. Other lists are joined, and mappings are merged.
const REPLACED: [&str; 2] = ["Architectures", "ManagedResourceTags"];

/// Whether this is a mapping whose keys are all written out.
fn is_plain_mapping(node: Node<'_>) -> bool {
    node.kind() == ValueKind::Object
        && Term::from(node).call().is_none()
        && !node.entries().any(|(key, _)| key.starts_with("Fn::"))
}

impl<'a> Evaluator<'_, 'a> {
    /// An output, or a resource with the properties that it inherits.
    pub fn declaration(&mut self, item: &Declaration<'a>) -> Evaluated<'a> {
        let own = item.node.get("Properties").filter(|own| own.kind() != ValueKind::Null);
        let globals = self.template.globals_of(item).filter(|globals| is_plain_mapping(*globals));
        let Some(globals) = globals.filter(|_| is_plain_mapping(item.node) && own.is_none_or(is_plain_mapping)) else {
            return self.evaluate(item.node);
        };
        let ignored = item.node.get("IgnoreGlobals");
        let is_inherited =
            |name: &str| ignored.is_none_or(|it| it.text() != "*" && it.items().all(|it| it.text() != name));
        let attributes = item.node.pairs().filter(|(key, _)| key.text() != "Properties");
        let mut fields: Vec<_> = attributes.map(|(key, value)| field(key, self.evaluate(value))).collect();
        let value = Data::Map(self.merged_fields(globals, own, &is_inherited)).at(own.unwrap_or(item.key));
        fields.push(EvaluatedField {
            name: "Properties".into(),
            key: own.and_then(Node::key).unwrap_or(item.key),
            value,
        });
        Data::Map(fields).at(item.node)
    }

    fn merged_fields(
        &mut self,
        global: Node<'a>,
        own: Option<Node<'a>>,
        is_inherited: &dyn Fn(&str) -> bool,
    ) -> Vec<EvaluatedField<'a>> {
        let mut fields = Vec::new();
        for (key, value) in own.into_iter().flat_map(Node::pairs) {
            let inherited =
                global.get(key.text()).filter(|_| is_inherited(key.text()) && !REPLACED.contains(&key.text()));
            fields.push(field(key, self.merged(inherited, value)));
        }
        let only_global = global.pairs().filter(|(key, _)| own.is_none_or(|own| own.get(key.text()).is_none()));
        for (key, value) in only_global.filter(|(key, _)| is_inherited(key.text())) {
            fields.push(field(key, self.evaluate(value)));
        }
        fields
    }

    fn merged(&mut self, global: Option<Node<'a>>, own: Node<'a>) -> Evaluated<'a> {
        let Some(global) = global else { return self.evaluate(own) };
        match (Term::from(global).list(), Term::from(own).list()) {
            (Some(first), Some(second)) => {
                Data::List(first.into_iter().chain(second).map(|item| self.evaluate(item)).collect()).at(own)
            }
            _ if is_plain_mapping(global) && is_plain_mapping(own) => {
                Data::Map(self.merged_fields(global, Some(own), &|_| true)).at(own)
            }
            _ => self.evaluate(own),
        }
    }
}

fn field<'a>(key: Node<'a>, value: Evaluated<'a>) -> EvaluatedField<'a> {
    EvaluatedField { name: key_text(key).into(), key, value }
}
