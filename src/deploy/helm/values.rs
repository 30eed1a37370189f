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

/// Aliases multiply: each level of them could double the work.
const MOST_INSTALLED: usize = 1000;
/// Each import copies a level of the values, and nests one more for each key of its path.
const MOST_IMPORTS: usize = 200;
const DEEPEST_IMPORT: usize = 60;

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
    let (mut values, mut imported) = (overlaid(&chart.defaults, given, Null::Deletes), Vec::new());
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
        if earlier < MOST_INSTALLED {
            let seen = coalesce_into(&subchart, &own, tags, installed);
            match with_it.get_mut(subchart.key) {
                Some(place) => *place = seen,
                None => with_it.set(subchart.key, seen),
            }
        }
        if subchart.entry.is_none_or(|entry| is_enabled(entry, &with_it, tags)) {
            values = with_it;
            imported.extend(imports(&subchart, &chart.defaults));
        } else {
            installed.truncate(earlier);
        }
    }
    // The chart's own values win over an import, and an earlier import over a later one.
    let values = imported.iter().fold(values, |values, import| overlaid(import, &values, Null::Deletes));
    installed.push(Installed { key, chart, values: values.clone() });
    values
}

/// The defaults that a dependency's `import-values` lend to its parent, each as a layer of the parent's values.
fn imports(subchart: &Subchart<'_>, parent_defaults: &Value) -> Vec<Value> {
    let Some(listed) = subchart.entry.and_then(|entry| entry.get("import-values")) else { return Vec::new() };
    let own = &subchart.chart.defaults;
    let defaults = parent_defaults.get(subchart.key).map_or(own.clone(), |over| overlaid(own, over, Null::Deletes));
    let import = |item: &Value| {
        let (found, parent) = match item.as_str() {
            Some(name) => (at_path(defaults.get("exports")?, name)?, "."),
            None => (at_path(&defaults, item.str_at("child")?)?, item.str_at("parent")?),
        };
        let within = |inner: Value, key| {
            Value::mapping(vec![(Value::string(key, item.origin().clone()), inner)], item.origin().clone())
        };
        let keys = parent.rsplit('.').filter(|key| !key.is_empty()).take(DEEPEST_IMPORT);
        (found.kind() == ValueKind::Object).then(|| keys.fold(found.clone(), within))
    };
    listed.items().iter().take(MOST_IMPORTS).filter_map(import).collect()
}

fn at_path<'v>(values: &'v Value, dotted: &str) -> Option<&'v Value> {
    dotted.split('.').try_fold(values, Value::get)
}

/// The first condition that is a boolean decides. Without one, any tag that is on does.
fn is_enabled(dependency: &Value, values: &Value, tags: Option<&Value>) -> bool {
    let mut conditions = dependency.str_at("condition").unwrap_or_default().split(',');
    let by_condition = conditions.find_map(|path| at_path(values, path.trim())?.as_bool());
    let own_tags = dependency.get("tags").into_iter().flat_map(Value::items);
    by_condition.or_else(|| own_tags.filter_map(|tag| tags?.get(tag.text())?.as_bool()).max()).unwrap_or(true)
}
