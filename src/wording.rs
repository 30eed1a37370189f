//! Pieces of messages: quoting, lists and suggestions.

use std::borrow::Cow;

const LONGEST_QUOTE: usize = 70;
/// No name that is worth suggesting is longer.
const LONGEST_MISSPELLING: usize = 320;
/// From the first slip in a name to the last, in bytes.
const WIDEST_DIFFERENCE: usize = 64;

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
    join(&words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>(), conjunction)
}

/// As `list`, without the quotes.
pub(crate) fn join(words: &[String], conjunction: &str) -> String {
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
    let trimmed = Some(written).filter(|written| written.len() <= LONGEST_MISSPELLING)?.trim();
    let tolerance = (trimmed.len() / 3).clamp(1, 3).min(trimmed.len().checked_sub(1)?);
    candidates
        .into_iter()
        .filter(|candidate| *candidate != written && candidate.len().abs_diff(trimmed.len()) <= tolerance.max(1))
        .filter_map(|candidate| {
            Some((edits_between(trimmed, candidate).filter(|&edits| edits <= tolerance)?, candidate))
        })
        .min()
        .map(|(_, candidate)| candidate)
}

/// Whether so many characters added, dropped, replaced or swapped make one text the other, whatever its case.
pub(crate) fn is_within(edits: usize, one: &str, other: &str) -> bool {
    edits_between(one, other).is_some_and(|needed| needed <= edits)
}

/// Only the stretch in which the texts differ is compared, since the work is the product of its lengths.
fn edits_between(one: &str, other: &str) -> Option<usize> {
    let shared = |same: (char, char)| same.0.eq_ignore_ascii_case(&same.1).then_some(same.0.len_utf8());
    let start: usize = one.chars().zip(other.chars()).map_while(shared).sum();
    let (one, other) = (one.get(start..)?, other.get(start..)?);
    let end: usize = one.chars().rev().zip(other.chars().rev()).map_while(shared).sum();
    let (one, other) = (one.get(..one.len() - end)?, other.get(..other.len() - end)?);
    (one.len().max(other.len()) <= WIDEST_DIFFERENCE)
        .then(|| strsim::osa_distance(&one.to_ascii_lowercase(), &other.to_ascii_lowercase()))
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
    fn leaving_out_the_common_ends_changes_no_distance() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = || (0..random.usize(..7)).map(|_| ['a', 'b', 'é'][random.usize(..3)]).collect::<String>();
        for edits in (0..=3).cycle().take(20_000) {
            let (one, other) = (word(), word());
            assert_eq!(is_within(edits, &one, &other), strsim::osa_distance(&one, &other) <= edits, "{one} {other}");
        }
    }

    #[test]
    fn suggests_only_what_is_close() {
        assert_eq!(closest("imagee", ["name", "image"]), Some("image"));
        assert_eq!(closest("NODEPORT", ["NodePort"]), Some("NodePort"));
        assert_eq!(closest("colour", ["name", "image"]), None);
        assert_eq!(closest(&"a".repeat(400), ["a".repeat(401).as_str()]), None);
    }
}
