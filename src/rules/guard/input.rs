//! A document as Guard's values. The line of each value's location is one more than the id of its node.

use cloudformation_guard_lang::path_value::{Location, MapValue, Path, PathAwareValue};

use crate::document::{Node, NodeId, ValueKind};

pub(super) fn to_guard(root: Node<'_>) -> PathAwareValue {
    value(root, Path::root())
}

/// The node that a value stands for, unless a rule made the value.
pub(super) fn node_of(value: &PathAwareValue) -> Option<NodeId> {
    value.self_path().1.line.checked_sub(1)?.try_into().ok()
}

/// A function's short form, such as `!Ref Name`, is given in the long form.
fn value(node: Node<'_>, path: Path) -> PathAwareValue {
    let path = path.with_location(Location { line: node.id() as usize + 1, col: 0 });
    let key =
        match node.tag().and_then(|tag| tag.strip_prefix('!')).filter(|name| name.starts_with(char::is_alphabetic)) {
            None => return untagged(node, path),
            Some(name @ ("Ref" | "Condition")) => name.to_owned(),
            Some(name) => format!("Fn::{name}"),
        };
    let argument = untagged(node, path.extend_str(&key));
    mapping(path, vec![(key, argument)])
}

fn untagged(node: Node<'_>, path: Path) -> PathAwareValue {
    match (node.kind(), node.as_bool(), node.as_i64(), node.as_f64()) {
        (ValueKind::Null, ..) => PathAwareValue::Null(path),
        (ValueKind::Boolean, Some(truth), ..) => PathAwareValue::Bool((path, truth)),
        (ValueKind::Integer, _, Some(whole), _) => PathAwareValue::Int((path, whole)),
        (ValueKind::Integer | ValueKind::Number, .., Some(number)) => PathAwareValue::Float((path, number)),
        (ValueKind::Array, ..) => {
            let items = node.items().enumerate().map(|(index, item)| value(item, path.extend_usize(index))).collect();
            PathAwareValue::List((path, items))
        }
        (ValueKind::Object, ..) => {
            let entries =
                node.entries().map(|(key, inner)| (key.to_owned(), value(inner, path.extend_str(key)))).collect();
            mapping(path, entries)
        }
        _ => PathAwareValue::String((path, node.text().to_owned())),
    }
}

fn mapping(path: Path, entries: Vec<(String, PathAwareValue)>) -> PathAwareValue {
    let keys = entries.iter().map(|(key, value)| PathAwareValue::String((value.self_path().clone(), key.clone())));
    PathAwareValue::Map((path, MapValue { keys: keys.collect(), values: entries.into_iter().collect() }))
}
