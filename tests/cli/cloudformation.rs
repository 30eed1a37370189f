use crate::harness::Project;

const TEMPLATE: &str = "\
Parameters:
  Delay: {Type: Number, Default: 901}
Resources:
  Jobs:
    Type: AWS::SQS::Queue
    Properties:
      DelaySeconds: !Ref Delay
  Alerts: {Type: AWS::SNS::Topic}
";

const PRIVATE: &str = "Resources:\n  Shelf:\n    Type: Shop::Store::Shelf\n    Properties: {Size: big}\n";

fn entries(project: &Project, line: &str) -> Vec<String> {
    let report = project.run(&format!("{line} -o json")).json();
    let describe =
        |entry: &serde_json::Value| ["kind", "name", "status"].map(|key| entry[key].as_str().unwrap_or("-")).join(" ");
    report["resources"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn each_resource_is_an_entry_and_values_decide() {
    let project = Project::with(&[("t.yaml", TEMPLATE), ("slow.env", "Delay=901\n"), ("fast.env", "Delay=1\n")]);
    assert_eq!(entries(&project, "t.yaml"), ["AWS::SQS::Queue Jobs valid", "AWS::SNS::Topic Alerts valid"]);
    project.run("t.yaml").expect(0, "with the parameters' defaults");
    assert_eq!(entries(&project, "t.yaml --values slow.env")[0], "AWS::SQS::Queue Jobs invalid");
    assert!(project.findings("t.yaml --values fast.env").is_empty());
}

#[test]
fn types_can_be_skipped_and_rejected() {
    let project = Project::with(&[("t.yaml", TEMPLATE)]);
    assert_eq!(
        entries(&project, "t.yaml --skip AWS::SQS::Queue --reject AWS::SNS::Topic"),
        ["AWS::SQS::Queue Jobs skipped", "AWS::SNS::Topic Alerts invalid"]
    );
}

#[test]
fn a_private_type_needs_its_schema() {
    let provider = r#"{"typeName": "Shop::Store::Shelf", "properties": {"Size": {"type": "integer"}}}"#;
    let project = Project::with(&[("t.yaml", PRIVATE), ("shelf.json", provider)]);
    assert_eq!(project.findings("t.yaml"), ["t.yaml:3 cfn-unknown-type Resources.Shelf.Type"]);
    assert_eq!(entries(&project, "t.yaml --ignore-missing-schemas"), ["Shop::Store::Shelf Shelf skipped"]);
    assert_eq!(project.findings("t.yaml --schema shelf.json"), ["t.yaml:4 wrong-type Resources.Shelf.Properties.Size"]);
}

#[test]
fn a_comment_acknowledges_a_finding_in_a_branch() {
    let template = "\
Conditions: {IsHome: !Equals [!Ref AWS::Region, a]}
Resources:
  Jobs:
    Type: AWS::SQS::Queue
    Properties:
      DelaySeconds: !If
        - IsHome
        - 1
        - 901 # validate: ignore schema-range -- never deployed there
";
    let ran = Project::with(&[("t.yaml", template)]).run("t.yaml");
    assert!(ran.code == 0 && !ran.stdout.contains("unused"), "{}", ran.stdout);
}

#[test]
fn what_sam_rewrites_is_skipped() {
    let template = "Transform: AWS::Serverless-2016-10-31\nResources:\n  Table: {Type: AWS::Serverless::SimpleTable}\n";
    assert_eq!(
        entries(&Project::with(&[("t.yaml", template)]), "t.yaml"),
        ["AWS::Serverless::SimpleTable Table skipped"]
    );
}
