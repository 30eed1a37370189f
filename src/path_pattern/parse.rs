//! Reading a pattern.

use super::Segment;
use crate::wording::{self, quote};

const FUNCTIONS: [&str; 7] = ["keys()", "values()", "key()", "json()", "podSpec()", "target()", "referrers()"];

/// Selecting recurses once for each.
const MOST_SEGMENTS: usize = 64;

pub(super) fn segments(text: &str) -> Result<Vec<Segment>, String> {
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
    if steps.len() > MOST_SEGMENTS { Err(format!("it has more than {MOST_SEGMENTS} steps")) } else { Ok(steps) }
}

fn named(text: &str) -> Result<(Segment, &str), String> {
    let (word, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
    let step = match word {
        "" => return Err("a name is missing after a `.`".to_owned()),
        "*" | "values()" => Segment::Each,
        "keys()" => Segment::Keys,
        "json()" => Segment::Json,
        "podSpec()" => Segment::PodSpec,
        "key()" => Segment::Key,
        "target()" => Segment::Target,
        _ if word.starts_with("referrers(") && word.ends_with(')') => {
            let property = word.trim_start_matches("referrers(").trim_end_matches(')');
            Segment::Referrers((!property.is_empty()).then(|| property.into()))
        }
        "**" => {
            let name = rest.strip_prefix('.').filter(|name| !name.starts_with('*'));
            return match name.map(named).transpose()? {
                Some((Segment::Field(name), rest)) => Ok((Segment::Deep(name), rest)),
                _ => Err("`**` needs a field's name after it, as in `**.image`".to_owned()),
            };
        }
        _ if word.ends_with(')') => return Err(format!("the functions are {}", wording::list(FUNCTIONS, "and"))),
        _ if word.chars().all(|c| c.is_alphanumeric() || "_-/:".contains(c)) => Segment::Field(word.into()),
        _ => return Err(format!("write a key with unusual characters as `[\"{}\"]`", wording::printable(word))),
    };
    Ok((step, rest))
}

/// The step whose `[` has been read.
fn bracketed(text: &str) -> Result<(Segment, &str), String> {
    const UNCLOSED: &str = "a `[` is not closed";
    if let Some((key, rest)) = quoted(text)? {
        return Ok((Segment::Field(key.into()), rest.strip_prefix(']').ok_or(UNCLOSED)?));
    }
    let (inside, rest) = text.split_once(']').ok_or(UNCLOSED)?;
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    match (inside.parse(), inside.split_once('=')) {
        _ if inside == "*" => Ok((Segment::Each, rest)),
        (Ok(index), _) => Ok((Segment::Index(index), rest)),
        (_, Some((field, bare))) if is_word(field) && !bare.starts_with(['=', ' ']) => {
            let (value, rest) = match quoted(&text[field.len() + 1..])? {
                Some((value, rest)) => (value, rest.strip_prefix(']').ok_or(UNCLOSED)?),
                None => (bare.to_owned(), rest),
            };
            Ok((Segment::Filter { field: field.into(), value: value.into() }, rest))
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
    use super::Segment::*;
    use super::*;

    #[test]
    fn parses_each_step() {
        let steps = segments(r#"a[0][*]["x.y/\"z"].*.keys().json().**.b[name=app][k="]"]['q']"#).unwrap();
        let filter = |field: &str, value: &str| Filter { field: field.into(), value: value.into() };
        let (a, key, q) = (Field("a".into()), Field("x.y/\"z".into()), Field("q".into()));
        let deep = Deep("b".into());
        assert_eq!(steps, [a, Index(0), Each, key, Each, Keys, Json, deep, filter("name", "app"), filter("k", "]"), q]);
        assert_eq!(segments("."), Ok(vec![]));
    }

    #[test]
    fn refuses_what_it_cannot_read() {
        for text in ["a..b", "a.", "a[", "a[]", "a[x]", "a[0]b", "a.size()", "**", "**.*", "a b", "a[\"x]", "a[b==c]"] {
            assert!(segments(text).is_err(), "{text}");
        }
    }
}
