//! The parts of a schema that cannot be applied. A value that meets one neither fits nor fails.

use super::{Fit, Visit, Walker, custom_example, name_of};
use crate::document::{Node, ValueKind};
use crate::finding::{Finding, rules};
use crate::model::Unapplied;
use crate::wording::quote;

macro_rules! ten_times {
    ($text:expr) => {
        concat!($text, $text, $text, $text, $text, $text, $text, $text, $text, $text)
    };
}
pub(crate) use ten_times;

rules! {
    /// A part of this object could not be checked, so it may still be refused. Its schema has a `$ref` to another
    /// document, a pattern that needs look-around or passes a limit, or a keyword such as `unevaluatedProperties` or
    /// `$dynamicRef`. Only the first such place in an object is reported.
    PARTLY_CHECKED = Warning("partly-checked", 1, custom_example!(
        concat!("{type: string, pattern: '(", ten_times!("(((((((((("), "a", ten_times!("))))))))))"), ")'}"),
        "a"
    ));
}

impl Walker<'_, '_> {
    /// `why` completes "`x` is not fully checked: …".
    #[cold]
    pub(super) fn give_up(&mut self, node: Node<'_>, why: impl FnOnce() -> String) {
        self.note(Fit::Unsure);
        if std::mem::take(&mut self.reports_gap) {
            let message = format!("{} is not fully checked: {}", name_of(node), why());
            self.scope.push(Finding::new(&PARTLY_CHECKED, message).at(node));
        }
    }

    pub(super) fn unapplied(&mut self, visit: &Visit<'_, '_>) {
        let node = visit.node;
        for part in visit.expected.keywords().into_iter().flat_map(|keywords| &keywords.unapplied) {
            match part {
                Unapplied::Reference(address) => {
                    self.give_up(node, || format!("its schema is in another document, {}", quote(address)));
                }
                Unapplied::Keyword(name, concerns) if concerns.is_none_or(|kind| has_content(node, kind)) => {
                    self.give_up(node, || format!("its schema uses `{name}`, which is not supported"));
                }
                Unapplied::Keyword(..) => {}
                Unapplied::Extension => self.note(Fit::Unsure),
            }
        }
    }
}

fn has_content(node: Node<'_>, kind: ValueKind) -> bool {
    node.kind() == kind && node.len() > 0
}
