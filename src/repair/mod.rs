//! The edits that repair common mistakes. A check says what was meant, and this finds the bytes to change.
//!
//! Each function gives `None` unless the text is written where the node says, so a value that a placeholder, a
//! template or a transformer has made gets no fix.

mod entry;
mod migration;
mod relocation;
mod rewrite;
mod spelling;

use foldhash::{HashMap, HashSet};

pub(crate) use migration::{add_path_type, add_selector, migrate, nest_backend};
pub(crate) use relocation::{move_down, move_up, remove_comment, remove_repeat};
pub(crate) use spelling::{encode_base64, quantity_unit, respell, respell_among, retype};

use crate::document::{SourceText, Tree};
use crate::finding::Finding;

/// Takes back the fixes that would do harm: in a SOPS file, whose checksum they break, and in a value that an alias
/// also brings to a place where it is right.
pub(crate) fn withdraw_harmful(tree: &Tree, findings: &mut [&mut Finding]) {
    if findings.iter().all(|finding| finding.fix.is_none()) {
        return;
    }
    let encrypted: HashSet<_> = tree.sources().filter(|it| is_encrypted(it.text())).map(SourceText::file).collect();
    let mut uses = HashMap::<_, isize>::default();
    if tree.sources().any(|source| source.text().contains('&')) {
        let askers = findings.iter().filter_map(|finding| Some((finding.fix.as_ref()?.subject, &finding.path)));
        askers.collect::<HashSet<_>>().into_iter().for_each(|(subject, _)| *uses.entry(subject).or_default() -= 1);
        for node in tree.root().descendants().filter(|node| !node.is_collection()) {
            uses.entry(node.span()).and_modify(|uses| *uses += 1);
        }
    }
    for finding in findings {
        finding.fix.take_if(|fix| {
            uses.get(&fix.subject).is_some_and(|&others| others > 0)
                || fix.edits.iter().any(|edit| encrypted.contains(&edit.region.file))
        });
    }
}

pub(crate) fn is_encrypted(text: &str) -> bool {
    text.contains("ENC[") && text.contains("sops")
}
