//! From a YAML parser's events to the tree that kubectl would send: types, tags, keys and anchors.

use base64::Engine;
use foldhash::HashMap;

use super::error::Fault;
use super::expand::{References, expand};
use super::scalar::{self, Number};
use super::{Builder, Node, NodeId, Position, Span, Style, Tree, ValueKind, limits};
use crate::wording::quote;

const STANDARD_TAG: &str = "tag:yaml.org,2002:";
/// A typical manifest has one node for this many bytes.
const BYTES_PER_NODE: usize = 9;

/// The text of a scalar.
#[derive(Clone, Copy)]
pub(super) enum Text<'a> {
    Source(Span),
    /// Unescaped or folded.
    Rewritten(&'a str),
}

pub(super) struct Composer<'s> {
    source: &'s str,
    builder: Builder,
    /// Where the latest node ends.
    end: u32,
    anchors: HashMap<Box<str>, NodeId>,
    references: References,
    /// Keys that YAML reads as something other than a string.
    typed_keys: Vec<NodeId>,
    /// The first thing that is YAML, but that kubectl refuses.
    objection: Option<Fault>,
}

impl<'s> Composer<'s> {
    pub fn new(source: &'s str, origin: Position) -> Self {
        let mut builder = Builder::starting_at(origin);
        builder.tree.slots.reserve((source.len() / BYTES_PER_NODE + 8).min(1 << 16));
        let (anchors, references, typed_keys) = Default::default();
        Self { source, builder, end: 0, anchors, references, typed_keys, objection: None }
    }

    /// Names the next node.
    pub fn anchor(&mut self, name: &str) {
        self.anchors.insert(name.into(), self.builder.next_id());
    }

    /// A plain scalar that is a slice of the source.
    #[inline(always)]
    pub fn plain(&mut self, span: Span) {
        let first = self.source.as_bytes().get(span.start as usize).copied().unwrap_or_default();
        if scalar::is_surely_string(first, (span.end - span.start) as usize) {
            self.push(ValueKind::String, Style::Plain, Text::Source(span), span);
        } else {
            self.scalar(Style::Plain, Text::Source(span), span);
        }
    }

    pub fn scalar(&mut self, style: Style, text: Text<'_>, span: Span) {
        let written = self.read(text);
        let kind = if style == Style::Plain { scalar::kind_of(written) } else { ValueKind::String };
        if kind != ValueKind::String {
            return self.typed(kind, style, text, span);
        }
        if written == "<<" && style == Style::Plain && self.builder.expects_key() {
            self.references.merge_keys.push(self.builder.next_id());
        }
        self.push(kind, style, text, span);
    }

    pub fn tagged_scalar(&mut self, tag: &str, style: Style, text: Text<'_>, span: Span) -> Result<(), Fault> {
        let written = self.read(text);
        let Some(name) = tag.strip_prefix(STANDARD_TAG) else {
            self.push(ValueKind::String, style, text, span);
            self.tag(tag);
            return Ok(());
        };
        let mismatch = || Fault::new(span.start as usize, format!("the value does not fit its tag `!!{name}`"));
        let kind = scalar::kind_of(written);
        match (name, kind) {
            ("null", ValueKind::Null) | ("bool", ValueKind::Boolean) => self.typed(kind, style, text, span),
            ("int", _) if matches!(scalar::number(written), Some(Number::Float(_))) => return Err(mismatch()),
            ("int" | "float", ValueKind::Integer | ValueKind::Number) => self.typed(kind, style, text, span),
            ("null" | "bool" | "int" | "float", _) => return Err(mismatch()),
            ("timestamp", _) if !starts_with_date(written) => return Err(mismatch()),
            ("binary", _) => {
                let decoded = decode_binary(written).ok_or_else(mismatch)?;
                self.push(ValueKind::String, Style::Quoted, Text::Rewritten(&decoded), span);
            }
            ("merge", _) => self.scalar(Style::Plain, text, span),
            // The tag does what quotes would.
            _ => self.push(ValueKind::String, if style == Style::Plain { Style::Quoted } else { style }, text, span),
        }
        Ok(())
    }

    #[inline(always)]
    pub fn open(&mut self, kind: ValueKind, start: usize) -> Result<(), Fault> {
        if self.builder.depth() >= limits::DEPTH {
            return Err(limits::too_deep(start));
        }
        self.builder.open(kind, Span::new(start, start));
        Ok(())
    }

    /// Tags the collection that was just opened. Only local tags mean something there.
    pub fn tag(&mut self, tag: &str) {
        if tag.len() > 1 && tag.starts_with('!') {
            self.builder.tag(tag);
        }
    }

    /// Ends a collection where its last child ends.
    #[inline]
    pub fn close(&mut self) {
        self.builder.extend_to(self.end);
        self.builder.close();
    }

    /// Ends a collection after its closing bracket.
    pub fn close_at(&mut self, end: usize) {
        self.end = end as u32;
        self.close();
    }

