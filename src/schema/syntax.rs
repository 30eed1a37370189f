//! Faults of the text itself, whatever it describes.

use crate::document::{Node, SyntaxError};
use crate::finding::{BoundedFindings, Finding, FindingKind, Region, rules};
use crate::repair;

rules! {
    /// A file must be YAML or JSON, as kubectl reads them.
    SYNTAX = Error("syntax", 1, "apiVersion: v1\nkind: ConfigMap\nmetadata:\n\tname: app\n");
    /// A document must stay within the limits on its size, its depth, what its aliases expand to, and the steps that
    /// checking it takes.
    INPUT_LIMIT = Error("input-limit", 1, concat!(
        "a: &a [x, x, x, x, x, x, x, x, x, x]\nb: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a]\n",
        "c: &c [*b, *b, *b, *b, *b, *b, *b, *b, *b, *b]\nd: &d [*c, *c, *c, *c, *c, *c, *c, *c, *c, *c]\n",
        "e: &e [*d, *d, *d, *d, *d, *d, *d, *d, *d, *d]\nf: &f [*e, *e, *e, *e, *e, *e, *e, *e, *e, *e]\n",
        "g: &g [*f, *f, *f, *f, *f, *f, *f, *f, *f, *f]\nh: [*g, *g, *g, *g, *g, *g, *g, *g, *g, *g]\n",
    ));
    /// A mapping must not have the same key twice. kubectl keeps the last value without a word, so the first is lost.
    DUPLICATE_KEY = Error("duplicate-key", 1,
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\ndata:\n  mode: fast\n  mode: safe\n");
}

pub(crate) fn syntax_finding(error: &SyntaxError) -> Finding {
    let finding = Finding::new(if error.is_limit { &INPUT_LIMIT } else { &SYNTAX }, error.message.clone());
    Finding {
        region: Region::point_in(&error.file, error.position),
        help: error.help.clone(),
        ..finding.with_kind(FindingKind::Syntax)
    }
}

/// A finding for each repeated key below `node`, after the object that `owner_of` says it is in.
pub(crate) fn duplicate_keys<O: Copy + PartialEq>(
    node: Node<'_>,
    owner_of: impl Fn(Node<'_>) -> O,
) -> Vec<(O, Finding)> {
    let pairs: Vec<_> = node.tree().duplicate_keys_among(node.ids()).map(|pair| (owner_of(pair.1), pair)).collect();
    let mut findings = Vec::new();
    for own in pairs.chunk_by(|one, next| one.0 == next.0) {
        let gathered = BoundedFindings::of_sorted(own, |&(_, (first, second))| duplicate_key(first, second));
        findings.extend(gathered.into_findings().into_iter().map(|finding| (own[0].0, finding)));
    }
    findings
}

fn duplicate_key(first: Node<'_>, second: Node<'_>) -> Finding {
    Finding::new(&DUPLICATE_KEY, format!("the key {} is used twice", second.shown()))
        .with_kind(FindingKind::DuplicateKey { key: second.text().to_owned(), first: first.position() })
        .with_related(first, "first used here")
        .with_help("only the last value counts; remove one, or merge the two")
        .with_fix(repair::remove_repeat(first, second))
        .at(second)
}
