//! Finding, among a release's values, the one that a piece of the output came from.

use foldhash::HashMap;

use crate::deploy::helm::chart::{Author, LoadedChart};
use crate::document::{Value, ValueKind};

/// Of the entries with one text, only so many around the last hit are weighed.
const NEAREST: usize = 48;
/// The entries that are searched for a part of a text.
const MOST_SEARCHED: usize = 2000;

pub(super) struct Entry<'a> {
    pub parent: Option<usize>,
    /// An item of a list has none.
    pub key: Option<&'a Value>,
    pub value: &'a Value,
    pub author: Author,
}

/// An entry, and its key or its value: whichever has the text that was sought.
#[derive(Clone, Copy)]
pub(super) struct Hit<'a> {
    pub entry: usize,
    pub node: &'a Value,
}

/// What is known of a scalar or key of the output.
pub(super) struct Sought<'s> {
    pub text: &'s str,
    /// The keys that lead to it.
    pub trail: &'s [&'s str],
    /// Whether the actions that printed it depend on a name.
    pub mentions: &'s dyn Fn(&str) -> bool,
    /// The first entry that the output before it has not used up.
    pub near: usize,
}

#[derive(Default)]
pub(super) struct ValueIndex<'a> {
    pub entries: Vec<Entry<'a>>,
    by_text: HashMap<&'a str, Vec<Hit<'a>>>,
    by_key_and_text: HashMap<(&'a str, &'a str), Vec<Hit<'a>>>,
}

impl<'a> ValueIndex<'a> {
    pub fn of(values: &'a Value, chart: &LoadedChart) -> Self {
        let mut index = Self::default();
        index.add(Entry { parent: None, key: None, value: values, author: chart.author_of(values.origin()) }, chart);
        index
    }

    fn add(&mut self, added: Entry<'a>, chart: &LoadedChart) {
        let (entry, key, value) = (self.entries.len(), added.key, added.value);
        self.entries.push(added);
        let scalar = Some(value).filter(|value| !value.is_collection() && value.kind() != ValueKind::Null);
        for node in key.into_iter().chain(scalar) {
            self.by_text.entry(node.text().trim()).or_default().push(Hit { entry, node });
        }
        if let Some((key, node)) = key.zip(scalar) {
            self.by_key_and_text.entry((key.text(), node.text().trim())).or_default().push(Hit { entry, node });
        }
        let items = value.items().iter().map(|item| (None, item));
        for (key, value) in items.chain(value.pairs().iter().map(|(key, value)| (Some(key), value))) {
            self.add(Entry { parent: Some(entry), key, value, author: chart.author_of(value.origin()) }, chart);
        }
    }

    /// The likeliest entry with the very text. Something in the template or the path must point to it.
    pub fn find(&self, sought: &Sought<'_>) -> Option<Hit<'a>> {
        let text = sought.text.trim();
        let with_key = sought.trail.last().and_then(|&key| self.by_key_and_text.get(&(key, text)));
        let candidates = with_key.into_iter().chain(self.by_text.get(text)).flat_map(|hits| {
            let first = hits.partition_point(|hit| hit.entry < sought.near).saturating_sub(NEAREST / 2);
            hits[first..].iter().take(NEAREST)
        });
        let ranked = candidates.filter_map(|hit| {
            let is_given = self.entries[hit.entry].author == Author::Release;
            // Output follows the order of a list, so what comes after the last hit is nearer than what comes before.
            let distance = hit.entry.wrapping_sub(sought.near);
            Some(((self.evidence(hit.entry, sought)?, is_given, std::cmp::Reverse(distance)), *hit))
        });
        ranked.max_by_key(|(rank, _)| *rank).map(|(_, hit)| hit)
    }

    /// The longest key or scalar of the release's own values that the text contains.
    pub fn find_part(&self, text: &str) -> Option<Hit<'a>> {
        let given = self.entries.iter().enumerate().filter(|(_, entry)| entry.author == Author::Release);
        let nodes = given.take(MOST_SEARCHED).flat_map(|(entry, Entry { key, value, .. })| {
            key.iter().chain([value]).map(move |&node| Hit { entry, node })
        });
        let parts = nodes.filter(|hit| hit.node.text().len() > 2 && text.contains(hit.node.text()));
        parts.max_by_key(|hit| hit.node.text().len())
    }

    fn evidence(&self, entry: usize, sought: &Sought<'_>) -> Option<isize> {
        let lineage = std::iter::successors(self.entries.get(entry), |entry| self.entries.get(entry.parent?));
        let keys: Vec<_> = lineage.filter_map(|entry| Some(entry.key?.text())).collect();
        let shared = keys.iter().zip(sought.trail.iter().rev()).take_while(|(own, other)| own == other).count();
        let mentioned = keys[shared..].iter().filter(|key| (sought.mentions)(key)).count();
        let is_named = (sought.mentions)(keys.first()?);
        // A missing value is printed as one of these too.
        let is_telling = !matches!(sought.text, "" | "0") || shared > 0;
        let is_pointed_to = is_named || shared > 1 || shared == keys.len() || (mentioned > 0 && is_telling);
        let unexplained = keys.len() - shared - mentioned;
        is_pointed_to.then(|| 2 * (shared + mentioned + usize::from(is_named)) as isize - 3 * unexplained as isize)
    }
}
