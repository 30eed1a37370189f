//! Regular expressions in Go's dialect, which is the server's.

mod class;
pub(crate) mod java;
#[cfg(feature = "cloudformation")]
mod look_around;
mod machine;
mod translate;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use regex::{Regex, RegexBuilder};

use super::Flaw;
use crate::wording::quote;
use machine::{Machine, STATES_PER_STEP};
use translate::Translation;

/// Up to this weight an automaton is small, and up to this many states no text makes it slow.
const LIGHT: usize = 4000;
const FEW_STATES: usize = 400;
/// A [`Machine`] that takes more steps to build is not kept, so that a short pattern cannot hold much memory.
const WORTH_KEEPING: usize = 4096;
/// Each group becomes several levels of the parsed pattern.
const NESTING: u32 = 500;

const VALID: &str = "a valid regular expression";
const WITHIN_LIMITS: &str = "a regular expression within the size limit";

/// A pattern that is known to be valid. Nothing is built for it until it is used.
///
/// A search takes its cost out of the `steps` that it is given, and has no answer if they run out. That cost does not
/// depend on earlier searches, so neither does any finding.
#[derive(Debug)]
pub(crate) struct Pattern {
    translation: Translation,
    machine: OnceLock<Option<Machine>>,
    automaton: OnceLock<Option<Regex>>,
    bytes_searched: AtomicUsize,
}

