//! Edits that copy nothing unless something changes.

use super::Value;

impl Value {
    /// This list or mapping with each item or value for which `change` gives another. `None` if it gives none.
    pub fn with_children<E>(
        &self,
        mut change: impl FnMut(Option<&Value>, &Value) -> Result<Option<Value>, E>,
    ) -> Result<Option<Self>, E> {
        let mut changed: Option<Self> = None;
        for (place, item) in self.items().iter().enumerate() {
            if let Some(new) = change(None, item)?
                && let Some(items) = changed.get_or_insert_with(|| self.clone()).items_mut()
            {
                items[place] = new;
            }
        }
        for (place, (key, value)) in self.pairs().iter().enumerate() {
            if let Some(new) = change(Some(key), value)?
                && let Some(pairs) = changed.get_or_insert_with(|| self.clone()).pairs_mut()
            {
                pairs[place].1 = new;
            }
        }
        Ok(changed)
    }

    /// This value with each key for which `key` gives another, and likewise each scalar. `None` if there is none.
    pub fn with_scalars(
        &self,
        key: &impl Fn(&Value) -> Option<Value>,
        scalar: &impl Fn(&Value) -> Option<Value>,
    ) -> Option<Self> {
        if !self.is_collection() {
            return scalar(self);
        }
        let Ok(mut changed) =
            self.with_children(|_, child| Ok::<_, std::convert::Infallible>(child.with_scalars(key, scalar)));
        for (place, (own, _)) in self.pairs().iter().enumerate() {
            if let Some(new) = key(own) {
                changed.get_or_insert_with(|| self.clone()).pairs_mut()?[place].0 = new;
            }
        }
        changed
    }
}
