//! Character classes and escapes. Each class comes with its weight.

use super::invalid;
use super::translate::{Translator, WIDE, push_literal};
use crate::format::Flaw;
use crate::wording::quote;

/// A class that no character is in. It stands for surrogates, which Go can name but no string holds.
pub(super) const NOTHING: &str = "[a&&b]";

/// The weight of a Unicode class such as `\pL`.
const UNICODE: usize = 400;

const POSIX: &str = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";

/// Every other name of four letters is a script's ISO code, which Go does not know.
const FOUR_LETTER_SCRIPTS: [&str; 9] = ["ahom", "cham", "kawi", "lisu", "miao", "modi", "newa", "thai", "toto"];

/// The class of this name. Case, blanks, dashes and underscores do not count.
fn unicode_members(name: &str) -> Option<String> {
    let name = name.replace([' ', '-', '_'], "").to_ascii_lowercase();
    let known = |property| Some(format!(r"\p{{{property}={name}}}")).filter(|class| regex_syntax::parse(class).is_ok());
    match name.as_str() {
        "any" => Some(format!("[^{NOTHING}]")),
        "cs" | "surrogate" => Some(NOTHING.to_owned()),
        // The `regex` crate would pass over a leading `is`.
        _ if name.starts_with("is") || !name.bytes().all(|byte| byte.is_ascii_alphabetic()) => None,
        _ if name.len() == 4 && !FOUR_LETTER_SCRIPTS.contains(&name.as_str()) => known("gc"),
        _ => known("gc").or_else(|| known("sc")),
    }
}

/// Whether it is only Go 1.25 that knows the class by this name, as with `Letter` or `greek`.
fn is_alias(name: &str, members: &str) -> bool {
    let is_capitalised = name.starts_with(|first: char| first.is_ascii_uppercase())
        && !name.contains([' ', '-'])
        && name.chars().nth(1).is_none_or(|second| second.is_ascii_lowercase());
    let is_old = name == "Any" || members.contains("sc=") || (name.len() <= 2 && !matches!(name, "Cn" | "Lc"));
    !(is_capitalised && is_old)
}

