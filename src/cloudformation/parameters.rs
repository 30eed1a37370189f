//! A template's parameters, and the values that they may take.

use std::borrow::Cow;

use foldhash::HashSet;

use super::budget;
use super::evaluated::{Data, Evaluated};
use super::function::placed;
use super::rules::PARAMETER;
use super::template::{Declaration, Template};
use crate::document::{Node, ValueKind};
use crate::finding::Finding;
use crate::format::pattern;
use crate::schema::PARTLY_CHECKED;

use crate::wording::{self, count, quote};

const PLAIN_TYPES: [&str; 4] = ["String", "Number", "CommaDelimitedList", "List<Number>"];
const CONSTRAINTS: [&str; 5] = ["AllowedPattern", "MinLength", "MaxLength", "MinValue", "MaxValue"];
const INDIRECT: &str = "AWS::SSM::Parameter::Value<";

#[derive(Clone, Copy)]
pub(super) struct Parameter<'i, 'a>(pub &'i Declaration<'a>);

fn text_of(node: Node<'_>) -> Option<Cow<'_, str>> {
    if node.is_collection() {
        return None;
    }
    match Evaluated::literal(node).data {
        Data::Scalar(kind, text) if kind != ValueKind::Null => Some(text),
        _ => None,
    }
}

/// A bare `True` has become `true` by now.
fn is_among(allowed: &HashSet<&str>, text: &str) -> bool {
    allowed.contains(text)
        || ["true", "false"].iter().any(|truth| truth.eq_ignore_ascii_case(text) && allowed.contains(truth))
}

impl<'a> Parameter<'_, 'a> {
    /// Whether it names a value in the Parameter Store, so that its default and constraints are about that name.
    pub fn is_indirect(self) -> bool {
        self.0.type_name().is_some_and(|name| name.starts_with(INDIRECT))
    }

    /// `None` if its type is faulty.
    pub fn is_list(self) -> Option<bool> {
        let name = self.0.type_name()?;
        let is_known = PLAIN_TYPES.contains(&name) || name.starts_with("AWS::") || name.starts_with("List<");
        is_known.then(|| name.contains("List<") || name.contains("CommaDelimitedList"))
    }

    pub fn is_secret(self) -> bool {
        self.0.node.get("NoEcho").and_then(text_of).is_some_and(|text| text.eq_ignore_ascii_case("true"))
    }

    /// What `Ref` yields if no value is given.
    pub fn default(self) -> Option<Cow<'a, str>> {
        text_of(self.0.node.get("Default")?).filter(|_| !self.is_indirect())
    }

    /// Whether `Ref` yields one of its `AllowedValues`, and a message may say which.
    pub fn has_choices(self) -> bool {
        self.0.node.get("AllowedValues").is_some()
            && self.is_list() == Some(false)
            && !self.is_indirect()
            && !self.is_secret()
    }

    pub fn allowed_values(self) -> Option<Vec<String>> {
        let items =
            self.0.node.get("AllowedValues").filter(|list| list.kind() == ValueKind::Array && list.len() > 0)?.items();
        items.map(|item| text_of(item).map(Cow::into_owned)).collect()
    }

    pub fn check(self, template: &Template<'_>, findings: &mut Vec<Finding>) {
        let node = self.0.node;
        if template.is_exhausted() || !template.spend(budget::of_tree(node)) {
            return;
        }
        if let (Some(at), Some(name), None) = (node.get("Type"), self.0.type_name(), self.is_list()) {
            let choices = || format!("use {}, or a type such as `AWS::EC2::VPC::Id`", wording::list(PLAIN_TYPES, "or"));
            let finding = placed(&PARAMETER, at, format!("there is no parameter type {}", quote(name)));
            return findings.push(finding.with_help(wording::did_you_mean(name, PLAIN_TYPES).unwrap_or_else(choices)));
        }
        let given = template
            .values
            .get(&self.0.name)
            .filter(|_| !self.is_indirect())
            .map(|text| ("the given value", self.0.key, text.into()));
        let default = node.get("Default").zip(self.default()).map(|(at, text)| ("the default", at, text));
        let is_unusable = |written: &Node<'_>| pattern::java::is_match(written.text(), "").is_none();
        if let Some(at) =
            node.get("AllowedPattern").filter(|_| default.is_some() || given.is_some()).filter(is_unusable)
        {
            let message = format!("`AllowedPattern` is not applied, because {}", pattern::java::OBSTACLE);
            findings.push(placed(&PARTLY_CHECKED, at, message));
        }
        let listed = self.allowed_values().unwrap_or_default();
        let allowed: HashSet<_> = listed.iter().map(String::as_str).collect();
        let unlisted = || {
            format!(
                "must be {}",
                if listed.len() <= 8 { wording::list(&listed, "or") } else { "one of `AllowedValues`".to_owned() }
            )
        };
        let flaw =
            |item: &str| if listed.is_empty() || is_among(&allowed, item) { self.flaw(item) } else { Some(unlisted()) };
        // Each item of a list is held against every other constraint.
        let cost = CONSTRAINTS.iter().filter_map(|key| node.get(key)).map(|value| budget::of_text(value.text())).sum();
        for (what, at, text) in default.into_iter().chain(given) {
            let is_list = self.is_list() == Some(true);
            let is_allowed_whole = is_list && allowed.contains(&*text);
            let items: Vec<_> =
                if is_list && !is_allowed_whole { text.split(',').map(str::trim).collect() } else { vec![&text] };
            let mut items = items.into_iter().take_while(|_| template.spend(cost));
            if let Some((item, flaw)) = items.find_map(|item| Some((item, flaw(item)?))) {
                let shown = if self.is_secret() { String::new() } else { format!(", {},", quote(item)) };
                let help =
                    node.str_at("ConstraintDescription").map(|text| wording::printable(text.trim()).into_owned());
                findings.push(Finding { help, ..placed(&PARAMETER, at, format!("{what}{shown} {flaw}")) });
            }
        }
    }

    /// What completes "the value …", if it breaks one of [`CONSTRAINTS`].
    fn flaw(self, text: &str) -> Option<String> {
        let node = self.0.node;
        let bound = |key| text_of(node.get(key)?)?.parse::<f64>().ok();
        let is_outside = |measure: f64, least, most| {
            let below = bound(least).filter(|least| measure < *least).map(|least| format!("`{least}` or more"));
            below.or_else(|| bound(most).filter(|most| measure > *most).map(|most| format!("`{most}` or less")))
        };
        if matches!(self.0.type_name(), Some("Number" | "List<Number>")) {
            return match text.trim().parse() {
                Ok(number) => is_outside(number, "MinValue", "MaxValue").map(|range| format!("must be {range}")),
                Err(_) => (!text.is_empty()).then(|| "must be a number".to_owned()),
            };
        }
        let length = text.chars().count();
        if let Some(range) =
            is_outside(length as f64, "MinLength", "MaxLength").filter(|_| self.is_list() == Some(false))
        {
            return Some(format!("has {}, and its length must be {range}", count(length, "character")));
        }
        let whole = format!("^(?:{})$", node.str_at("AllowedPattern")?);
        (!pattern::java::is_match(&whole, text)?).then(|| "does not match `AllowedPattern`".to_owned())
    }
}
