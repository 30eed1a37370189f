//! A generator's `envs`, `literals` and `files`.

use std::sync::Arc;

use foldhash::HashMap;

use crate::deploy::kustomize::accumulation::Accumulation;
use crate::deploy::kustomize::failure::{Failure, Result};
use crate::deploy::kustomize::fields::Fields;
use crate::deploy::kustomize::layer::Layer;
use crate::deploy::kustomize::size::Size;
use crate::document::{FileName, Origin, SourceText, Value};
use crate::wording::quote;

/// One entry of a generator's data.
pub(super) struct Datum {
    pub key: Value,
    /// `None` for a remote file.
    pub bytes: Option<Vec<u8>>,
    pub origin: Origin,
}

impl Layer<'_> {
    pub(super) fn data(&self, entry: &Value, is_secret: bool, into: &mut Accumulation) -> Vec<Datum> {
        let mut sources = Vec::new();
        for file in entry.items_at("envs").iter().chain(entry.given("env")) {
            sources.push(self.env_file(file, is_secret, into));
        }
        sources.extend(entry.items_at("literals").iter().map(|written| Ok(vec![literal(written)?])));
        sources
            .extend(entry.items_at("files").iter().map(|written| Ok(vec![self.data_file(written, is_secret, into)?])));

        let (mut data, mut first_with) = (Vec::new(), HashMap::default());
        for source in sources {
            for datum in source.map_err(|failure| into.fail(failure)).unwrap_or_default() {
                match first_with.insert(datum.key.text().to_owned(), datum.key.origin().clone()) {
                    Some(first) => into.fail(
                        Failure::at(&datum.key, format!("the generator has the key {} twice", quote(datum.key.text())))
                            .with_related(&first, "first given here"),
                    ),
                    None => data.push(datum),
                }
            }
        }
        data
    }

    /// A file's bytes and name. `None` if it is remote.
    fn load(&self, entry: &Value, path: &str, into: &mut Accumulation) -> Result<Option<(Vec<u8>, FileName)>> {
        let Some(path) = self.locate(entry, path, into)? else { return Ok(None) };
        let bytes = self.reader.bytes(&path).map_err(|error| self.unreadable(entry, &path, &error))?;
        into.size.grow(Size::of_bytes(bytes.len()), entry.origin())?;
        Ok(Some((bytes, self.reader.repository().name(&path))))
    }

    fn data_file(&self, written: &Value, is_secret: bool, into: &mut Accumulation) -> Result<Datum> {
        let (key, path) = match written.text().split('=').collect::<Vec<_>>()[..] {
            [path] => (path.trim_end_matches('/').rsplit('/').next().unwrap_or(path), path),
            [key, path] if !key.is_empty() && !path.is_empty() => (key, path),
            _ => return Err(Failure::at(written, "a file must be given as `path` or `key=path`")),
        };
        let (key, mut origin) = (Value::string(key, written.origin().clone()), written.origin().clone());
        let Some((bytes, name)) = self.load(written, path, into)? else {
            return Ok(Datum { key, bytes: None, origin });
        };
        if let (Ok(text), false) = (str::from_utf8(&bytes), is_secret) {
            origin = Origin::new(&Arc::new(SourceText::of_data(name, text)), 0..text.len());
        }
        Ok(Datum { key, bytes: Some(bytes), origin })
    }

    fn env_file(&self, entry: &Value, is_secret: bool, into: &mut Accumulation) -> Result<Vec<Datum>> {
        let Some((bytes, name)) = self.load(entry, entry.text(), into)? else {
            into.miss_edits();
            return Ok(Vec::new());
        };
        let text = String::from_utf8(bytes)
            .map_err(|_| Failure::at(entry, "an env file must be UTF-8, and this one is not"))?;
        let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
        let source = Arc::new(SourceText::of_data(name, if is_secret { masked(text) } else { text.to_owned() }));
        let (mut data, mut end) = (Vec::new(), 0);
        for whole in text.split_inclusive('\n') {
            end += whole.len();
            let start = end - whole.trim_start().len();
            let line = whole.trim_start().lines().next().unwrap_or_default();
            let (key, value) = line.split_once('=').unwrap_or((line, ""));
            if !key.is_empty() && !key.starts_with('#') {
                let origin = Origin::new(&source, start + line.len() - value.len()..start + line.len());
                let key = Value::string(key, Origin::new(&source, start..start + key.len()));
                data.push(Datum {
                    key,
                    bytes: Some(value.into()),
                    origin: if is_secret { origin.secret() } else { origin },
                });
            }
        }
        Ok(data)
    }
}

/// An env file with nothing but its keys, so that no excerpt of it shows a secret.
fn masked(text: &str) -> String {
    let mask = |line: &str| {
        let (shown, hidden) =
            line.split_at(line.find('=').filter(|_| !line.trim_start().starts_with('#')).map_or(0, |at| at + 1));
        shown
            .chars()
            .chain(hidden.bytes().map(|byte| if byte.is_ascii_whitespace() { byte.into() } else { '*' }))
            .collect::<String>()
    };
    text.split_inclusive('\n').map(mask).collect()
}

fn literal(written: &Value) -> Result<Datum> {
    let pair = written.text().split_once('=').filter(|(key, _)| !key.is_empty());
    let (key, value) = pair.ok_or_else(|| Failure::at(written, "a literal must be given as `key=value`"))?;
    let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    let origin = written.origin().clone();
    Ok(Datum { key: Value::string(key, origin.clone()), bytes: Some(unquoted.unwrap_or(value).into()), origin })
}
