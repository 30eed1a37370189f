//! Finding what a repository deploys, and rendering it with each node's origin kept.

mod amendment;
mod argo;
mod context;
mod discovery;
mod flux;
pub(crate) mod helm;
mod inventory;
pub(crate) mod kustomize;
mod object;
pub(crate) mod pruning;
pub(crate) mod pulled;
mod sources;
mod target;

pub(crate) use context::Settings;
pub(crate) use discovery::{Deployer, is_target_file, may_declare_targets};
pub use target::Unchecked;
pub(crate) use target::{ApplyMode, ClusterName, Rendering, Target, Tool};

pub(crate) fn rules() -> impl Iterator<Item = &'static crate::finding::Rule> {
    let own = [sources::RULES, kustomize::RULES, helm::RULES, pruning::RULES];
    own.into_iter().chain(discovery::RULES).chain(flux::RULES).chain(argo::RULES).flatten().copied()
}
