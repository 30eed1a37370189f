//! What evaluating part of a template yields.

use std::borrow::Cow;

use super::function::{Term, key_text};
use crate::document::{Node, ValueKind};
use crate::wording::quote;

/// Stands in a partly known text for a piece that is not static and has no name.
pub(super) const HOLE: &str = "${}";

#[derive(Clone, Debug)]
pub(super) struct Evaluated<'a> {
    /// Where findings about it point.
    pub at: Node<'a>,
    pub data: Data<'a>,
    /// Made from a `NoEcho` parameter or a secret, so no message may show it.
    pub is_secret: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Data<'a> {
    /// `AWS::NoValue`
    Absent,
    Scalar(ValueKind, Cow<'a, str>),
    List(Vec<Evaluated<'a>>),
    Map(Vec<EvaluatedField<'a>>),
    Unknown(Unknown),
}

#[derive(Clone, Debug)]
pub(super) struct EvaluatedField<'a> {
    pub name: Cow<'a, str>,
    pub key: Node<'a>,
    pub value: Evaluated<'a>,
}

/// What is known of a value that only a deployment decides.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Unknown {
    Any,
    List,
    Scalar,
    /// The scalar of the parameter or pseudo parameter of this name.
    Input(String),
    /// The scalar that `Ref` yields for `Resource`, or `Fn::GetAtt` for `Resource.Attribute`.
    Resource(String),
    /// A text with some pieces that are not static, each as [`Unknown::spelling`] has it.
    Partial(String),
}

impl Unknown {
    /// This as `Fn::Sub` would have it. Empty if it may be no value at all.
    pub fn spelling(&self) -> Cow<'_, str> {
        match self {
            Self::Any => "".into(),
            Self::List | Self::Scalar => HOLE.into(),
            Self::Input(name) | Self::Resource(name) => format!("${{{name}}}").into(),
            Self::Partial(text) => text.into(),
        }
    }
}

/// The name in the `${…}` that `spelling` starts with, and the text after it.
pub(super) fn leading_name(spelling: &str) -> Option<(&str, &str)> {
    spelling.strip_prefix("${")?.split_once('}')
}

impl<'a> Data<'a> {
    pub const ANY: Self = Self::Unknown(Unknown::Any);

    pub fn string(text: impl Into<Cow<'a, str>>) -> Self {
        Self::Scalar(ValueKind::String, text.into())
    }

    /// A scalar as CloudFormation reads it, to which a bare `y` or `n` is text.
    pub fn of_scalar(node: Node<'a>) -> Self {
        match node.as_bool() {
            Some(_) if node.text().len() == 1 => Self::string(node.text()),
            Some(truth) => Self::Scalar(ValueKind::Boolean, if truth { "true" } else { "false" }.into()),
            None if node.kind() == ValueKind::Unknown => Self::ANY,
            None => Self::Scalar(node.kind(), node.text().into()),
        }
    }

    pub fn at(self, at: Node<'a>) -> Evaluated<'a> {
        Evaluated { at, data: self, is_secret: false }
    }
}

impl<'a> Evaluated<'a> {
    /// `node` as it is written, with each function call unknown.
    pub fn literal(node: Node<'a>) -> Self {
        let field = |(key, value)| EvaluatedField { name: key_text(key).into(), key, value: Self::literal(value) };
        let data = match node.kind() {
            _ if Term::from(node).call().is_some() || node.get("Fn::Transform").is_some() => Data::ANY,
            ValueKind::Array => Data::List(node.items().map(Self::literal).collect()),
            ValueKind::Object => Data::Map(node.pairs().map(field).collect()),
            _ => Data::of_scalar(node),
        };
        data.at(node)
    }

    /// The text of a scalar that is known.
    pub fn text(&self) -> Option<&str> {
        match &self.data {
            Data::Scalar(kind, text) if *kind != ValueKind::Null => Some(text),
            _ => None,
        }
    }

    /// A text that is equal for two values only if they are equal in every deployment.
    pub fn identity(&self) -> Option<Cow<'_, str>> {
        match &self.data {
            Data::Unknown(unknown) => Some(unknown.spelling()).filter(|text| !text.is_empty() && !text.contains(HOLE)),
            _ => self.text().map(Cow::from),
        }
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        let Data::Map(fields) = &self.data else { return None };
        fields.iter().find(|field| field.name == name).map(|field| &field.value)
    }

    pub fn is_absent(&self) -> bool {
        matches!(self.data, Data::Absent)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Scalar(ValueKind::Null, _))
    }

    pub fn may_be_scalar(&self) -> bool {
        !matches!(
            self.data,
            Data::List(_) | Data::Map(_) | Data::Unknown(Unknown::List) | Data::Scalar(ValueKind::Null, _)
        )
    }

    pub fn may_be_list(&self) -> bool {
        matches!(self.data, Data::List(_) | Data::Absent | Data::Unknown(Unknown::List | Unknown::Any))
    }

    /// Makes findings about this value, and all in it, point at `node`.
    pub fn move_to(&mut self, node: Node<'a>) {
        self.at = node;
        match &mut self.data {
            Data::List(items) => items.iter_mut().for_each(|item| item.move_to(node)),
            Data::Map(fields) => fields.iter_mut().for_each(|field| {
                field.key = node;
                field.value.move_to(node);
            }),
            _ => {}
        }
    }

    /// This value as a message names it.
    pub fn shown(&self) -> String {
        match &self.data {
            Data::Scalar(ValueKind::Null, _) => "null".to_owned(),
            Data::Scalar(_, text) if !self.is_secret => quote(text),
            Data::Absent => "`AWS::NoValue`".to_owned(),
            Data::List(_) | Data::Unknown(Unknown::List) => "a list".to_owned(),
            Data::Map(_) => "a mapping".to_owned(),
            _ => "a string".to_owned(),
        }
    }
}
