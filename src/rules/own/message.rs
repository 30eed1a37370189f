//! What a failed check says: the user's message, or ours.

use super::check::{Check, Operand, Operator, Test};
use super::path::Path;
use super::pool::Relation;
use super::select::{Found, Gap, Subject, canonical};
use crate::document::{self, Node};
use crate::path_pattern::Segment;
use crate::rules::Identity;
use crate::rules::read::{self, Read};
use crate::wording::{self, printable, quote};

/// The `message` and `help` of a check or a rule.
#[derive(Default)]
pub(super) struct Wording {
    pub message: Option<Box<str>>,
    pub help: Option<Box<str>>,
}

impl Wording {
    pub fn read(node: Node<'_>) -> Read<Self> {
        let text = |key| read::optional(node, key, |text| Ok(read::text(text)?.trim().into()));
        Ok(Self { message: text("message")?, help: text("help")? })
    }

    pub fn around(self, check: Check) -> Check {
        if self.message.is_none() && self.help.is_none() { check } else { Check::Worded(self, Box::new(check)) }
    }
}

/// `template` with `{value}` and the like filled in. Other braces stay as they are.
pub(super) fn fill(template: &str, found: Found<'_>, identity: Identity<'_>) -> String {
    let value_of = |name: &str| match name {
        "value" => Some(bare_value(found)),
        "path" => Some(path(found)),
        "kind" => Some(identity.kind.to_owned()),
        "name" => Some(identity.name.unwrap_or_default().to_owned()),
        "namespace" => Some(identity.namespace.unwrap_or_default().to_owned()),
        _ => None,
    };
    let mut pieces = template.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('}').and_then(|(name, rest)| Some((value_of(name)?, rest))) {
            Some((value, rest)) => filled.extend([value.as_str(), rest]),
            None => filled.extend(["{", piece]),
        }
    }
    printable(&filled.replace('\n', " ")).into_owned()
}

impl Subject<'_> {
    /// Whether this is, or holds, something of a Secret that no report may show.
    pub fn is_secret(self) -> bool {
        self.host.is_some_and(Node::is_secret) || self.node.is_secret()
    }
}

fn bare_value(found: Found<'_>) -> String {
    const LONGEST: usize = 200;
    match found {
        Found::Value(subject) if subject.is_secret() => "(hidden)".to_owned(),
        Found::Value(Subject { node, .. }) => {
            let text = canonical(node).filter(|_| node.is_collection()).unwrap_or(node.text().into());
            text.chars().take(LONGEST).chain(text.chars().nth(LONGEST).map(|_| '…')).collect()
        }
        _ => "nothing".to_owned(),
    }
}

pub(super) fn shown(subject: Subject<'_>) -> String {
    if subject.is_secret() { "the value".to_owned() } else { subject.node.shown() }
}

fn path(found: Found<'_>) -> String {
    let outer = |subject: Subject<'_>| subject.host.unwrap_or(subject.node).path();
    match found {
        Found::Value(subject) => outer(subject).to_string(),
        Found::Absent(gap) => missing_fields(gap).fold(outer(gap.nearest), document::FieldPath::child).to_string(),
        Found::Unknown => String::new(),
    }
}

pub(super) fn missing_fields(gap: Gap<'_>) -> impl Iterator<Item = &str> {
    gap.steps.iter().map_while(|step| if let Segment::Field(name) = step { Some(&**name) } else { None })
}

/// The field as a message names it.
fn name(found: Found<'_>) -> String {
    let node = match found {
        Found::Absent(gap) if !gap.steps.is_empty() => return missing(gap),
        Found::Absent(Gap { nearest: subject, .. }) | Found::Value(subject) => subject.node,
        Found::Unknown => return "the value".to_owned(),
    };
    match node.path().steps() {
        _ if node.is_key() => "the key".to_owned(),
        [.., document::Step::Key(key)] => quote(key),
        [.., document::Step::Key(key), document::Step::Index(index)] => quote(&format!("{key}[{index}]")),
        [] => "the object".to_owned(),
        _ => "the item".to_owned(),
    }
}

