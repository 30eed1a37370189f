//! Reading the label selectors of rules and policies.

use super::read::{self, Read};
use crate::document::{Node, ValueKind};
use crate::selector::{LabelSelector, Operator, Requirement};

/// Kubernetes' form, with `matchLabels` and `matchExpressions`.
pub(super) fn read(node: Node<'_>) -> Read<LabelSelector> {
    read::only_keys(node, "a label selector", &["matchLabels", "matchExpressions"])?;
    let labels = node.get("matchLabels").filter(|labels| labels.kind() != ValueKind::Null);
    let mut selector = labels.map(read_map).transpose()?.unwrap_or_default();
    if let Some(expressions) = node.get("matchExpressions").filter(|list| !is_blank(*list)) {
        selector.0.extend(read::several(expressions, requirement)?);
    }
    Ok(selector)
}

/// Kubernetes' form, or a plain map from a key to its value or values.
pub(super) fn read_either(node: Node<'_>) -> Read<LabelSelector> {
    let is_full = node.get("matchLabels").or(node.get("matchExpressions")).is_some();
    if is_full { read(node) } else { read_map(node) }
}

fn read_map(node: Node<'_>) -> Read<LabelSelector> {
    let requirement =
        |(key, values): (&str, _)| Ok(Requirement { key: key.into(), values: texts(values)?, operator: Operator::In });
    Ok(LabelSelector(read::entries(node)?.map(requirement).collect::<Read<_>>()?))
}

fn requirement(node: Node<'_>) -> Read<Requirement> {
    use Operator::{DoesNotExist, Exists, In, NotIn};
    const WHAT: &str = "a label requirement";
    read::only_keys(node, WHAT, &["key", "operator", "values"])?;
    let operators = [("In", In), ("NotIn", NotIn), ("Exists", Exists), ("DoesNotExist", DoesNotExist)];
    let operator = read::choice(read::required(node, WHAT, "operator")?, &operators)?;
    let values = if operator.takes_values() { texts(read::required(node, WHAT, "values")?)? } else { Vec::new() };
    Ok(Requirement { key: read::text(read::required(node, WHAT, "key")?)?.into(), values, operator })
}

fn texts(node: Node<'_>) -> Read<Vec<Box<str>>> {
    read::several(node, |value| Ok(read::text(value)?.into()))
}

fn is_blank(node: Node<'_>) -> bool {
    node.kind() == ValueKind::Null || node.kind() == ValueKind::Array && node.len() == 0
}
