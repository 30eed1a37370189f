//! The marks of `{…}` and `[…]`, closed or not.

use super::outline::{MOST_DEPTH, Mark, end_of_line, scalar_at};

struct Collection {
    owner: Option<usize>,
    is_list: bool,
    /// The key or item that is being read.
    current: Option<usize>,
    /// That has its value.
    is_done: bool,
}

/// Reads the collection at `at`, which is the value of `owner`. Returns where it ends.
pub(super) fn scan(text: &str, mut at: usize, owner: Option<usize>, marks: &mut Vec<Mark>) -> usize {
    let (mut open, mut last) = (Vec::<Collection>::new(), at);
    while let Some(c) = text[at..].chars().next() {
        let mut next = at + c.len_utf8();
        match (c, open.last_mut()) {
            _ if c.is_whitespace() => {
                at = next;
                continue;
            }
            ('#', _) => next = end_of_line(text, at),
            ('{' | '[', within) => {
                let owner = within.map_or(owner, |within| Some(within.entry(marks, true)));
                open.push(Collection { owner, is_list: c == '[', current: None, is_done: false });
            }
            ('}' | ']', _) => _ = open.pop(),
            (',', Some(within)) => within.current = None,
            (':', Some(within)) => within.current.into_iter().for_each(|mark| marks[mark].has_colon = true),
            (_, within) => {
                let word = scalar_at(text, at, ",[]{}");
                next = next.max(word.end);
                within.into_iter().for_each(|within| within.add(word.clone(), marks));
            }
        }
        (last, at) = (at, next);
        if open.is_empty() || open.len() > MOST_DEPTH {
            break;
        }
    }
    last
}

impl Collection {
    fn entry(&mut self, marks: &mut Vec<Mark>, for_value: bool) -> usize {
        self.is_done = for_value;
        *self.current.get_or_insert_with(|| {
            marks.push(Mark { parent: self.owner, ..Mark::default() });
            marks.len() - 1
        })
    }

    fn add(&mut self, word: std::ops::Range<usize>, marks: &mut Vec<Mark>) {
        // A comma is often typed last.
        self.current.take_if(|mark| self.is_done || !marks[*mark].has_colon);
        let is_key = self.current.is_none() && !self.is_list;
        let mark = self.entry(marks, !is_key);
        *(if is_key { &mut marks[mark].key } else { &mut marks[mark].value }) = Some(word);
    }
}
