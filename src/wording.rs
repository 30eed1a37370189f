//! Pieces of messages: quoting, lists and suggestions.

use std::borrow::Cow;

const LONGEST_QUOTE: usize = 70;
/// No name that is worth suggesting is longer.
const LONGEST_MISSPELLING: usize = 320;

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
    let trimmed = Some(written).filter(|written| written.len() <= LONGEST_MISSPELLING)?.trim();
    let tolerance = (trimmed.len() / 3).clamp(1, 3).min(trimmed.len().checked_sub(1)?);
    candidates
        .into_iter()
        .filter(|candidate| *candidate != written && candidate.len().abs_diff(trimmed.len()) <= tolerance.max(1))
        .filter(|candidate| is_within(tolerance, trimmed, candidate))
        .min_by_key(|&candidate| {
            ((0..tolerance).take_while(|&edits| !is_within(edits, trimmed, candidate)).count(), candidate)
        })
}

/// Whether so many characters added, dropped, replaced or swapped make one text the other, whatever its case.
///
/// A full table of distances took a millisecond a finding on long, similar names. This gives up early.
pub(crate) fn is_within(edits: usize, one: &str, other: &str) -> bool {
    let same = |a: Option<char>, b: Option<char>| a.zip(b).is_some_and(|(a, b)| a.eq_ignore_ascii_case(&b));
    let (mut one, mut other) = (one.chars(), other.chars());
    loop {
        let before = (one.as_str(), other.as_str());
        let (a, b) = (one.next(), other.next());
        if same(a, b) {
            continue;
        }
        let Some(fewer) = edits.checked_sub(1).filter(|_| a.or(b).is_some()) else { return a.or(b).is_none() };
        let after = (one.as_str(), other.as_str());
        let swapped = (same(a, other.next()) && same(b, one.next())).then_some((one.as_str(), other.as_str()));
        let mut rests = [after, (before.0, after.1), (after.0, before.1)].into_iter().chain(swapped);
        return rests.any(|(one, other)| is_within(fewer, one, other));
    }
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
    fn edits_are_counted_as_a_full_table_counts_them() {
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
