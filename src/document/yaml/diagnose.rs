//! Syntax errors in plain words. No message quotes the input, which may be a Secret.

use super::libyaml::Problem;
use crate::document::error::Fault;

const QUOTE_IT: &str = "put the value in quotes";

/// Says what libyaml's `problem` means.
pub(super) fn explain(source: &str, problem: Problem) -> Fault {
    let Problem { text, offset, context, context_offset } = problem;
    let here = |message: &str| Fault::new(offset, message);
    let at_start = |message: &str| Fault::new(context_offset, message);
    let found = source.get(offset..).and_then(|rest| rest.chars().next()).unwrap_or('\n');
    match text {
        "control characters are not allowed" => control_character(source, offset, found),
        _ if found == '\t' && !context.contains("quoted") => {
            here("a tab stands where YAML allows only spaces").help("replace the tab with spaces")
        }
        "found character that cannot start any token" => {
            here(&format!("a value without quotes cannot start with `{found}`")).help(QUOTE_IT)
        }
        "mapping values are not allowed in this context" => stray_colon(source, offset),
        "mapping keys are not allowed in this context" => here("a lone `?` starts a key").help(QUOTE_IT),
        "block sequence entries are not allowed in this context" => here("a list cannot start on the line of its key")
            .help("move the dash to the next line, or quote the value"),
        "could not find expected ':'" => at_start("this line should be a key, but no `: ` follows it")
            .help("write `key: value` with a space after the colon, or indent the line if it continues a value"),
        "did not find expected key" | "did not find expected '-' indicator" => misfit(source, offset, context_offset),
        "did not find expected ',' or ']'" => unclosed(source, problem, '[', ']'),
        "did not find expected ',' or '}'" => unclosed(source, problem, '{', '}'),
        "did not find expected node content" if offset >= source.len() => {
            Fault::new(source.trim_end().len(), "the document ends where a value is needed")
                .help("a bracket is not closed, or the input is cut short")
        }
        "did not find expected node content" if !",:-]}".contains(found) => misfit(source, offset, offset),
        "did not find expected node content" => here(&format!("a value is needed before `{found}`"))
            .help("if this is the start of the value, put the value in quotes"),
        "found unexpected end of stream" | "found unexpected document indicator" => {
            at_start("this quote is never closed").help("add the closing quote")
        }
        "found unknown escape character" | "did not find expected hexadecimal number" => {
            here("in double quotes a backslash starts an escape, and YAML has no such escape")
                .help("use single quotes, or write `\\\\` for a backslash")
        }
        "found invalid Unicode character escape code" => here("this escape names no character")
            .help("write the character itself, or `\\U` and eight digits in place of a surrogate pair"),
        _ if context.contains("alias") => at_start("`*` starts an alias, and no valid name follows").help(QUOTE_IT),
        _ if context.contains("anchor") => at_start("`&` starts an anchor, and no valid name follows").help(QUOTE_IT),
        _ if context.contains("block scalar") => {
            at_start("`|` and `>` start a block of text, which begins on the next line")
                .help("move the text to the next line, or put the value in quotes")
        }
        _ if context.contains("directive") => directive(context_offset),
        _ if context.contains("tag") || text.contains("tag") => {
            at_start("`!` starts a tag, and this is no valid tag").help(QUOTE_IT)
        }
        _ => here("this is not valid YAML"),
    }
}

pub(super) fn directive(offset: usize) -> Fault {
    Fault::new(offset, "kubectl cannot read a `%` directive").help("remove the line")
}

fn control_character(source: &str, offset: usize, found: char) -> Fault {
    let start = source.as_bytes().get(..4).unwrap_or_default();
    if matches!(start, [1..0x80, 0, 1..0x80, 0] | [0, 1..0x80, 0, 1..0x80]) {
        return Fault::new(0, "the file looks like UTF-16 without a byte order mark").help("save it as UTF-8");
    }
    let sample = source.chars().take(1024);
    let noise = sample.filter(|&c| (c.is_control() && !c.is_whitespace()) || c == char::REPLACEMENT_CHARACTER).count();
    if noise > 3 && noise * 10 > source.len().min(1024) {
        return Fault::new(0, "this is binary data, not YAML or JSON").help("unpack the file, or leave it out");
    }
    Fault::new(offset, format!("YAML does not allow the control character U+{:04X}", u32::from(found)))
        .help("remove it, or write it as an escape in double quotes")
}

