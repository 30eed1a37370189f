//! Messages on standard input and output. Unlike `lsp_server`'s own reader, this one goes on after a faulty message.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::json;

const MOST_MIB: u64 = 64;
/// Each takes some 100 bytes once it is parsed, however short it is written.
const MOST_VALUES: usize = 1_000_000;
const LONGEST_HEADER: u64 = 4096;
const LENGTH: &str = "content-length:";

/// Up to the end of the input. An error says why a message was passed over.
pub(super) fn messages(mut input: impl BufRead) -> impl Iterator<Item = Result<Message, String>> {
    std::iter::from_fn(move || {
        let length = content_length(&mut input)?;
        let (mut content, mut bytes) = (input.by_ref().take(length), Vec::new());
        if length > MOST_MIB << 20 {
            io::copy(&mut content, &mut io::sink()).ok()?;
            return Some(Err(format!("a message is larger than the limit of {MOST_MIB} MiB")));
        }
        content.read_to_end(&mut bytes).ok()?;
        if commas_outside_strings(&bytes) > MOST_VALUES {
            return Some(Err(format!("a message has more values than the limit of {MOST_VALUES}")));
        }
        Some(serde_json::from_str(&String::from_utf8_lossy(&bytes)).map_err(|error| error.to_string()))
    })
}

fn commas_outside_strings(json: &[u8]) -> usize {
    let (mut bytes, mut is_in_string, mut commas) = (json.iter(), false, 0);
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_in_string = !is_in_string,
            b',' if !is_in_string => commas += 1,
            _ => {}
        }
    }
    commas
}

/// Reads up to the end of the next header that has a length, whatever stands before it.
fn content_length(input: &mut impl BufRead) -> Option<u64> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.take(LONGEST_HEADER).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).trim().to_lowercase();
        match line.rsplit_once(LENGTH) {
            Some((_, number)) => length = number.trim().parse().ok(),
            None if line.is_empty() && length.is_some() => return length,
            None => {}
        }
    }
}

/// If the client has gone, the end of the input will tell.
pub(super) fn send(message: impl Into<Message>) {
    _ = message.into().write(&mut io::stdout().lock());
}

/// The answer to a message whose id is not known.
pub(super) fn refuse(cause: &str) {
    let error = json!({"code": ErrorCode::ParseError as i32, "message": cause});
    let (text, mut out) = (json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string(), io::stdout().lock());
    _ = write!(out, "Content-Length: {}\r\n\r\n{text}", text.len()).and_then(|()| out.flush());
}
