//! Reading a tree as the server would see it.
//!
//! A cursor stands on a field that is present, absent or unknown. Constraints skip the last two, and a value that
//! fails one becomes unknown, so that one mistake gives one finding.

mod constraints;
mod cross_field;
mod quantity;
mod report;
mod scope;
#[cfg(test)]
mod tests;

pub(crate) use cross_field::{NameSet, unique, unique_by};
pub(crate) use scope::Scope;

use crate::document::{Node, ValueKind};
use crate::gate::Gate;

#[derive(Clone, Copy)]
enum State<'a> {
    Present,
    /// Written, but as good as absent: null, a zero value, or a field that this version drops.
    Blank,
    /// Not written. The node is the nearest ancestor that is, and `first` is the field that it lacks.
    Missing {
        first: &'a str,
        last: &'a str,
    },
    Unknown,
}

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    scope: &'a Scope,
    node: Node<'a>,
    state: State<'a>,
}

impl<'a> Cursor<'a> {
    #[inline]
    fn new(scope: &'a Scope, node: Node<'a>) -> Self {
        let state = match node.kind() {
            ValueKind::Unknown => State::Unknown,
            _ if scope.is_unknown(node) => State::Unknown,
            ValueKind::Null => State::Blank,
            _ => State::Present,
        };
        Self { scope, node, state }
    }

    /// A field that the model names.
    #[inline(always)]
    #[cfg_attr(test, track_caller)]
    pub fn field(self, name: &'static str) -> Self {
        #[cfg(test)]
        tests::note_read(self, name);
        self.entry(name)
    }

    /// The value under a key of a map.
    #[inline(always)]
    pub fn entry(self, name: &'a str) -> Self {
        if let Some(child) = self.node().and_then(|node| node.get(name)) {
            return Self::new(self.scope, child);
        }
        let state = match self.state {
            State::Unknown => State::Unknown,
            State::Missing { first, .. } => State::Missing { first, last: name },
            _ if self.scope.is_unknown_field(self.node, name) => State::Unknown,
            _ => State::Missing { first: name, last: name },
        };
        Self { state, ..self }
    }

    /// The items of a list. A null item is absent, and the server reads it as an item with no field set.
    #[inline]
    pub fn items(self) -> impl Iterator<Item = Self> + Clone + use<'a> {
        let present = self.is_present();
        self.node.items().take_while(move |_| present).map(move |item| Self::new(self.scope, item))
    }

    /// The keys and values of a map. A key is always a string.
    #[inline]
    pub fn entries(self) -> impl Iterator<Item = (Self, Self)> + Clone + use<'a> {
        let present = self.is_present();
        let cursors = move |(key, value)| (Self { node: key, ..self }, Self::new(self.scope, value));
        self.node.pairs().take_while(move |_| present).map(cursors)
    }

    /// The fields of a struct that are set. One pass over these is quicker than a look-up of each that might be.
    #[inline]
    pub fn set_fields(self) -> impl Iterator<Item = (&'a str, Self)> + Clone + use<'a> {
        self.entries().filter(|(_, value)| value.is_present()).map(|(key, value)| (key.node.text(), value))
    }

    /// Whether a map has this key, be its value null or unknown.
    pub fn has_key(self, key: &str) -> bool {
        self.node().is_some_and(|map| map.get(key).is_some())
    }

    /// The number of items or entries; 0 when absent or unknown.
    #[inline]
    pub fn len(self) -> usize {
        self.node().map_or(0, Node::len)
    }

    /// Absent if this is `""`, 0, `false` or `[]`, which the server cannot tell from absent in most fields.
    #[inline]
    pub fn nonzero(self) -> Self {
        self.only_if(!self.node().is_some_and(|node| match node.kind() {
            ValueKind::String => node.text().is_empty(),
            ValueKind::Integer => node.as_i64() == Some(0),
            ValueKind::Boolean => node.as_bool() == Some(false),
            ValueKind::Array => node.len() == 0,
            _ => false,
        }))
    }

    /// Absent if this is a map or list with nothing in it.
    pub fn nonempty(self) -> Self {
        self.only_if(self.len() > 0)
    }

    /// Absent while `gate` is off, because the server then drops the field or does not look at it.
    #[inline]
    pub fn behind(self, gate: Gate) -> Self {
        self.only_if(self.has(gate))
    }

    /// Absent unless `condition` holds.
    #[inline]
    pub fn only_if(self, condition: bool) -> Self {
        if condition || !self.is_present() { self } else { Self { state: State::Blank, ..self } }
    }

    /// Whether `gate` is on in the server.
    #[inline]
    pub fn has(self, gate: Gate) -> bool {
        self.scope.features().has(gate)
    }

    pub fn scope(self) -> &'a Scope {
        self.scope
    }

    /// Set, to a value that we know.
    #[inline]
    pub fn is_present(self) -> bool {
        matches!(self.state, State::Present)
    }

    /// Certainly not set. An unknown value is neither present nor absent.
    #[inline]
    pub fn is_absent(self) -> bool {
        matches!(self.state, State::Blank | State::Missing { .. })
    }

    #[inline]
    pub fn is_unknown(self) -> bool {
        matches!(self.state, State::Unknown)
    }

    /// Runs the check of an optional struct, if it is there.
    #[inline]
    pub fn if_present(self, check: impl FnOnce(Self)) {
        if self.is_present() {
            check(self);
        }
    }

    #[inline]
    pub fn node(self) -> Option<Node<'a>> {
        self.is_present().then_some(self.node)
    }

    #[inline(always)]
    pub fn str(self) -> Option<&'a str> {
        let node = self.node()?;
        node.as_str().or_else(|| node.is_key().then(|| node.text()))
    }

    #[inline]
    pub fn int(self) -> Option<i64> {
        self.node()?.as_i64()
    }

    pub fn bool(self) -> Option<bool> {
        self.node()?.as_bool()
    }

    /// The string, or the server's default for an absent one; `None` only when unknown.
    #[inline]
    pub fn str_or(self, default: &'a str) -> Option<&'a str> {
        if self.is_absent() { Some(default) } else { self.str() }
    }

    /// The integer, or the server's default for an absent one; `None` only when unknown.
    pub fn int_or(self, default: i64) -> Option<i64> {
        if self.is_absent() { Some(default) } else { self.int() }
    }

    /// The boolean, or the server's default for an absent one; `None` only when unknown.
    pub fn bool_or(self, default: bool) -> Option<bool> {
        if self.is_absent() { Some(default) } else { self.bool() }
    }

    #[inline]
    pub fn is(self, text: &str) -> bool {
        self.str() == Some(text)
    }

    pub fn is_true(self) -> bool {
        self.bool() == Some(true)
    }
}
