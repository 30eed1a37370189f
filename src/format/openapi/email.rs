//! One mailbox of RFC 5322, with or without a display name.
//!
//! Each function takes what it names from the start of the text, and returns the rest.

use std::net::IpAddr;

const BLANK: [char; 2] = [' ', '\t'];

pub(super) fn is_address(text: &str) -> bool {
    let group = || mailbox(phrase(text)?.strip_prefix(':')?)?.strip_prefix(';').and_then(comments);
    mailbox(text) == Some("") || group() == Some("")
}

fn mailbox(text: &str) -> Option<&str> {
    let bracketed = || bare_address(phrase(text)?.strip_prefix('<')?)?.strip_prefix('>');
    comments(bare_address(text).or_else(bracketed)?)
}

fn bare_address(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(BLANK);
    let after_name = if text.starts_with("\"\"") { None } else { quoted(text).or_else(|| dotted_atom(text)) };
    let domain = after_name?.strip_prefix('@')?.trim_start_matches(BLANK);
    match domain.strip_prefix('[').and_then(|literal| literal.split_once(']')) {
        Some((address, rest)) => address.parse::<IpAddr>().is_ok().then_some(rest),
        None => dotted_atom(domain),
    }
}

/// Any number of words.
fn phrase(mut text: &str) -> Option<&str> {
    loop {
        text = comments(text)?;
        let rest = quoted(text).unwrap_or_else(|| text.trim_start_matches(is_atom));
        if rest.len() == text.len() {
            return Some(text);
        }
        text = rest;
    }
}

fn is_atom(c: char) -> bool {
    !c.is_ascii() || (c.is_ascii_graphic() && !"()<>[]:;@\\,\"".contains(c))
}

fn dotted_atom(text: &str) -> Option<&str> {
    let (atom, rest) = text.split_at(text.find(|c| !is_atom(c)).unwrap_or(text.len()));
    atom.split('.').all(|part| !part.is_empty()).then_some(rest)
}

fn quoted(text: &str) -> Option<&str> {
    let mut chars = text.strip_prefix('"')?.chars();
    loop {
        match chars.next().filter(|&c| c == '\t' || !c.is_ascii_control())? {
            '"' => return Some(chars.as_str()),
            '\\' => drop(chars.next()),
            _ => {}
        }
    }
}

/// Any blanks and comments. Comments nest.
fn comments(text: &str) -> Option<&str> {
    let (mut chars, mut depth) = (text.chars(), 0_usize);
    loop {
        let rest = chars.as_str();
        match (chars.next(), depth) {
            (Some('('), _) => depth += 1,
            (Some(' ' | '\t'), _) => {}
            (_, 0) => return Some(rest),
            (Some(')'), _) => depth -= 1,
            (Some('\\'), _) => drop(chars.next()),
            (Some(_), _) => {}
            (None, _) => return None,
        }
    }
}
