//! Deriving the tree that the cluster would get from one with placeholders or ciphertexts.

use std::borrow::Cow;

use super::Values;
use super::files::is_ciphertext;
use super::placeholder::{self, Room, Substitution};
use crate::document::{self, Builder, Node, Oddity, Span, Step, Style, Tree, ValueKind};
use crate::finding::{Finding, Region};

/// The label or annotation with which an object opts out of Flux's substitution.
const SUBSTITUTE_SWITCH: &str = "kustomize.toolkit.fluxcd.io/substitute";

/// What is filled in between the file and the cluster.
#[derive(Clone, Debug, Default)]
pub(crate) struct Filling {
    /// Variables beyond `values` may be set, so their defaults cannot be relied on.
    pub placeholders: bool,
    pub sops: bool,
    pub values: Values,
}

impl Filling {
    /// `tree` with its known values filled in and the others unknown, or `None` if that changes nothing.
    pub fn apply(&self, tree: &Tree) -> Option<Tree> {
        let (root, source) = (tree.root(), tree.source());
        let substitutes = self.substitutes() && source.contains('$');
        let decrypts = self.sops && (source.contains("ENC[") || root.get("sops").is_some());
        if !(substitutes || decrypts) || document::bypasses_kubectl(root) {
            return None;
        }
        let room = &Room::default();
        let substitution = Substitution { values: &self.values, takes_defaults: !self.placeholders, room };
        let mut filler = Filler { decrypts, builder: Builder::derive(tree), has_changed: false, is_past_limit: false };
        filler.builder.keep_oddities(tree);
        filler.write(root, substitutes.then_some(substitution));
        filler.has_changed.then(|| filler.builder.finish())
    }

    /// Names the flag that would help, if `finding` is an error about a placeholder or a ciphertext.
    pub fn hint(&self, tree: &Tree, finding: &mut Finding) {
        let Region { start, end } = finding.region;
        if !finding.fails() || start.line != end.line {
            return;
        }
        let written = tree.source_between(start, end).trim_matches(['"', '\'']);
        let is_sops_block =
            written == "sops" && matches!(finding.path.steps(), [.., Step::Key(key)] if &**key == "sops");
        let help = if !self.sops && (is_sops_block || is_ciphertext(written)) {
            "this is encrypted with SOPS: pass `--sops` to check the rest"
        } else if !self.substitutes() && placeholder::occurs_in(written) {
            "this holds a placeholder: pass `--placeholders` to skip it, or fill it in with `--values` or `--set`"
        } else {
            return;
        };
        if !document::bypasses_kubectl(tree.root()) {
            finding.help = Some(help.to_owned());
        }
    }

    fn substitutes(&self) -> bool {
        self.placeholders || !self.values.is_empty()
    }
}

struct Filler {
    decrypts: bool,
    builder: Builder,
    has_changed: bool,
    is_past_limit: bool,
}

impl Filler {
    fn write(&mut self, node: Node<'_>, substitution: Option<Substitution<'_>>) {
        match node.kind() {
            ValueKind::Object => self.mapping(node, substitution.filter(|_| !opts_out(node))),
            ValueKind::Array => {
                self.builder.copy_head(node, node.span());
                node.items().for_each(|item| self.write(item, substitution));
                self.builder.close();
            }
            _ if self.decrypts && is_ciphertext(node.text()) => self.unknown(node),
            _ => match filled(node, substitution) {
                None => self.unknown(node),
                Some(text) if text == node.text() => self.builder.copy_head(node, node.span()),
                Some(text) if is_written_plain(node.text()) => self.reparse(node, &text, substitution),
                Some(text) => self.string(&text, node.span()),
            },
        }
        if !self.is_past_limit && substitution.is_some_and(|substitution| substitution.room.is_exceeded()) {
            self.is_past_limit = true;
            self.builder.note(Oddity::PastFillingLimit, node.span());
        }
    }

    fn mapping(&mut self, mapping: Node<'_>, substitution: Option<Substitution<'_>>) {
        let is_object = is_top_object(mapping);
        // An unknown key could be any key, so nothing can be said about its mapping.
        if !is_object && mapping.pairs().any(|(key, _)| filled(key, substitution).is_none()) {
            return self.unknown(mapping);
        }
        self.builder.copy_head(mapping, mapping.span());
        for (key, value) in mapping.written_pairs() {
            let is_sops_block = self.decrypts && is_object && key.text() == "sops";
            let Some(name) = filled(key, substitution).filter(|_| !is_sops_block) else {
                self.has_changed = true;
                continue;
            };
            self.has_changed |= name != key.text();
            self.builder.scalar(ValueKind::String, key.style(), &name, key.span());
            self.write(value, substitution);
        }
        self.builder.close();
    }

    /// Writes what YAML makes of `text` in the place of `node`.
    fn reparse(&mut self, node: Node<'_>, text: &str, substitution: Option<Substitution<'_>>) {
        self.has_changed = true;
        match document::parse_all(format!("value: {text}").as_bytes()).first() {
            Some(Ok(tree)) if substitution.is_some_and(|it| it.room.take_for(tree, text).is_none()) => {
                self.unknown(node)
            }
            Some(Ok(tree)) => tree.root().pairs().take(1).for_each(|(_, it)| self.builder.copy(it, Some(node.span()))),
            _ => {
                self.builder.note(Oddity::BrokenByValue, node.span());
                self.unknown(node);
            }
        }
    }

    fn string(&mut self, text: &str, span: Span) {
        self.has_changed = true;
        self.builder.scalar(ValueKind::String, Style::Quoted, text, span);
    }

    fn unknown(&mut self, node: Node<'_>) {
        self.has_changed = true;
        self.builder.scalar(ValueKind::Unknown, node.style(), node.text(), node.span());
    }
}

/// The text of a scalar after substitution. `None` if it is not known.
fn filled<'t>(node: Node<'t>, substitution: Option<Substitution<'_>>) -> Option<Cow<'t, str>> {
    match substitution.filter(|_| node.text().contains('$')) {
        Some(substitution) => substitution.apply(node.text()).map(Cow::Owned),
        None => Some(node.text().into()),
    }
}

/// The document itself, or an item of its list.
fn is_top_object(mapping: Node<'_>) -> bool {
    let list = mapping.parent().filter(|parent| parent.kind() == ValueKind::Array);
    let is_items = |list: Node<'_>| list.key().is_some_and(|key| key.text() == "items") && list.lineage().count() == 2;
    mapping.parent().is_none() || list.is_some_and(is_items)
}

fn opts_out(mapping: Node<'_>) -> bool {
    let switch = |field| mapping.find(&["metadata", field, SUBSTITUTE_SWITCH]).and_then(Node::as_str);
    is_top_object(mapping) && [switch("labels"), switch("annotations")].contains(&Some("disabled"))
}

/// Whether `text` has no quotes once Flux has written the object out again, which it does before it substitutes.
fn is_written_plain(text: &str) -> bool {
    !(text.starts_with(|first| " #,[]{}&*!|>'\"%@`".contains(first))
        || ["- ", "? ", "---", "..."].iter().any(|start| text.starts_with(start))
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #")
        || text.contains(char::is_control))
}
