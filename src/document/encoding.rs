//! Any encoding that kubectl reads, as UTF-8.

const UTF8_MARK: &[u8] = b"\xEF\xBB\xBF";

/// Turns a stream into UTF-8 piece by piece, going by its byte order mark. Like kubectl, it replaces what is not
/// valid.
#[derive(Default)]
pub(super) struct Decoder {
    /// Reads a unit of UTF-16. `None` for UTF-8.
    unit: Option<fn([u8; 2]) -> u16>,
    has_started: bool,
    /// The start of a character that the next piece completes.
    held: Vec<u8>,
}

impl Decoder {
    /// Decodes `buffer[from..]` in place. The first piece must hold the whole byte order mark.
    pub fn decode(&mut self, buffer: &mut Vec<u8>, from: usize, is_last: bool) {
        if !std::mem::replace(&mut self.has_started, true) {
            let mark;
            (mark, self.unit) = match buffer[..] {
                [0xFF, 0xFE, ..] => (2, Some(u16::from_le_bytes as fn(_) -> _)),
                [0xFE, 0xFF, ..] => (2, Some(u16::from_be_bytes as fn(_) -> _)),
                _ if buffer.starts_with(UTF8_MARK) => (UTF8_MARK.len(), None),
                _ => (0, None),
            };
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
