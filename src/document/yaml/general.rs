//! Any YAML document, through libyaml, corrected where kubectl's parser differs from it.

use std::borrow::Cow;

use super::libyaml::{Event, Parser, Problem, Properties};
use super::{diagnose, unfold};
use crate::document::compose::{Composer, Text};
use crate::document::error::Fault;
use crate::document::{Oddity, Position, Span, Style, Tree};

/// How many bytes may be read again for the sake of disguises, each of which costs another pass.
const REREAD_BYTES: usize = 8 << 20;

enum Failure {
    Libyaml(Problem),
    Ours(Fault),
}

/// libyaml refuses `"\'"`, the colon in `{k:}` and the comma in `!a,b`, which kubectl takes as text. Such a byte is
/// disguised as one that libyaml accepts, and the scalar that holds it is read from the real source.
pub(super) fn parse(source: &str, origin: Position) -> Result<Tree, Fault> {
    // kubectl cuts a directive off from its document, so none can work.
    if let Some(start) = first_content(source, 0).filter(|&start| source[start..].starts_with('%')) {
        return Err(diagnose::directive(start));
    }
    let mut input = Cow::from(source.as_bytes());
    let mut reread = 0;
    loop {
        let pass = Pass { source, input: &input, composer: Composer::new(source, origin), flow_levels: Vec::new() };
        let problem = match pass.run() {
            Ok(tree) => return Ok(tree),
            Err(Failure::Ours(fault)) => return Err(fault),
            Err(Failure::Libyaml(problem)) => problem,
        };
        let (at, disguise) = match (problem.text, input.get(problem.offset..)) {
            ("found unknown escape character", Some([b'\\', b'\'', ..])) => (problem.offset + 1, b'0'),
            ("found unexpected ':'", Some([b':', ..])) => (problem.offset, b'x'),
            (_, Some([b',' | b'[' | b']', ..])) if problem.context == "while scanning a tag" => (problem.offset, b'x'),
            _ => return Err(diagnose::explain(source, problem)),
        };
        // A pass has a fixed cost too.
        reread += at + 1024;
        if reread > REREAD_BYTES && input.as_ptr() != source.as_ptr() {
            let message = "the document passes the limit on `\\'` escapes and on colons before a bracket or comma";
            return Err(
                Fault::limit(at, message.to_owned()).help("write `'` without a backslash, and quote such values")
            );
        }
        input.to_mut()[at] = disguise;
    }
}

struct Pass<'s> {
    source: &'s str,
    /// The source with its disguises.
    input: &'s [u8],
    composer: Composer<'s>,
    /// For each open collection, whether it is in brackets.
    flow_levels: Vec<bool>,
}

impl Pass<'_> {
    fn run(mut self) -> Result<Tree, Failure> {
        let mut parser = Parser::new(self.input);
        loop {
            let (event, span) = parser.next().map_err(Failure::Libyaml)?;
            if matches!(event, Event::End) {
                let unread = first_content(self.source, span.end as usize);
                let mut tree = self.composer.finish().map_err(Failure::Ours)?;
                tree.oddities.extend(unread.map(|offset| (Oddity::UnreadText, Span::new(offset, offset))));
                return Ok(tree);
            }
            self.take(event, span).map_err(Failure::Ours)?;
        }
    }

    fn take(&mut self, event: Event<'_>, span: Span) -> Result<(), Fault> {
        self.composer.check_room()?;
        if let Event::Scalar { properties, .. } | Event::Open { properties, .. } = &event
            && let Some(anchor) = properties.anchor
        {
            self.composer.anchor(anchor);
        }
        match event {
            Event::Start | Event::End => {}
            Event::Alias(name) => self.composer.alias(name, span)?,
            Event::Scalar { properties, style, text } => self.scalar(properties, style, text, span)?,
            Event::Open { .. } if self.composer.expects_key() => {
                return Err(Fault::new(span.start as usize, "a key must be text, not a list or a mapping"));
            }
            Event::Open { properties, kind, is_flow } => {
                self.composer.open(kind, span.start as usize)?;
                self.composer.tag(properties.tag.unwrap_or_default());
                self.flow_levels.push(is_flow);
            }
            Event::Close => match self.flow_levels.pop() {
                Some(true) if span.start < span.end => self.composer.close_at(span.end as usize),
                _ => self.composer.close(),
            },
        }
        Ok(())
    }

    fn scalar(&mut self, properties: Properties<'_>, style: Style, text: &str, mut span: Span) -> Result<(), Fault> {
        let whole = self.source.get(span.start as usize..span.end as usize).unwrap_or_default();
        let written = without_properties(whole);
        let start = span.end as usize - written.len();
        let is_disguised = self.input.get(start..span.end as usize) != Some(written.as_bytes());
        let mut undisguised = String::new();
        match style {
            Style::Block => span.end = span.start + whole.trim_ascii_end().len() as u32,
            Style::Plain if self.flow_levels.last() == Some(&true) => {
                if let Some(at) = written.find('?') {
                    let message = "within brackets, kubectl takes `?` for the start of a key";
                    self.composer.object(Fault::new(start + at, message).help("put the value in quotes"));
                }
                if is_disguised {
                    unfold::plain(written, &mut undisguised);
                }
            }
            _ => {
                let inner = written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default();
                if let Some(at) = escaped_slash(inner) {
                    let message = "kubectl does not know the escape `\\/` in YAML";
                    self.composer.object(Fault::new(start + 1 + at, message).help("write `/` without the backslash"));
                }
                if is_disguised {
                    unfold::quoted(inner, b'"', &mut undisguised);
                }
            }
        }
        let text = Text::Rewritten(if is_disguised { &undisguised } else { text });
        match properties.tag {
            Some(tag) => self.composer.tagged_scalar(tag, style, text, span)?,
            None => self.composer.scalar(style, text, span),
        }
        Ok(())
    }
}

/// A scalar as written, without the anchor, tag and comments before it.
fn without_properties(mut written: &str) -> &str {
    loop {
        let end = match written.as_bytes().first() {
            Some(b'!' | b'&') => written.find([' ', '\t', '\r', '\n']),
            Some(b'#') => written.find(['\r', '\n']),
            _ => return written,
        };
        written = end.map_or("", |end| written[end..].trim_ascii_start());
    }
}

fn escaped_slash(inner: &str) -> Option<usize> {
    let is_escape = |at: &usize| inner[..*at].bytes().rev().take_while(|&byte| byte == b'\\').count().is_multiple_of(2);
    inner.match_indices("\\/").map(|(at, _)| at).find(is_escape)
}

const BREAKS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

/// The first thing from `from` on that is no comment and no end marker.
fn first_content(source: &str, from: usize) -> Option<usize> {
    // Unicode's other spaces are text to YAML.
    let is_blank = |c: char| matches!(c, ' ' | '\t') || BREAKS.contains(&c);
    let mut rest = source.get(from..)?.trim_start_matches('\u{feff}').trim_start_matches(is_blank);
    // Anywhere but at the start of a line, and with anything joined to them, three dots are text.
    let is_end_marker = |rest: &str| {
        let before = &source[..source.len() - rest.len()];
        (before.is_empty() || before.ends_with(BREAKS))
            && rest.strip_prefix("...").is_some_and(|after| after.chars().next().is_none_or(is_blank))
    };
    while rest.starts_with('#') || is_end_marker(rest) {
        rest = rest.split_once(BREAKS)?.1.trim_start_matches(is_blank);
    }
    (!rest.is_empty()).then(|| source.len() - rest.len())
}
