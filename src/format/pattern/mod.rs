//! Regular expressions in Go's dialect, which is the server's.

mod class;
pub(crate) mod java;
mod translate;

use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};

use super::Flaw;

/// The memory that one compiled pattern may take.
const LARGEST_PROGRAM: usize = 32 << 20;

/// Up to this weight a pattern is far below [`LARGEST_PROGRAM`], so building it can wait until it is used.
const SURELY_SMALL: usize = 20_000;

const VALID: &str = "a valid regular expression";
const WITHIN_LIMITS: &str = "a regular expression within the size limit";

/// A pattern that is known to be valid. Its automaton is built on first use.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    translated: Box<str>,
    weight: usize,
    regex: OnceLock<Option<Regex>>,
}

pub(crate) fn compile(go: &str) -> Result<Pattern, Flaw> {
    let (translated, weight) = translate::translate(go)?;
    let pattern = Pattern { translated: translated.into(), weight, regex: OnceLock::new() };
    if weight > SURELY_SMALL && pattern.regex().is_none() {
        return Err(too_large("it needs more than 32 MiB once compiled"));
    }
    Ok(pattern)
}

/// Whether a pattern was refused for a limit of ours, although Go may accept it.
pub(crate) fn is_limit(flaw: &Flaw) -> bool {
    flaw.expected == WITHIN_LIMITS
}

fn invalid(reason: impl Into<String>) -> Flaw {
    Flaw::new(VALID, reason.into())
}

fn too_large(reason: &'static str) -> Flaw {
    Flaw::new(WITHIN_LIMITS, reason)
}

impl Pattern {
    /// Whether the pattern matches anywhere in `text`.
    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }

    /// Each match that does not overlap an earlier one, from the left.
    pub fn find_all<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        self.regex().into_iter().flat_map(move |regex| regex.find_iter(text)).map(|found| found.as_str())
    }

    /// Roughly the number of states in the automaton, by which the cost of building and running it grows.
    pub fn weight(&self) -> usize {
        self.weight
    }

    fn regex(&self) -> Option<&Regex> {
        let build = || RegexBuilder::new(&self.translated).size_limit(LARGEST_PROGRAM).nest_limit(500).build().ok();
        self.regex.get_or_init(build).as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_as_go_does() {
        for (pattern, matching, other) in [
            (r"^\d+$", "12", "١٢"),
            (r"^\w+$", "a_1", "é"),
            (r"^\s$", "\t", "\u{b}"),
            (r"a\b", "aé", "ab"),
            (r"^[\w-.]+$", "a-b.c", "a/b"),
            (r"^[^\W\d]$", "a", "1"),
            (r"^{a}$", "{a}", "a"),
            (r"^a{,2}$", "a{,2}", "aa"),
            (r"^a{01}$", "a{01}", "a"),
            (r"^\Qa.b\E+$", "a.bb", "axb"),
            (r"^\101\x42\x{43}$", "ABC", "abc"),
            (r"^[a&&b]$", "&", "c"),
            (r"^[+--]$", ",", "."),
            (r"^[~~[]$", "[", "a"),
            (r"^[]a]$", "]", "b"),
            (r"^[[:^alpha:]]$", "1", "a"),
            (r"^\p{Greek}\PL\p{^Lu}$", "α1a", "α1A"),
            (r"^(a(?i)b|c)d$", "Cd", "CD"),
            (r"^(?P<x>a)(?<x>b)()$", "ab", "a"),
            (r"(?ms)^a.b$", "x\na\nb\n", "ab"),
            (r"^a$", "a", "a\n"),
            (r"^\<\_\ \/$", "<_ /", "<"),
            (r"^[\x00-\x{D900}]$", "é", "\u{e000}"),
        ] {
            let compiled = compile(pattern).unwrap();
            assert!(compiled.is_match(matching) && !compiled.is_match(other), "{pattern}");
        }
    }

    #[test]
    fn refuses_what_go_refuses() {
        let patterns = r"( ) [ [] [z-a] [a-\d] [\b] [[:foo:]] * a** a++ a*?? a{2}{3} (|*) {2} a{1001} a{2,1}
            (a{100}){11} (?=a) (?!a) (?<=a) (?x) (?-) (?i-:a) (?P<>a) (?P<a-b>a) \1 \8 \Z \e \u0041 \x4 \x{110000} \C
            \p{Nope} \p \é \";
        for pattern in patterns.split_whitespace() {
            assert!(!is_limit(&compile(pattern).expect_err(pattern)), "{pattern}");
        }
    }

    #[test]
    fn refuses_what_passes_a_limit() {
        let deep = format!("{}a{}", "(".repeat(101), ")".repeat(101));
        for pattern in [deep, "a".repeat(200_000), r"\pL{1000}".repeat(50)] {
            assert!(is_limit(&compile(&pattern).unwrap_err()));
        }
    }

    #[test]
    fn finds_each_match() {
        assert_eq!(compile(r"(?U)\d+").unwrap().find_all("12 3").collect::<Vec<_>>(), ["1", "2", "3"]);
    }
}
