//! Reading one file of rules.

use cloudformation_guard_lang::exprs::{Block, RulesFile};
use cloudformation_guard_lang::parser;
use foldhash::HashSet;
use serde_json::Value;

use super::worker;
use crate::document::{self, FileName, Position};
use crate::finding::Region;
use crate::rules::RuleError;
use crate::rules::read::Read;
use crate::wording::{quote, shortened};

const MOST_BYTES: usize = 1 << 20;
/// The parser recurses for each bracket, and so does the evaluator for each variable that another one names.
const DEEPEST: usize = 50;
/// Each filter within another doubles the parser's time.
const DEEPEST_FILTER: usize = 12;
/// What Guard calls the rule that holds a file's loose clauses.
const UNNAMED: &str = "default";

pub(super) struct Syntax<'a> {
    pub file: RulesFile<'a>,
    /// The file's variables, in the form from which Guard makes a scope.
    pub variables: Block<'a, ()>,
}

self_cell::self_cell! {
    pub(super) struct GuardFile {
        owner: String,
        #[covariant]
        dependent: Syntax,
    }
}

impl GuardFile {
    pub fn parse(name: &FileName, bytes: &[u8]) -> Read<Self> {
        let fault = |position, message| RuleError::in_region(Region::point_in(name, position), message);
        let text = document::decoded(bytes).replace("\r\n", "\n");
        if text.len() > MOST_BYTES || nesting(&text, b"[{(", b"]})") > DEEPEST {
            let message =
                format!("the file passes the limit of {MOST_BYTES} bytes, or that of {DEEPEST} nested brackets");
            return Err(fault(Position::START, message));
        } else if nesting(&text, b"[", b"]") > DEEPEST_FILTER {
            let message = format!("the file passes the limit of {DEEPEST_FILTER} filters or lists within each other");
            return Err(fault(Position::START, message));
        }
        let stem = name.path().and_then(|path| path.file_stem()).map(|stem| stem.to_string_lossy().into_owned());
        let parsed = worker::run(move || Self::try_new(text, |text| Syntax::parse(text, stem)));
        parsed.map_err(|reason| fault(Position::START, format!("Guard {reason}")))?.map_err(|(at, why)| fault(at, why))
    }

    pub fn syntax(&self) -> &Syntax<'_> {
        self.borrow_dependent()
    }

    pub fn rule_ids(&self) -> impl Iterator<Item = &str> {
        self.syntax().file.guard_rules.iter().map(|rule| rule.rule_name.as_str())
    }
}

impl<'a> Syntax<'a> {
    /// Loose clauses get the id `stem`.
    fn parse(text: &'a str, stem: Option<String>) -> Result<Self, (Position, String)> {
        let file = parser::rules_file(parser::from_str2(text)).map_err(|error| syntax_error(&error.to_string()))?;
        let no_rule = || (Position::START, "the file has no rule".to_owned());
        let mut file = file.filter(|file| !file.guard_rules.is_empty()).ok_or_else(no_rule)?;
        if let Some(name) = serde_json::to_value(&file).ok().as_ref().and_then(endless_variable) {
            let message =
                format!("the variable {} depends on itself, or on a chain of over {DEEPEST} others", quote(name));
            return Err((Position::START, message));
        }
        if let Some((rule, stem)) = file.guard_rules.first_mut().filter(|rule| rule.rule_name == UNNAMED).zip(stem) {
            rule.rule_name = stem.replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
        }
        let variables = Block { assignments: std::mem::take(&mut file.assignments), conjunctions: Vec::new() };
        Ok(Self { file, variables })
    }
}

/// Guard gives the place only in its message: "… at line 3 at column 7, when handling …, fragment THE REST".
fn syntax_error(message: &str) -> (Position, String) {
    let number = |before: &str| message.split_once(before)?.1.split([' ', ',']).next()?.parse().ok();
    let position = Position { line: number("at line ").unwrap_or(1), column: number("at column ").unwrap_or(1) };
    let rest = message.split_once(", fragment ").and_then(|(_, rest)| rest.lines().next()).unwrap_or_default();
    let what =
        if rest.trim().is_empty() { "the end of this line".to_owned() } else { quote(&shortened(rest.trim(), 40)) };
    (position, format!("Guard cannot read {what}"))
}

/// How deep the brackets outside comments go, at most.
fn nesting(text: &str, opening: &[u8], closing: &[u8]) -> usize {
    let code = text.lines().filter(|line| !line.trim_start().starts_with('#')).flat_map(str::bytes);
    let depths = code.scan(0_usize, |depth, byte| {
        *depth = match byte {
            _ if opening.contains(&byte) => *depth + 1,
            _ if closing.contains(&byte) => depth.saturating_sub(1),
            _ => *depth,
        };
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

fn children(syntax: &Value) -> impl Iterator<Item = &Value> {
    syntax.as_array().into_iter().flatten().chain(syntax.as_object().into_iter().flat_map(|fields| fields.values()))
}

/// A variable of any block that Guard would follow until its stack overflows, which nothing can catch.
fn endless_variable(syntax: &Value) -> Option<&str> {
    let assignments = children(&syntax["assignments"]);
    let mut pending: Vec<_> = assignments.filter_map(|it| Some((it["var"].as_str()?, &it["value"]))).collect();
    for _ in 0..DEEPEST {
        let names: HashSet<_> = pending.iter().map(|(name, _)| *name).collect();
        pending.retain(|(_, value)| names_any(value, &names));
    }
    pending.first().map(|(name, _)| *name).or_else(|| children(syntax).find_map(endless_variable))
}

fn names_any(syntax: &Value, variables: &HashSet<&str>) -> bool {
    let named = syntax["Key"].as_str().and_then(|key| key.strip_prefix('%'));
    named.is_some_and(|name| variables.contains(name)) || children(syntax).any(|child| names_any(child, variables))
}
