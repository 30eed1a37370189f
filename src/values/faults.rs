//! What goes wrong when Flux substitutes.

use super::placeholder::Fault;
use super::{Filling, Unset, oddities};
use crate::document::Origin;
use crate::finding::{Finding, Severity, rules};
use crate::wording::{did_you_mean, quote};

/// A Kustomization that substitutes in the file `apps/site.yaml`, which has this `data`.
macro_rules! example {
    ($data:literal) => {
        concat!(
            "//- apps.yaml\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n",
            "metadata: {name: apps, namespace: flux-system}\nspec:\n  interval: 10m\n  prune: true\n  path: ./apps\n",
            "  sourceRef: {kind: GitRepository, name: flux-system}\n  postBuild:\n    substitute: {STAGE: prod}\n",
            "//- apps/site.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: site, namespace: shop}\ndata:\n  ",
            $data,
            "\n",
        )
    };
}

rules! {
    /// A Flux Kustomization that substitutes reads each `${` as the start of a placeholder, also in a script or a
    /// dashboard, and its build fails if it cannot parse one. Write `$${` to keep the text.
    PLACEHOLDER_SYNTAX = Error("placeholder-syntax", 2, example!("script: echo ${items[@]}"));
    /// A placeholder without a default names a variable that `postBuild` sets. Since kustomize-controller 1.9 the build
    /// fails otherwise. Where the repository installs an earlier one, the value is empty and this is a warning.
    UNSET_VARIABLE = Error("unset-variable", 2, example!("stage: ${STAEG}"));
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Mishap {
    InPlaceholder(Fault),
    BrokenByValue,
    PastLimit,
}

impl Mishap {
    /// `at` is the scalar that holds the placeholder.
    pub fn finding(self, at: &Origin, filling: &Filling) -> Option<Finding> {
        Some(match self {
            Self::BrokenByValue => oddities::broken_by_value().at_origin(at),
            Self::PastLimit => oddities::past_limit().at_origin(at),
            Self::InPlaceholder(Fault::Unparsable(written)) => {
                filling.post_build?;
                Finding::new(&PLACEHOLDER_SYNTAX, format!("Flux cannot parse {} as a placeholder", quote(&written)))
                    .with_help(KEEP_AS_TEXT)
                    .at_origin(&place_of(&written, at))
            }
            Self::InPlaceholder(Fault::Unset { name, written }) => {
                unset(&name, filling).at_origin(&place_of(&written, at))
            }
        })
    }
}

const KEEP_AS_TEXT: &str = "to keep it as text, write `$${`, or annotate the object with \
                            `kustomize.toolkit.fluxcd.io/substitute: disabled`";

fn unset(name: &str, filling: &Filling) -> Finding {
    let (severity, outcome) = match filling.unset() {
        Unset::Empty => (Severity::Warning, "so Flux leaves it empty, and fails from kustomize-controller 1.9 on"),
        _ => (Severity::Error, "and it has no default"),
    };
    let finding = Finding::new(&UNSET_VARIABLE, format!("`postBuild` does not set {}, {outcome}", quote(name)));
    let help = did_you_mean(name, filling.values.names()).unwrap_or_else(|| format!("set it; or, {KEEP_AS_TEXT}"));
    Finding { severity, ..finding.with_help(help) }
}

/// Where `part` stands in a scalar, which may be a script of many lines.
fn place_of(part: &str, scalar: &Origin) -> Origin {
    let written = scalar.written();
    let found = written.match_indices(part).find(|&(at, _)| !written[..at].ends_with('$'));
    found.map_or(scalar.clone(), |(at, _)| {
        let start = scalar.bytes().start + at;
        Origin::new(scalar.source(), start..start + part.len())
    })
}
