//! Patterns in Java's dialect, which is CloudFormation's.
//!
//! Many resource types repeat one pattern, so each is compiled once in a process. Nearly all text is ASCII, and a
//! pattern that is narrowed to ASCII is far lighter than one with classes such as `\p{L}`.

use std::sync::{Arc, LazyLock, RwLock};

use foldhash::HashMap;

use super::{Pattern, compile, spend};

/// Bounds the memory of a process that checks templates for ever.
const MOST_CACHED: usize = 1024;

/// Why `is_match` may have no answer.
pub(crate) const OBSTACLE: &str = "it is faulty, too large or slow, or needs a feature such as nested classes";

const NOT_ASCII: &str = r"\x{80}-\x{10FFFF}";

type CompiledPatterns = RwLock<HashMap<Box<str>, Option<Arc<Pattern>>>>;

/// Whether the pattern matches anywhere in `text`. `None` if it needs what ours lack, such as nested classes.
#[cfg(any(test, feature = "cloudformation"))]
pub(crate) fn is_match(java: &str, text: &str) -> Option<bool> {
    // And as much again for each 10,000 bytes of text.
    const STEPS: usize = 200_000;
    search(java, text, &mut STEPS.saturating_mul(1 + text.len() / 10_000))
}

/// As `is_match`, within `steps`.
pub(crate) fn search(java: &str, text: &str, steps: &mut usize) -> Option<bool> {
    spend(steps, java.len() / 64)?;
    let pattern = compiled(java, text.is_ascii());
    let mut matches = |text| match &pattern {
        Some(pattern) => pattern.search(text, steps),
        #[cfg(feature = "cloudformation")]
        None => {
            spend(steps, 100 + str::len(text))?;
            super::look_around::is_match(in_go_syntax(java, str::is_ascii(text))?, text)
        }
        #[cfg(not(feature = "cloudformation"))]
        None => None,
    };
    // In Java, `$` also matches before a final line break.
    Some(matches(text)? || text.strip_suffix('\n').map_or(Some(false), matches)?)
}

fn compiled(java: &str, for_ascii: bool) -> Option<Arc<Pattern>> {
    static CACHES: LazyLock<[CompiledPatterns; 2]> = LazyLock::new(Default::default);
    let cache = &CACHES[usize::from(for_ascii)];
    if let Some(known) = cache.read().ok()?.get(java) {
        return known.clone();
    }
    let pattern = in_go_syntax(java, for_ascii).and_then(|go| compile(&go).ok()).map(Arc::new);
    let mut cache = cache.write().ok()?;
    if cache.len() >= MOST_CACHED {
        cache.clear();
    }
    cache.entry(java.into()).or_insert(pattern).clone()
}

fn in_go_syntax(java: &str, for_ascii: bool) -> Option<String> {
    let (mut go, mut rest, mut in_class) = (String::new(), java, false);
    let narrows_dots = for_ascii && !java.contains("(?s");
    while let Some(token) = first_token(rest) {
        rest = &rest[token.len()..];
        match (token, class_members(token, for_ascii)) {
            // Java nests and intersects classes.
            ("[" | "[^" | "&&", _) if in_class => return None,
            (_, Some(_)) if in_class && go.ends_with('-') && !go.ends_with(r"\-") => go.push_str(token),
            (_, Some(members)) if in_class => go.push_str(members),
            (_, Some(members)) => go.extend(["[", members, "]"]),
            (".", _) if narrows_dots && !in_class => go.extend([r"[^\n", NOT_ASCII, "]"]),
            ("[^", _) if for_ascii && !rest.starts_with(']') => go.extend([token, NOT_ASCII]),
            (r"\Z", _) => go.push_str(r"\z"),
            // Go counts to 1,000 at most. A schema that counts further has a `maxLength` too.
            (",", _) if !in_class && ends_long_repeat(&go, rest) => {
                go.push(',');
                rest = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            }
            // Java spells the characters beyond U+FFFF as pairs of these.
            (r"\uD800" | r"\uDC00", _) => go.push_str(r"\x{10000}"),
            (r"\uDBFF" | r"\uDFFF", _) => go.push_str(r"\x{10FFFF}"),
            _ if token.starts_with(r"\u") => go.extend([r"\x{", &token[2..], "}"]),
            _ => go.push_str(token),
        }
        in_class = matches!(token, "[" | "[^") || (in_class && token != "]");
    }
    Some(go)
}