fn missing(gap: Gap<'_>) -> String {
    let fields: Vec<_> = missing_fields(gap).collect();
    let holder = if fields.is_empty() { name(Found::Value(gap.nearest)) } else { quote(&fields.join(".")) };
    match gap.steps.get(fields.len()) {
        Some(Segment::Filter { field, value }) => {
            format!("an item of {holder} whose {} is {}", quote(field), quote(value))
        }
        Some(Segment::Deep(field)) => format!("some {} within {holder}", quote(field)),
        Some(Segment::Index(index)) => format!("item {index} of {holder}"),
        Some(Segment::Each | Segment::Keys) => format!("an item of {holder}"),
        _ => holder,
    }
}

/// Our message for a check that `found` fails.
pub(super) fn complaint(check: &Check, found: Found<'_>) -> String {
    match (check, found) {
        (Check::Unique(_), Found::Value(subject)) => format!("{} is used twice", shown(subject)),
        (Check::Test(Test { operator: Operator::Exists, negated }), _) => {
            format!("{} {}", name(found), if *negated { "must not be set" } else { "is required" })
        }
        (_, Found::Value(subject)) if !subject.node.is_collection() && !subject.is_secret() => {
            format!("{} must {}, but it is {}", name(found), demand(check), shown(subject))
        }
        _ => format!("{} must {}", name(found), demand(check)),
    }
}

/// What completes "`x` must …".
fn demand(check: &Check) -> String {
    let join = |checks: &[Check], word| checks.iter().map(demand).collect::<Vec<_>>().join(word);
    let listed = |paths: &[Path]| wording::list(paths.iter().map(|path| path.as_ref()), "and");
    match check {
        Check::All(checks) => join(checks, " and "),
        Check::Any(checks) => join(checks, ", or "),
        Check::Every(paths, check) => format!("have {} {}", listed(paths), described(check)),
        Check::Some(paths, check) => format!("have some {} {}", listed(paths), described(check)),
        Check::Unique(paths) if paths.is_empty() => "have no item twice".to_owned(),
        Check::Unique(paths) => format!("have no {} twice", listed(paths)),
        Check::Worded(_, check) => demand(check),
        Check::Test(test) => test_demand(test),
    }
}

/// What completes "must have `x` …".
fn described(check: &Check) -> String {
    match check {
        Check::Test(Test { operator: Operator::Exists, negated }) => if *negated { "unset" } else { "set" }.to_owned(),
        _ => format!("(which must {})", demand(check)),
    }
}

fn test_demand(test: &Test) -> String {
    let not = if test.negated { "not " } else { "" };
    match &test.operator {
        Operator::Compare { relation, operand } if relation.is_order() => {
            let order = match if test.negated { relation.opposite() } else { *relation } {
                Relation::Less => "less than",
                Relation::AtMost => "at most",
                Relation::Greater => "more than",
                _ => "at least",
            };
            format!("be {order} {}", operand_text(operand, "the rule's"))
        }
        Operator::Compare { relation: Relation::In, operand } => {
            format!("{not}be {}", operand_text(operand, "among the rule's"))
        }
        Operator::Compare { operand, .. } => format!("{not}be {}", operand_text(operand, "equal to the rule's")),
        Operator::Matches { text, .. } => format!("{not}match {}", quote(text)),
        Operator::MultipleOf { text, .. } => format!("{not}be a multiple of {text}"),
        Operator::Exists => format!("{not}be set"),
        Operator::Cel(expression) => format!("{not}satisfy {}", quote(expression.text())),
    }
}

fn operand_text(operand: &Operand, before_projection: &str) -> String {
    const MOST_LISTED: usize = 10;
    match operand {
        Operand::Literal { shown, .. } if (1..=MOST_LISTED).contains(&shown.len()) => wording::list(shown, "or"),
        Operand::Literal { shown, .. } => format!("one of the rule's {}", wording::count(shown.len(), "value")),
        Operand::Projection { name, .. } => format!("{before_projection} {}", quote(name)),
    }
}
