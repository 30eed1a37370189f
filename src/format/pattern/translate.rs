//! Reading Go's syntax and writing that of the `regex` crate.

use super::{invalid, too_large};
use crate::format::Flaw;

const LONGEST: usize = 100_000;
const DEEPEST: usize = 100;
const MOST_STATES: usize = 1_000_000;
const MOST_PARSING: usize = 2_000_000;
/// Go's limit on a count, and on the product of nested counts.
const MOST_REPEATS: usize = 1000;
/// The weight of a class that reaches beyond ASCII, as `.` does.
pub(super) const WIDE: usize = 8;

#[derive(Clone, Copy, Default)]
struct InlineFlags {
    ignore_case: bool,
    multi_line: bool,
    dot_takes_newline: bool,
    ungreedy: bool,
}

#[derive(Clone, Copy, Default)]
struct Size {
    weight: usize,
    states: usize,
    /// The largest product of nested counts.
    repeats: usize,
}

/// A group that is still open, or the pattern itself.
#[derive(Default)]
struct OpenGroup {
    flags: InlineFlags,
    size: Size,
    /// What a repetition would apply to.
    last: Option<Size>,
}

/// Each atom is written with its own flags, so no flag outlives it in the output.
#[derive(Default)]
pub(super) struct Translator<'p> {
    pub rest: &'p str,
    /// No `:]` follows, so no `[:` starts the name of a class.
    pub is_past_named_classes: bool,
    pub parsing: usize,
    pub class_alias: Option<Box<str>>,
    out: String,
    group: OpenGroup,
    enclosing: Vec<OpenGroup>,
}

/// A pattern in the syntax of the `regex` crate, and upper bounds of what it costs.
#[derive(Debug)]
pub(super) struct Translation {
    pub text: Box<str>,
    /// The states of an automaton over bytes, where a class takes many.
    pub weight: usize,
    /// The states of a machine over characters, where a class takes one.
    pub states: usize,
    /// The steps that parsing `text` takes. Most go into the tables of classes.
    pub parsing: usize,
    /// A name of a Unicode class that older servers do not know.
    pub class_alias: Option<Box<str>>,
}

pub(super) fn translate(go: &str) -> Result<Translation, Flaw> {
    if go.len() > LONGEST {
        return Err(too_large("it is longer than 100,000 bytes"));
    }
    let mut translator = Translator { rest: go, ..Translator::default() };
    while let Some(next) = translator.next() {
        translator.element(next)?;
    }
    let Translator {
        out,
        parsing,
        class_alias,
        group: OpenGroup { size: Size { weight, states, .. }, .. },
        enclosing,
        ..
    } = translator;
    if !enclosing.is_empty() {
        Err(invalid("a `(` is never closed"))
    } else if states > MOST_STATES {
        Err(too_large("it has more than 1,000,000 parts once its counts are written out"))
    } else if parsing > MOST_PARSING {
        Err(too_large("its classes take more than 2,000,000 steps to build"))
    } else {
        Ok(Translation { text: out.into(), weight, states, parsing, class_alias })
    }
}

pub(super) fn push_literal(out: &mut String, literal: char) {
    if literal.is_ascii_punctuation() && !matches!(literal, '<' | '>') {
        out.push('\\');
    }
    out.push(literal);
}

