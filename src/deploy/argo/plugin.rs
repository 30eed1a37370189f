//! A source that a plugin renders, which we never run.

use std::path::PathBuf;

use super::{hide_strings, sources_of};
use crate::deploy::object::{scalar_at, settled};
use crate::document::{Value, ValueKind};
use crate::source::Reader;

/// The key `plugin` of a source, and its settings.
pub(super) fn of(source: &Value) -> Option<&(Value, Value)> {
    source.pair("plugin").filter(|(_, plugin)| plugin.kind() != ValueKind::Null)
}

/// The folders below the top that an Application hands to plugins, if its sources are this repository.
pub(in crate::deploy) fn folders(reader: &Reader<'_>, application: &Value) -> Vec<PathBuf> {
    let top = reader.repository().root();
    let folder = |source| reader.locate(top, of(source).and(settled(scalar_at(source, &["path"])?))?).ok();
    sources_of(application).iter().filter_map(folder).filter(|folder| folder != top).collect()
}

/// Makes unknown each `$NAME`, which envsubst fills in, and each `<path:…>` or `<name>`, which a vault does.
pub(in crate::deploy) fn hide_placeholders(objects: &mut [Value]) {
    hide_strings(objects, |text| {
        text.contains('$') || text.split_once('<').is_some_and(|(_, rest)| rest.contains('>'))
    });
}
