//! `'%s of %d'.format([…])`.

use super::conversions::to_text;
use crate::cel::{Budget, Failure, Type, Value};
use crate::wording::{count, quote};

const DEFAULT_PRECISION: u8 = 6;

enum Piece<'t> {
    Text(&'t str),
    Clause { verb: char, precision: u8 },
}

fn pieces(template: &str) -> Result<Vec<Piece<'_>>, String> {
    let (mut pieces, mut rest) = (Vec::new(), template);
    while let Some((text, clause)) = rest.split_once('%') {
        let (precision, clause) = match clause.strip_prefix('.') {
            Some(number) => number.split_at(number.bytes().take_while(u8::is_ascii_digit).count()),
            None => ("", clause),
        };
        let mut after = clause.chars();
        let clause = match after.next() {
            Some('%') => Piece::Text("%"),
            Some(verb) if "sdfebxXo".contains(verb) => {
                Piece::Clause { verb, precision: precision.parse().unwrap_or(DEFAULT_PRECISION) }
            }
            _ => return Err("`format` knows only `%s`, `%d`, `%f`, `%e`, `%b`, `%o`, `%x`, `%X` and `%%`".to_owned()),
        };
        pieces.extend([Piece::Text(text), clause]);
        rest = after.as_str();
    }
    pieces.push(Piece::Text(rest));
    Ok(pieces)
}

/// Checks a constant template against a written list of `given` items, whose common type is `item`.
pub(in crate::cel) fn check_template(template: &str, given: usize, item: &Type<'_>) -> Result<(), String> {
    let mut clauses = 0;
    for piece in pieces(template)? {
        let Piece::Clause { verb, .. } = piece else { continue };
        clauses += 1;
        let fits = match (verb, item) {
            _ if item.is_open() => true,
            ('s', _) => !matches!(item, Type::Object(_) | Type::Named(_) | Type::Optional(_)),
            ('f' | 'e', _) => matches!(item, Type::Double | Type::String),
            ('b', Type::Bool) | ('x' | 'X', Type::String | Type::Bytes) => true,
            _ => matches!(item, Type::Int | Type::Uint),
        };
        if !fits {
            return Err(format!("`%{verb}` cannot format `{item}`"));
        }
    }
    if clauses == given {
        return Ok(());
    }
    Err(format!("{} has {}, and gets {}", quote(template), count(clauses, "clause"), count(given, "value")))
}

pub(super) fn fill(template: &str, values: &[Value<'_>], budget: &Budget) -> Result<String, Failure> {
    budget.spend(template.len())?;
    let (mut filled, mut values) = (String::new(), values.iter());
    for piece in pieces(template).map_err(Failure::Runtime)? {
        match piece {
            Piece::Text(text) => filled.push_str(text),
            Piece::Clause { verb, precision } => {
                let value = values.next().ok_or_else(|| Failure::runtime("`format` gets too few values"))?;
                let text = clause(verb, precision.into(), value, budget)?;
                budget.spend(text.len())?;
                filled.push_str(&text);
            }
        }
    }
    Ok(filled)
}

fn clause(verb: char, precision: usize, value: &Value<'_>, budget: &Budget) -> Result<String, Failure> {
    let whole = match *value {
        Value::Int(number) => Some((if number < 0 { "-" } else { "" }, number.unsigned_abs())),
        Value::Uint(number) => Some(("", number)),
        Value::Bool(truth) if verb == 'b' => Some(("", truth.into())),
        _ => None,
    };
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(match (verb, value, whole) {
        ('s', ..) => plain(value, budget)?,
        ('X', ..) => clause('x', precision, value, budget)?.to_ascii_uppercase(),
        ('d', _, Some((sign, number))) => format!("{sign}{number}"),
        ('b', _, Some((sign, number))) => format!("{sign}{number:b}"),
        ('o', _, Some((sign, number))) => format!("{sign}{number:o}"),
        ('x', _, Some((sign, number))) => format!("{sign}{number:x}"),
        ('x', Value::String(text), _) => hex(text.as_bytes()),
        ('x', Value::Bytes(bytes), _) => hex(bytes),
        ('f', Value::Double(number), _) => grouped(&format!("{number:.precision$}")),
        ('e', Value::Double(_), _) => return Err(Failure::needs("`%e`, which differs between servers")),
        _ => return Err(Failure::runtime(format!("`%{verb}` cannot format `{}`", value.type_name()))),
    })
}

/// With a comma between thousands.
fn grouped(number: &str) -> String {
    let (point, mut grouped) = (number.find('.').unwrap_or(number.len()), String::new());
    for (at, character) in number.char_indices() {
        if at < point && (point - at) % 3 == 0 && grouped.ends_with(|last: char| last.is_ascii_digit()) {
            grouped.push(',');
        }
        grouped.push(character);
    }
    grouped
}

fn plain(value: &Value<'_>, budget: &Budget) -> Result<String, Failure> {
    let text = match value {
        Value::Null => "null".to_owned(),
        Value::Type(name) => (*name).to_owned(),
        Value::List(list) => {
            let items: Result<Vec<_>, _> = list.items().map(|item| nested(&item, budget)).collect();
            format!("[{}]", items?.join(", "))
        }
        Value::Map(map) => {
            let entry = |(key, value)| Ok(format!("{}:{}", nested(&key, budget)?, nested(&value, budget)?));
            let mut entries = map.entries().map(entry).collect::<Result<Vec<_>, Failure>>()?;
            entries.sort();
            format!("{{{}}}", entries.join(", "))
        }
        _ => to_text(value)?,
    };
    budget.spend(8 + text.len() / 4)?;
    Ok(text)
}

/// Inside a collection, a value is written as a literal.
fn nested(value: &Value<'_>, budget: &Budget) -> Result<String, Failure> {
    let text = plain(value, budget)?;
    Ok(match value {
        Value::String(_) => quoted(&text),
        Value::Bytes(_) => format!("b{}", quoted(&text)),
        Value::Double(number) => format!("{number:.6}"),
        Value::Duration(_) => format!("duration(\"{text}\")"),
        Value::Timestamp(_) => format!("timestamp(\"{text}\")"),
        _ => text,
    })
}

pub(super) fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\u{7}'..='\r' => quoted.extend(['\\'].into_iter().chain("abtnvfr".chars().nth(character as usize - 7))),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}
