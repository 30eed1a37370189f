//! Findings about the text of a document, as read and as filled in.

use super::placeholder::{DEEPEST, MOST_MIB, MOST_MIB_IN_ALL};
use crate::document::{Oddity, Tree};
use crate::finding::{Finding, Region, rules};

rules! {
    /// A file is UTF-8, or UTF-16 with a byte order mark. kubectl replaces any other byte with U+FFFD without a word,
    /// so text saved as Latin-1 reaches the cluster damaged.
    INVALID_ENCODING = Warning(
        "invalid-encoding",
        1,
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: menu}\ndata:\n  drink: caf\u{fffd}\n",
    );
    /// kubectl reads one document between two `---` lines and drops whatever follows it. A document also ends at `...`,
    /// at its closing brace, and at a line that is indented less than its first.
    UNREAD_TEXT = Warning(
        "unread-text",
        1,
        " apiVersion: v1\n kind: ConfigMap\n metadata: {name: menu}\ndata:\n  drink: tea\n",
    );
    /// Flux puts values into the YAML text and parses it again, after dropping every quote that the placeholder itself
    /// did not need. A value that starts with `*` or holds `: ` then breaks the whole manifest.
    SUBSTITUTION_SYNTAX = Error(
        "substitution-syntax",
        1,
        "# validate --set HOST=*.example.com\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: site}\ndata:\n  host: \"${HOST}\"\n",
    );

    /// At most 16 placeholders stand within each other, and at most 32 MiB of text is filled into one document.
    PLACEHOLDER_LIMIT = Error("placeholder-limit", 1, concat!(
        "# validate --placeholders\napiVersion: v1\nkind: ConfigMap\nmetadata:\n",
        "  name: ${A=${B=${C=${D=${E=${F=${G=${H=${I=${J=${K=${L=${M=${N=${O=${P=${Q}}}}}}}}}}}}}}}}}\n",
    ));
}

/// Reports what is amiss with the text of `tree`. Ask the filled tree, if there is one.
pub(crate) fn oddities(tree: &Tree) -> impl Iterator<Item = Finding> {
    tree.oddities().map(|(oddity, span)| {
        let finding = match oddity {
            Oddity::InvalidEncoding => {
                Finding::new(&INVALID_ENCODING, "this is invalid UTF-8, or the U+FFFD that takes its place")
                    .with_help("retype the character, and save the file as UTF-8")
            }
            Oddity::UnreadText => {
                Finding::new(&UNREAD_TEXT, "the document has ended, so kubectl ignores the text from here on")
                    .with_help("put `---` before a new document, or indent this like the document's first line")
            }
            Oddity::PastFillingLimit => past_limit(),
            Oddity::BrokenByValue => broken_by_value(),
        };
        Finding { region: Region::start_of(span, tree), ..finding }
    })
}

pub(super) fn past_limit() -> Finding {
    let message = format!(
        "placeholders pass the limit of {DEEPEST} within each other, or of {MOST_MIB} MiB filled into an object and \
         {MOST_MIB_IN_ALL} MiB into a target"
    );
    Finding::new(&PLACEHOLDER_LIMIT, message)
}

pub(super) fn broken_by_value() -> Finding {
    Finding::new(&SUBSTITUTION_SYNTAX, "with its placeholders filled in, this is no longer valid YAML")
        .with_help("Flux chooses the quotes before it fills a value in: use a block (`|-`), or put them in the value")
}
