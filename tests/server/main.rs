//! Tests against a real kube-apiserver on loopback. Run them with `cargo test --test server -- --ignored`.

#![allow(clippy::unwrap_used, reason = "a failed step fails the test")]

mod apiserver;
mod cluster;
#[path = "../cli/examples.rs"]
mod examples;
#[allow(dead_code, reason = "shared with the tests of the command, which use all of it")]
#[path = "../cli/harness.rs"]
mod harness;
mod policies;
#[allow(dead_code, reason = "shared with the tests of the command, which use all of it")]
#[path = "../cli/samples.rs"]
mod samples;
mod verdicts;