impl Translator<'_> {
    pub fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn element(&mut self, first: char) -> Result<(), Flaw> {
        let flags = self.group.flags;
        match first {
            '(' => self.open()?,
            ')' => self.close()?,
            '|' => {
                self.out.push('|');
                self.add(Size { weight: 2, states: 2, repeats: 1 });
                self.group.last = None;
            }
            '^' => self.atom(if flags.multi_line { "(?m:^)" } else { "^" }, 1),
            '$' => self.atom(if flags.multi_line { "(?m:$)" } else { "$" }, 1),
            '.' => self.atom(if flags.dot_takes_newline { "(?s:.)" } else { "." }, WIDE),
            '[' => {
                let (class, weight) = self.bracketed_class()?;
                self.atom(&class, weight);
            }
            '*' => self.repeat(0, None)?,
            '+' => self.repeat(1, None)?,
            '?' => self.repeat(0, Some(1))?,
            '{' => match self.counts() {
                Some((least, most)) => self.repeat(least, most)?,
                None => self.literal('{'),
            },
            '\\' => self.escape()?,
            literal => self.literal(literal),
        }
        Ok(())
    }

    fn escape(&mut self) -> Result<(), Flaw> {
        let assertions = [("A", r"\A"), ("z", r"\z"), ("b", r"(?-u:\b)"), ("B", r"(?-u:\B)")];
        if let Some((_, assertion)) = assertions.iter().find(|(letter, _)| self.eat(letter)) {
            self.atom(assertion, 1);
        } else if self.eat("Q") {
            let (quoted, rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
            self.rest = rest;
            quoted.chars().for_each(|literal| self.literal(literal));
        } else if let Some((class, weight)) = self.escaped_class()? {
            self.atom(&class, weight);
        } else {
            match char::from_u32(self.escaped_character()?) {
                Some(literal) => self.literal(literal),
                None => self.atom(super::class::NOTHING, 1),
            }
        }
        Ok(())
    }

    fn literal(&mut self, literal: char) {
        let mut text = String::new();
        push_literal(&mut text, literal);
        self.atom(&text, 1);
    }

    pub fn ignores_case(&self) -> bool {
        self.group.flags.ignore_case
    }

    fn atom(&mut self, text: &str, weight: usize) {
        // Finding the other case of each member of a class takes longer than reading its table.
        let parsing = if self.ignores_case() { 4 * weight } else { weight };
        self.parsing = self.parsing.saturating_add(parsing + text.len());
        if self.ignores_case() {
            self.out.extend(["(?i:", text, ")"]);
        } else {
            self.out.push_str(text);
        }
        self.add(Size { weight, states: 1, repeats: 1 });
    }

    fn add(&mut self, size: Size) {
        let total = &mut self.group.size;
        *total = Size {
            weight: total.weight.saturating_add(size.weight),
            states: total.states.saturating_add(size.states),
            repeats: total.repeats.max(size.repeats),
        };
        self.group.last = Some(size);
    }

    /// What follows `{`, if it is a count. Otherwise the brace is a literal.
    fn counts(&mut self) -> Option<(usize, Option<usize>)> {
        let number = |digits: &str| {
            let is_plain = digits == "0" || digits.starts_with(|first| matches!(first, '1'..='9'));
            (is_plain && !digits.contains(',')).then(|| digits.parse().unwrap_or(usize::MAX))
        };
        let (inside, rest) = self.rest.split_at(self.rest.find(|c: char| !c.is_ascii_digit() && c != ',')?);
        let rest = rest.strip_prefix('}')?;
        let counts = match inside.split_once(',').unwrap_or((inside, inside)) {
            (least, "") => (number(least)?, None),
            (least, most) => (number(least)?, Some(number(most)?)),
        };
        self.rest = rest;
        Some(counts)
    }

    fn repeat(&mut self, least: usize, most: Option<usize>) -> Result<(), Flaw> {
        let last = self.group.last.ok_or_else(|| invalid("a repetition has nothing before it to repeat"))?;
        let times = most.unwrap_or(least);
        let repeats = last.repeats.max(1).saturating_mul(times.max(1));
        if times < least {
            return Err(invalid("a count's lower bound is above its upper bound"));
        } else if repeats > MOST_REPEATS {
            return Err(invalid("it repeats something more than 1000 times"));
        }
        let is_lazy = self.eat("?") != self.group.flags.ungreedy;
        if self.rest.starts_with(['*', '+', '?']) || Translator::starts_with_count(self.rest) {
            return Err(invalid("one repetition follows another").with_help("put the first in parentheses"));
        }
        let most = most.map(|most| most.to_string()).unwrap_or_default();
        self.out.extend(["{", &least.to_string(), ",", &most, if is_lazy { "}?" } else { "}" }]);
        // One turn has been counted, and each needs a state to choose whether to go on.
        let repeated = |once: usize| once.saturating_add(1).saturating_mul(times.max(1)).saturating_add(1);
        let (weight, states) = (repeated(last.weight), repeated(last.states));
        self.add(Size { weight: weight - last.weight, states: states - last.states, repeats });
        self.group.last = Some(Size { weight, states, repeats });
        Ok(())
    }

    fn starts_with_count(text: &str) -> bool {
        text.strip_prefix('{').is_some_and(|rest| Translator { rest, ..Translator::default() }.counts().is_some())
    }

    fn open(&mut self) -> Result<(), Flaw> {
        let mut flags = self.group.flags;
        if ["?=", "?!", "?<=", "?<!"].iter().any(|look| self.rest.starts_with(look)) {
            return Err(invalid("Go's regular expressions have no look-ahead or look-behind"));
        } else if self.eat("?P<") || self.eat("?<") {
            let is_word = |name: &str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
            let named = self.rest.split_once('>').filter(|(name, _)| is_word(name));
            (_, self.rest) = named.ok_or_else(|| invalid("a group's name takes only letters, digits and `_`"))?;
        } else if self.eat("?") {
            flags = self.flags()?;
            if self.next() == Some(')') {
                self.group.flags = flags;
                return Ok(());
            }
        }
        if self.enclosing.len() >= DEEPEST {
            return Err(too_large("its groups nest more than 100 deep"));
        }
        self.enclosing.push(std::mem::replace(&mut self.group, OpenGroup { flags, ..OpenGroup::default() }));
        self.out.push_str("(?:");
        Ok(())
    }

    /// Reads up to the `:` or `)` that ends a list of flags.
    fn flags(&mut self) -> Result<InlineFlags, Flaw> {
        let unknown = || invalid("after `(?` come the flags `i`, `m`, `s` or `U`, then `:` or `)`");
        let (letters, rest) = self.rest.split_at(self.rest.find([':', ')']).ok_or_else(unknown)?);
        if letters.ends_with('-') {
            return Err(unknown());
        }
        let (on, off) = letters.split_once('-').unwrap_or((letters, ""));
        let mut flags = self.group.flags;
        for (letter, state) in on.chars().map(|letter| (letter, true)).chain(off.chars().map(|letter| (letter, false)))
        {
            match letter {
                'i' => flags.ignore_case = state,
                'm' => flags.multi_line = state,
                's' => flags.dot_takes_newline = state,
                'U' => flags.ungreedy = state,
                _ => return Err(unknown()),
            }
        }
        self.rest = rest;
        Ok(flags)
    }

    fn close(&mut self) -> Result<(), Flaw> {
        let outer = self.enclosing.pop().ok_or_else(|| invalid("a `)` has no `(` before it"))?;
        let inner = std::mem::replace(&mut self.group, outer).size;
        self.out.push(')');
        self.add(inner);
        Ok(())
    }
}
