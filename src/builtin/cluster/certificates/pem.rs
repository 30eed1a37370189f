//! PEM: blocks of base64 between `-----BEGIN …-----` and `-----END …-----`.

use crate::format::bytes;

pub(super) struct Block {
    pub label: String,
    pub der: Vec<u8>,
    pub has_headers: bool,
}

/// The well-formed blocks. Like the server, this passes over anything else.
pub(super) fn blocks(text: &[u8]) -> impl Iterator<Item = Block> {
    let mut open: Option<(&str, String, bool)> = None;
    text.split(|&byte| byte == b'\n').filter_map(move |line| {
        let line = str::from_utf8(line).unwrap_or("?").trim_end();
        let marker = |start| line.strip_prefix(start)?.strip_suffix("-----");
        if let Some(label) = marker("-----BEGIN ") {
            open = Some((label, String::new(), false));
        } else if let Some(end) = marker("-----END ") {
            let (label, body, has_headers) = open.take().filter(|(label, ..)| *label == end)?;
            return Some(Block { label: label.to_owned(), der: bytes::decode(&body).ok()?, has_headers });
        } else if let Some((_, body, has_headers)) = &mut open {
            let is_header = body.is_empty() && line.contains(':');
            *has_headers |= is_header;
            body.extend(line.split([' ', '\t']).filter(|_| !is_header));
        }
        None
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_over_text_headers_and_broken_blocks() {
        let text = "note\n-----BEGIN A-----\n!\n-----END A-----\n-----BEGIN B-----\r\nK: v\n\naG k=\r\n-----END B-----";
        let found: Vec<_> = blocks(text.as_bytes()).map(|block| (block.label, block.der)).collect();
        assert_eq!(found, [("B".to_owned(), b"hi".to_vec())]);
    }
}
