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
fn what_sam_rewrites_is_checked_and_a_module_is_skipped() {
    let template = "Transform: AWS::Serverless-2016-10-31\nResources:\n  Table: {Type: AWS::Serverless::SimpleTable}\n  \
                    Shelf: {Type: Shop::Store::Shelf::MODULE}\n";
    assert_eq!(
        entries(&Project::with(&[("t.yaml", template)]), "t.yaml"),
        ["AWS::Serverless::SimpleTable Table valid", "Shop::Store::Shelf::MODULE Shelf skipped"]
    );
}

#[test]
fn a_near_miss_of_a_type_is_no_missing_schema() {
    let status = |name: &str| {
        let template = format!("Resources: {{A: {{Type: '{name}'}}}}");
        Project::with(&[("t.yaml", &template)]).run("t.yaml --ignore-missing-schemas").code
    };
    assert_eq!(
        ["AWS::S3::Bukcet", "aws::s3::bucket", "AWS::S3::BucketV2", "AWS::Novel::Thing"].map(status),
        [1, 1, 0, 0]
    );
}

#[test]
fn a_nested_stack_fits_its_template() {
    let parent = "\
Resources:
  Queues:
    Type: AWS::CloudFormation::Stack
    Properties:
      TemplateURL: parts/queues.yaml
      Parameters: {Dealy: 5}
  Lost: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: lost.yaml}}
Outputs:
  Found: {Value: !GetAtt Queues.Outputs.Url}
  Missed: {Value: !GetAtt Queues.Outputs.Arn}
";
    let nested = "Parameters: {Delay: {Type: Number}, Name: {Type: String}, Stage: {Type: String, Default: dev}}\n\
                  Resources: {Jobs: {Type: AWS::SQS::Queue}}\nOutputs: {Url: {Value: !Ref Jobs}}\n";
    let project = Project::with(&[("t.yaml", parent), ("parts/queues.yaml", nested)]);
    assert_eq!(
        project.findings("t.yaml"),
        [
            "t.yaml:10 cfn-nested-stack Outputs.Missed.Value",
            "t.yaml:6 cfn-nested-stack Resources.Queues.Properties.Parameters",
            "t.yaml:6 cfn-nested-stack Resources.Queues.Properties.Parameters.Dealy",
            "t.yaml:7 cfn-not-checked Resources.Lost.Properties.TemplateURL",
        ]
    );
    project.run("t.yaml").expect(1, "needs a value for `Name`\n");
}

#[test]
#[cfg(feature = "guard")]
fn guard_sees_a_template_as_it_is_written_and_reports_at_the_resource() {
    let rules = "rule NAMED_DELAY { Resources.*[ Type == 'AWS::SQS::Queue' ].Properties.DelaySeconds.Ref == 'Wait' }";
    let project = Project::with(&[
        ("t.yaml", TEMPLATE),
        ("rules/queues.guard", rules),
        ("rules/tests/queues_tests.yml", "- name: a"),
    ]);
    assert_eq!(
        entries(&project, "t.yaml --rules rules"),
        ["AWS::SQS::Queue Jobs invalid", "AWS::SNS::Topic Alerts valid"]
    );
    assert_eq!(
        project.findings("t.yaml --rules rules --set Delay=1"),
        ["t.yaml:7 NAMED_DELAY Resources.Jobs.Properties.DelaySeconds"]
    );
    project
        .write("t.yaml", TEMPLATE.replace("!Ref Delay", "!Ref Delay # validate: ignore NAMED_DELAY -- an old stack"));
    project.run("t.yaml --rules rules --set Delay=1").expect(0, "1 acknowledged");
}
