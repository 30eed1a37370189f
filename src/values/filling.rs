//! Deriving the object that the cluster would get from one with placeholders or ciphertexts.

use std::sync::Arc;

use super::faults::Mishap;
use super::files::is_ciphertext;
use super::filler::Filler;
use super::{Unset, Values, placeholder};
use crate::document::{self, Builder, Node, Oddity, Origin, SourceText, Span, Step, Tree, Value, ValueKind};
use crate::finding::{Finding, Region};

/// What is filled in between the file and the cluster.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Filling {
    /// Variables beyond `values` may be set, so their defaults cannot be relied on.
    pub placeholders: bool,
    pub sops: bool,
    pub values: Values,
    /// Flux is known to substitute, so text that it cannot parse is an error.
    pub post_build: Option<Unset>,
}

impl Filling {
    /// Fills in the known values of `objects` and makes the others unknown. What does not change stays shared.
    pub fn fill(&self, objects: &mut [Value], findings: &mut Vec<Finding>) {
        if !self.substitutes() && !self.sops {
            return;
        }
        let mut left = placeholder::MOST_MIB_IN_ALL << 20;
        for object in objects {
            let mut filler = Filler::new(self);
            if let Some(filled) = filler.one_of_several(object, &mut left) {
                *object = filled;
            }
            findings.extend(filler.mishaps.into_iter().filter_map(|(mishap, at)| mishap.finding(&at, self)));
        }
    }

    /// The same for a document as it lies, or `None` if that changes nothing. What goes wrong is among its oddities.
    pub fn apply(&self, tree: &Tree) -> Option<Tree> {
        let (root, source) = (tree.root(), tree.source());
        let substitutes = self.substitutes() && source.contains('$');
        let decrypts = self.sops && (source.contains("ENC[") || root.get("sops").is_some());
        if !(substitutes || decrypts) || document::bypasses_kubectl(root) {
            return None;
        }
        let mut filler = Filler::new(self);
        let filled = filler.document(&with_repeated_keys(root, &Arc::new(tree.sources().next()?.clone())))?;
        let mut builder = Builder::derive(tree);
        builder.keep_oddities(tree);
        write(&filled, &mut builder);
        for (mishap, at) in &filler.mishaps {
            match mishap {
                Mishap::BrokenByValue => builder.note(Oddity::BrokenByValue, span_of(at)),
                Mishap::PastLimit => builder.note(Oddity::PastFillingLimit, span_of(at)),
                Mishap::InPlaceholder(_) => {}
            }
        }
        Some(builder.finish())
    }

    /// Names the flag that would help, if `finding` is an error about a placeholder or a ciphertext.
    pub fn hint(&self, tree: &Tree, finding: &mut Finding) {
        let Region { ref file, start, end } = finding.region;
        if !finding.fails() || start.line != end.line {
            return;
        }
        let earlier = tree.sources().filter(|source| source.file() == file && source.start() <= start);
        let Some(source) = earlier.max_by_key(|source| source.start()) else { return };
        let written = source.between(start, end).trim_matches(['"', '\'']);
        let is_sops_block =
            written == "sops" && matches!(finding.path.steps(), [.., Step::Key(key)] if &**key == "sops");
        // A target may have filled the placeholder in already.
        let is_unfilled = || !tree.is_composed() || tree.root().descendants().any(|node| node.text() == written);
        let help = if !self.sops && (is_sops_block || is_ciphertext(written)) {
            "this is encrypted with SOPS: pass `--sops` to check the rest"
        } else if !self.substitutes() && placeholder::occurs_in(written) && is_unfilled() {
            "this holds a placeholder: pass `--placeholders` to skip it, or fill it in with `--values` or `--set`"
        } else {
            return;
        };
        if !document::bypasses_kubectl(tree.root()) {
            finding.help = Some(help.to_owned());
        }
    }

    pub(super) fn substitutes(&self) -> bool {
        self.placeholders || !self.values.is_empty() || self.post_build.is_some()
    }

    pub(super) fn unset(&self) -> Unset {
        if self.placeholders { Unset::Unknown } else { self.post_build.unwrap_or(Unset::DefaultOrUnknown) }
    }
}

/// Unlike `Value::of`, this keeps a key that is repeated, which is yet to be reported.
fn with_repeated_keys(node: Node<'_>, source: &Arc<SourceText>) -> Value {
    let origin = Origin::new(source, node.span().start as usize..node.span().end as usize);
    let child = |child| with_repeated_keys(child, source);
    match node.kind() {
        ValueKind::Array => Value::list(node.items().map(child).collect(), origin),
        ValueKind::Object => Value::mapping(node.written_pairs().map(|(k, v)| (child(k), child(v))).collect(), origin),
        kind => Value::scalar(kind, node.style(), node.text(), origin),
    }
}

fn write(value: &Value, builder: &mut Builder) {
    let span = span_of(value.origin());
    let span = if value.origin().source().stands_for_secret() { builder.secret_span(span) } else { span };
    if !value.is_collection() {
        return builder.scalar(value.kind(), value.style(), value.text(), span);
    }
    builder.open(value.kind(), span);
    for child in value.items().iter().chain(value.pairs().iter().flat_map(|(key, value)| [key, value])) {
        write(child, builder);
    }
    builder.close();
}

fn span_of(origin: &Origin) -> Span {
    Span::new(origin.bytes().start, origin.bytes().end)
}
