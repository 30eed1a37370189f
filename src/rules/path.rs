//! The paths of a rule file, such as `spec.containers[*].image`.

use super::RuleError;
use super::read::{self, Read};
use crate::document::{Node, Position};
use crate::wording::{self, quote};

#[derive(Debug, PartialEq)]
pub(super) enum Step {
    /// `name` or `["example.com/name"]`
    Field(Box<str>),
    /// `[0]`
    Index(usize),
    /// `[*]`, `*` or `values()`: the items of a list, or the values of a map.
    Each,
    /// `keys()`
    Keys,
    /// `[name=app]`: the items whose field has this value.
    Filter { field: Box<str>, value: Box<str> },
    /// `**.name`: this field at any depth.
    Deep(Box<str>),
    /// `json()`: the document that a string holds.
    Json,
}

impl Step {
    /// Whether this can select any number of values, none included.
    pub fn fans_out(&self) -> bool {
        matches!(self, Self::Each | Self::Keys | Self::Filter { .. } | Self::Deep(_))
    }
}

#[derive(Debug)]
pub(super) struct Path {
    /// It starts with `$`, and so at the object, whatever encloses it.
    pub is_absolute: bool,
    pub steps: Vec<Step>,
    pub text: Box<str>,
    pub position: Position,
}

const FUNCTIONS: [&str; 3] = ["keys()", "values()", "json()"];

/// Selecting recurses once for each step.
const MOST_STEPS: usize = 64;

impl Path {
    pub fn read(node: Node<'_>) -> Read<Self> {
        let text = read::text(node)?;
        let relative = text.strip_prefix('$').filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
        let steps = parse(relative.unwrap_or(text))
            .and_then(
                |steps| if text.is_empty() { Err("write `.` for the value itself".to_owned()) } else { Ok(steps) },
            )
            .map_err(|reason| RuleError::at(node, format!("{} is not a path: {reason}", quote(text))))?;
        Ok(Self { is_absolute: relative.is_some(), steps, text: text.into(), position: node.position() })
    }

    /// Whether each value that this selects lies inside the one it starts at.
    pub fn descends(&self) -> bool {
        let is_one_level = |step: &Step| !matches!(step, Step::Json | Step::Deep(_));
        !self.is_absolute && !self.steps.is_empty() && self.steps.iter().all(is_one_level)
    }

    /// One path, or a list of them.
    pub fn read_several(node: Node<'_>) -> Read<Vec<Self>> {
        read::several(node, Self::read)
    }
}

fn parse(text: &str) -> Result<Vec<Step>, String> {
    let mut steps = Vec::new();
    let mut rest = if text == "." { "" } else { text };
    while !rest.is_empty() {
        let undotted = rest.strip_prefix('.');
        let start = undotted.unwrap_or(rest);
        let (step, after) = match start.strip_prefix('[') {
            Some(inside) => bracketed(inside)?,
            None if undotted.is_some() || steps.is_empty() => named(start)?,
            None => return Err(format!("a `.` is missing before {}", quote(rest))),
        };
        steps.push(step);
        rest = after;
    }
    if steps.len() > MOST_STEPS { Err(format!("it has more than {MOST_STEPS} steps")) } else { Ok(steps) }
}

fn named(text: &str) -> Result<(Step, &str), String> {
    let (word, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
    let step = match word {
        "" => return Err("a name is missing after a `.`".to_owned()),
        "*" | "values()" => Step::Each,
        "keys()" => Step::Keys,
        "json()" => Step::Json,
        "**" => {
            let name = rest.strip_prefix('.').filter(|name| !name.starts_with('*'));
            return match name.map(named).transpose()? {
                Some((Step::Field(name), rest)) => Ok((Step::Deep(name), rest)),
                _ => Err("`**` needs a field's name after it, as in `**.image`".to_owned()),
            };
        }
        _ if word.ends_with(')') => return Err(format!("the functions are {}", wording::list(FUNCTIONS, "and"))),
        _ if word.chars().all(|c| c.is_alphanumeric() || "_-/:".contains(c)) => Step::Field(word.into()),
        _ => return Err(format!("write a key with unusual characters as `[\"{}\"]`", wording::printable(word))),
    };
    Ok((step, rest))
}

/// The step whose `[` has been read.
fn bracketed(text: &str) -> Result<(Step, &str), String> {
    const UNCLOSED: &str = "a `[` is not closed";
    if let Some((key, rest)) = quoted(text)? {
        return Ok((Step::Field(key.into()), rest.strip_prefix(']').ok_or(UNCLOSED)?));
    }
    let (inside, rest) = text.split_once(']').ok_or(UNCLOSED)?;
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    match (inside.parse(), inside.split_once('=')) {
        _ if inside == "*" => Ok((Step::Each, rest)),
        (Ok(index), _) => Ok((Step::Index(index), rest)),
        (_, Some((field, bare))) if is_word(field) && !bare.starts_with(['=', ' ']) => {
            let (value, rest) = match quoted(&text[field.len() + 1..])? {
                Some((value, rest)) => (value, rest.strip_prefix(']').ok_or(UNCLOSED)?),
                None => (bare.to_owned(), rest),
            };
            Ok((Step::Filter { field: field.into(), value: value.into() }, rest))
        }
        _ => Err("brackets hold `*`, an index, a quoted key or `field=value`".to_owned()),
    }
}

/// The string that `text` starts with, if it does: as JSON writes it, or between single quotes.
fn quoted(text: &str) -> Result<Option<(String, &str)>, String> {
    const UNCLOSED: &str = "a quoted key is not closed, or has a bad escape";
    if let Some(inside) = text.strip_prefix('\'') {
        let (string, rest) = inside.split_once('\'').ok_or(UNCLOSED)?;
        return Ok(Some((string.to_owned(), rest)));
    }
    if !text.starts_with('"') {
        return Ok(None);
    }
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    let string = strings.next().and_then(Result::ok).ok_or(UNCLOSED)?;
    Ok(Some((string, text.get(strings.byte_offset()..).unwrap_or_default())))
}

#[cfg(test)]
mod tests {
    use super::Step::*;
    use super::*;

    #[test]
    fn parses_each_step() {
        let steps = parse(r#"a[0][*]["x.y/\"z"].*.keys().json().**.b[name=app][k="]"]['q']"#).unwrap();
        let filter = |field: &str, value: &str| Filter { field: field.into(), value: value.into() };
        let (a, key, q) = (Field("a".into()), Field("x.y/\"z".into()), Field("q".into()));
        let deep = Deep("b".into());
        assert_eq!(steps, [a, Index(0), Each, key, Each, Keys, Json, deep, filter("name", "app"), filter("k", "]"), q]);
        assert_eq!(parse("."), Ok(vec![]));
    }

    #[test]
    fn refuses_what_it_cannot_read() {
        for text in ["a..b", "a.", "a[", "a[]", "a[x]", "a[0]b", "a.size()", "**", "**.*", "a b", "a[\"x]", "a[b==c]"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
