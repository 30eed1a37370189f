//! Pieces of messages: quoting, lists and suggestions.

use std::borrow::Cow;

const LONGEST_QUOTE: usize = 70;
/// Comparing two texts takes the product of their lengths.
const LONGEST_MISSPELLING: usize = 100;

/// A user's text between backticks, on one line and shortened.
pub(crate) fn quote(text: &str) -> String {
    if text.is_empty() {
        return "an empty string".to_owned();
    }
    format!("`{}`", printable(&shortened(text, LONGEST_QUOTE)))
}

/// `text`, or its first `characters` and an ellipsis.
#[inline]
pub(crate) fn shortened(text: &str, characters: usize) -> Cow<'_, str> {
    match (text.len() > characters).then(|| text.char_indices().nth(characters)).flatten() {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// `text` with an escape for each character that could move a terminal's cursor, break a line or hide.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return text.into();
    }
    let show = |c: char| if is_hidden(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(show).collect::<String>().into()
}

pub(crate) fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{a0}' | '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// "`a`, `b` or `c`", for the conjunction "or".
pub(crate) fn list(words: impl IntoIterator<Item = impl AsRef<str>>, conjunction: &str) -> String {
    let words: Vec<_> = words.into_iter().map(|word| quote(word.as_ref())).collect();
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// "1 error" or "2 errors".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The candidate that `written` is most likely a misspelling of.
pub(crate) fn closest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if written.len() > LONGEST_MISSPELLING {
        return None;
    }
    let lower = written.trim().to_lowercase();
    let own_letters = letters(&lower);
    let tolerance = (lower.len() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|candidate| *candidate != written && candidate.len().abs_diff(lower.len()) <= tolerance)
        // An edit adds at most one letter and removes at most one, which rules out most candidates cheaply.
        .filter(|candidate| (letters(candidate) ^ own_letters).count_ones() as usize <= 2 * tolerance)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance && distance < lower.len())
        .min()
        .map(|(_, candidate)| candidate)
}

/// A bit for each ASCII character in `text`, whatever its case.
fn letters(text: &str) -> u128 {
    text.bytes().filter(u8::is_ascii).fold(0, |bits, byte| bits | 1 << byte.to_ascii_lowercase())
}

/// "did you mean `x`?", if some candidate is close.
pub(crate) fn did_you_mean<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    closest(written, candidates).map(|meant| format!("did you mean {}?", quote(meant)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_stay_on_one_line() {
        assert_eq!(quote("a\n\u{1b}[0m"), "`a\\n\\u{1b}[0m`");
        assert_eq!(quote(&"é".repeat(71)), format!("`{}…`", "é".repeat(70)));
    }

    #[test]
    fn suggests_only_what_is_close() {
        assert_eq!(closest("imagee", ["name", "image"]), Some("image"));
        assert_eq!(closest("NODEPORT", ["NodePort"]), Some("NodePort"));
        assert_eq!(closest("colour", ["name", "image"]), None);
        assert_eq!(closest(&"a".repeat(200), ["a".repeat(201).as_str()]), None);
    }
}
