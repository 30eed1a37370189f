//! A value as YAML, laid out as kubectl and kustomize print it.

use std::cmp::Ordering;
use std::fmt::Write;

use super::{Data, Value};
use crate::document::{ValueKind, scalar};

/// A line is folded at its first space after this column.
const WIDTH: usize = 80;
/// A longer key needs a `?` before it.
const LONGEST_SIMPLE_KEY: usize = 128;

impl Value {
    /// One document in block style, with its keys sorted.
    pub fn to_yaml(&self) -> String {
        Printer { text: String::new(), sorts_keys: true, width: WIDTH }.document(self)
    }

    /// Like `to_yaml`, with keys in their own order and no line folded.
    pub fn to_yaml_in_order(&self) -> String {
        Printer { text: String::new(), sorts_keys: false, width: usize::MAX }.document(self)
    }

    /// Whether `text` needs quotes, or a block, to be read back as that string.
    pub fn needs_quotes(text: &str) -> bool {
        Notation::of(text) != Notation::Plain
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Notation {
    Plain,
    Single,
    Double,
    Literal,
}

impl Notation {
    fn of(text: &str) -> Self {
        if text.contains(|c| c != '\n' && !is_printable(c)) || looks_typed(text) {
            Self::Double
        } else if text.contains('\n') {
            if text.ends_with(' ') || text.contains(" \n") { Self::Double } else { Self::Literal }
        } else if has_indicator(text) {
            Self::Single
        } else {
            Self::Plain
        }
    }
}

fn is_printable(c: char) -> bool {
    matches!(c, ' '..='~' | '\u{a0}'..='\u{fffd}') && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

/// YAML 1.1 also has dates, and numbers in base 60 such as `1:30`.
fn looks_typed(text: &str) -> bool {
    let is_base_60 = || {
        let whole = text.trim_start_matches(['+', '-']).split('.').next().unwrap_or_default();
        let is_digit = |digit: &str| digit.len() <= 2 && digit.parse::<u8>().is_ok_and(|digit| digit < 60);
        whole.split_once(':').is_some_and(|(first, rest)| {
            first.parse::<u64>().is_ok() && rest.split(':').all(is_digit) && !text.contains(char::is_alphabetic)
        })
    };
    scalar::kind_of(text) != ValueKind::String || text == "<<" || is_base_60() || super::timestamp(text).is_some()
}

fn has_indicator(text: &str) -> bool {
    text.starts_with(|first| " #,[]{}&*!|>'\"%@`".contains(first))
        || text.ends_with([' ', ':'])
        || matches!(
            text.as_bytes(),
            [b'-' | b'?'] | [b'-' | b'?', b' ', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..]
        )
        || text.contains(": ")
        || text.contains(" #")
}

struct Printer {
    text: String,
    sorts_keys: bool,
    width: usize,
}

impl Printer {
    fn document(mut self, value: &Value) -> String {
        self.node(value, if value.is_collection() { 0 } else { 2 });
        self.new_line(0);
        self.text
    }

    /// Writes `value` where the text ends. Its further lines start at `indent`.
    fn node(&mut self, value: &Value, indent: usize) {
        match &value.data {
            Data::Scalar { kind: ValueKind::String | ValueKind::Unknown, .. } | Data::Embedding(_) => {
                self.string(value.text(), indent, self.width);
            }
            Data::Scalar { kind, text, .. } => self.text += &scalar::canonical(*kind, text),
            Data::List(items) if items.is_empty() => self.text += "[]",
            Data::Mapping(pairs) if pairs.is_empty() => self.text += "{}",
            Data::List(items) => {
                for (place, item) in items.iter().enumerate() {
                    if place > 0 {
                        self.new_line(indent);
                    }
                    self.text += "- ";
                    self.node(item, indent + 2);
                }
            }
            Data::Mapping(pairs) => {
                let mut pairs: Vec<_> = pairs.iter().collect();
                if self.sorts_keys {
                    pairs.sort_by(|one, other| natural_order(one.0.text(), other.0.text()));
                }
                for (place, (key, value)) in pairs.into_iter().enumerate() {
                    if place > 0 {
                        self.new_line(indent);
                    }
                    self.entry(key.text(), value, indent);
                }
            }
        }
    }

    fn entry(&mut self, key: &str, value: &Value, indent: usize) {
        if key.len() > LONGEST_SIMPLE_KEY || key.contains('\n') {
            self.text += "? ";
            self.string(key, indent + 2, self.width);
            self.new_line(indent);
            self.text += ": ";
            return self.node(value, indent + 2);
        }
        self.string(key, indent, usize::MAX);
        self.text.push(':');
        let indent = if value.items().is_empty() { indent + 2 } else { indent };
        if value.items().is_empty() && value.pairs().is_empty() {
            self.text.push(' ')
        } else {
            self.new_line(indent)
        }
        self.node(value, indent);
    }

    fn string(&mut self, text: &str, indent: usize, width: usize) {
        let (quote, body) = match Notation::of(text) {
            Notation::Literal => return self.literal(text, indent),
            Notation::Plain => ("", text.to_owned()),
            Notation::Single => ("'", text.replace('\'', "''")),
            Notation::Double => ("\"", escaped(text)),
        };
        self.text += quote;
        let mut column = self.text.rsplit('\n').next().unwrap_or_default().chars().count();
        let mut rest = body.chars().peekable();
        let mut previous = ' ';
        while let Some(c) = rest.next() {
            let follows_space = rest.peek() == Some(&' ');
            if c == ' '
                && column > width
                && previous != ' '
                && rest.peek().is_some()
                && (!follows_space || quote == "\"")
            {
                self.new_line(indent);
                // A space that starts a line is kept only if it is escaped.
                self.text.extend(follows_space.then_some('\\'));
                column = indent + usize::from(follows_space);
            } else {
                self.text.push(c);
                column += 1;
            }
            previous = c;
        }
        self.text += quote;
    }

    fn literal(&mut self, text: &str, indent: usize) {
        self.text += if text.starts_with([' ', '\n']) { "|2" } else { "|" };
        self.text += match text.strip_suffix('\n') {
            None => "-\n",
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => "+\n",
            Some(_) => "\n",
        };
        for line in text.split_inclusive('\n') {
            self.text.extend(std::iter::repeat_n(' ', if line == "\n" { 0 } else { indent }));
            self.text += line;
        }
    }

    fn new_line(&mut self, indent: usize) {
        if !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        self.text.extend(std::iter::repeat_n(' ', indent));
    }
}

fn escaped(text: &str) -> String {
    const NAMED: [(char, char); 13] = [
        ('\0', '0'),
        ('\x07', 'a'),
        ('\x08', 'b'),
        ('\t', 't'),
        ('\n', 'n'),
        ('\x0b', 'v'),
        ('\x0c', 'f'),
        ('\r', 'r'),
        ('\x1b', 'e'),
        ('"', '"'),
        ('\\', '\\'),
        ('\u{2028}', 'L'),
        ('\u{2029}', 'P'),
    ];
    let mut result = String::with_capacity(text.len());
    for c in text.chars() {
        _ = match (NAMED.iter().find(|(named, _)| *named == c), c as u32) {
            (Some((_, letter)), _) => write!(result, "\\{letter}"),
            _ if is_printable(c) => result.write_char(c),
            (_, code @ ..=0xFF) => write!(result, "\\x{code:02X}"),
            (_, code @ ..=0xFFFF) => write!(result, "\\u{code:04X}"),
            (_, code) => write!(result, "\\U{code:08X}"),
        };
    }
    result
}

/// Signs come before digits and digits before letters, and a run of digits counts as its number.
fn natural_order(one: &str, other: &str) -> Ordering {
    fn parts(mut rest: &str) -> impl Iterator<Item = (bool, usize, &str, usize)> {
        std::iter::from_fn(move || {
            let first = rest.chars().next()?;
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            let part;
            (part, rest) = rest.split_at(digits.max(first.len_utf8()));
            let number = part.trim_start_matches('0');
            Some((first.is_alphabetic(), if digits > 0 { 1 + number.len() } else { 0 }, number, digits))
        })
    }
    parts(one).cmp(parts(other))
}
