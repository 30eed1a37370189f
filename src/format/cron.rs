//! A string format.
