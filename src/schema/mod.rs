//! The `Schema` trait, its implementations, and the structural walker.
