//! Secrets in a tree, which may be what a slip of syntax has made of them.

use std::ops::Range;

use super::role::{Role, Zone, is_piece_of_a_value};
use super::{lines, names};
use crate::document::{Node, Span, Style, Value, ValueKind};

/// What a gap between scalars may show beside a secret. The rest of it may be a comment, an anchor or a tag.
const PUNCTUATION: &[u8] = b":-,[]{}#";

/// The scalars of a tree, sorted into those that may be shown and those that may not.
#[derive(Default)]
pub(crate) struct Survey {
    shown: Vec<Span>,
    /// Each with its text, which escapes or a renderer may have made differ from what is written.
    pub hidden: Vec<(Span, String)>,
    pub(super) has_secret_object: bool,
    is_in_patch: bool,
}

impl Survey {
    pub fn of(root: Node<'_>) -> Self {
        Self::of_document(root, false)
    }

    /// A stray `---` leaves the rest of a Secret in a document that `follows_another`.
    pub(super) fn of_document(root: Node<'_>, follows_another: bool) -> Self {
        let is_typed =
            ["apiVersion", "kind", "metadata", "Resources", "rules"].iter().any(|key| root.get(key).is_some());
        let is_indented = root.position().column > 1 && !root.source().starts_with(['{', '[']);
        let is_fragment = !is_typed && (is_indented || !root.is_collection() || (follows_another && is_flat(root)));
        let mut survey = Self { has_secret_object: is_fragment, ..Self::default() };
        survey.visit(root, if is_fragment { Zone::Keys } else { Zone::Open });
        survey
    }

    fn visit(&mut self, node: Node<'_>, zone: Zone) {
        match (node.kind(), zone) {
            (ValueKind::Array, _) => node.items().for_each(|item| self.visit(item, zone)),
            (ValueKind::Object, _) => self.mapping(node, zone),
            _ if is_template_reference(node) => self.shown.push(node.span()),
            (_, Zone::Keys | Zone::Sealed) => self.hide(node),
            (_, Zone::Header) if node.source().contains('\n') => self.hide(node),
            _ if is_patch(node) && !self.is_in_patch => self.patch(node),
            _ if names::assigns_secret(node.text()) && node.style() != Style::Block => self.hide(node),
            _ => {
                self.shown.push(node.span());
                if node.source().contains('\n') {
                    self.hide_lines(node);
                }
            }
        }
    }

    fn mapping(&mut self, mapping: Node<'_>, zone: Zone) {
        let role = Role::of(mapping, zone, self.is_in_patch);
        self.has_secret_object |= role == Role::Secret;
        for (key, value) in mapping.written_pairs() {
            let inner = role.zone_of(key, value, zone);
            let is_exposed = matches!(inner, Zone::Open | Zone::Header);
            if zone == Zone::Sealed || (!is_exposed && is_piece_of_a_value(key, value)) {
                self.hide(key);
            } else {
                self.shown.push(key.span());
            }
            self.visit(value, inner);
        }
    }

    fn patch(&mut self, text: Node<'_>) {
        self.is_in_patch = true;
        for document in Value::of(text).embedded_documents() {
            match document {
                // Its spans count in the text that holds the patch.
                Ok(patch) => self.visit(patch.to_tree().root(), Zone::Open),
                Err(_) if names::may_hold_secret_object(text.text()) || text.text().contains("data") => self.hide(text),
                Err(_) => self.visit(text, Zone::Open),
            }
        }
        self.is_in_patch = false;
    }

    fn hide(&mut self, scalar: Node<'_>) {
        self.hidden.push((scalar.span(), scalar.text().to_owned()));
    }

    fn hide_lines(&mut self, scalar: Node<'_>) {
        let (span, written) = (scalar.span(), scalar.source());
        // A plain value goes on in a line that is indented too far.
        if scalar.style() == Style::Plain && written.split_whitespace().any(names::is_secret_variable) {
            return self.hide(scalar);
        }
        for bytes in lines::hidden(written) {
            let part = Span { start: span.start + bytes.start as u32, end: span.start + bytes.end as u32, ..span };
            self.hidden.push((part, written[bytes].to_owned()));
        }
    }

    /// The hidden scalars of a parsed `text`, and what stands between them and their neighbours.
    pub(super) fn hidden_bytes(&self, text: &str) -> Vec<Range<usize>> {
        #[derive(Clone, Copy, PartialEq)]
        enum Byte {
            Gap,
            Shown,
            Hidden,
        }
        if self.hidden.is_empty() && !self.has_secret_object {
            return Vec::new();
        }
        let mut bytes = vec![Byte::Gap; text.len()];
        let hidden = self.hidden.iter().map(|(span, _)| (span, Byte::Hidden));
        for (span, byte) in self.shown.iter().map(|span| (span, Byte::Shown)).chain(hidden) {
            // An anchor or a tag can stand for a value, which is then empty.
            let start =
                if span.start == span.end && byte == Byte::Hidden { span.start.saturating_sub(1) } else { span.start };
            bytes.get_mut(start as usize..span.end as usize).unwrap_or_default().fill(byte);
        }
        let (mut ranges, mut at) = (Vec::<Range<usize>>::new(), 0);
        for stretch in bytes.chunk_by(|one, next| (*one == Byte::Shown) == (*next == Byte::Shown)) {
            let hides_gaps = self.has_secret_object || stretch.contains(&Byte::Hidden);
            for (byte, written) in stretch.iter().zip(&text.as_bytes()[at..]) {
                let is_word = !written.is_ascii_whitespace() && !PUNCTUATION.contains(written);
                match ranges.last_mut() {
                    _ if *byte != Byte::Hidden && !(*byte == Byte::Gap && hides_gaps && is_word) => {}
                    Some(last) if last.end == at => last.end += 1,
                    _ => ranges.push(at..at + 1),
                }
                at += 1;
            }
        }
        ranges
    }
}

fn is_flat(mapping: Node<'_>) -> bool {
    mapping.kind() == ValueKind::Object && mapping.pairs().all(|(_, value)| !value.is_collection())
}

fn is_patch(text: Node<'_>) -> bool {
    let field = text.lineage().find_map(Node::key).map(Node::text);
    matches!(field, Some("patch" | "patchesStrategicMerge")) && text.text().contains(':')
}

/// In CloudFormation, the name of the parameter or resource that has the value.
fn is_template_reference(scalar: Node<'_>) -> bool {
    let function = scalar.tag().or_else(|| scalar.key().map(Node::text));
    matches!(function, Some("!Ref" | "!GetAtt" | "Ref" | "Fn::GetAtt"))
}
