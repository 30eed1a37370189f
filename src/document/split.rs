//! Where one document ends and the next begins, as kubectl decides it.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::error::Fault;
use super::{Position, SyntaxError, Tree, ValueKind, bypasses_kubectl, json, limits, yaml};

/// How the rest of a stream is read. kubectl tries JSON on one that starts with a brace, and goes over to YAML if the
/// first or the second value is not JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
    Yaml,
    FirstJson,
    SecondJson,
    OnlyJson,
}

impl Syntax {
    pub fn of(stream: &[u8]) -> Self {
        if stream.trim_ascii_start().starts_with(b"{") { Self::FirstJson } else { Self::Yaml }
    }

    fn after_json_value(self) -> Self {
        if self == Self::FirstJson { Self::SecondJson } else { Self::OnlyJson }
    }
}

/// The start of each line but the first that begins with `---`.
fn separators(bytes: &[u8]) -> impl Iterator<Item = usize> {
    static SEPARATOR: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("\n---"));
    SEPARATOR.find_iter(bytes).map(|at| at + 1)
}

fn line_length(bytes: &[u8]) -> usize {
    memchr::memchr(b'\n', bytes).map_or(bytes.len(), |at| at + 1)
}

/// The length of the first line, if it is `---` and at most a comment.
fn separator_length(bytes: &[u8]) -> Option<usize> {
    let rest = bytes.strip_prefix(b"---")?;
    let line = &rest[..line_length(rest)];
    let trailer = String::from_utf8_lossy(line);
    matches!(trailer.trim_start().chars().next(), None | Some('#')).then_some(3 + line.len())
}

/// Whether the last line that is neither blank nor a comment is a `%YAML` directive.
fn ends_with_directive(bytes: &[u8]) -> bool {
    // Files that are joined keep their byte order marks.
    let is_directive = |line: &[u8]| line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).starts_with(b"%YAML");
    content_lines(bytes).next_back().is_some_and(is_directive)
}

fn content_lines(bytes: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    bytes.split(|&byte| byte == b'\n').filter(|line| !matches!(line.trim_ascii_start(), [] | [b'#', ..]))
}

/// The start of each JSON object that directly follows another. No valid value holds `}{"a`, not even in a string.
fn json_boundaries(bytes: &[u8], from: usize) -> impl DoubleEndedIterator<Item = usize> {
    memchr::memchr_iter(b'{', &bytes[from..]).map(move |at| from + at).filter(|&at| {
        bytes[..at].trim_ascii_end().ends_with(b"}")
            && matches!(bytes[at + 1..].trim_ascii_start(), [b'"', letter, ..] if letter.is_ascii_alphabetic())
    })
}

/// The last place after `from` at which `bytes` can be cut without changing how they read, and the syntax after it.
pub(super) fn last_cut(bytes: &[u8], from: usize, syntax: Syntax) -> Option<(usize, Syntax)> {
    let whole_separator = |at: usize| Some(at + separator_length(&bytes[at..])?).filter(|&end| bytes[end - 1] == b'\n');
    // A directive stays with its document, which decides whether it is a fault.
    let last_first = memchr::memmem::rfind_iter(&bytes[from..], "\n---").map(|at| from + at + 1);
    if let Some(end) = last_first.filter(|&at| !ends_with_directive(&bytes[..at])).find_map(whole_separator) {
        return Some((end, Syntax::Yaml));
    }
    if syntax == Syntax::Yaml {
        return None;
    }
    let last = json_boundaries(bytes, from).next_back()?;
    let is_settled = syntax == Syntax::OnlyJson || json_boundaries(bytes, 0).next() != Some(last);
    is_settled.then_some((last, Syntax::OnlyJson))
}

/// Whether a stream that starts with `bytes` is JSON to its end. If not, what looks like a boundary may be text.
pub(super) fn starts_with_two_json_values(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let length = |text: &str| json::parse_first(text, Position::START).map(|tree| tree.source().len());
    length(&text).and_then(|first| length(&text[first..])).is_ok()
}

/// Parses the documents of a text one by one.
pub(super) struct Documents<'a> {
    rest: &'a str,
    /// What lies between `position` and `rest`. Its lines are counted only if another document follows.
    passed: &'a str,
    position: Position,
    syntax: Syntax,
}

impl<'a> Documents<'a> {
    pub fn new(text: &'a str, origin: Position, syntax: Syntax) -> Self {
        Self { rest: text, passed: "", position: origin, syntax }
    }

    fn origin(&mut self) -> Position {
        self.position = self.position.after(std::mem::take(&mut self.passed).as_bytes());
        self.position
    }

