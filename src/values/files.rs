//! The real values of placeholders, and the files that hold them.

use std::collections::BTreeMap;

use base64::Engine;

use crate::document::{self, Node, Style, ValueKind};
use crate::wording::quote;

/// Variables by name. A later value replaces an earlier one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Values(BTreeMap<String, Variable>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Variable {
    /// `None` if we cannot read it.
    text: Option<String>,
    /// No report may show what it is filled into.
    is_secret: bool,
}

impl Values {
    /// Adds a dotenv file, a YAML or JSON mapping, the data of ConfigMaps and Secrets, or an AWS parameter file.
    pub fn add_file(&mut self, bytes: &[u8]) -> Result<(), String> {
        let text = &document::decoded(bytes);
        if statements(text).next().is_some_and(|(_, line)| assignment(line).is_some()) {
            return self.add_dotenv(text);
        }
        for document in document::parse_all(bytes) {
            let tree = document.map_err(|error| format!("line {}: {}", error.position.line, error.message))?;
            self.add_document(tree.root())?;
        }
        Ok(())
    }

    /// As if written `KEY=VALUE`, which is secret if its name says so.
    pub fn set(&mut self, key: impl Into<String>, value: impl Into<String>) {
        let (key, value) = (key.into(), value.into());
        let is_secret = document::is_secret_key(&key);
        self.define(key, Some(value), is_secret);
    }

    /// `text` is `None` if it is encrypted or otherwise out of sight.
    pub fn define(&mut self, key: impl Into<String>, text: Option<String>, is_secret: bool) {
        self.0.insert(key.into(), Variable { text, is_secret });
    }

    /// Takes from `other` each variable that has no known value here.
    pub fn complete_with(&mut self, other: &Self) {
        for (name, variable) in &other.0 {
            if self.get(name).is_none() {
                self.0.insert(name.clone(), variable.clone());
            }
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.text.as_deref()
    }

    pub fn is_secret(&self, key: &str) -> bool {
        self.0.get(key).is_some_and(|variable| variable.is_secret)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn add_dotenv(&mut self, text: &str) -> Result<(), String> {
        for (number, line) in statements(text) {
            let (name, written) = assignment(line).ok_or_else(|| format!("line {number}: expected `NAME=value`"))?;
            match dotenv_value(written).ok_or_else(|| format!("line {number}: the quote is not closed"))? {
                value if is_ciphertext(&value) => self.define(name, None, true),
                value => self.set(name, value),
            }
        }
        Ok(())
    }

    fn add_document(&mut self, root: Node<'_>) -> Result<(), String> {
        let as_written = |text: &str| Some(text.to_owned());
        // CodePipeline's file has tags and a stack policy beside the parameters.
        let root = root.get("Parameters").filter(|parameters| parameters.is_collection()).unwrap_or(root);
        match (root.str_at("apiVersion"), root.str_at("kind")) {
            (Some("v1"), Some("ConfigMap")) => self.add_mapping(root.get("data"), as_written),
            (Some("v1"), Some("Secret")) => {
                self.add_mapping(root.get("data"), from_base64)?;
                self.add_mapping(root.get("stringData"), as_written)
            }
            _ if root.kind() == ValueKind::Object => self.add_mapping(Some(root), as_written),
            _ if root.kind() == ValueKind::Array => root.items().try_for_each(|item| self.add_parameter(item)),
            _ => Err(format!("line {}: expected `NAME: value` or `NAME=value`", root.position().line)),
        }
    }

    /// An item of a list that the AWS CLI reads.
    fn add_parameter(&mut self, item: Node<'_>) -> Result<(), String> {
        let value = item.get("ParameterValue").filter(|value| !value.is_collection());
        let keeps_previous = item.get("UsePreviousValue").is_some_and(|flag| flag.text() == "true");
        match (item.str_at("ParameterKey"), value, item.as_str().and_then(assignment)) {
            (Some(name), ..) if keeps_previous => _ = self.0.remove(name),
            (Some(name), Some(value), _) => self.set(name, value.text()),
            (.., Some((name, value))) => self.set(name, value),
            _ => {
                return Err(format!(
                    "line {}: expected a `ParameterKey` with a `ParameterValue`",
                    item.position().line
                ));
            }
        }
        Ok(())
    }

    fn add_mapping(&mut self, mapping: Option<Node<'_>>, decode: fn(&str) -> Option<String>) -> Result<(), String> {
        for (key, value) in mapping.into_iter().flat_map(Node::pairs) {
            // A variable called `N` or `ON` keeps its name.
            let name = if key.style() == Style::Plain && is_name(key.source()) { key.source() } else { key.text() };
            let fault = |what: &str| format!("line {}: the value of {} {what}", key.position().line, quote(name));
            if value.is_collection() {
                return Err(fault("must be text, not a list or a mapping; put it in quotes"));
            }
            if is_ciphertext(value.text()) {
                self.define(name, None, true);
            } else {
                let text = decode(value.text()).ok_or_else(|| fault("is not base64"))?;
                self.define(name, Some(text), value.is_secret());
            }
        }
        Ok(())
    }
}

/// The text that a value of a Secret's `data` stands for.
pub(crate) fn from_base64(text: &str) -> Option<String> {
    let bytes = base64::engine::general_purpose::STANDARD.decode(text.replace('\n', "")).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Whether SOPS has encrypted this value.
pub(super) fn is_ciphertext(text: &str) -> bool {
    text.starts_with("ENC[") && text.ends_with(']')
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-'))
}

/// The lines that are neither blank nor comments, with their numbers.
fn statements(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.strip_prefix("export ").unwrap_or(line).split_once('=')?;
    is_name(name.trim()).then(|| (name.trim(), value.trim_start()))
}

/// `None` if a quote is left open.
fn dotenv_value(written: &str) -> Option<String> {
    let mut characters = written.chars();
    let Some(quote @ ('"' | '\'')) = characters.next() else {
        return Some(written.split(" #").next()?.trim_end().to_owned());
    };
    let mut value = String::new();
    loop {
        match characters.next()? {
            end if end == quote => return Some(value),
            '\\' if quote == '"' => match characters.next()? {
                'n' => value.push('\n'),
                same @ ('"' | '\\' | '$') => value.push(same),
                other => value.extend(['\\', other]),
            },
            other => value.push(other),
        }
    }
}