/// A `: ` in a line that is read as a value.
fn stray_colon(source: &str, offset: usize) -> Fault {
    let line = Line::at(source, offset);
    if line.before(offset).contains(": ") {
        return Fault::new(offset, "a value without quotes cannot hold `: ` or end in `:`").help(QUOTE_IT);
    }
    Fault::new(line.content_start(), "this key is read as part of the value above it")
        .help("indent it like the other keys of its mapping, and check that the line above has `: ` after its key")
}

/// Something that neither continues the collection at `collection` nor ends it.
fn misfit(source: &str, offset: usize, collection: usize) -> Fault {
    let line = Line::at(source, offset);
    if offset > line.content_start() {
        let fault = Fault::new(offset, "more text follows a value that has already ended");
        return match line.before(offset).trim_end().chars().last() {
            Some('"' | '\'') => {
                fault.help("check for a missing quote above, or a quote within the value that needs escaping")
            }
            _ => fault.help("put the whole value in quotes"),
        };
    }
    let (indent, expected) = (offset - line.start, collection - Line::at(source, collection).start);
    if indent != expected {
        return Fault::new(offset, "the indentation of this line matches no level above it")
            .help("indent it like the other keys of its mapping, or the other items of its list");
    }
    Fault::new(offset, "keys and list items are mixed at one level")
        .help("give each item of a list a dash, and indent what belongs to an item")
}

fn unclosed(source: &str, problem: Problem, opener: char, closer: char) -> Fault {
    if Line::at(source, problem.offset).start == Line::at(source, problem.context_offset).start {
        return Fault::new(problem.offset, format!("`,` or `{closer}` is needed here"))
            .help("within brackets, quote a value that holds any of `,[]{}?`");
    }
    Fault::new(problem.context_offset, format!("this `{opener}` is not closed, or a comma is missing within it"))
        .help(format!("separate the items with commas, and end them with `{closer}`"))
}

/// Puts a better-known cause in place of `fault`, if one stands on its line or the one above.
pub(super) fn familiar_cause(source: &str, fault: Fault) -> Fault {
    if fault.is_limit || source.contains('\0') {
        return fault;
    }
    let line = Line::at(source, fault.offset);
    let above = Line::at(source, line.start.saturating_sub(1));
    let line_cause = |line: Line<'_>| {
        let (at, message, help) = cause_in(line.text)?;
        Some(Fault::new(line.start + at, message).help(help))
    };
    line_cause(above).or_else(|| line_cause(line)).unwrap_or(fault)
}

fn cause_in(line: &str) -> Option<(usize, &'static str, &'static str)> {
    if line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>") || line.trim_end() == "=======" {
        return Some((0, "the file has an unresolved merge conflict", "resolve it, and remove the markers"));
    }
    let is_bare = |at: &usize| !line[..*at].contains('#') && line[..*at].matches(['"', '\'']).count().is_multiple_of(2);
    if let Some(at) = line.find("{{").or_else(|| line.find("{%")).filter(is_bare) {
        let help =
            "validate the rendered output, as in `helm template . | validate`; quote the braces if they are text";
        return Some((at, "this is a template that has not been rendered", help));
    }
    let is_structural = |at: &usize| line[..*at].trim_start().is_empty() || line[..*at].ends_with([':', '-']);
    let at = line.find('\u{a0}').filter(is_structural)?;
    Some((at, "this is a no-break space, which YAML takes for text", "replace it with an ordinary space"))
}

#[derive(Clone, Copy)]
struct Line<'s> {
    start: usize,
    text: &'s str,
}

impl<'s> Line<'s> {
    fn at(source: &'s str, offset: usize) -> Self {
        let start = memchr::memrchr(b'\n', &source.as_bytes()[..offset.min(source.len())]).map_or(0, |at| at + 1);
        Self { start, text: source[start..].lines().next().unwrap_or_default() }
    }

    fn before(self, offset: usize) -> &'s str {
        self.text.get(..offset - self.start).unwrap_or(self.text)
    }

    fn content_start(self) -> usize {
        self.start + self.text.len() - self.text.trim_ascii_start().len()
    }
}
