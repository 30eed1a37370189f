//! The intrinsic functions, and how a template spells them.

use crate::document::{FieldPath, Node, Step, Style, ValueKind};
use crate::finding::{Finding, Rule};
use crate::wording::quote;

const LOOP_PREFIX: &str = "Fn::ForEach::";

macro_rules! functions {
    ($($variant:ident $name:literal,)+) => {
        /// One of CloudFormation's intrinsic functions.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Function {
            $(#[doc = concat!("`", $name, "`")] $variant,)+
        }

        impl Function {
            pub(super) const ALL: &[Self] = &[$(Self::$variant),+];

            /// The long form's key, such as `Fn::GetAtt`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }

            pub(super) fn from_key(key: &str) -> Option<Self> {
                match key {
                    $($name => Some(Self::$variant),)+
                    _ => key.starts_with(LOOP_PREFIX).then_some(Self::ForEach),
                }
            }
        }
    };
}

functions! {
    Ref "Ref",
    GetAtt "Fn::GetAtt",
    ImportValue "Fn::ImportValue",
    GetStackOutput "Fn::GetStackOutput",
    Base64 "Fn::Base64",
    Cidr "Fn::Cidr",
    FindInMap "Fn::FindInMap",
    GetAZs "Fn::GetAZs",
    Join "Fn::Join",
    Select "Fn::Select",
    Split "Fn::Split",
    Sub "Fn::Sub",
    If "Fn::If",
    And "Fn::And",
    Or "Fn::Or",
    Not "Fn::Not",
    Equals "Fn::Equals",
    Condition "Condition",
    ForEach "Fn::ForEach",
    Length "Fn::Length",
    ToJsonString "Fn::ToJsonString",
    Transform "Fn::Transform",
}

impl Function {
    /// The short form's tag without its `!`.
    pub(super) fn short_name(self) -> &'static str {
        self.name().trim_start_matches("Fn::")
    }

    pub(super) fn from_tag(tag: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|function| function.short_name() == tag.trim_start_matches('!'))
    }
}

pub(super) fn is_loop(key: &str) -> bool {
    Function::from_key(key) == Some(Function::ForEach)
}

/// A node read as a function call, in either form.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    /// The tag or key.
    pub spelling: &'a str,
    /// `None` if no function is spelt so.
    pub function: Option<Function>,
    pub argument: Term<'a>,
}

/// A node to evaluate. In the short form the call and its argument are one node, first with its tag and then without.
#[derive(Clone, Copy)]
pub(super) struct Term<'a> {
    pub node: Node<'a>,
    tag: Option<&'a str>,
}

impl<'a> From<Node<'a>> for Term<'a> {
    fn from(node: Node<'a>) -> Self {
        Self { node, tag: node.tag().filter(|tag| tag.len() > 1 && tag.starts_with('!') && !tag.starts_with("!!")) }
    }
}

impl<'a> Term<'a> {
    /// `Condition` is a function only in the `Conditions` section, and is a common key elsewhere.
    pub fn call(self) -> Option<Call<'a>> {
        self.condition_call().filter(|call| call.spelling != "Condition")
    }

    pub fn condition_call(self) -> Option<Call<'a>> {
        if let Some(tag) = self.tag {
            return Some(Call {
                spelling: tag,
                function: Function::from_tag(tag),
                argument: Self { tag: None, ..self },
            });
        }
        let (key, argument) = self.node.entries().next().filter(|_| self.node.len() == 1)?;
        let function = Function::from_key(key);
        let is_call = function.map_or(key.starts_with("Fn::"), |function| function != Function::ForEach);
        is_call.then(|| Call { spelling: key, function, argument: argument.into() })
    }

    /// The items of a list that is written out.
    pub fn list(self) -> Option<Vec<Node<'a>>> {
        (self.tag.is_none() && self.node.kind() == ValueKind::Array).then(|| self.node.items().collect())
    }

    /// The name that a `Ref` is given.
    pub fn referenced_name(self) -> Option<&'a str> {
        self.call().filter(|call| call.function == Some(Function::Ref))?.argument.text()
    }

    /// The text of a scalar that is written out.
    pub fn text(self) -> Option<&'a str> {
        let is_literal = self.tag.is_none() && !self.node.is_collection() && self.node.kind() != ValueKind::Null;
        is_literal.then(|| self.node.text())
    }
}

/// The path of the field that `node` gives a value to. It is the same for both forms, since it has no step into a call.
pub(super) fn field_path(node: Node<'_>) -> FieldPath {
    let mut lineage: Vec<_> = node.lineage().collect();
    lineage.reverse();
    let mut steps = Vec::new();
    let mut is_in_argument_list = false;
    for (parent, child) in lineage.iter().zip(lineage.iter().skip(1)) {
        match Term::from(*parent).call() {
            _ if is_in_argument_list => is_in_argument_list = false,
            Some(call) if call.function == Some(Function::If) => is_in_argument_list = call.spelling == "Fn::If",
            Some(_) => break,
            None => {
                steps.extend(child.key().map(|key| Step::Key(key_text(key).into())).or(child.index().map(Step::Index)))
            }
        }
    }
    FieldPath::from_steps(steps)
}

/// That field as a message names it.
pub(super) fn field_name(node: Node<'_>) -> String {
    match field_path(node).steps() {
        [.., Step::Key(key)] => quote(key),
        [.., Step::Key(key), Step::Index(index)] => quote(&format!("{key}[{index}]")),
        _ => "the item".to_owned(),
    }
}

/// A finding at a node of the template as it is written.
#[cold]
pub(super) fn placed(rule: &'static Rule, node: Node<'_>, message: impl Into<String>) -> Finding {
    Finding { path: field_path(node), ..Finding::new(rule, message).at(node) }
}

/// A key as it is written. The tree holds what kubectl would send, which for a bare `N` is `false`.
pub(super) fn key_text(key: Node<'_>) -> &str {
    let written = key.source();
    let is_bare = key.style() == Style::Plain
        && written.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._+-".contains(&byte));
    if is_bare && !written.is_empty() { written } else { key.text() }
}

/// The value under a key that the user chose.
pub(super) fn entry<'a>(mapping: Node<'a>, name: &str) -> Option<Node<'a>> {
    mapping.pairs().find(|(key, _)| key_text(*key) == name).map(|(_, value)| value)
}
