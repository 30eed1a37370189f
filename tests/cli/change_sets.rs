//! `--dry-run=server` on a template. The `PATH` holds nothing but a stand-in for `aws`.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::harness::{Project, Ran};

/// Notes each call, and answers from the file that is named after the operation. It needs no other program.
const AWS: &str = r#"#!/bin/sh
echo "$*" >>calls
if [ "$2" = create-change-set ]; then
  read -r input <"${4#file://}"
  printf '%s' "$input" >input
fi
if [ -f "$2.signal" ]; then kill -INT "$PPID"; fi
if [ -f "$2.error" ]; then read -r error <"$2.error"; printf '\n%s\n' "$error" >&2; exit 254; fi
if [ -f "$2.json" ]; then read -r answer <"$2.json"; printf '%s' "$answer"; fi
"#;

const TEMPLATE: &str = "\
Parameters:
  Token: {Type: String, NoEcho: true}
Resources:
  Jobs: {Type: AWS::SQS::Queue}
  Store:
    Type: AWS::S3::Bucket
    Properties:
      BucketName: reports
";

struct Account(Project);

impl Account {
    fn answering(answers: &[(&str, &str)]) -> Self {
        let project = Project::with(&[
            ("aws", AWS),
            ("t.yaml", TEMPLATE),
            ("describe-change-set.json", r#"{"Status": "CREATE_COMPLETE"}"#),
            ("describe-events.json", r#"{"OperationEvents": []}"#),
        ]);
        answers.iter().for_each(|(name, answer)| project.write(name, answer));
        std::fs::set_permissions(project.path().join("aws"), PermissionsExt::from_mode(0o755)).unwrap();
        Self(project)
    }

    fn command(&self, flags: &str) -> std::process::Command {
        let line = format!("t.yaml --dry-run=server -o json {flags}");
        let mut command = self.0.command(&line.split_whitespace().collect::<Vec<_>>());
        command.env("PATH", self.0.path());
        command
    }

    fn run(&self, flags: &str) -> Ran {
        Ran::of(&mut self.command(flags), b"")
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap_or_default()
    }

    fn operations(&self) -> String {
        self.read("calls").lines().filter_map(|call| call.split(' ').nth(1)).collect::<Vec<_>>().join(" ")
    }

    fn input(&self) -> Value {
        serde_json::from_str(&self.read("input")).unwrap()
    }
}

#[test]
fn validation_failures_stand_at_their_resources_and_nothing_is_left() {
    let events = json!({"OperationEvents": [
        {"EventType": "STACK_EVENT", "OperationStatus": "FAILED"},
        {"EventType": "VALIDATION_ERROR", "LogicalResourceId": "Store", "ValidationFailureMode": "FAIL",
         "ValidationStatusReason": "it exists", "ValidationPath": "/Resources/Store/Properties/BucketName"},
        {"EventType": "VALIDATION_ERROR", "LogicalResourceId": "Jobs", "ValidationFailureMode": "WARN", "ValidationStatusReason": "it is full"},
    ]});
    let account = Account::answering(&[
        ("describe-change-set.json", r#"{"Status": "FAILED", "StatusReason": "validation failed"}"#),
        ("describe-events.json", &events.to_string()),
    ]);
    let ran = account.run("--set Token=hunter2");
    assert_eq!(
        ran.findings(),
        ["t.yaml:4 server-warning Resources.Jobs", "t.yaml:8 server-refusal Resources.Store.Properties.BucketName"]
    );
    assert_eq!(
        account.operations(),
        "create-change-set describe-change-set describe-events delete-change-set delete-stack"
    );
    let input = account.input();
    assert_eq!((&input["ChangeSetType"], &input["TemplateBody"]), (&json!("CREATE"), &json!(TEMPLATE)));
    assert_eq!(input["Parameters"], json!([{"ParameterKey": "Token", "ParameterValue": "hunter2"}]));
    assert!(
        account.read("calls").contains(&format!("delete-stack --stack-name {}", input["StackName"].as_str().unwrap()))
    );
    assert!(ran.code == 1 && !account.read("calls").contains("hunter2"));
}

#[test]
fn a_deployed_stack_keeps_its_parameters_and_is_never_deleted() {
    let stacks = json!({"Stacks": [{"StackName": "shop", "StackStatus": "UPDATE_COMPLETE", "Parameters": [{"ParameterKey": "Token"}]}]});
    let account = Account::answering(&[
        ("describe-stacks.json", &stacks.to_string()),
        ("describe-change-set.json", r#"{"Status": "FAILED", "StatusReason": "No updates are to be performed."}"#),
    ]);
    assert_eq!(account.run("--set AWS::StackName=shop --set AWS::Region=eu-west-1").code, 0);
    assert_eq!(
        account.operations(),
        "describe-stacks create-change-set describe-change-set describe-events delete-change-set"
    );
    assert_eq!(account.input()["Parameters"], json!([{"ParameterKey": "Token", "UsePreviousValue": true}]));
    assert!(account.read("calls").lines().all(|call| call.ends_with("--region=eu-west-1")));
}

#[test]
fn an_interrupt_waits_for_the_cleaning_up() {
    let account = Account::answering(&[
        ("describe-change-set.json", r#"{"Status": "CREATE_PENDING"}"#),
        ("describe-change-set.signal", ""),
    ]);
    let status = account.command("--set Token=a").output().unwrap().status;
    assert_eq!(std::os::unix::process::ExitStatusExt::signal(&status), Some(2));
    assert_eq!(account.operations(), "create-change-set describe-change-set delete-change-set delete-stack");
}

#[test]
fn only_the_templates_own_faults_are_findings() {
    let failing = |operation: &str, code: &str| {
        let error = format!("An error occurred ({code}) when calling the Some operation: no such [Jobs]");
        Account::answering(&[(&format!("{operation}.error"), &error)]).run("--set Token=a")
    };
    assert_eq!(failing("create-change-set", "ValidationError").findings(), ["t.yaml:4 server-refusal Resources.Jobs"]);
    assert_eq!(failing("create-change-set", "AccessDenied").code, 2);
    failing("delete-stack", "AccessDenied").expect(2, "remove what is left with `aws cloudformation delete-stack");
}

#[test]
fn what_cannot_be_sent_is_named() {
    let account = Account::answering(&[]);
    assert_eq!(account.run("").findings(), ["t.yaml:2 dry-run-incomplete Parameters.Token"]);
    account.0.write("t.yaml", TEMPLATE.replace("BucketName", "BucketNam"));
    assert_eq!((account.run("--set Token=a").code, account.operations()), (1, String::new()));
}
