//! The command, run as its users run it.

#![allow(clippy::unwrap_used, reason = "a failed step fails the test")]

mod acknowledgements;
mod admission;
mod against;
mod basics;
mod catalogue;
#[cfg(feature = "cloudformation")]
mod cdk;
#[cfg(all(unix, feature = "cloudformation"))]
mod change_sets;
#[cfg(feature = "cloudformation")]
mod cloudformation;
mod configuration;
mod conformance;
mod custom_resources;
mod deployed_policies;
#[cfg(unix)]
mod editor;
mod examples;
mod fix_properties;
mod fixes;
mod flux;
mod folders;
mod harness;
mod input;
mod kustomize;
#[cfg(unix)]
mod lsp;
mod manual;
mod namespaces;
mod outside;
mod promises;
mod pull;
mod reports;
mod repositories;
mod rules;
mod samples;
mod secrets;
mod silent_passes;
mod snapshot;
mod targets;
mod updates;
mod values;
mod web;
mod workspace;
