//! The core group, `v1`.

pub(super) mod claim;
