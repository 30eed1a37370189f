//! Reading what kubectl prints when the server refuses an object, warns of it, or is out of order.

use std::sync::LazyLock;

use regex::Regex;

use super::dry_run::{SERVER_REFUSAL, SERVER_WARNING};
use crate::document::Node;
use crate::finding::{Finding, SecretValues};
use crate::load::kubectl::ClusterError;
use crate::wording::printable;

const FILE_STEM: &str = "submission-";
const FILE_END: &str = ".json\": ";
const REFUSAL_STARTS: [&str; 3] = ["Error from server", "resource mapping not", "error: resource mapping not"];
/// Reports about kubectl or the connection, not about an object.
const OTHER_STARTS: [&str; 4] = ["error: ", "error when ", "Warning: ", "Unable to connect"];
/// Failures of the server or of a webhook, which kubectl reports like a refusal. Some come without a reason's name.
const OUTAGES: [&str; 12] = [
    "Error from server (ServiceUnavailable)",
    "Error from server (TooManyRequests)",
    "Error from server (Timeout)",
    "Error from server (ServerTimeout)",
    "Error from server (InternalError)",
    "Error from server (Unauthorized)",
    ": etcdserver: request timed out",
    ": etcdserver: leader changed",
    ": rpc error: code = Unavailable",
    ": context deadline exceeded",
    ": dial tcp ",
    " is forbidden: not yet ready to handle request",
];

pub(super) fn file_name(index: usize) -> String {
    format!("{FILE_STEM}{index:08}.json")
}

/// The server's reason for refusing one object.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Refusal(String);

/// Fails if the server could not judge some object. That is no fault of the object's.
pub(super) fn no_outage(stderr: &str) -> Result<(), ClusterError> {
    let is_outage = |report: &&str| {
        let (start, reason) = (report.split(':').next().unwrap_or_default(), Refusal::of(report).0);
        // A webhook or a policy may deny with any status.
        let is_denial = reason.contains("denied the request") || reason.contains("denied request");
        let is_named =
            |sign: &&str| *sign == start || (!reason.contains("Invalid value") && format!(": {reason}").contains(sign));
        is_refusal(report) && !is_denial && OUTAGES.iter().any(is_named)
    };
    match reports(stderr).into_iter().find(is_outage) {
        Some(report) => Err(ClusterError(format!("the cluster is out of order: {}", one_line(&Refusal::of(report).0)))),
        None => Ok(()),
    }
}

/// What the server warns of. kubectl does not say which object it means.
pub(super) fn warnings(stderr: &str) -> impl Iterator<Item = &str> {
    let all = stderr.lines().filter_map(|line| line.strip_prefix("Warning: "));
    // That one is kubectl's own, about an object that something else created.
    all.filter(|warning| !warning.contains("last-applied-configuration annotation"))
}

pub(super) fn warning_finding(warning: &str, object: Node<'_>) -> Finding {
    let path = warning.split_once(": ").map_or("", |(path, _)| path);
    let message = format!("the cluster warns: {}", one_line(&SecretValues::of(object).hide_in(warning)));
    Finding::new(&SERVER_WARNING, message).at(nearest(object, path))
}

fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}

/// Each refusal that names its file, with the index of its object.
pub(super) fn by_file(stderr: &str) -> Vec<(usize, Refusal)> {
    reports(stderr).into_iter().filter(|report| is_refusal(report)).filter_map(after_file_name).collect()
}

/// The refusal of the only object of a call. kubectl at times leaves the file out of a lone failure.
pub(super) fn sole(stderr: &str) -> Result<Refusal, ClusterError> {
    let report = reports(stderr).into_iter().find(|report| is_refusal(report));
    report.map(Refusal::of).ok_or_else(|| ClusterError::complaint(stderr))
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

fn is_refusal(report: &str) -> bool {
    starts_with_any(report, &REFUSAL_STARTS) || (report.starts_with("The ") && report.contains(" is invalid"))
}

/// Cuts `stderr` into reports, each of which may have several lines.
fn reports(stderr: &str) -> Vec<&str> {
    let (mut reports, mut start, mut at) = (Vec::new(), 0, 0);
    for line in stderr.split_inclusive('\n') {
        if is_refusal(line) || starts_with_any(line, &OTHER_STARTS) {
            reports.push(&stderr[start..at]);
            start = at;
        }
        at += line.len();
    }
    reports.push(&stderr[start..]);
    reports
}

/// What precedes the last mention of the file is left out: it may be a patch with a Secret's values.
fn after_file_name(report: &str) -> Option<(usize, Refusal)> {
    report.rmatch_indices(FILE_STEM).find_map(|(at, _)| {
        let (index, reason) = report[at + FILE_STEM.len()..].split_once(FILE_END)?;
        Some((index.parse().ok()?, Refusal(reason.trim().to_owned())))
    })
}

/// The start of one complaint about a field: its path, and one of the API's few sorts of error.
static CAUSE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let sorts = "Invalid value|Required value|Unsupported value|Duplicate value|Forbidden|Not found|Too long|Too many";
    Regex::new(&format!(r"(?:invalid: \[?|, |\* )([A-Za-z][^ ,:]*): (?:{sorts})")).ok()
});

impl Refusal {
    fn of(report: &str) -> Self {
        after_file_name(report).map_or_else(|| Self(report.trim().to_owned()), |(_, refusal)| refusal)
    }

