//! CloudFormation's own verdict on a template: a change set that is made, read and removed, and never executed.

mod aws;
mod interrupt;
mod refusals;
mod request;

use std::time::{Duration, Instant};

use serde_json::Value;

use crate::document::Node;
use crate::finding::Finding;
use crate::values::Values;
use aws::{Aws, AwsError};
use interrupt::Postponed;
use request::ChangeSetRequest;

const LONGEST_WAIT: Duration = Duration::from_secs(600);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// A change set cannot be deleted while it is being made.
const DELETION_ATTEMPTS: usize = 8;

/// What the service says against the template. The error says why it could not be asked.
pub(crate) fn dry_run(template: Node<'_>, values: &Values) -> Result<Vec<Finding>, String> {
    if let Some(obstacle) = request::obstacle(template) {
        return Ok(vec![obstacle]);
    }
    let aws = Aws::new(values.get("AWS::Region"));
    let deployed = values.get("AWS::StackName").map(|name| deployed_stack(&aws, name)).transpose()?.flatten();
    let interrupt = Postponed::from_now()?;
    let request = match ChangeSetRequest::write(template, values, deployed.as_ref())? {
        Ok(request) => request,
        Err(obstacle) => return Ok(vec![obstacle]),
    };
    let change_set = ChangeSet { aws, request, interrupt };
    let verdict = match change_set.aws.call(&["create-change-set", "--cli-input-json", &change_set.request.address()]) {
        Err(AwsError::Invalid(reason)) => return Ok(vec![refusals::of_reason(template, &reason)]),
        Err(AwsError::NotDone(reason)) => return Err(reason),
        // The request may have arrived all the same.
        Err(AwsError::Unclear(reason)) => Err(reason),
        Ok(_) => change_set.verdict(template),
    };
    match (change_set.remove(), verdict) {
        (Ok(()), verdict) => verdict,
        (Err(left), verdict) => Err(change_set.interrupt.last_words(verdict.err().into_iter().chain([left]).collect())),
    }
}

/// The stack of this name, unless it has never been created.
fn deployed_stack(aws: &Aws<'_>, name: &str) -> Result<Option<Value>, String> {
    match aws.call(&["describe-stacks", &format!("--stack-name={name}")]) {
        Ok(answer) => Ok(answer.pointer("/Stacks/0").filter(|it| it["StackStatus"] != "REVIEW_IN_PROGRESS").cloned()),
        Err(AwsError::Invalid(reason)) if reason.contains("does not exist") => Ok(None),
        Err(error) => Err(error.to_string()),
    }
}

struct ChangeSet<'a> {
    aws: Aws<'a>,
    request: ChangeSetRequest,
    /// Dropped last, since an interrupt ends the process then.
    interrupt: Postponed,
}

impl ChangeSet<'_> {
    fn call(&self, aws: Aws<'_>, operation: &str) -> Result<Value, AwsError> {
        let ChangeSetRequest { stack, name, .. } = &self.request;
        aws.call(&[operation, "--stack-name", stack, "--change-set-name", name])
    }

    fn verdict(&self, template: Node<'_>) -> Result<Vec<Finding>, String> {
        let (start, mut pauses) = (Instant::now(), pauses());
        let state = loop {
            self.interrupt.check()?;
            let state = self.call(self.aws, "describe-change-set").map_err(|error| error.to_string())?;
            match state["Status"].as_str() {
                Some("CREATE_COMPLETE" | "FAILED") => break state,
                Some("CREATE_PENDING" | "CREATE_IN_PROGRESS") if start.elapsed() < LONGEST_WAIT => {}
                Some("CREATE_PENDING" | "CREATE_IN_PROGRESS") => {
                    return Err(format!(
                        "the change set is not ready within the limit of {} seconds",
                        LONGEST_WAIT.as_secs()
                    ));
                }
                _ => return Err(format!("the change set has the unexpected status {}", state["Status"])),
            }
            pauses.next().into_iter().for_each(std::thread::sleep);
        };
        self.interrupt.check()?;
        Ok(refusals::of_change_set(template, &state, self.call(self.aws, "describe-events"), self.request.is_new_stack))
    }

    /// The error says what is left, and how to remove it.
    fn remove(&self) -> Result<(), String> {
        let ChangeSetRequest { stack, name, is_new_stack, .. } = &self.request;
        let aws = self.aws.beyond_interrupts();
        let unless_gone = |answer: Result<Value, AwsError>| answer.err().filter(|error| !error.is_absence());
        let mut failure = unless_gone(self.call(aws, "delete-change-set"));
        let mut command = format!("delete-change-set --stack-name {stack} --change-set-name {name}");
        if *is_new_stack {
            // The stack takes its change sets with it.
            command = format!("delete-stack --stack-name {stack}");
            failure = unless_gone(aws.call(&["delete-stack", "--stack-name", stack]));
        }
        for pause in pauses().take(DELETION_ATTEMPTS) {
            if failure.as_ref().is_some_and(AwsError::is_too_early) {
                std::thread::sleep(pause);
                failure = unless_gone(self.call(aws, "delete-change-set"));
            }
        }
        failure.map_or(Ok(()), |error| Err(format!("{error}; remove what is left with `aws cloudformation {command}`")))
    }
}

fn pauses() -> impl Iterator<Item = Duration> {
    std::iter::successors(Some(FIRST_PAUSE), |pause| Some(LONGEST_PAUSE.min(*pause * 2)))
}
