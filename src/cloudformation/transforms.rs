//! The `Transform` section: which of AWS's transforms a template uses, and whether a macro may rewrite it.

use super::function::{Term, placed};
use super::rules::UNKNOWN_TRANSFORM;
use crate::document::{Node, ValueKind};
use crate::finding::Finding;
use crate::wording::{self, quote};

const SERVERLESS: &str = "AWS::Serverless-2016-10-31";
const LANGUAGE_EXTENSIONS: &str = "AWS::LanguageExtensions";
/// These only add resources of their own.
const HARMLESS: [&str; 3] =
    ["AWS::CodeDeployBlueGreen", "AWS::SecretsManager-2020-07-23", "AWS::SecretsManager-2024-09-16"];
const REWRITING: [&str; 2] = ["AWS::Include", "AWS::ServiceCatalog"];

#[derive(Default)]
pub(super) struct Transforms<'a> {
    pub sam: bool,
    pub language_extensions: bool,
    /// One that may rewrite any part of the template.
    pub unknown_macro: Option<Node<'a>>,
}

impl<'a> Transforms<'a> {
    pub fn read(root: Node<'a>, findings: &mut Vec<Finding>) -> Self {
        let mut transforms = Self::default();
        let listed = root.get("Transform").into_iter().flat_map(|node| Term::from(node).list().unwrap_or(vec![node]));
        // The schema of templates objects to whatever is no name.
        let names = listed.map(|node| node.get("Name").unwrap_or(node)).filter(|node| node.kind() == ValueKind::String);
        for node in names {
            let meant = misspelt(node.text());
            findings.extend(meant.map(|meant| {
                placed(&UNKNOWN_TRANSFORM, node, format!("there is no transform {}", quote(node.text())))
                    .with_help(format!("did you mean {}?", quote(meant)))
            }));
            match meant.unwrap_or(node.text()) {
                SERVERLESS => transforms.sam = true,
                LANGUAGE_EXTENSIONS => transforms.language_extensions = true,
                name if name.is_empty() || HARMLESS.contains(&name) => {}
                _ => transforms.unknown_macro = transforms.unknown_macro.or(Some(node)),
            }
        }
        transforms.unknown_macro =
            transforms.unknown_macro.or(root.get("Fn::Transform")).or_else(|| rain_directive(root));
        transforms
    }
}

/// The transform of AWS that `name` nearly is. With a wrong date or none, it is still that transform.
fn misspelt(name: &str) -> Option<&'static str> {
    let known = || [SERVERLESS, LANGUAGE_EXTENSIONS].into_iter().chain(HARMLESS).chain(REWRITING);
    let undated = |name: &str| name.split('-').next().unwrap_or_default().trim().to_owned();
    // Someone's own build of a transform has a suffix, as in `…-2016-10-31-test`.
    if known().any(|known| {
        name.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with('-') && known.contains('-'))
    }) {
        return None;
    }
    wording::closest(name, known()).or_else(|| known().rfind(|it| wording::is_within(2, &undated(name), &undated(it))))
}

/// `rain pkg` rewrites a template that has its directives, as a macro would.
fn rain_directive(root: Node<'_>) -> Option<Node<'_>> {
    let is_directive = |node: &Node<'_>| {
        node.tag().is_some_and(|tag| tag.starts_with("!Rain::")) || (node.text().starts_with("Rain::") && node.is_key())
    };
    root.source().contains("Rain::").then(|| root.descendants().find(is_directive))?
}
