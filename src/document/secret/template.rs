//! A chart's template, which is YAML but for its actions.

use std::ops::Range;

use crate::document::SourceText;

/// The bytes of each `{{ … }}`. A file that is no chart's template has none.
pub(crate) fn template_actions(source: &SourceText) -> impl Iterator<Item = Range<usize>> {
    let is_template = source.file().path().is_some_and(|file| file.iter().any(|name| name == "templates"));
    let (text, mut end) = (if is_template { source.text() } else { "" }, 0);
    std::iter::from_fn(move || {
        let start = end + text[end..].find("{{")?;
        end = start + text[start..].find("}}")? + "}}".len();
        Some(start..end)
    })
}

/// The text with a word in place of each action, or with spaces where a line has nothing else. All bytes keep their
/// places. `None` if it has no actions.
pub(super) fn without_actions(source: &SourceText) -> Option<String> {
    const ACTION: u8 = 0;
    template_actions(source).next()?;
    let mut bytes = source.text().as_bytes().to_vec();
    for action in template_actions(source) {
        bytes[action].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = ACTION);
    }
    let mut has_started = false;
    for line in bytes.split_mut(|byte| *byte == b'\n') {
        let filler = if line.iter().all(|byte| *byte == ACTION || byte.is_ascii_whitespace()) { b' ' } else { b'x' };
        line.iter_mut().filter(|byte| **byte == ACTION).for_each(|byte| *byte = filler);
        // A document's source starts at its `---`, which would shift every place.
        if !has_started && line.trim_ascii_end() == b"---" {
            line.fill(b' ');
        }
        has_started |= line.trim_ascii().first().is_some_and(|first| *first != b'#');
    }
    String::from_utf8(bytes).ok()
}