    pub fn is_of_unknown_kind(&self) -> bool {
        self.0.starts_with("no matches for kind")
    }

    /// The name after `words`, if the server says that it found no such object.
    pub fn absent_name_after(&self, words: &str) -> Option<&str> {
        let (name, rest) = self.0.split_once(words)?.1.split_once(['"', ' '])?;
        starts_with_any(rest, &[" not found", "was found"]).then_some(name)
    }

    /// A finding for each field that the server names, or else one for the object.
    pub fn findings(&self, object: Node<'_>) -> Vec<Finding> {
        // A webhook or a policy may repeat what it was sent.
        let reason = SecretValues::of(object).hide_in(&self.0);
        let finding = |text: &str, at| {
            Finding::new(&SERVER_REFUSAL, format!("the cluster refuses this: {}", one_line(text))).at(at)
        };
        let causes = CAUSE.iter().flat_map(|cause| cause.captures_iter(&reason));
        let causes: Vec<_> = causes.filter_map(|cause| Some((cause.get(0)?.start(), cause.get(1)?))).collect();
        let Some(&(first, _)) = causes.first() else {
            let unknown_field = reason.split_once("unknown field \"").and_then(|(_, rest)| rest.split('"').next());
            return vec![finding(&reason, nearest(object, unknown_field.unwrap_or_default()))];
        };
        let last_end = reason.len() - usize::from(reason[first..].starts_with("invalid: [") && reason.ends_with(']'));
        let ends = causes.iter().skip(1).map(|&(start, _)| start).chain([last_end]);
        let placed = causes.iter().zip(ends);
        placed.map(|((_, path), end)| finding(&reason[path.start()..end], nearest(object, path.as_str()))).collect()
    }
}

/// As much of a path like `spec.ports[0].name` or `data[a.txt]` as the object has.
fn nearest<'a>(mut node: Node<'a>, mut path: &str) -> Node<'a> {
    loop {
        let (step, rest) = match path.strip_prefix('[') {
            Some(inside) => inside.split_once(']').unwrap_or((inside, "")),
            None => path.split_at(path.find(['.', '[']).unwrap_or(path.len())),
        };
        let Some(child) = node.get(step).or_else(|| node.items().nth(step.parse().ok()?)) else { return node };
        (node, path) = (child, rest.trim_start_matches('.'));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::parse_json;

    fn placed(reason: &str, object: &str) -> Vec<(String, String)> {
        let tree = parse_json(object).unwrap();
        let findings = Refusal(reason.to_owned()).findings(tree.root());
        let reason = |finding: &Finding| finding.message().split_once("this: ").unwrap().1.to_owned();
        findings.iter().map(|finding| (finding.path().to_string(), reason(finding))).collect()
    }

    #[test]
    fn tells_refusals_from_failures_and_drops_patches() {
        let stderr = "Warning: old\n\
            Error from server (Invalid): error when applying patch:\n{\"data\":\"hush\"}\nto:\n\
            for: \"/t/submission-00000003.json\": error when patching \"/t/submission-00000003.json\": immutable\n\
            error when creating \"/t/submission-00000004.json\": connection reset\n";
        assert_eq!(by_file(stderr), [(3, Refusal("immutable".to_owned()))]);
        assert!(sole("The connection to the server was refused\n").is_err());
        assert!(sole("Warning: old\nThe Service \"web\" is invalid: no\n").is_ok());
    }

    #[test]
    fn an_outage_is_no_refusal_and_a_denial_is_no_outage() {
        let is_outage = |reason: &str, text: &str| {
            let report = format!("Error from server{reason}: error when creating \"/t/{}\": {text}\n", file_name(1));
            no_outage(&format!("Warning: old\n{report}")).is_err()
        };
        assert!(is_outage(" (TooManyRequests)", "slow down"));
        assert!(is_outage(" (InternalError)", "Internal error occurred: failed calling webhook \"a\": EOF"));
        assert!(is_outage("", "etcdserver: request timed out"));
        assert!(!is_outage(" (InternalError)", "admission webhook \"a\" denied the request: no"));
        assert!(!is_outage(" (Invalid)", "spec.a: Invalid value: \"b: context deadline exceeded\""));
        assert!(!is_outage(" (Forbidden)", "exceeded quota"));
    }

    #[test]
    fn places_each_cause_at_its_field() {
        let object = r#"{"kind": "A", "spec": {"ports": [{"port": 1}]}, "data": {"a.b": ""}}"#;
        let causes = ["spec.ports[0].name: Required value", "data[a.b]: Invalid value: [1, 2]"];
        let expected = [("spec.ports[0]", causes[0]), ("data[\"a.b\"]", causes[1])].map(|(a, b)| (a.into(), b.into()));
        assert_eq!(placed(&format!("Service \"web\" is invalid: [{}]", causes.join(", ")), object), expected);
        assert_eq!(placed(&format!("The Service is invalid: \n* {}", causes.join("\n* ")), object), expected);
        assert_eq!(placed("denied by\na webhook", object), [(String::new(), "denied by a webhook".to_owned())]);
    }

    #[test]
    fn hides_what_a_secret_holds() {
        let secret = r#"{"kind": "Secret", "stringData": {"password": "hunter2"}}"#;
        assert_eq!(placed("hunter2 is weak", secret)[0].1, "*** is weak");
    }
}
