//! Where the server believes that a value lies in the object.
//!
//! It keeps the way there as a list of steps, and a longer way is written into the spare room of the list that it
//! extends. So in `self.a.all(x, x.b.all(y, y == x.c))` the step `c` replaces `b`, and the inner loop is priced by the
//! size of `x.c`. Rules of that shape are common, and the verdict on them can go either way.

use super::sizes::Part;

#[derive(Clone, Copy)]
pub(super) enum Hop<'e> {
    Field(&'e str),
    Element,
    Key,
}

/// The first steps of one of the lists. A computed value has none.
#[derive(Clone, Copy, Default)]
pub(super) struct Trail {
    list: usize,
    len: usize,
}

#[derive(Default)]
pub(super) struct Trails<'e>(Vec<Vec<Hop<'e>>>);

impl<'e> Trails<'e> {
    pub fn extend(&mut self, trail: Trail, hop: Hop<'e>) -> Trail {
        // A list doubles its room whenever it is full.
        let has_room = trail.len > 0 && !trail.len.is_power_of_two();
        match self.0.get_mut(trail.list).filter(|_| has_room) {
            Some(list) => {
                list.resize(list.len().max(trail.len + 1), hop);
                list[trail.len] = hop;
                Trail { len: trail.len + 1, ..trail }
            }
            None => {
                self.0.push([self.hops(trail), &[hop]].concat());
                Trail { list: self.0.len() - 1, len: trail.len + 1 }
            }
        }
    }

    /// The first step is taken for `self`, whatever it is: `oldSelf`, the name of a type, or a computed list's item.
    pub fn end<'m>(&self, trail: Trail, root: Part<'m>) -> Option<Part<'m>> {
        self.hops(trail).get(1..)?.iter().try_fold(root, |part, hop| match hop {
            Hop::Field(identifier) => part.field(identifier),
            Hop::Element => part.element(),
            Hop::Key => part.key(),
        })
    }

    fn hops(&self, trail: Trail) -> &[Hop<'e>] {
        self.0.get(trail.list).and_then(|list| list.get(..trail.len)).unwrap_or_default()
    }
}
