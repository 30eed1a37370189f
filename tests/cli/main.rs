//! The command, run as its users run it.

#![allow(clippy::unwrap_used, reason = "a failed step fails the test")]

mod harness;
