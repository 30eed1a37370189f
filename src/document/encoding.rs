//! Any encoding that kubectl reads, as UTF-8.

use std::ops::Range;

use super::Position;

type ReadUnit = fn([u8; 2]) -> u16;

const UTF8_MARK: &[u8] = b"\xEF\xBB\xBF";

/// Turns a stream into UTF-8 piece by piece, going by its byte order mark. Like kubectl, it replaces what is not
/// valid.
#[derive(Default)]
pub(super) struct Decoder {
    /// `None` for UTF-8.
    unit: Option<ReadUnit>,
    has_started: bool,
    /// The start of a character that the next piece completes.
    held: Vec<u8>,
}

impl Decoder {
    /// Decodes `buffer[from..]` in place. The first piece must hold the whole byte order mark.
    pub fn decode(&mut self, buffer: &mut Vec<u8>, from: usize, is_last: bool) {
        if !std::mem::replace(&mut self.has_started, true) {
            let mark;
            (mark, self.unit) = byte_order(buffer);
            buffer.drain(..mark);
        }
        let Some(unit) = self.unit else { return };
        self.held.extend(buffer.drain(from..));
        let mut units: Vec<u16> = self.held.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        units.pop_if(|last| !is_last && (0xD800..0xDC00).contains(last));
        self.held.drain(..units.len() * 2);
        buffer.extend_from_slice(String::from_utf16_lossy(&units).as_bytes());
        if is_last && !self.held.is_empty() {
            buffer.extend_from_slice("\u{fffd}".as_bytes());
        }
    }
}

pub(crate) fn is_utf16(bytes: &[u8]) -> bool {
    byte_order(bytes).1.is_some()
}

/// All of a file as text.
pub(crate) fn decoded(bytes: &[u8]) -> String {
    let mut buffer = bytes.to_vec();
    Decoder::default().decode(&mut buffer, 0, true);
    String::from_utf8_lossy(&buffer).into_owned()
}

/// `bytes` with new text between pairs of places, which are in order. All other bytes stay, valid or not.
///
/// Returns where each new text stands too, or `None` if the file has no such place.
pub(crate) fn spliced<'a>(
    bytes: &[u8],
    edits: impl IntoIterator<Item = (Range<Position>, &'a str)>,
) -> Option<(Vec<u8>, Vec<Range<Position>>)> {
    let (mark, unit) = byte_order(bytes);
    let mut widths: Box<dyn Iterator<Item = (bool, usize)>> = match unit {
        Some(unit) => {
            let characters = char::decode_utf16(bytes[mark..].as_chunks().0.iter().map(move |&pair| unit(pair)));
            Box::new(characters.map(|c| (c == Ok('\n'), 2 * c.map_or(1, char::len_utf16))))
        }
        None => Box::new(bytes[mark..].utf8_chunks().flat_map(|chunk| {
            let invalid = Some((false, chunk.invalid().len())).filter(|(_, width)| *width > 0);
            chunk.valid().chars().map(|c| (c == '\n', c.len_utf8())).chain(invalid)
        })),
    };
    let (mut result, mut places) = (bytes[..mark].to_vec(), Vec::new());
    let (mut offset, mut old, mut new) = (mark, Position::START, Position::START);
    for (Range { start, end }, text) in edits {
        while old < end {
            let (is_line_end, width) = widths.next()?;
            let step = |at: Position| at.after(if is_line_end { b"\n" } else { b" " });
            if old < start {
                result.extend_from_slice(&bytes[offset..offset + width]);
                new = step(new);
            }
            (offset, old) = (offset + width, step(old));
        }
        (old == end).then_some(())?;
        match unit {
            // Swapping bytes is its own reverse.
            Some(unit) => result.extend(text.encode_utf16().flat_map(|own| unit(own.to_ne_bytes()).to_ne_bytes())),
            None => result.extend_from_slice(text.as_bytes()),
        }
        places.push(new..new.after(text.as_bytes()));
        new = new.after(text.as_bytes());
    }
    result.extend_from_slice(&bytes[offset..]);
    Some((result, places))
}

/// The length of the byte order mark, and what reads a unit if it is that of UTF-16.
fn byte_order(bytes: &[u8]) -> (usize, Option<ReadUnit>) {
    match bytes {
        [0xFF, 0xFE, ..] => (2, Some(u16::from_le_bytes)),
        [0xFE, 0xFF, ..] => (2, Some(u16::from_be_bytes)),
        _ if bytes.starts_with(UTF8_MARK) => (UTF8_MARK.len(), None),
        _ => (0, None),
    }
}
