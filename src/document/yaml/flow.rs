//! The scanner's part for collections in brackets.

use super::scalars::{ByteSet, Scalar};
use super::scanner::{Properties, Scanner};
use crate::document::{Span, ValueKind};

static FLOW_STOPS: ByteSet = ByteSet::of(b":#\t\r\n,[]{}?");

impl<'s> Scanner<'s> {
    pub fn flow_content(&mut self, properties: Properties<'s>) -> Option<()> {
        match self.peek() {
            b'[' => self.flow_collection(ValueKind::Array, b']', properties),
            b'{' => self.flow_collection(ValueKind::Object, b'}', properties),
            b'*' if properties.is_empty() => {
                let start = self.at;
                let name = self.name(b"_-")?;
                (self.is_blank_at(self.at) || matches!(self.peek(), b',' | b']' | b'}')).then_some(())?;
                self.composer.alias(&name[1..], Span::new(start, self.at)).ok()
            }
            _ => {
                let scalar = self.flow_scalar()?;
                self.emit(scalar, properties)
            }
        }
    }

    fn flow_collection(&mut self, kind: ValueKind, closer: u8, properties: Properties<'s>) -> Option<()> {
        self.open(kind, self.at, properties)?;
        self.at += 1;
        while self.next_flow_token()? != closer {
            self.composer.check_room().ok()?;
            if kind == ValueKind::Object {
                let key = self.flow_scalar().filter(|&key| self.peek() == b':' && self.may_be_key(key))?;
                self.emit(key, Properties::NONE)?;
                self.at += 1;
                self.next_flow_token()?;
            }
            let properties = self.properties()?;
            self.flow_content(properties)?;
            match self.next_flow_token()? {
                b',' => self.at += 1,
                token if token == closer => {}
                _ => return None,
            }
        }
        self.at += 1;
        self.composer.close_at(self.at);
        Some(())
    }

    fn flow_scalar(&mut self) -> Option<Scalar> {
        if matches!(self.peek(), b':' | b'?') {
            return None;
        }
        self.scalar_until(&FLOW_STOPS)
    }

    /// Passes spaces, line breaks and comments.
    fn next_flow_token(&mut self) -> Option<u8> {
        self.skip_spaces();
        if matches!(self.peek(), b'\n' | b'\r' | b'#') {
            self.next_line()?;
        }
        Some(self.peek())
    }
}
