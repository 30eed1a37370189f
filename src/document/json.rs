//! Strict JSON, with spans.

use super::error::Fault;
use super::{Builder, Position, Span, Style, SyntaxError, Tree, ValueKind, limits, scalar};

/// Parses text that is one JSON value.
pub(crate) fn parse_json(text: &str) -> Result<Tree, SyntaxError> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let parsed = parse_first(text, Position::START).and_then(|tree| {
        match text[tree.source().len()..].trim_ascii_start().len() {
            0 => Ok(tree),
            rest => Err(Fault::new(text.len() - rest, "more text follows the JSON value")),
        }
    });
    parsed.map_err(|fault| fault.within(text, Position::START))
}

/// Parses the value that `text` starts with. The tree's source ends where the value does.
pub(super) fn parse_first(text: &str, origin: Position) -> Result<Tree, Fault> {
    let mut parser = Parser { text, at: 0, builder: Builder::starting_at(origin), unescaped: String::new() };
    parser.builder.tree.slots.reserve((text.len() / 8).min(256));
    parser.value()?;
    if parser.at > limits::DOCUMENT_BYTES {
        return Err(limits::too_large());
    }
    parser.builder.tree.source.text = text[..parser.at].into();
    Ok(parser.builder.finish())
}

struct Parser<'s> {
    text: &'s str,
    at: usize,
    builder: Builder,
    unescaped: String,
}

impl<'s> Parser<'s> {
    fn value(&mut self) -> Result<(), Fault> {
        match self.next_token() {
            _ if self.builder.is_full() => Err(limits::too_many_nodes()),
            Some(b'"') => self.string(),
            Some(b'{') => self.collection(ValueKind::Object, b'}'),
            Some(b'[') => self.collection(ValueKind::Array, b']'),
            _ => self.literal(),
        }
    }

    fn collection(&mut self, kind: ValueKind, closer: u8) -> Result<(), Fault> {
        if self.builder.depth() >= limits::DEPTH {
            return Err(limits::too_deep(self.at));
        }
        self.builder.open(kind, Span::new(self.at, self.at));
        self.at += 1;
        if !self.take(closer) {
            loop {
                if kind == ValueKind::Object {
                    self.key()?;
                }
                self.value()?;
                if self.take(closer) {
                    break;
                }
                if !self.take(b',') {
                    return Err(self.expected(&format!("`,` or `{}`", char::from(closer))));
                }
            }
        }
        self.builder.extend_to(self.at as u32);
        self.builder.close();
        Ok(())
    }

    fn key(&mut self) -> Result<(), Fault> {
        if self.next_token() != Some(b'"') {
            return Err(self.expected("a key in double quotes"));
        }
        self.string()?;
        if self.take(b':') { Ok(()) } else { Err(self.expected("`:` after the key")) }
    }

    fn literal(&mut self) -> Result<(), Fault> {
        let (kind, length) = match self.rest() {
            [b't', b'r', b'u', b'e', ..] => (ValueKind::Boolean, 4),
            [b'f', b'a', b'l', b's', b'e', ..] => (ValueKind::Boolean, 5),
            [b'n', b'u', b'l', b'l', ..] => (ValueKind::Null, 4),
            rest => {
                let length = number_length(rest).ok_or_else(|| self.expected("a value"))?;
                match scalar::kind_of(&self.text[self.at..self.at + length]) {
                    ValueKind::String => return Err(Fault::new(self.at, "this number is too large for 64 bits")),
                    kind => (kind, length),
                }
            }
        };
        let span = Span::new(self.at, self.at + length);
        self.builder.push(kind, Style::Plain, span, false, span);
        self.at += length;
        Ok(())
    }

    fn string(&mut self) -> Result<(), Fault> {
        let start = self.at;
        self.at += 1;
        self.unescaped.clear();
        loop {
            let piece = self.at;
            self.at += self.rest().iter().take_while(|&&byte| byte >= b' ' && byte != b'"' && byte != b'\\').count();
            match self.rest().first() {
                Some(b'"') => {
                    let span = Span::new(start, self.at + 1);
                    if piece == start + 1 {
                        self.builder.push(ValueKind::String, Style::Quoted, Span::new(piece, self.at), false, span);
                    } else {
                        self.unescaped.push_str(&self.text[piece..self.at]);
                        self.builder.scalar(ValueKind::String, Style::Quoted, &self.unescaped, span);
                    }
                    self.at += 1;
                    return Ok(());
                }
                Some(b'\\') => {
                    let (character, length) = escape(self.rest()).ok_or_else(|| {
                        Fault::new(self.at, "JSON has no such escape").help("write `\\\\` for a backslash")
                    })?;
                    self.unescaped.push_str(&self.text[piece..self.at]);
                    self.unescaped.push(character);
                    self.at += length;
                }
                None | Some(b'\n' | b'\r') => return Err(Fault::new(start, "this string has no closing quote")),
                Some(_) => return Err(Fault::new(self.at, "a control character in a JSON string must be escaped")),
            }
        }
    }

    #[inline]
    fn rest(&self) -> &'s [u8] {
        &self.text.as_bytes()[self.at..]
    }

    #[inline]
    fn next_token(&mut self) -> Option<u8> {
        self.at += self.rest().iter().take_while(|byte| matches!(byte, b' ' | b'\n' | b'\r' | b'\t')).count();
        self.rest().first().copied()
    }

    #[inline]
    fn take(&mut self, token: u8) -> bool {
        let found = self.next_token() == Some(token);
        self.at += usize::from(found);
        found
    }

    #[cold]
    fn expected(&self, what: &str) -> Fault {
        let before = self.text[..self.at].trim_ascii_end();
        let fault = Fault::new(self.at, format!("JSON needs {what} here"));
        match self.rest() {
            [] => Fault::new(before.len(), format!("the JSON ends where it needs {what}"))
                .help("a bracket is not closed, or the input is cut short"),
            [b'}' | b']', ..] if before.ends_with(',') => fault.help("remove the comma after the last item"),
            [b'/' | b'#', ..] => fault.help("JSON has no comments"),
            [b'\'', ..] => fault.help("JSON strings take double quotes"),
            _ => fault,
        }
    }
}

fn number_length(bytes: &[u8]) -> Option<usize> {
    let digits_from = |at: usize| {
        let count = bytes.get(at..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(at + count)
    };
    let mut at = usize::from(bytes.first() == Some(&b'-'));
    at = if bytes.get(at) == Some(&b'0') { at + 1 } else { digits_from(at)? };
    if bytes.get(at) == Some(&b'.') {
        at = digits_from(at + 1)?;
    }
    if matches!(bytes.get(at), Some(b'e' | b'E')) {
        at = digits_from(at + 1 + usize::from(matches!(bytes.get(at + 1), Some(b'+' | b'-'))))?;
    }
    Some(at)
}

/// The character that the escape at the start of `bytes` stands for, and the escape's length.
fn escape(bytes: &[u8]) -> Option<(char, usize)> {
    let unit = |at: usize| {
        let digits = bytes.get(at..at + 6)?.strip_prefix(b"\\u")?;
        digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
    };
    let character = match *bytes.get(1)? {
        byte @ (b'"' | b'\\' | b'/') => char::from(byte),
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        _ => {
            let decoded = char::decode_utf16([unit(0)?, unit(6).unwrap_or(0)]).next()?;
            let character = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
            return Some((character, 6 * character.len_utf16()));
        }
    };
    Some((character, 2))
}
