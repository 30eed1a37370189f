//! Which selectors of the input select a pod.

use foldhash::HashMap;

use super::facts::Digest;
use crate::budget::Budget;

/// Each distinct selector is filed under the label that it shares with the fewest others, so a pod meets only
/// selectors that are likely to select it. Pods with the same labels share one answer.
pub(super) struct SelectorIndex<'a> {
    by_label: HashMap<Digest, Vec<(Digest, &'a [Digest])>>,
    answers: HashMap<&'a [Digest], Box<[Digest]>>,
}

impl<'a> SelectorIndex<'a> {
    /// `selectors` maps each one's target to its labels.
    pub fn new(selectors: HashMap<Digest, &'a [Digest]>) -> Self {
        let mut uses = HashMap::<Digest, usize>::default();
        selectors.values().copied().flatten().for_each(|&label| *uses.entry(label).or_default() += 1);
        let mut by_label = HashMap::<_, Vec<_>>::default();
        for (target, labels) in selectors {
            if let Some(&rarest) = labels.iter().min_by_key(|&label| uses.get(label)) {
                by_label.entry(rarest).or_default().push((target, labels));
            }
        }
        Self { by_label, answers: HashMap::default() }
    }

    /// The targets of the selectors that select a pod with these sorted labels.
    pub fn selecting(&mut self, labels: &'a [Digest], budget: &Budget) -> &[Digest] {
        let mut candidates = labels.iter().filter_map(|label| self.by_label.get(label)).flatten().peekable();
        if candidates.peek().is_none() {
            return &[];
        }
        self.answers.entry(labels).or_insert_with(|| {
            let selects = |selector: &[Digest]| {
                selector.iter().inspect(|_| _ = budget.spend(1)).all(|label| labels.binary_search(label).is_ok())
            };
            candidates.filter(|(_, selector)| selects(selector)).map(|(target, _)| *target).collect()
        })
    }
}
