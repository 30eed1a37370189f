//! Values that are filled in later: placeholders and ciphertexts.

mod files;
mod filling;
mod oddities;
mod placeholder;

pub(crate) use files::Values;
pub(crate) use filling::Filling;
pub(crate) use oddities::oddities;

pub(crate) fn rules() -> impl Iterator<Item = &'static crate::finding::Rule> {
    oddities::RULES.iter().copied()
}

#[cfg(test)]
mod tests;
