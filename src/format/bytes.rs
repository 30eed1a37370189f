//! Base64, as the server decodes a field of bytes: padded, with line breaks allowed anywhere.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use super::Flaw;

const ENGINE: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

pub(crate) fn check(text: &str) -> Result<(), Flaw> {
    decoded_len(text).map(drop)
}

/// The number of bytes that `text` stands for. No reason quotes the text, which may be secret.
pub(crate) fn decoded_len(text: &str) -> Result<usize, Flaw> {
    let flaw = |reason| Flaw::new("base64", reason);
    let (mut symbols, mut padding) = (0, 0);
    for byte in without_line_breaks(text) {
        match byte {
            b'=' => padding += 1,
            _ if !(byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/') => {
                return Err(flaw("it may hold only letters, digits, `+`, `/` and a final `=`"));
            }
            _ if padding > 0 => return Err(flaw("`=` may stand only at the end")),
            _ => symbols += 1,
        }
    }
    if padding > 2 || (symbols + padding) % 4 != 0 {
        return Err(flaw("its length must be a multiple of four, filled up with one or two `=`"));
    }
    Ok(symbols * 3 / 4)
}

pub(crate) fn decode(text: &str) -> Result<Vec<u8>, Flaw> {
    check(text)?;
    ENGINE.decode(without_line_breaks(text).collect::<Vec<_>>()).map_err(|_| Flaw::new("base64", "it is malformed"))
}

fn without_line_breaks(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(|byte| !matches!(byte, b'\r' | b'\n'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decodes_across_line_breaks() {
        for (text, bytes) in [("", ""), ("aGk=\n", "hi"), ("aG\r\nV5", "hey"), ("YR==", "a")] {
            assert_eq!(decode(text).unwrap(), bytes.as_bytes());
            assert_eq!(decoded_len(text), Ok(bytes.len()));
        }
    }

    #[test]
    fn refuses_what_is_not_padded_base64() {
        for text in ["aGk", "a===", "====", "aG k=", "YQ==YQ==", "a-_b"] {
            assert!(check(text).is_err(), "{text}");
        }
    }
}