impl Translator<'_> {
    /// What follows `[`.
    pub fn bracketed_class(&mut self) -> Result<(String, usize), Flaw> {
        let (mut class, mut weight) = if self.eat("^") { ("[^".to_owned(), WIDE) } else { ("[".to_owned(), 1) };
        loop {
            match self.named_class()? {
                Some((named, its_weight)) => {
                    class.push_str(&named);
                    weight += its_weight;
                }
                None => weight += self.range(&mut class)?,
            }
            if self.eat("]") {
                return Ok((class + "]", weight));
            }
        }
    }

    fn named_class(&mut self) -> Result<Option<(String, usize)>, Flaw> {
        let start = self.rest;
        if let Some(opened) = start.strip_prefix("[:").filter(|_| !self.is_past_named_classes) {
            let Some((name, rest)) = opened.split_once(":]") else {
                self.is_past_named_classes = true;
                return Ok(None);
            };
            if !POSIX.split(' ').any(|known| known == name.strip_prefix('^').unwrap_or(name)) {
                return Err(invalid(format!("there is no character class {}", quote(name))));
            }
            self.rest = rest;
            return Ok(Some((format!("[:{name}:]"), WIDE)));
        }
        let class = if self.eat("\\") { self.escaped_class()? } else { None };
        if class.is_none() {
            self.rest = start;
        }
        Ok(class)
    }

    fn range(&mut self, class: &mut String) -> Result<usize, Flaw> {
        let low = self.class_character()?;
        let high = if !self.rest.starts_with("-]") && self.eat("-") { self.class_character()? } else { low };
        if high < low {
            return Err(invalid("a range in a character class runs backwards"));
        }
        match (char::from_u32(low).unwrap_or('\u{e000}'), char::from_u32(high).unwrap_or('\u{d7ff}')) {
            (low, high) if high < low => class.push_str(NOTHING),
            (low, high) => {
                // In brackets of its own, or else the case of each character in the whole class is looked up again.
                class.extend(self.ignores_case().then_some('['));
                push_literal(class, low);
                class.push('-');
                push_literal(class, high);
                class.extend(self.ignores_case().then_some(']'));
            }
        }
        if self.ignores_case() {
            self.parsing = self.parsing.saturating_add((high - low) as usize / 2);
        }
        Ok(if high > 0x7f { WIDE } else { 1 })
    }

    fn class_character(&mut self) -> Result<u32, Flaw> {
        match self.next() {
            Some('\\') => self.escaped_character(),
            Some(literal) => Ok(literal.into()),
            None => Err(invalid("a `[` is never closed")),
        }
    }

    /// What follows a backslash, if it is a class. In Go, `\d`, `\s` and `\w` are ASCII.
    pub fn escaped_class(&mut self) -> Result<Option<(String, usize)>, Flaw> {
        let Some(letter) = self.rest.chars().next().filter(|letter| "dDsSwWpP".contains(*letter)) else {
            return Ok(None);
        };
        self.next();
        let negation = if letter.is_ascii_uppercase() { "^" } else { "" };
        let (members, weight) = match letter.to_ascii_lowercase() {
            'd' => ("0-9".to_owned(), WIDE),
            's' => (r"\t\n\f\r ".to_owned(), WIDE),
            'w' => ("0-9A-Za-z_".to_owned(), WIDE),
            _ => (self.unicode_class()?, UNICODE),
        };
        Ok(Some((format!("[{negation}{members}]"), weight)))
    }

    /// What follows `\p`: a general category, a script, `Any`, `Assigned` or `ASCII`.
    fn unicode_class(&mut self) -> Result<String, Flaw> {
        let named = if self.eat("{") { self.rest.split_once('}') } else { self.rest.split_at_checked(1) };
        let (name, rest) = named.ok_or_else(|| invalid("`\\p` needs the name of a Unicode class"))?;
        self.rest = rest;
        let (negation, name) = name.strip_prefix('^').map_or(("", name), |name| ("^", name));
        let members =
            unicode_members(name).ok_or_else(|| invalid(format!("there is no Unicode class {}", quote(name))))?;
        if is_alias(name, &members) {
            self.class_alias = Some(name.into());
        }
        Ok(format!("[{negation}{members}]"))
    }

    /// The code point that follows a backslash.
    pub fn escaped_character(&mut self) -> Result<u32, Flaw> {
        let is_octal = |digit: char| digit.is_digit(8);
        match self.next().ok_or_else(|| invalid("it ends in a backslash"))? {
            first @ '0'..='7' if first == '0' || self.rest.starts_with(is_octal) => {
                let more = self.rest.chars().take(2).take_while(|&digit| is_octal(digit)).count();
                let digits = std::iter::once(first).chain((0..more).filter_map(|_| self.next()));
                Ok(digits.filter_map(|digit| digit.to_digit(8)).fold(0, |code, digit| code * 8 + digit))
            }
            '1'..='9' => Err(invalid("Go's regular expressions have no back-references")),
            'x' => self.hexadecimal().ok_or_else(|| invalid("`\\x` takes two hex digits, or a code point in braces")),
            'a' => Ok(0x07),
            't' => Ok(0x09),
            'n' => Ok(0x0a),
            'v' => Ok(0x0b),
            'f' => Ok(0x0c),
            'r' => Ok(0x0d),
            other if other.is_ascii() && !other.is_ascii_alphanumeric() => Ok(other.into()),
            other => Err(invalid(format!("{} is not an escape that Go knows here", quote(&format!("\\{other}"))))),
        }
    }

    fn hexadecimal(&mut self) -> Option<u32> {
        let (digits, rest) = if self.eat("{") { self.rest.split_once('}')? } else { self.rest.split_at_checked(2)? };
        self.rest = rest;
        u32::from_str_radix(digits, 16).ok().filter(|&code| code <= char::MAX.into() && !digits.starts_with('+'))
    }
}
