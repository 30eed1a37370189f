//! The `validate` command.

fn main() {}
