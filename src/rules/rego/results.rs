//! From the value of a rule to messages, each at a field of the object.

use regorus::Value;

use super::{Module, Unknowns, members};
use crate::document::{Node, ValueKind};
use crate::finding::SecretValues;
use crate::path_pattern::{PathPattern, Segment};
use crate::wording::{printable, shortened};

const LONGEST_MESSAGE: usize = 2000;

/// The results of `evaluate` that do not depend on an unknown value of `object`.
///
/// One stands at the path that it names, or else at `field`, or else at the object.
pub(in crate::rules) fn results<'a>(
    object: Node<'a>,
    field: Option<&[String]>,
    evaluate: impl Fn(Unknowns) -> Result<Value, String>,
) -> Result<Vec<(Node<'a>, String)>, String> {
    let value = evaluate(Unknowns::AsText)?;
    let mut found = each(&value);
    let is_placeholder = |node: Node<'_>| node.kind() == ValueKind::Unknown && !node.text().is_empty();
    if !found.is_empty() && object.descendants().any(is_placeholder) {
        let other = evaluate(Unknowns::Absent)?;
        let certain: foldhash::HashSet<_> = each(&other).into_iter().map(message).collect();
        found.retain(|result| certain.contains(message(result)));
    }
    let fallback = || {
        let segments = field.into_iter().flatten().map(|key| Segment::Field(key.as_str().into()));
        follow(object, segments).0
    };
    let secrets = std::cell::LazyCell::new(|| SecretValues::of(object));
    let placed = |result| {
        let message = one_line(&secrets.hide_in(message(result)));
        (named_field(object, result, &message).unwrap_or_else(fallback), message)
    };
    Ok(found.into_iter().map(placed).collect())
}

/// A rule is a set or a list of results, or one result.
fn each(value: &Value) -> Vec<&Value> {
    match value {
        Value::Undefined | Value::Null | Value::Bool(false) => Vec::new(),
        Value::Array(_) | Value::Set(_) => members(value).collect(),
        // What `deny[message] if {…}` makes in Rego v1.
        Value::Object(results) if results.values().all(|value| *value == Value::Bool(true)) => results.keys().collect(),
        _ => vec![value],
    }
}

fn message(result: &Value) -> &str {
    result.as_string().or_else(|_| result["msg"].as_string()).map_or("the policy refuses this object", |text| text)
}

fn one_line(message: &str) -> String {
    printable(&shortened(&message.trim().replace('\n', " "), LONGEST_MESSAGE)).into_owned()
}

fn named_field<'a>(object: Node<'a>, result: &Value, message: &str) -> Option<Node<'a>> {
    let holders = [result, &result["details"], &result["metadata"]];
    let mut paths = holders.into_iter().flat_map(|holder| ["path", "field", "fieldPath"].map(|key| &holder[key]));
    let segment = |step: &Value| match step {
        Value::String(key) => Some(Segment::Field((**key).into())),
        _ => step.as_u32().ok().map(|index| Segment::Index(index as usize)),
    };
    let given = paths.find_map(|path| match path {
        Value::String(text) => segments(text),
        _ => members(path).map(segment).collect::<Option<Vec<_>>>().filter(|segments| !segments.is_empty()),
    });
    // A word of the message counts as a path if it has several steps, and starts at a field of the object.
    let words = message.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric() && c != ']'));
    let mentioned = words.filter_map(segments).filter(|segments| segments.len() > 1);
    given
        .into_iter()
        .chain(mentioned)
        .map(|path| follow(object, path))
        .find(|(_, depth)| *depth > 0)
        .map(|(node, _)| node)
}

/// Reads a pattern or a JSON pointer.
fn segments(text: &str) -> Option<Vec<Segment>> {
    if let Some(pointer) = text.strip_prefix('/') {
        let key = |step: &str| Segment::Field(step.replace("~1", "/").replace("~0", "~").into());
        return Some(pointer.split('/').map(|step| step.parse().map_or_else(|_| key(step), Segment::Index)).collect());
    }
    let own = ["input.review.object.", "input."].iter().find_map(|prefix| text.strip_prefix(prefix));
    own.unwrap_or(text).parse::<PathPattern>().ok().map(|pattern| pattern.segments)
}

/// The last value along a path that the object has, and how many steps lead to it.
fn follow(object: Node<'_>, path: impl IntoIterator<Item = Segment>) -> (Node<'_>, usize) {
    let step = |node: &mut Node<'_>, segment| {
        *node = match segment {
            Segment::Field(key) => node.get(&key).or_else(|| node.items().nth(key.parse().ok()?)),
            Segment::Index(index) => node.items().nth(index),
            Segment::Filter { field, value } => node.items().find(|item| item.str_at(&field) == Some(&value)),
            _ => None,
        }?;
        Some(node.id())
    };
    path.into_iter()
        .scan(object, step)
        .zip(1..)
        .last()
        .map_or((object, 0), |(id, depth)| (object.tree().node(id), depth))
}

/// The keys of the one field that `modules` read under `prefix`, besides those that say which object it is.
pub(in crate::rules) fn only_field<'m>(
    modules: impl IntoIterator<Item = &'m Module>,
    prefix: &str,
) -> Option<Vec<String>> {
    let words = modules.into_iter().flat_map(|module| &module.words);
    let reads = words.filter_map(|word| {
        if word.text == prefix.trim_end_matches('.') { Some("") } else { word.text.strip_prefix(prefix) }
    });
    let mut fields =
        reads.filter(|field| !matches!(*field, "kind" | "apiVersion" | "metadata.name" | "metadata.namespace"));
    let first = fields.next()?;
    fields.all(|other| other == first).then(|| first.split('.').map(str::to_owned).collect())
}
