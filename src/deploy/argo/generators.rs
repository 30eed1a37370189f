//! The list, git and matrix generators of an ApplicationSet. Each gives one mapping of parameters for an Application.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use globset::GlobBuilder;

use super::application_set::too_many;
use super::template::{Dialect, flattened, normalized};
use super::{entries_below, repository_of, slashed};
use crate::deploy::Rendering;
use crate::deploy::context::Context;
use crate::deploy::object::{
    has_unknown, is_true_at, items_at, mapping_at, merge_into, pairs_at, parse_embedded, text_at,
};
use crate::deploy::sources::Checkout;
use crate::document::{Origin, Value, ValueKind};
use crate::schema::syntax_finding;
use crate::selector::{Label, LabelSelector};
use crate::source::{FileKind, Reader};

/// The Applications of one set.
pub(super) const MOST_APPLICATIONS: usize = 10_000;

pub(super) struct Generators<'a> {
    pub context: &'a Context<'a>,
    pub reader: &'a Reader<'a>,
    pub dialect: Dialect,
    /// How many were run. A matrix runs its second generator once for each result of its first.
    pub runs: Cell<usize>,
}

/// What a generator is called, and its settings.
pub(super) fn settings_of(generator: &Value) -> Option<&(Value, Value)> {
    generator.pairs().iter().find(|(key, _)| key.text() != "selector")
}

