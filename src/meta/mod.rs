//! Object metadata, labels and selectors, which built-in and custom kinds share.