    pub fn alias(&mut self, name: &str, span: Span) -> Result<(), Fault> {
        let Some(&target) = self.anchors.get(name) else {
            return Err(Fault::new(span.start as usize, "this alias names no anchor that stands before it")
                .help("an anchor (`&name`) holds within one document; put text that starts with `*` in quotes"));
        };
        let slot = *self.builder.tree.node(target).slot();
        if !self.builder.expects_key() {
            self.references.aliases.push((self.builder.next_id(), target));
            self.push(ValueKind::Unknown, Style::Plain, Text::Source(span), span);
        } else if matches!(slot.kind, ValueKind::Array | ValueKind::Object) {
            return Err(Fault::new(span.start as usize, "a key must be text, but this alias is a list or a mapping"));
        } else {
            if slot.kind != ValueKind::String {
                self.typed_keys.push(self.builder.next_id());
            }
            let text = slot.text_span();
            self.builder.push(slot.kind, slot.style, text, slot.is_rewritten, span);
            self.end = span.end;
        }
        Ok(())
    }

    #[inline]
    pub fn check_room(&self) -> Result<(), Fault> {
        if self.builder.is_full() { Err(limits::too_many_nodes()) } else { Ok(()) }
    }

    pub fn expects_key(&self) -> bool {
        self.builder.expects_key()
    }

    /// Notes something that only kubectl refuses.
    #[cold]
    pub fn object(&mut self, fault: Fault) {
        self.objection.get_or_insert(fault);
    }

    pub fn finish(mut self) -> Result<Tree, Fault> {
        self.builder.tree.source.text = self.source.into();
        if self.objection.is_some() || !self.typed_keys.is_empty() {
            let is_for_kubectl = !bypasses_kubectl(self.builder.tree.root());
            for key in std::mem::take(&mut self.typed_keys) {
                if is_for_kubectl {
                    self.respell(key)?;
                }
                self.builder.tree.slots[key as usize].kind = ValueKind::String;
            }
            if let Some(fault) = self.objection.filter(|_| is_for_kubectl) {
                return Err(fault);
            }
        }
        if self.references.is_empty() { Ok(self.builder.finish()) } else { expand(self.builder.tree, &self.references) }
    }

    /// Gives a key such as `on` or `0x10` the text that kubectl sends.
    fn respell(&mut self, key: NodeId) -> Result<(), Fault> {
        let tree = &mut self.builder.tree;
        let node = tree.node(key);
        let text = scalar::key_text(node.text()).ok_or_else(|| {
            let (offset, written) = (node.span().start as usize, node.text());
            let what = if node.kind() == ValueKind::Null { "null" } else { "a number beyond 64 bits" };
            Fault::new(offset, format!("a key must be text, but YAML reads {} as {what}", quote(written)))
                .help("put the key in quotes")
        })?;
        let slot = &mut tree.slots[key as usize];
        (slot.text, slot.len, slot.is_rewritten) = (tree.rewritten.len() as u32, text.len() as u32, true);
        tree.rewritten.push_str(&text);
        Ok(())
    }

    #[inline(never)]
    fn typed(&mut self, kind: ValueKind, style: Style, text: Text<'_>, span: Span) {
        if self.builder.expects_key() {
            self.typed_keys.push(self.builder.next_id());
        } else if kind == ValueKind::Number && scalar::float(self.read(text)).is_some_and(|value| !value.is_finite()) {
            let message = "YAML reads this as infinity or not-a-number, which JSON cannot hold";
            self.object(Fault::new(span.start as usize, message).help("put the value in quotes"));
        }
        self.push(kind, style, text, span);
    }

    #[inline(always)]
    fn push(&mut self, kind: ValueKind, style: Style, text: Text<'_>, span: Span) {
        self.end = span.end;
        match text {
            Text::Source(range) => self.builder.push(kind, style, range, false, span),
            Text::Rewritten(text) => self.builder.scalar(kind, style, text, span),
        }
    }

    #[inline]
    fn read<'a>(&self, text: Text<'a>) -> &'a str
    where
        's: 'a,
    {
        match text {
            Text::Source(range) => &self.source[range.start as usize..range.end as usize],
            Text::Rewritten(text) => text,
        }
    }
}

/// A CloudFormation template never meets kubectl, so it is spared kubectl's own ways with YAML.
pub(crate) fn bypasses_kubectl(root: Node<'_>) -> bool {
    root.get("kind").is_none() && root.get("Resources").or_else(|| root.get("AWSTemplateFormatVersion")).is_some()
}

fn starts_with_date(text: &str) -> bool {
    text.split_once('-').is_some_and(|(year, _)| year.len() == 4 && year.bytes().all(|byte| byte.is_ascii_digit()))
}

fn decode_binary(text: &str) -> Option<String> {
    use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
    let lenient = GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);
    let bytes = GeneralPurpose::new(&base64::alphabet::STANDARD, lenient).decode(text.replace(['\r', '\n'], ""));
    Some(String::from_utf8_lossy(&bytes.ok()?).into_owned())
}