pub(crate) fn compile(go: &str) -> Result<Pattern, Flaw> {
    let translation = translate::translate(go)?;
    Ok(Pattern { translation, machine: OnceLock::new(), automaton: OnceLock::new(), bytes_searched: 0.into() })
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

/// Leaves no steps if there are too few.
fn spend(steps: &mut usize, cost: usize) -> Option<()> {
    *steps = steps.saturating_sub(cost);
    (*steps > 0).then_some(())
}

impl Pattern {
    /// For a server that is built with Go 1.24 or older.
    pub fn refuse_class_aliases(&self) -> Result<(), Flaw> {
        let Some(alias) = &self.translation.class_alias else { return Ok(()) };
        Err(invalid(format!("this release does not know the Unicode class {}", quote(alias)))
            .with_help("name it as in `\\p{L}` or `\\p{Greek}`"))
    }

    /// Whether the pattern matches anywhere in `text`, however long that takes.
    pub fn is_match(&self, text: &str) -> bool {
        self.search(text, &mut { usize::MAX }) == Some(true)
    }

    /// Whether the pattern matches anywhere in `text`.
    pub fn search(&self, text: &str, steps: &mut usize) -> Option<bool> {
        let simulate = |steps| self.with_machine(steps, |machine, steps| Some(machine.find(text, 0, steps)?.is_some()));
        let Translation { weight, states, .. } = self.translation;
        if weight > LIGHT || states > FEW_STATES || self.building() > WORTH_KEEPING {
            return simulate(steps);
        }
        spend(steps, 1 + text.len().saturating_mul(states) / (8 * STATES_PER_STEP))?;
        // The automaton is built once the machine has taken about as long as building it would.
        let (searched, break_even) = (text.len() + 16, 512 + 4 * weight);
        if self.automaton.get().is_none() && self.bytes_searched.fetch_add(searched, Relaxed) + searched < break_even {
            return simulate(&mut { usize::MAX });
        }
        let build = || RegexBuilder::new(&self.translation.text).nest_limit(NESTING).build().ok();
        Some(self.automaton.get_or_init(build).as_ref()?.is_match(text))
    }

    /// Up to `most` matches, from the left, of which none overlaps another.
    pub fn find_all<'t>(&self, text: &'t str, most: usize, steps: &mut usize) -> Option<Vec<&'t str>> {
        self.with_machine(steps, |machine, steps| {
            let (mut all, mut from, mut last_end) = (Vec::new(), 0, None);
            while all.len() < most && from <= text.len() {
                let Some(found) = machine.find(text, from, steps)? else { break };
                let following = text.get(found.end..)?.chars().next().map_or(1, char::len_utf8);
                from = found.end + if found.is_empty() { following } else { 0 };
                // An empty match that touches the one before does not count.
                if last_end.replace(found.end) != Some(found.end) {
                    all.push(text.get(found)?);
                }
            }
            Some(all)
        })
    }

    /// The steps that it takes to make the pattern ready for a search.
    pub fn building(&self) -> usize {
        self.translation.parsing + self.translation.states / STATES_PER_STEP
    }

    fn with_machine<T>(&self, steps: &mut usize, run: impl FnOnce(&Machine, &mut usize) -> Option<T>) -> Option<T> {
        let build = || Machine::new(&self.translation.text);
        if self.building() <= WORTH_KEEPING {
            return run(self.machine.get_or_init(build).as_ref()?, steps);
        }
        spend(steps, self.building())?;
        run(&build()?, steps)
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
            (r"^\p{Letter}\p{uppercase-letter}\p{ASCII}\p{^Assigned}?\p{yi}?$", "éAa", "éAé"),
            (r"^\p{Greek}\PL\p{^Lu}$", "α1a", "α1A"),
            (r"^(a(?i)b|c)d$", "Cd", "CD"),
            (r"^(?P<x>a)(?<x>b)()$", "ab", "a"),
            (r"(?ms)^a.b$", "x\na\nb\n", "ab"),
            (r"^a$", "a", "a\n"),
            (r"a\B", "ab", "aé"),
            (r"(?i)^[\Wa-c]\p{Any}$", "Bé", "ké"),
            (r"^\<\_\ \/$", "<_ /", "<"),
            (r"^[\x00-\x{D900}]$", "é", "\u{e000}"),
        ] {
            let compiled = compile(pattern).unwrap();
            // The first searches are the machine's, and the last the automaton's.
            assert!((0..400).all(|_| compiled.is_match(matching) && !compiled.is_match(other)), "{pattern}");
        }
    }

    #[test]
    fn refuses_what_go_refuses() {
        let patterns = r"( ) [ [] [z-a] [a-\d] [\b] [[:foo:]] * a** a++ a*?? a{2}{3} (|*) {2} a{1001} a{2,1}
            (a{100}){11} (?=a) (?!a) (?<=a) (?x) (?-) (?i-:a) (?P<>a) (?P<a-b>a) \1 \8 \Z \e \u0041 \x4 \x{110000} \C
            \p{Nope} \p{Grek} \p{IsGreek} \p{Alphabetic} \p \é \";
        for pattern in patterns.split_whitespace() {
            assert!(!is_limit(&compile(pattern).expect_err(pattern)), "{pattern}");
        }
    }

    #[test]
    fn refuses_what_passes_a_limit() {
        let deep = format!("{}a{}", "(".repeat(101), ")".repeat(101));
        for pattern in [deep, "a".repeat(200_000), "a{1000}".repeat(1000), r"\pL".repeat(9000)] {
            assert!(is_limit(&compile(&pattern).unwrap_err()));
        }
    }

    #[test]
    fn a_large_pattern_is_matched_within_its_steps() {
        let letters = compile(r"^[\pL\pN]{1,1000}$").unwrap();
        let search = |text: String| letters.search(&text, &mut 10_000);
        assert_eq!([search("é".repeat(1000)), search("é".repeat(1001))], [Some(true), Some(false)]);
        assert!(compile(&format!("^(?:a{}b*){{100}}$", "|".repeat(1000))).unwrap().is_match("ab"));

        let (text, mut steps) = ("a".repeat(10_000), 100_000);
        assert_eq!((compile("[ab]{1000}c").unwrap().search(&text, &mut steps), steps), (None, 0));
        assert_eq!(compile("a*b|a").unwrap().find_all(&text, usize::MAX, &mut 100_000), None);
    }

    #[test]
    fn the_machine_finds_what_an_automaton_finds() {
        let tokens = r"a a b é . [ab] [^a] \w \b ^ $ ( ( ) ) | * + ? *? +? ?? {2} {1,2} {2,} {0,2}? (?i) (?m) (?U)";
        let (tokens, mut random): (Vec<_>, _) = (tokens.split(' ').collect(), fastrand::Rng::with_seed(1));
        let mut compared = 0;
        for _ in 0..8000 {
            let go: String = (0..random.usize(1..9)).map(|_| tokens[random.usize(..tokens.len())]).collect();
            let Ok(pattern) = compile(&go) else { continue };
            let automaton = Regex::new(&pattern.translation.text).unwrap();
            for length in 0..8 {
                let text: String = (0..length).map(|_| ['a', 'a', 'b', 'é', 'A', '\n'][random.usize(..6)]).collect();
                let expected: Vec<_> = automaton.find_iter(&text).map(|found| found.as_str()).collect();
                assert_eq!(pattern.find_all(&text, usize::MAX, &mut 100_000), Some(expected), "{go} {text:?}");
                compared += 1;
            }
        }
        assert!(compared > 5000);
    }
}
