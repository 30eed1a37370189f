//! Layers of values, joined as helm joins them, with each node's origin kept.

use std::path::Path;
use std::sync::Arc;

use super::chart::{LoadedChart, Subchart};
use super::rules::HELM_CHART;
use crate::document::{self, FileName, Origin, Position, SourceText, Value, ValueKind};
use crate::finding::Finding;
use crate::schema::syntax_finding;
use crate::source::Reader;
use crate::wording::quote;

/// Helm's own limits on the path of a `--set`.
const HIGHEST_INDEX: usize = 65_536;
const MOST_STEPS: usize = 60;

pub(super) fn empty(at: &Origin) -> Value {
    Value::mapping(Vec::new(), at.clone())
}

/// A file of values as one layer. `named_at` is where to say that it cannot be read.
pub(crate) fn values_file(reader: &Reader<'_>, path: &Path, named_at: &Origin) -> Result<Value, Finding> {
    let name = reader.repository().name(path);
    let unreadable = |error| format!("cannot read the values {}: {error}", quote(&name.to_string()));
    let bytes = reader.bytes(path).map_err(|error| Finding::new(&HELM_CHART, unreadable(error)).at_origin(named_at))?;
    parse(&name, &bytes)
}

/// The mapping in a file. Several documents are merged, as Helm 4 merges them.
pub(super) fn parse(file: &FileName, bytes: &[u8]) -> Result<Value, Finding> {
    let mut layers = Vec::new();
    for tree in document::parse_file(file, bytes) {
        let value = Value::of(tree.map_err(|error| syntax_finding(&error))?.root());
        if !matches!(value.kind(), ValueKind::Object | ValueKind::Null) {
            return Err(Finding::new(&HELM_CHART, "helm needs a mapping in this file").at_origin(value.origin()));
        }
        layers.push(value);
    }
    Ok(merged(&layers).unwrap_or_else(|| empty(&start_of(file))))
}

pub(super) fn start_of(file: &FileName) -> Origin {
    Origin::new(&Arc::new(SourceText::new(file.clone(), "", Position::START)), 0..0)
}

pub(super) fn first_document(reader: &Reader<'_>, path: &Path) -> Option<Value> {
    Some(reader.documents(path).ok()?.first()?.as_ref().ok()?.value.clone())
}

/// All layers as one, the last on top. A null stays, since it has yet to delete a default.
pub(super) fn merged(layers: &[Value]) -> Option<Value> {
    let mappings = layers.iter().filter(|layer| layer.kind() == ValueKind::Object).cloned();
    mappings.reduce(|below, above| overlaid(&below, &above, Null::Stays))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Null {
    Stays,
    Deletes,
}

fn overlaid(below: &Value, above: &Value, null: Null) -> Value {
    if below.kind() != ValueKind::Object || above.kind() != ValueKind::Object {
        return above.clone();
    }
    let mut uncovered: foldhash::HashMap<_, _> = below.pairs().iter().map(|(key, value)| (key.text(), value)).collect();
    let mut pairs = Vec::new();
    for (key, value) in above.pairs() {
        match uncovered.remove(key.text()) {
            Some(_) if value.kind() == ValueKind::Null && null == Null::Deletes => {}
            Some(earlier) => pairs.push((key.clone(), overlaid(earlier, value, null))),
            None => pairs.push((key.clone(), value.clone())),
        }
    }
    pairs.extend(below.pairs().iter().filter(|(key, _)| uncovered.contains_key(key.text())).cloned());
    Value::mapping(pairs, if above.pairs().is_empty() { below } else { above }.origin().clone())
}

/// A chart that a release installs, with the values that its templates see.
pub(super) struct Installed<'a> {
    pub key: &'a str,
    pub chart: &'a LoadedChart,
    pub values: Value,
}

/// The values that `chart` sees, and each chart that is not turned off, itself last.
pub(super) fn coalesce<'a>(chart: &'a LoadedChart, given: &Value) -> (Value, Vec<Installed<'a>>) {
    let tags = overlaid(&chart.defaults, given, Null::Deletes).get("tags").cloned();
    let mut installed = Vec::new();
    let values = coalesce_into(&Subchart { key: "", entry: None, chart }, given, tags.as_ref(), &mut installed);
    (values, installed)
}