    /// Moves past `length` bytes, and returns them with their origin.
    fn advance(&mut self, length: usize) -> (&'a str, Position) {
        let origin = self.origin();
        (self.passed, self.rest) = self.rest.split_at(length);
        (self.passed, origin)
    }

    fn yaml_length(&self) -> usize {
        separators(self.rest.as_bytes()).next().unwrap_or(self.rest.len())
    }

    fn next_yaml(&mut self) -> Option<Result<Tree, SyntaxError>> {
        if let Some(length) = separator_length(self.rest.as_bytes()) {
            self.advance(length);
            return None;
        }
        let (source, origin) = self.advance(self.yaml_length());
        let source = source.strip_prefix('\u{feff}').unwrap_or(source);
        if source.len() > limits::DOCUMENT_BYTES {
            return Some(Err(limits::too_large().within("", origin)));
        }
        if ends_with_directive(source.as_bytes())
            && content_lines(source.as_bytes()).count() == 1
            && self.is_at_template()
        {
            return None;
        }
        let parsed =
            if self.passed.starts_with("---") { Err(crowded_separator(source)) } else { yaml::parse(source, origin) };
        Some(parsed.map_err(|fault| fault.within(source, origin)))
    }

    /// Whether a CloudFormation template follows the separator that comes next.
    fn is_at_template(&self) -> bool {
        let Some(start) = separator_length(self.rest.as_bytes()) else { return false };
        let next = Self { rest: &self.rest[start..], ..*self };
        let source = &next.rest[..next.yaml_length()];
        (1..=limits::DOCUMENT_BYTES).contains(&source.len())
            && yaml::parse(source, Position::START).is_ok_and(|tree| bypasses_kubectl(tree.root()))
    }

    fn next_json(&mut self) -> Option<Result<Tree, SyntaxError>> {
        let blank = &self.rest[..self.rest.len() - self.rest.trim_ascii_start().len()];
        // The indentation stays, in case this turns out to be YAML.
        self.advance(blank.rfind('\n').map_or(blank.len(), |at| at + 1));
        if self.rest.trim_ascii_start().is_empty() {
            self.rest = "";
            return None;
        }
        let fault = match json::parse_first(self.rest, self.origin()) {
            Ok(tree) => {
                self.advance(tree.source().len());
                self.syntax = self.syntax.after_json_value();
                return Some(Ok(tree));
            }
            Err(fault) => fault,
        };
        if self.syntax != Syntax::OnlyJson && !fault.is_limit {
            let mut as_yaml = Self { syntax: Syntax::Yaml, ..*self };
            let parsed = as_yaml.next_yaml();
            let is_meant_as_json = self.rest.trim_start_matches(['{', ' ', '\t', '\r', '\n']).starts_with('"');
            if !(is_meant_as_json && matches!(parsed, Some(Err(_)))) {
                *self = as_yaml;
                return parsed;
            }
        }
        Some(Err(self.skip_faulty_json(fault)))
    }

    /// Moves on to the next thing that looks like a document, so that the others are still checked.
    fn skip_faulty_json(&mut self, mut fault: Fault) -> SyntaxError {
        let bytes = self.rest.as_bytes();
        let boundary = json_boundaries(bytes, 1).next().unwrap_or(bytes.len());
        let length;
        (length, self.syntax) = if let Some(length) = separator_length(bytes) {
            fault = Fault::new(0, "`---` cannot follow several JSON objects")
                .help("put `---` between all the objects, or between none");
            (length, Syntax::Yaml)
        } else {
            separators(&bytes[..boundary]).next().map_or((boundary, Syntax::OnlyJson), |at| (at, Syntax::Yaml))
        };
        let (source, origin) = self.advance(length);
        fault.offset = fault.offset.min(source.trim_ascii_end().len());
        fault.within(source, origin)
    }
}

fn crowded_separator(source: &str) -> Fault {
    let help = if source.starts_with("----") {
        "a separator is exactly three dashes; indent the line if it is part of a value"
    } else {
        "start the document on the next line"
    };
    Fault::new(0, "a line that starts with `---` separates documents, and only a comment can follow on it").help(help)
}

impl Iterator for Documents<'_> {
    type Item = Result<Tree, SyntaxError>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.rest.is_empty() {
            match if self.syntax == Syntax::Yaml { self.next_yaml() } else { self.next_json() } {
                None => {}
                Some(Ok(tree)) if tree.root().kind() == ValueKind::Null => {}
                document => return document,
            }
        }
        None
    }
}
