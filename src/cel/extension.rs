//! Functions and syntax that only some expressions have.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Extension {
    /// `cel.bind`.
    Bind,
    /// `Object{…}`, `JSONPatch{…}` and `jsonpatch.escapeKey`.
    Patches,
    /// Semantic versions, before every expression had them.
    Semver,
}
