//! Built-in checks across the objects of a run.