fn coalesce_into<'a>(
    &Subchart { key, chart, .. }: &Subchart<'a>,
    given: &Value,
    tags: Option<&Value>,
    installed: &mut Vec<Installed<'a>>,
) -> Value {
    let mut values = overlaid(&chart.defaults, given, Null::Deletes);
    for subchart in chart.subcharts() {
        let mapping_at = |parent: &Value, key| {
            parent
                .get(key)
                .filter(|it| it.kind() == ValueKind::Object)
                .cloned()
                .unwrap_or_else(|| empty(parent.origin()))
        };
        let mut own = mapping_at(&values, subchart.key);
        own.set("global", overlaid(&mapping_at(&own, "global"), &mapping_at(&values, "global"), Null::Stays));
        let (mut with_it, earlier) = (values.clone(), installed.len());
        // Aliases multiply: each level of them could double the work.
        if earlier < MOST_INSTALLED {
            let seen = coalesce_into(&subchart, &own, tags, installed);
            match with_it.get_mut(subchart.key) {
                Some(place) => *place = seen,
                None => with_it.set(subchart.key, seen),
            }
        }
        if subchart.entry.is_none_or(|entry| is_enabled(entry, &with_it, tags)) {
            values = with_it;
        } else {
            installed.truncate(earlier);
        }
    }
    installed.push(Installed { key, chart, values: values.clone() });
    values
}

const MOST_INSTALLED: usize = 1000;

/// The first condition that is a boolean decides. Without one, any tag that is on does.
fn is_enabled(dependency: &Value, values: &Value, tags: Option<&Value>) -> bool {
    let mut conditions = dependency.str_at("condition").unwrap_or_default().split(',');
    let by_condition = conditions.find_map(|path| values.find(&Vec::from_iter(path.trim().split('.')))?.as_bool());
    let own_tags = dependency.get("tags").into_iter().flat_map(Value::items);
    by_condition.or_else(|| own_tags.filter_map(|tag| tags?.get(tag.text())?.as_bool()).max()).unwrap_or(true)
}

/// What `--set` makes of a string: a boolean, null, an integer or a list in braces if it looks like one.
pub(crate) fn typed(written: &Value) -> Value {
    let scalar = |text: &str| {
        let (lower, origin) = (text.to_ascii_lowercase(), written.origin().clone());
        let is_integer = text == "0" || (!text.starts_with('0') && text.parse::<i64>().is_ok());
        let is_plain = is_integer || matches!(&*lower, "true" | "false" | "null");
        if is_plain { Value::plain(&lower, origin) } else { Value::string(text, origin) }
    };
    match written.as_str().map(|text| (text, text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')))) {
        Some((_, Some(items))) => Value::list(items.split(',').map(scalar).collect(), written.origin().clone()),
        Some((text, None)) => scalar(text),
        None => written.clone(),
    }
}

/// Sets a path such as `a.b[0].c`, as `--set` does: on top of all the layers so far, within their lists.
pub(crate) fn set_value(path: &str, value: Value, layers: &mut Vec<Value>) {
    let all = with_value(merged(layers), &steps(path), value);
    *layers = vec![all];
}

enum Step {
    Key(String),
    Index(usize),
}

fn steps(path: &str) -> Vec<Step> {
    let (mut steps, mut key, mut characters) = (Vec::new(), String::new(), path.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => key.extend(characters.next()),
            '.' | '[' if !key.is_empty() => steps.push(Step::Key(std::mem::take(&mut key))),
            '.' | '[' => {}
            ']' => {
                steps.extend(std::mem::take(&mut key).parse().ok().filter(|&at| at <= HIGHEST_INDEX).map(Step::Index))
            }
            other => key.push(other),
        }
    }
    steps.extend(Some(key).filter(|key| !key.is_empty()).map(Step::Key));
    steps.truncate(MOST_STEPS);
    steps
}

fn with_value(earlier: Option<Value>, steps: &[Step], value: Value) -> Value {
    let origin = value.origin().clone();
    match steps.split_first() {
        None => value,
        Some((Step::Key(key), rest)) => {
            let mut mapping = earlier.filter(|it| it.kind() == ValueKind::Object).unwrap_or_else(|| empty(&origin));
            let inner = with_value(mapping.get(key).cloned(), rest, value);
            mapping.set(key, inner);
            mapping
        }
        Some((&Step::Index(at), rest)) => {
            let mut items = earlier.map_or_else(Vec::new, |list| list.items().to_vec());
            items.resize(items.len().max(at + 1), Value::plain("null", origin.clone()));
            items[at] = with_value(Some(items[at].clone()), rest, value);
            Value::list(items, origin)
        }
    }
}
