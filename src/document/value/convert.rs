//! Between the flat tree that checks read and the value that renderers edit.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Data, Value};
use crate::document::{Builder, Node, Origin, SourceText, Span, Tree, ValueKind};

impl Value {
    /// `node` and all below it. Of repeated keys, the last one counts.
    pub fn of(node: Node<'_>) -> Self {
        Self::copied(node, false)
    }

    /// Like `of`, but a repeated key stays repeated, and a look-up finds the first.
    pub fn with_repeated_keys(node: Node<'_>) -> Self {
        Self::copied(node, true)
    }

    /// A document as kustomize reads it, if that may differ from `of`: no `<<` overrides a key that stands before it.
    pub fn with_own_keys_first(tree: &Tree) -> Option<Self> {
        Some(Self::within(tree.with_own_keys_first.as_ref()?.root(), &[Arc::new(tree.source.clone())], false))
    }

    /// This value as kubectl would send it. An unknown value is its text.
    pub fn to_json(&self) -> serde_json::Value {
        self.to_tree().root().to_json()
    }

    fn copied(node: Node<'_>, keeps_repeats: bool) -> Self {
        let tree = node.tree();
        let sources: Vec<_> = [Arc::new(tree.source.clone())].into_iter().chain(tree.other_sources.clone()).collect();
        Self::within(node, &sources, keeps_repeats)
    }

    fn within(node: Node<'_>, sources: &[Arc<SourceText>], keeps_repeats: bool) -> Self {
        let Span { start, end, source } = node.span();
        let origin = Origin { source: Arc::clone(&sources[source as usize]), start, end };
        let child = |child| Self::within(child, sources, keeps_repeats);
        match node.kind() {
            ValueKind::Array => Self::list(node.items().map(child).collect(), origin),
            ValueKind::Object => {
                let mut pairs = Vec::with_capacity(node.len());
                let kept = node.written_pairs().filter(|(key, _)| keeps_repeats || !key.slot().shadowed);
                pairs.extend(kept.map(|(key, value)| (child(key), child(value))));
                Self::mapping(pairs, origin)
            }
            kind => Self::scalar(kind, node.style(), node.text(), origin),
        }
    }

    /// The tree that checks read. Each finding about it stands at its node's origin.
    pub fn to_tree(&self) -> Tree {
        let numbers = HashMap::from_iter([(Arc::as_ptr(&self.origin.source), 0)]);
        let mut writer = Writer { builder: Builder::over(SourceText::clone(&self.origin.source)), numbers };
        writer.builder.tree.is_composed = true;
        writer.write(self);
        writer.builder.finish()
    }
}

impl Origin {
    pub fn of(node: Node<'_>) -> Self {
        let (Span { start, end, source }, tree) = (node.span(), node.tree());
        let other = (source as usize).checked_sub(1).and_then(|index| tree.other_sources.get(index));
        Self { source: other.map_or_else(|| Arc::new(tree.source.clone()), Arc::clone), start, end }
    }
}

struct Writer {
    builder: Builder,
    /// The number that each source has in the tree.
    numbers: HashMap<*const SourceText, u32>,
}

impl Writer {
    fn write(&mut self, value: &Value) {
        let span = self.span(&value.origin);
        match &value.data {
            Data::Scalar { kind, style, text, .. } => return self.builder.scalar(*kind, *style, text, span),
            Data::Embedding(_) => return self.builder.scalar(value.kind(), value.style(), value.text(), span),
            Data::List(items) => {
                self.builder.open(ValueKind::Array, span);
                items.iter().for_each(|item| self.write(item));
            }
            Data::Mapping(pairs) => {
                self.builder.open(ValueKind::Object, span);
                for (key, value) in pairs.iter() {
                    let span = self.span(&key.origin);
                    self.builder.scalar(ValueKind::String, key.style(), key.text(), span);
                    self.write(value);
                }
            }
        }
        self.builder.close();
    }

    fn span(&mut self, Origin { source, start, end }: &Origin) -> Span {
        let others = &mut self.builder.tree.other_sources;
        let number = self.numbers.entry(Arc::as_ptr(source)).or_insert_with(|| {
            others.push(Arc::clone(source));
            others.len() as u32
        });
        Span { start: *start, end: *end, source: *number }
    }
}
