//! The type and value of a plain scalar, as kubectl reads it: YAML 1.1, then JSON.

use std::borrow::Cow;
use std::fmt::{Display, LowerExp};

use super::ValueKind;

/// The type of `text` written without quotes.
#[inline(always)]
pub(crate) fn kind_of(text: &str) -> ValueKind {
    match text.as_bytes().first() {
        None => ValueKind::Null,
        Some(b'0'..=b'9' | b'-' | b'+' | b'.') => number_kind(text),
        Some(b'~' | b'y' | b'Y' | b'n' | b'N' | b't' | b'T' | b'f' | b'F' | b'o' | b'O') if text.len() <= 5 => {
            word_kind(text)
        }
        Some(_) => ValueKind::String,
    }
}

/// Whether a plain scalar that starts with `first` is ordinary text, as far as its length can tell.
#[inline(always)]
pub(super) fn is_surely_string(first: u8, length: usize) -> bool {
    // For each first letter, the length of the longest word that is null or a boolean.
    static LONGEST_OTHER: [u8; 128] = {
        let mut lengths = [u8::MAX; 128];
        let mut letter = b'a';
        while letter <= b'z' {
            let longest = match letter {
                b'f' => "false".len(),
                b'n' | b't' => "null".len(),
                b'o' | b'y' => "off".len(),
                _ => 0,
            };
            lengths[letter as usize] = longest as u8;
            lengths[letter.to_ascii_uppercase() as usize] = longest as u8;
            letter += 1;
        }
        lengths
    };
    LONGEST_OTHER.get(usize::from(first)).is_some_and(|&longest| length.min(u8::MAX.into()) > longest.into())
}

fn word_kind(text: &str) -> ValueKind {
    match text {
        "~" | "null" | "Null" | "NULL" => ValueKind::Null,
        _ if boolean(text).is_some() => ValueKind::Boolean,
        _ => ValueKind::String,
    }
}

fn number_kind(text: &str) -> ValueKind {
    if small_decimal(text).is_some() {
        return ValueKind::Integer;
    }
    match number(text) {
        None => ValueKind::String,
        Some(number) if number.whole().is_some() => ValueKind::Integer,
        Some(_) => ValueKind::Number,
    }
}

pub(super) fn boolean(text: &str) -> Option<bool> {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Some(true),
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}

pub(super) fn integer(text: &str) -> Option<i64> {
    small_decimal(text).or_else(|| number(text)?.whole())
}

/// The form that nearly every number has. A leading zero would make it octal.
#[inline]
fn small_decimal(text: &str) -> Option<i64> {
    let digits = text.as_bytes();
    let is_small = matches!(digits, [b'0'] | [b'1'..=b'9', ..]) && digits.len() < 10;
    let add = |sum: i64, digit: &u8| digit.is_ascii_digit().then(|| sum * 10 + i64::from(digit - b'0'));
    is_small.then(|| digits.iter().try_fold(0, add))?
}

pub(super) fn float(text: &str) -> Option<f64> {
    Some(match number(text)? {
        Number::Signed(value) => value as f64,
        Number::Unsigned(value) => value as f64,
        Number::Float(value) => value,
    })
}

/// The text that kubectl sends for a key that YAML reads as a boolean or a number. Null has none.
pub(super) fn key_text(text: &str) -> Option<String> {
    if let Some(value) = boolean(text) {
        return Some(value.to_string());
    }
    match number(text)? {
        Number::Signed(value) => Some(value.to_string()),
        Number::Unsigned(_) => None,
        Number::Float(value) => Some(float_text(value as f32)),
    }
}

/// The one spelling that is printed for a null, a boolean or a number.
pub(super) fn canonical(kind: ValueKind, text: &str) -> String {
    match (kind, number(text)) {
        (ValueKind::Null, _) => "null".to_owned(),
        (_, Some(Number::Unsigned(value))) => value.to_string(),
        (_, Some(number @ Number::Float(value))) if number.whole().is_none() => float_text(value),
        (_, Some(number)) => number.whole().unwrap_or_default().to_string(),
        (_, None) => boolean(text).unwrap_or_default().to_string(),
    }
}

fn float_text(value: impl Copy + Display + LowerExp + Into<f64>) -> String {
    let scientific = format!("{value:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((_, -4..=5)) => value.to_string(),
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None if value.into().is_nan() => ".nan".to_owned(),
        None => if value.into() < 0.0 { "-.inf" } else { ".inf" }.to_owned(),
    }
}

#[derive(Clone, Copy)]
pub(super) enum Number {
    Signed(i64),
    /// Too large to be signed.
    Unsigned(u64),
    Float(f64),
}

impl Number {
    /// JSON writes `5.0` as `5`, so the server takes it for an integer.
    fn whole(self) -> Option<i64> {
        match self {
            Self::Signed(value) => Some(value),
            Self::Float(value) if value.fract() == 0.0 && value.abs() < i64::MAX as f64 => Some(value as i64),
            _ => None,
        }
    }
}

pub(super) fn number(text: &str) -> Option<Number> {
    let bytes = text.as_bytes();
    if matches!(bytes, [b'0'] | [b'1'..=b'9', ..])
        && let Ok(value) = text.parse()
    {
        return Some(Number::Signed(value));
    }
    match text {
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => return Some(Number::Float(f64::INFINITY)),
        "-.inf" | "-.Inf" | "-.INF" => return Some(Number::Float(f64::NEG_INFINITY)),
        ".nan" | ".NaN" | ".NAN" => return Some(Number::Float(f64::NAN)),
        _ => {}
    }
    let digits = without_underscores(text)?;
    prefixed_integer(&digits).or_else(|| decimal_float(&digits))
}

/// After a sign or a digit an underscore may stand anywhere; after a leading dot, only between digits.
fn without_underscores(text: &str) -> Option<Cow<'_, str>> {
    if !text.contains('_') {
        return Some(text.into());
    }
    let is_between_digits = |three: &[u8]| three[1] != b'_' || (three[0].is_ascii_digit() && three[2].is_ascii_digit());
    let is_allowed = match text.as_bytes() {
        [b'_', ..] | [b'.', .., b'_'] => false,
        bytes @ [b'.', ..] => bytes.windows(3).all(is_between_digits),
        _ => true,
    };
    is_allowed.then(|| text.replace('_', "").into())
}

fn prefixed_integer(text: &str) -> Option<Number> {
    if let Some(value) = text.strip_prefix("0b").and_then(|bits| i64::from_str_radix(bits, 2).ok()) {
        return Some(Number::Signed(value));
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    let value = if text.starts_with('-') { -i128::from(magnitude) } else { i128::from(magnitude) };
    match i64::try_from(value) {
        Ok(value) => Some(Number::Signed(value)),
        Err(_) => (unsigned.len() == text.len()).then_some(Number::Unsigned(magnitude)),
    }
}

/// Rust's syntax is YAML's here, apart from the words for infinity, which are not finite.
fn decimal_float(text: &str) -> Option<Number> {
    text.parse().ok().filter(|value: &f64| value.is_finite()).map(Number::Float)
}
