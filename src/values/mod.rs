//! Values that are filled in later: placeholders and ciphertexts.

mod faults;
mod files;
mod filler;
mod filling;
mod oddities;
mod operators;
mod placeholder;
mod quoting;

pub(crate) use faults::RULES as POST_BUILD_RULES;
pub(crate) use files::{Values, from_base64};
pub(crate) use filling::Filling;
pub(crate) use oddities::oddities;
pub(crate) use placeholder::Unset;

pub(crate) fn rules() -> impl Iterator<Item = &'static crate::finding::Rule> {
    oddities::RULES.iter().copied()
}

#[cfg(test)]
mod tests;
