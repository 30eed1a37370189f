//! The value of a scalar that has escapes or spans lines.

const BLANKS: [char; 3] = [' ', '\t', '\r'];

/// One line break reads as a space, and each further one as itself.
pub(super) fn fold(breaks: usize, value: &mut String) {
    match breaks {
        0 | 1 => value.push(' '),
        _ => value.extend(std::iter::repeat_n('\n', breaks - 1)),
    }
}

pub(super) fn plain(written: &str, value: &mut String) {
    value.clear();
    let mut rest = written;
    while let Some((line, below)) = rest.split_once('\n') {
        value.push_str(line.trim_end_matches(BLANKS));
        let breaks;
        (breaks, rest) = skip_blank_lines(below);
        fold(breaks + 1, value);
    }
    value.push_str(rest);
}

/// `written` is what stands between the quotes. `None` for a bad escape.
pub(super) fn quoted(written: &str, quote: u8, value: &mut String) -> Option<()> {
    value.clear();
    let escape_mark = if quote == b'"' { b'\\' } else { quote };
    let mut rest = written;
    while let Some(at) = memchr::memchr2(escape_mark, b'\n', rest.as_bytes()) {
        let (before, after) = (&rest[..at], &rest[at + 1..]);
        let breaks;
        if rest.as_bytes()[at] == b'\n' {
            value.push_str(before.trim_end_matches(BLANKS));
            (breaks, rest) = skip_blank_lines(after);
            fold(breaks + 1, value);
        } else if after.starts_with(['\r', '\n']) {
            value.push_str(before);
            (breaks, rest) = skip_blank_lines(after);
            value.extend(std::iter::repeat_n('\n', breaks.saturating_sub(1)));
        } else {
            let (character, length) = escape(after)?;
            value.push_str(before);
            value.push(character);
            rest = &after[length..];
        }
    }
    value.push_str(rest);
    Some(())
}

/// The number of line breaks in the white space that `text` starts with, and what follows it.
fn skip_blank_lines(text: &str) -> (usize, &str) {
    let rest = text.trim_ascii_start();
    (text.bytes().take(text.len() - rest.len()).filter(|&byte| byte == b'\n').count(), rest)
}

/// The character that `text` names after a backslash, and how many bytes name it.
fn escape(text: &str) -> Option<(char, usize)> {
    let code = |digits: usize| {
        let code = text.get(1..=digits)?.chars().try_fold(0, |code, digit| Some(code << 4 | digit.to_digit(16)?))?;
        Some((char::from_u32(code)?, 1 + digits))
    };
    let character = match text.chars().next()? {
        same @ (' ' | '\t' | '"' | '\'' | '\\' | '/') => same,
        '0' => '\0',
        'a' => '\u{7}',
        'b' => '\u{8}',
        't' => '\t',
        'n' => '\n',
        'v' => '\u{b}',
        'f' => '\u{c}',
        'r' => '\r',
        'e' => '\u{1b}',
        'N' => '\u{85}',
        '_' => '\u{a0}',
        'L' => '\u{2028}',
        'P' => '\u{2029}',
        'x' => return code(2),
        'u' => return code(4),
        'U' => return code(8),
        _ => return None,
    };
    Some((character, 1))
}
