//! A built-in rule, declared once beside its check.

use super::Severity;

/// What `explain`, SARIF and the generated docs say about a built-in rule.
#[derive(Debug)]
pub struct Rule {
    pub(crate) id: &'static str,
    pub(crate) severity: Severity,
    /// The rule-set version that introduced the rule.
    pub(crate) ruleset: u32,
    pub(crate) doc_comment: &'static str,
    /// Input that breaks the rule. A first line `# validate FLAGS` gives the flags that it needs.
    pub(crate) example: &'static str,
}

impl Rule {
    /// The id that its findings have, such as `unknown-field`.
    pub fn id(&self) -> &'static str {
        self.id
    }

    /// That of its findings, unless the configuration changes it.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The rule-set version that introduced it.
    pub fn ruleset(&self) -> u32 {
        self.ruleset
    }

    /// Input that breaks it.
    pub fn example(&self) -> &'static str {
        self.example
    }

    /// The docs as one paragraph.
    pub fn docs(&self) -> String {
        self.doc_comment.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The first sentence of the docs.
    pub fn summary(&self) -> String {
        let docs = self.docs();
        docs.split_inclusive(". ").next().unwrap_or_default().trim_end().to_owned()
    }
}

/// Declares a file's rules, and `RULES`, which lists them for the catalogue.
///
/// ```text
/// rules! {
///     /// A port is a number from 1 to 65535.
///     PORT_RANGE = Error("port-range", 1, "apiVersion: v1\nkind: Service\n…");
/// }
/// ```
macro_rules! rules {
    ($($(#[doc = $doc:literal])+ $name:ident = $severity:ident($id:literal, $ruleset:literal, $example:expr $(,)?);)+) => {
        $(
            $(#[doc = $doc])+
            pub(crate) static $name: $crate::finding::Rule = $crate::finding::Rule {
                id: $id,
                severity: $crate::finding::Severity::$severity,
                ruleset: $ruleset,
                doc_comment: concat!($($doc, "\n"),+),
                example: $example,
            };
        )+
        pub(crate) static RULES: &[&$crate::finding::Rule] = &[$(&$name),+];
    };
}
pub(crate) use rules;
