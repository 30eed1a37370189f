//! Keeping a user's text from reaching a CI log as a command.
//!
//! GitHub Actions obeys `##[name]`, Azure Pipelines `##vso[name]` and TeamCity `##teamcity[name]`, anywhere in a line.

use std::io::{self, Write};

use super::Format;

/// Passes text on, with an escape for the bracket that would open a command.
pub(crate) struct WithoutCommands<W> {
    out: W,
    escaped_bracket: &'static str,
    seen: Seen,
}

/// How much of the start of a command the text so far ends in.
#[derive(Clone, Copy, PartialEq)]
enum Seen {
    Nothing,
    OneHash,
    TwoHashes,
    Name,
}

impl<W: Write> WithoutCommands<W> {
    /// In JSON and XML the escape is the format's own, so their readers get the text unchanged.
    pub fn new(out: W, format: Format) -> Self {
        let escaped_bracket = match format {
            Format::Json | Format::Sarif | Format::Gitlab => "\\u005b",
            Format::Junit => "&#91;",
            Format::Text | Format::Short | Format::Tap | Format::Github => "\\[",
        };
        Self { out, escaped_bracket, seen: Seen::Nothing }
    }
}

impl<W: Write> Write for WithoutCommands<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.seen == Seen::Nothing && memchr::memchr(b'#', bytes).is_none() {
            return self.out.write(bytes);
        }
        for byte in bytes {
            let is_armed = matches!(self.seen, Seen::TwoHashes | Seen::Name);
            let opens_command = is_armed && *byte == b'[';
            self.out.write_all(if opens_command {
                self.escaped_bracket.as_bytes()
            } else {
                std::slice::from_ref(byte)
            })?;
            self.seen = match byte {
                b'#' if matches!(self.seen, Seen::OneHash | Seen::TwoHashes) => Seen::TwoHashes,
                b'#' => Seen::OneHash,
                _ if is_armed && byte.is_ascii_alphabetic() => Seen::Name,
                _ => Seen::Nothing,
            };
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// A file's name for the start of a line, where GitHub Actions takes `::` for a command.
pub(super) fn at_line_start(file: &str) -> String {
    if file.trim_start().starts_with("::") { format!("./{file}") } else { file.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_escaped_across_writes_and_other_brackets_are_not() {
        let mut out = WithoutCommands::new(Vec::new(), Format::Text);
        for piece in ["#", "#", "[a] ###vs", "o[b] #[c] ## [d] ##x#[e]"] {
            out.write_all(piece.as_bytes()).unwrap();
        }
        assert_eq!(String::from_utf8(out.out).unwrap(), r"##\[a] ###vso\[b] #[c] ## [d] ##x#[e]");
    }
}