impl Generators<'_> {
    /// It stops soon after [`MOST_APPLICATIONS`].
    pub fn parameters(&self, generator: &Value) -> Result<Vec<Value>, Rendering> {
        let Some((name, settings)) = settings_of(generator) else { return Ok(Vec::new()) };
        if self.runs.replace(self.runs.get() + 1) > 2 * MOST_APPLICATIONS {
            return Err(too_many(name.origin()));
        }
        let mut all = match name.text() {
            "list" => list(settings)?,
            "git" => self.git(settings)?,
            "matrix" => self.matrix(settings)?,
            other => return Err(Rendering::unchecked(other, "an ApplicationSet's generator", name.origin())),
        };
        if let Some(selector) = generator.get("selector").and_then(|it| LabelSelector::from_node(it.to_tree().root())) {
            all.retain(|parameters| selector.selects(|key| label(parameters, key)) != Some(false));
        }
        Ok(all)
    }

    /// The second generator may use the parameters of the first, which win.
    fn matrix(&self, settings: &Value) -> Result<Vec<Value>, Rendering> {
        let [first, second] = items_at(settings, &["generators"]) else {
            return Err(Rendering::unchecked("matrix", "a matrix without exactly two generators", settings.origin()));
        };
        let mut all = Vec::new();
        for outer in self.parameters(first)?.iter().take(MOST_APPLICATIONS) {
            for mut inner in self.parameters(&self.dialect.fill(second, outer))? {
                merge_into(&mut inner, outer);
                all.push(inner);
            }
            if all.len() > MOST_APPLICATIONS {
                break;
            }
        }
        Ok(all)
    }

    fn git(&self, settings: &Value) -> Result<Vec<Value>, Rendering> {
        let (at, is_for_folders) = (settings.origin(), !items_at(settings, &["directories"]).is_empty());
        let patterns = items_at(settings, &[if is_for_folders { "directories" } else { "files" }]);
        if patterns.iter().any(has_unknown) {
            return Err(Rendering::unchecked("git", "a path that is filled in later", at));
        }
        let matches = |top: &Path| self.matches(top, patterns, is_for_folders);
        let source = repository_of(settings, "revision");
        let top = Checkout::of(self.context, self.reader, &source, at, |top| !matches(top).is_empty())?.top;
        let mut all = Vec::new();
        for path in matches(&top) {
            let place = self.path_parameters(&slashed(&path, &top), is_for_folders, settings);
            let contents = if is_for_folders { None } else { self.contents(&path)? };
            for mut parameters in contents.unwrap_or_else(|| vec![place.clone()]) {
                merge_into(&mut parameters, &place);
                for (key, value) in pairs_at(settings, &["values"]) {
                    let value = self.dialect.fill(value, &parameters);
                    if let Some(values) = mapping_at(&mut parameters, "values", at) {
                        values.insert(key.clone(), value);
                    }
                }
                all.push(parameters);
            }
        }
        Ok(all)
    }

    /// What some pattern includes and none excludes. In a pattern for files, `*` also matches a slash.
    fn matches(&self, top: &Path, patterns: &[Value], is_for_folders: bool) -> Vec<PathBuf> {
        let (mut included, mut excluded) = (Vec::new(), Vec::new());
        for written in patterns {
            let pattern = text_at(written, &["path"]).unwrap_or_default().trim_start_matches("./");
            let pattern = if is_for_folders { pattern.replace("**", "*") } else { pattern.to_owned() };
            let Ok(glob) = GlobBuilder::new(&pattern).literal_separator(is_for_folders).build() else { continue };
            let fixed = pattern[..pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len())].rfind('/');
            let (start, rest) = pattern.split_at(fixed.map_or(0, |slash| slash + 1));
            let Ok(start) = self.reader.locate(top, start) else { continue };
            let levels = if is_for_folders || !rest.contains('*') { rest.matches('/').count() } else { usize::MAX };
            let (glob, found) = (glob.compile_matcher(), entries_below(self.reader, &start, levels).into_iter());
            let is_wanted = |(path, kind): &(PathBuf, FileKind)| {
                let name = slashed(path, top);
                let is_hidden = is_for_folders && name.split('/').any(|part| part.starts_with('.'));
                (*kind == FileKind::Folder) == is_for_folders && !is_hidden && glob.is_match(name)
            };
            let list = if is_true_at(written, &["exclude"]) { &mut excluded } else { &mut included };
            list.extend(found.filter(is_wanted).map(|(path, _)| path));
        }
        let excluded: foldhash::HashSet<_> = excluded.into_iter().collect();
        included.retain(|path| !excluded.contains(path));
        included.sort();
        included.dedup();
        included
    }

    /// A file holds one mapping of parameters, or a list of them. `None` if it holds neither.
    fn contents(&self, file: &Path) -> Result<Option<Vec<Value>>, Rendering> {
        let documents = self.reader.documents(file).unwrap_or_default();
        let Some(first) = documents.first() else { return Ok(None) };
        let value = &first.as_ref().map_err(|error| Rendering::failed(syntax_finding(error)))?.value;
        Ok(match value.kind() {
            ValueKind::Object => Some(vec![value.clone()]),
            ValueKind::Array => Some(value.items().to_vec()),
            _ => None,
        })
    }

    fn path_parameters(&self, path: &str, is_folder: bool, settings: &Value) -> Value {
        let at = settings.origin();
        let (folder, file) = if is_folder { (path, "") } else { path.rsplit_once('/').unwrap_or((".", path)) };
        let basename = folder.rsplit('/').next().unwrap_or_default();
        let (mut path, string) = (mapping([], at), |text: &str| Value::string(text, at.clone()));
        for (key, name) in [("basename", basename), ("filename", file)].into_iter().filter(|(_, it)| !it.is_empty()) {
            path.set(key, string(name));
            path.set(&format!("{key}Normalized"), string(&normalized(name)));
        }
        let segments = folder.split('/').map(string);
        let parameters = match self.dialect {
            Dialect::Go => {
                path.set("path", string(folder));
                path.set("segments", Value::list(segments.collect(), at.clone()));
                mapping([("path".to_owned(), path)], at)
            }
            Dialect::Plain => {
                let named = path.pairs().iter().map(|(key, value)| (format!("path.{}", key.text()), value.clone()));
                let numbered = segments.enumerate().map(|(index, segment)| (format!("path[{index}]"), segment));
                mapping(named.chain(numbered).chain([("path".to_owned(), string(folder))]), at)
            }
        };
        match text_at(settings, &["pathParamPrefix"]) {
            Some(prefix) => mapping([(prefix.to_owned(), parameters)], at),
            None => parameters,
        }
    }
}

fn label<'v>(parameters: &'v Value, key: &str) -> Label<'v> {
    match flattened(parameters, key) {
        Some(value) if value.kind() == ValueKind::Unknown => Label::Unknown,
        Some(value) => Label::Set(value.text()),
        None => Label::Absent,
    }
}

fn list(settings: &Value) -> Result<Vec<Value>, Rendering> {
    let mut all = items_at(settings, &["elements"]).to_vec();
    match settings.get("elementsYaml") {
        Some(text) if text.kind() == ValueKind::Unknown => {
            return Err(Rendering::unchecked("elementsYaml", "an ApplicationSet's generator", text.origin()));
        }
        Some(text) => all.extend(parse_embedded(text)?.iter().flat_map(Value::items).cloned()),
        None => {}
    }
    Ok(all)
}

fn mapping(entries: impl IntoIterator<Item = (String, Value)>, at: &Origin) -> Value {
    Value::mapping(
        entries.into_iter().map(|(key, value)| (Value::string(&key, at.clone()), value)).collect(),
        at.clone(),
    )
}