/// Whether a comma between these texts is that of a repeat such as `{1,2048}`.
fn ends_long_repeat(before: &str, after: &str) -> bool {
    let digits = after.bytes().take_while(u8::is_ascii_digit).count();
    let most = after
        .split_at_checked(digits)
        .filter(|(_, rest)| rest.starts_with('}'))
        .and_then(|(most, _)| most.parse::<u32>().ok());
    most.is_some_and(|most| most > 1000) && before.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with('{')
}

fn first_token(pattern: &str) -> Option<&str> {
    let characters = |count: usize| pattern.char_indices().nth(count).map_or(pattern.len(), |(at, _)| at);
    let end = match pattern.as_bytes() {
        [] => return None,
        [b'\\', b'p' | b'P', b'{', ..] => pattern.find('}').map_or(pattern.len(), |at| at + 1),
        [b'\\', b'u', ..] => characters(6),
        [b'\\', ..] | [b'[', b'^', ..] | [b'&', b'&', ..] => characters(2),
        _ => characters(1),
    };
    Some(&pattern[..end])
}

/// What to write between brackets for a class that Go lacks, or that is far smaller in ASCII.
fn class_members(class: &str, for_ascii: bool) -> Option<&'static str> {
    Some(match class {
        r"\p{Alnum}" => "0-9A-Za-z",
        r"\p{Alpha}" => "A-Za-z",
        r"\p{ASCII}" => r"\x00-\x7F",
        r"\p{Digit}" => "0-9",
        r"\p{Graph}" => "!-~",
        r"\p{Print}" => r"\x20-~",
        r"\p{Punct}" => r"!-/:-@\[-`{-~",
        _ if !for_ascii => return None,
        r"\p{L}" => "A-Za-z",
        r"\p{N}" | r"\p{Nd}" => "0-9",
        r"\p{Z}" | r"\p{Zs}" => r"\x20-\x20",
        r"\p{M}" => r"\x{300}-\x{300}",
        r"\p{P}" => r"!-#%-*,-/:-;?-@\[-\]_-_{-{}-}",
        r"\p{S}" => r"$-$+-+<->\^-\^`-`|-|~-~",
        r"\P{C}" => r"\x20-~",
        r"\S" => r"\x00-\x08\x0E-\x1F!-\x7F",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrowing_to_ascii_changes_no_answer() {
        for java in
            r"^\p{L}$ ^[\p{N}\p{Z}-]$ ^\p{M}$ ^\p{P}$ ^[_\p{S}]$ ^\P{C}$ ^[^-a]$ ^[^\p{L}]$ ^.$ ^[.]$".split(' ')
        {
            let [wide, narrow] = [false, true].map(|for_ascii| compiled(java, for_ascii).unwrap());
            for text in (0..128_u8).map(|byte| char::from(byte).to_string()) {
                assert_eq!(narrow.is_match(&text), wide.is_match(&text), "{java} {text:?}");
            }
        }
    }

    #[test]
    fn reads_what_java_adds_or_says_that_it_cannot() {
        assert_eq!(is_match(r"^[\u0020-\u00FF]+\p{Alnum}\Z", "é1"), Some(true));
        assert_eq!(is_match(r"^\p{L}+$", "é1"), Some(false));
        assert_eq!(["ab", "a"].map(|text| is_match("^.{2,2048}$", text)), [Some(true), Some(false)]);
        assert_eq!(is_match(r"^[\uD800\uDC00-\uDBFF\uDFFF]$", "🦀"), Some(true));
        assert_eq!(is_match("^a$", "a\n"), Some(true));
        assert_eq!(["[a-z&&[^b]]", "[a[b]]"].map(|java| is_match(java, "b")), [None; 2]);
        #[cfg(feature = "cloudformation")]
        assert_eq!(["aws:a", "b"].map(|text| is_match(r"^(?!aws:)\p{L}", text)), [Some(false), Some(true)]);
    }
}
