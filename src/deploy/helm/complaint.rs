//! Reading helm's error, in the wording of Helm 3 or 4: what failed, and where.

use std::sync::LazyLock;

use regex::Regex;

use super::chart::LoadedChart;
use super::template::Template;
use crate::document::Origin;
use crate::wording::{printable, shortened};

const LONGEST_CAUSE: usize = 400;

static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([^ \n"(]+/templates/[^\n:"]+):([0-9]+)(?::([0-9]+))?\)?:?"#).expect("a constant pattern")
});
static EXECUTING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^(?:template: [^ ]+ )?executing "[^"]*" at <(.*?)>: (?:error calling [A-Za-z]+: )?"#)
        .expect("a constant pattern")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    /// Of `Chart.yaml` or the release's own settings.
    Loading,
    Parsing,
    /// The chart's own `required` or `fail`.
    Refusal,
    Running,
    /// What was printed is no YAML.
    Output,
}

pub(super) struct Complaint<'a> {
    pub stage: Stage,
    pub cause: String,
    /// The template that was being rendered, then each that it included on the way to the fault.
    pub calls: Vec<(&'a Template, Origin)>,
}

impl<'a> Complaint<'a> {
    pub fn read(printed: &str, chart: &'a LoadedChart) -> Self {
        let text = printed.split("\n\nUse --debug flag").next().unwrap_or(printed).trim();
        if let Some((path, cause)) = text.strip_prefix("YAML parse error on ").and_then(|rest| rest.split_once(": ")) {
            let calls = chart.template(path).map(|template| (template, template.at(1, 0)));
            let cause = format!("what it prints is no object: {}", cause.lines().next().unwrap_or_default());
            return Self::new(Stage::Output, &cause, calls.into_iter().collect());
        }
        let (mut calls, mut cause) = (Vec::new(), text);
        for place in PLACE.captures_iter(text) {
            let Some((template, whole)) = chart.template(&place[1]).zip(place.get(0)) else { continue };
            let number = |group| place.get(group).and_then(|digits| digits.as_str().parse().ok()).unwrap_or(0);
            // "unclosed action started at …" ends in a place, which is the better one.
            cause = Some(text[whole.end()..].trim()).filter(|rest| !rest.is_empty()).unwrap_or_else(|| {
                calls.clear();
                cause.split(" started at ").next().unwrap_or(cause)
            });
            calls.truncate(8);
            calls.push((template, template.at(number(2), number(3))));
        }
        let stage = match text {
            _ if text.starts_with("parse error") => Stage::Parsing,
            _ if text.starts_with("execution error") => Stage::Refusal,
            _ if calls.is_empty() && !text.contains("executing") => Stage::Loading,
            _ => Stage::Running,
        };
        Self::new(stage, cause, calls)
    }

    fn new(stage: Stage, cause: &str, calls: Vec<(&'a Template, Origin)>) -> Self {
        let one_line = Vec::from_iter(cause.split_whitespace()).join(" ");
        let cause = match &*EXECUTING.replace(&one_line, "`$1`: ") {
            cause if cause.contains("nested reference name") => "a definition includes itself without end".to_owned(),
            "unexpected EOF" => "an `if`, `range`, `with` or `define` has no `end`".to_owned(),
            cause => cause.replace(" associated with template \"gotpl\"", "").replace("template: no", "there is no"),
        };
        Self { stage, cause: printable(&shortened(&cause, LONGEST_CAUSE)).into_owned(), calls }
    }

    /// The key of `Chart.yaml` that helm names.
    pub fn metadata_key(&self) -> Option<&'static str> {
        let keys = ["kubeVersion", "apiVersion", "version", "name", "type"];
        let is_named =
            |key: &&str| ["metadata.", "requires "].iter().any(|lead| self.cause.contains(&format!("{lead}{key}")));
        keys.into_iter().find(is_named).or(self.cause.contains("library charts").then_some("type"))
    }
}
