//! The command, run as its users run it.

#![allow(clippy::unwrap_used, reason = "a failed step fails the test")]

mod acknowledgements;
mod admission;
mod basics;
mod catalogue;
#[cfg(feature = "cloudformation")]
mod cloudformation;
mod configuration;
mod custom_resources;
mod examples;
mod folders;
mod harness;
mod input;
mod kustomize;
mod manual;
mod promises;
mod reports;
mod repositories;
mod rules;
mod samples;
mod snapshot;
mod values;
