//! Running the rules on one document.
//!
//! Guard's own outermost scope follows rules that name each other without end. Ours stands in for it, and counts.

use std::rc::Rc;
use std::sync::Arc;

use cloudformation_guard_lang::errors::Error;
use cloudformation_guard_lang::eval::eval_rule;
use cloudformation_guard_lang::eval_context::{RecordTracker, ValueScope, block_scope, simplified_json_from_root};
use cloudformation_guard_lang::exprs::{ParameterizedRule, QueryPart, Rule};
use cloudformation_guard_lang::path_value::PathAwareValue;
use cloudformation_guard_lang::{EvalContext, NamedStatus, QueryResult, RecordTracer, RecordType, Result, Status};
use foldhash::HashMap;

use super::failures::{self, Failure};
use super::file::{GuardFile, Syntax};
use super::worker;
use crate::budget::Budget;
use crate::wording::quote;

/// For one rule on one document. Guard keeps a record of each step, so this bounds the memory too.
const BASE_STEPS: usize = 50_000;
const STEPS_PER_NODE: usize = 100;
const DEEPEST: usize = 300;

pub(super) fn failures(files: &[Arc<GuardFile>], document: PathAwareValue, nodes: usize) -> Vec<Failure> {
    let document = Rc::new(document);
    let mut all = Vec::new();
    for syntax in files.iter().map(|file| file.syntax()) {
        for rule in &syntax.file.guard_rules {
            let outcome = worker::catching(|| FileScope::new(syntax, &document, nodes).failures(rule));
            match outcome.map_err(|reason| format!("Guard {reason}")).and_then(|found| found.map_err(reason)) {
                Ok(found) => all.extend(found),
                Err(reason) => all.push(Failure::to_run(&rule.rule_name, &reason)),
            }
        }
    }
    all
}

fn reason(error: Error) -> String {
    if let Error::MissingValue(ours) = error { ours } else { error.to_string() }
}

struct FileScope<'a> {
    syntax: &'a Syntax<'a>,
    document: Rc<PathAwareValue>,
    records: RecordTracker<'a>,
    steps: Budget,
    /// The first limit that was passed. Guard closes its records out of order after an error, and would report that.
    obstacle: Option<String>,
    statuses: HashMap<&'a str, Status>,
    /// The keys that queries such as `Resources[ name | … ]` have met.
    captures: HashMap<&'a str, Vec<QueryResult>>,
}

impl<'a> FileScope<'a> {
    fn new(syntax: &'a Syntax<'a>, document: &Rc<PathAwareValue>, nodes: usize) -> Self {
        let (obstacle, statuses, captures) = Default::default();
        let (records, steps) =
            (RecordTracker { events: Vec::new(), final_event: None }, Budget::new(BASE_STEPS + STEPS_PER_NODE * nodes));
        Self { syntax, document: Rc::clone(document), records, steps, obstacle, statuses, captures }
    }

    fn failures(mut self, rule: &'a Rule<'a>) -> Result<Vec<Failure>> {
        self.start_record("")?;
        let status = self.evaluate(rule);
        let status = self.obstacle.take().map_or(status, |obstacle| Err(Error::MissingValue(obstacle)))?;
        if status != Status::FAIL {
            return Ok(Vec::new());
        }
        self.end_record("", RecordType::FileCheck(NamedStatus { name: "", status, message: None }))?;
        Ok(failures::of(&rule.rule_name, &simplified_json_from_root(&self.records.extract())?.not_compliant))
    }

    fn evaluate(&mut self, rule: &'a Rule<'a>) -> Result<Status> {
        eval_rule(rule, &mut block_scope(&self.syntax.variables, Rc::clone(&self.document), self))
    }

    fn give_up<T>(&mut self, why: String) -> Result<T> {
        Err(Error::MissingValue(self.obstacle.get_or_insert(why).clone()))
    }
}

impl<'a> RecordTracer<'a> for FileScope<'a> {
    fn start_record(&mut self, context: &str) -> Result<()> {
        if self.steps.spend(1).is_err() {
            return self.give_up(format!("it passes the limit of {} steps", self.steps.limit()));
        }
        if self.records.events.len() > DEEPEST {
            return self.give_up(format!("it depends on itself, or passes the limit of {DEEPEST} levels"));
        }
        self.records.start_record(context)
    }

    fn end_record(&mut self, context: &str, record: RecordType<'a>) -> Result<()> {
        self.records.end_record(context, record)
    }
}

impl<'a> EvalContext<'a, 'a> for FileScope<'a> {
    fn query(&mut self, query: &'a [QueryPart<'a>]) -> Result<Vec<QueryResult>> {
        ValueScope { root: self.root(), parent: self }.query(query)
    }

    fn find_parameterized_rule(&mut self, name: &str) -> Result<&'a ParameterizedRule<'a>> {
        let found = self.syntax.file.parameterized_rules.iter().rfind(|it| it.rule.rule_name == name);
        found.map_or_else(|| self.give_up(format!("its file has no rule {} with parameters", quote(name))), Ok)
    }

    fn root(&mut self) -> Rc<PathAwareValue> {
        Rc::clone(&self.document)
    }

    /// Of several rules with one name, the first that applies decides.
    fn rule_status(&mut self, name: &'a str) -> Result<Status> {
        if let Some(status) = self.statuses.get(name) {
            return Ok(*status);
        }
        let mut status = None;
        for rule in self.syntax.file.guard_rules.iter().filter(|rule| rule.rule_name == name) {
            if status.is_none_or(|status| status == Status::SKIP) {
                status = Some(self.evaluate(rule)?);
            }
        }
        self.statuses.extend(status.map(|status| (name, status)));
        status.map_or_else(|| self.give_up(format!("its file has no rule {}", quote(name))), Ok)
    }

    fn resolve_variable(&mut self, name: &'a str) -> Result<Vec<QueryResult>> {
        let found = self.captures.get(name).cloned();
        found.map_or_else(|| self.give_up(format!("there is no variable {}", quote(name))), Ok)
    }

    fn add_variable_capture_key(&mut self, name: &'a str, key: Rc<PathAwareValue>) -> Result<()> {
        self.captures.entry(name).or_default().push(QueryResult::Resolved(key));
        Ok(())
    }
}
