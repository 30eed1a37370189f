//! Whole templates. A comment at the end of a line names the rules that report there, a warning with a `?`.

use super::*;
use crate::Schema;

fn assert_marked(schema: &TemplateSchema, template: &str) {
    let marks = template.lines().zip(1..).filter_map(|(line, number)| Some((number, line.rsplit_once("  # ")?.1)));
    let wanted: Vec<_> =
        marks.flat_map(|(line, rules)| rules.split(' ').map(move |rule| format!("{line} {rule}"))).collect();
    let findings = schema.findings(template.as_bytes());
    let mark = |found: &Finding| {
        format!("{} {}{}", found.position().line(), found.rule(), if found.fails() { "" } else { "?" })
    };
    assert_eq!(
        findings.iter().map(mark).collect::<Vec<_>>(),
        wanted,
        "{:#?}",
        findings.iter().map(Finding::to_string).collect::<Vec<_>>()
    );
}

fn described(schema: &TemplateSchema, template: &str) -> Vec<String> {
    schema
        .findings(template.as_bytes())
        .iter()
        .map(|finding| format!("{}: {}", finding.path(), finding.message()))
        .collect()
}

fn queue(delay: &str) -> String {
    format!("{{Type: AWS::SQS::Queue, Properties: {{DelaySeconds: {delay}}}}}")
}

#[test]
fn each_marked_template_has_exactly_its_findings() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/cloudformation");
    let files: Vec<_> = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    assert!(files.len() > 5);
    for file in files {
        println!("{}", file.display());
        assert_marked(&TemplateSchema::new(), &std::fs::read_to_string(file).unwrap());
    }
}

#[test]
fn each_example_breaks_only_its_rule() {
    let is_amiss = |rule: &&Rule| {
        let findings = TemplateSchema::new().findings(rule.example.as_bytes());
        findings.iter().map(|found| (found.rule(), found.severity)).ne([(rule.id, rule.severity)])
    };
    // Only a workspace reads the file of a nested stack.
    assert_eq!(
        rules().filter(|rule| rule.id != "cfn-nested-stack").filter(is_amiss).map(|rule| rule.id).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn recognises_templates_and_nothing_else() {
    let recognises = |text: &str| is_template(crate::document::parse_all(text.as_bytes())[0].as_ref().unwrap().root());
    assert!(recognises("Resources: {A: {Type: B}}") && recognises("AWSTemplateFormatVersion: 2010-09-09"));
    assert!(
        !recognises("{apiVersion: v1, Resources: {A: {Type: B}}}") && !recognises("Resources: [a]") && !recognises("a")
    );
}

#[test]
fn a_finding_has_the_written_path_and_names_its_scenario() {
    let template = "
Conditions: {A: !Equals [!Ref AWS::Region, a], B: !Equals [!Ref AWS::StackName, b]}
Resources:
  Jobs:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !If [B, x, z]
      Tags:
        - !Ref AWS::NoValue
        - Fn::If: [A, {Key: a, Value: b}, {Key: a}]
  Bare: {Type: AWS::SNS::TopicPolicy}
";
    assert_eq!(
        described(&TemplateSchema::new(), template),
        [
            "Resources.Jobs.Properties.Tags[1].Value: `Value` is required (when `A` is false)",
            "Resources.Bare.Properties.PolicyDocument: `PolicyDocument` is required",
            "Resources.Bare.Properties.Topics: `Topics` is required",
        ]
    );
}

#[test]
fn every_branch_of_sixty_conditions_is_reached() {
    let each = |line: &dyn Fn(u32) -> String| (0..60).map(line).collect::<String>();
    let parameters = each(&|n| format!("  P{n}: {{Type: String}}\n"));
    let conditions = each(&|n| format!("  C{n}: !Or [!Equals [!Ref P{n}, a], !Equals [!Ref P{n}, b]]\n"));
    let head = format!("Parameters:\n{parameters}Conditions:\n{conditions}Resources:\n");

    let tags = each(&|n| format!("        - {{Key: k{n}, Value: !If [C{n}, a, [b]]}}  # wrong-type\n"));
    let tagged = "  T:\n    Type: AWS::SQS::Queue\n    Properties:\n      Tags:\n";
    assert_marked(&TemplateSchema::new(), &format!("{head}{tagged}{tags}"));

    let nested = (0..60).fold("901".to_owned(), |inner, n| {
        if n % 2 == 0 { format!("!If [C{n}, {inner}, 1]") } else { format!("!If [C{n}, 1, {inner}]") }
    });
    assert_marked(&TemplateSchema::new(), &format!("{head}  Q: {}  # schema-range\n", queue(&nested)));
}

#[test]
fn outside_values_make_more_static() {
    let template = |marks: [&str; 5]| {
        let values = [
            "!Ref Delay",
            "!ImportValue delay",
            "'{{resolve:ssm:/delay}}'",
            "!If [IsHome, 1, !FindInMap [M, !Ref AWS::Region, D]]",
        ];
        let resources: String = (0..4).map(|n| format!("  Q{n}: {}{}\n", queue(values[n]), marks[n + 1])).collect();
        format!(
            "Mappings: {{M: {{far: {{D: 901}}}}}}\nConditions: {{IsHome: !Equals [!Ref AWS::Region, home]}}\n\
             Parameters: {{Delay: {{Type: Number, MaxValue: 900}}}}{}\nResources:\n{resources}",
            marks[0]
        )
    };
    assert_marked(&TemplateSchema::new(), &template([""; 5]));
    let given = |delay: &str, region| {
        ["Delay", "delay", "/delay"]
            .into_iter()
            .fold(TemplateSchema::new(), |schema, name| schema.with_value(name, delay))
            .with_value("AWS::Region", region)
    };
    assert_marked(&given("900", "home"), &template([""; 5]));
    let range = "  # schema-range";
    assert_marked(&given("901", "far"), &template(["  # cfn-parameter", range, range, range, range]));
}

#[test]
fn a_secret_value_is_never_shown() {
    let template = format!(
        "Parameters: {{Key: {{Type: String, NoEcho: true, MaxLength: 2}}}}\nResources:\n  A: {}\n  B: {}\n  C: {}\n",
        queue("!Sub 'x${Key}'"),
        queue("'{{resolve:secretsmanager:key}}'"),
        queue("!Select [!Ref Key, [1]]"),
    );
    let findings =
        TemplateSchema::new().with_value("Key", "hunter2").with_value("key", "hunter2").findings(template.as_bytes());
    assert_eq!(findings.len(), 4);
    assert!(!format!("{findings:?}").contains("hunter2"), "{findings:#?}");
}

#[test]
fn a_private_type_has_properties_and_attributes() {
    let provider = r#"{"typeName": "Shop::Store::Shelf", "additionalProperties": false, "readOnlyProperties": ["/properties/Id"],
        "properties": {"Id": {"type": "string"}, "Size": {"type": "integer"}, "Name": {"type": "string", "pattern": "^(?!a)"}}}"#;
    let template = "
Resources:
  A: {Type: Shop::Store::Shelf, Properties: {Size: '5', Name: a}}  # schema-pattern
  B: {Type: Shop::Store::Shelf, Properties: {Name: !GetAtt A.Id, Size: big}}  # wrong-type
  C: {Type: Shop::Store::Shelf, Properties: {Name: !GetAtt A.Size}}  # cfn-unknown-attribute
";
    assert_marked(&TemplateSchema::new().with_type(provider.as_bytes()).unwrap(), template);
    assert!(TemplateSchema::new().with_type(b"{}").is_err());
}

#[test]
fn custom_rules_see_resources_in_each_scenario_and_sections_by_name() {
    let rules = b"
rules:
  - {id: kept, validate: [{path: DeletionPolicy, exists: true, equals: Retain}]}
  - {id: described, match: {kind: AWS::CloudFormation::Template}, validate: [{path: Parameters.*.Description, exists: true}]}
  - id: distinct
    project: {others: {from: {kind: AWS::SQS::Queue}, path: Properties.QueueName}}
    validate: [{path: Properties.TopicName, notIn: {ref: others}}]
";
    let template = "
Parameters: {Stage: {Type: String}}  # described
Conditions: {IsLive: !Equals [!Ref Stage, live]}
Resources:
  A: {Type: AWS::SQS::Queue, DeletionPolicy: Retain, Properties: {QueueName: jobs}}
  B: {Type: AWS::SQS::Queue, DeletionPolicy: !If [IsLive, Retain, Delete]}  # kept
  C: {Type: AWS::SNS::Topic, DeletionPolicy: Retain, Properties: {TopicName: !Join ['', [jo, bs]]}}  # distinct
";
    assert_marked(&TemplateSchema::new().with_rules(RuleSet::from_bytes(rules).unwrap()), template);
}

#[test]
fn what_grows_exponentially_meets_the_limit() {
    let doubled = (0..60).fold("a".to_owned(), |inner, _| format!("!Sub ['${{A}}${{A}}', {{A: {inner}}}]"));
    let loops =
        (0..30).fold("{}".to_owned(), |inner, n| format!("{{'Fn::ForEach::L{n}': [V{n}, [a, b, c], {inner}]}}"));
    for resources in [format!("{{Q: {}}}", queue(&doubled)), loops] {
        assert!(meets_the_limit(&format!("Resources: {resources}")));
    }
}

fn meets_the_limit(template: &str) -> bool {
    let findings = TemplateSchema::new().findings(format!("Transform: AWS::LanguageExtensions\n{template}").as_bytes());
    findings.iter().any(|finding| finding.message().contains("expand past the limit of"))
}

#[test]
fn what_a_loop_multiplies_meets_the_limit() {
    let rounds: Vec<_> = (0..400).map(|n| format!("r{n}")).collect();
    let repeated = |head: &str, value: &str| {
        let body = format!("{{'Q${{V}}': {{Type: Custom::A, Metadata: {{a: {value}}}}}}}");
        meets_the_limit(&format!("{head}\nResources: {{'Fn::ForEach::L': [V, [{}], {body}]}}", rounds.join(", ")))
    };
    let long = "a".repeat(200_000);
    assert!(!repeated("", "a"));
    assert!(repeated("", &long));
    assert!(repeated("", &format!("{{? {long} : a}}")));
    assert!(repeated(&format!("Mappings: {{M: {{a: {{b: [{long}]}}}}}}"), "!FindInMap [M, a, b]"));
    assert!(repeated("", &format!("!Join [{}]", "a, ".repeat(50_000))));
}

#[test]
fn many_scenarios_of_a_large_resource_stay_within_the_limit() {
    let conditions: String = (0..6).map(|n| format!("C{n}: !Equals [!Sub '${{AWS::Region}}{n}', a], ")).collect();
    let choices: String = (0..6).map(|n| format!("!If [C{n}, a, b], ")).collect();
    let resource = format!("{{Type: Custom::A, Metadata: {{a: [{choices}{}]}}}}", "a".repeat(2_000_000));
    assert!(!meets_the_limit(&format!("Conditions: {{{conditions}}}\nResources: {{A: {resource}}}")));
}

#[test]
fn a_loop_may_make_many_resources_with_many_scenarios() {
    let conditions: String = (0..6).map(|n| format!("C{n}: !Equals [!Sub '${{AWS::Region}}{n}', a], ")).collect();
    let choices: String = (0..6).map(|n| format!("!If [C{n}, a, b], ")).collect();
    let rounds: String = (0..200).map(|n| format!("r{n}, ")).collect();
    let body = format!("{{'Q${{V}}': {{Type: Custom::A, Metadata: {{a: [{choices}{}]}}}}}}", "a, ".repeat(200));
    assert!(!meets_the_limit(&format!(
        "Conditions: {{{conditions}}}\nResources: {{'Fn::ForEach::L': [V, [{rounds}], {body}]}}"
    )));
}

#[test]
fn hiding_many_secrets_does_not_multiply_the_message() {
    let template = format!(
        "Parameters: {{Key: {{Type: String, NoEcho: true}}}}\nResources: {{A: {{Type: AWS::SQS::Queue, Properties: {{QueueName: [{}]}}}}}}",
        "!Ref Key, ".repeat(12)
    );
    let findings = TemplateSchema::new().with_value("Key", "e").findings(template.as_bytes());
    assert!(findings.len() == 1 && !findings[0].message().contains("(hidd("), "{findings:?}");
}

#[test]
fn a_circle_is_judged_by_all_its_links() {
    let ring = |first: &str| {
        let link = |n| format!("R{n}: {{Type: AWS::SQS::Queue, DependsOn: R{}}}, ", n + 1);
        let named = |name| format!("{{Type: AWS::SQS::Queue, Properties: {{QueueName: {name}}}}}");
        let (first, last) = (named(first), named("!If [C, a, !Ref R0]"));
        let links: String = (1..150).map(link).collect();
        let template = format!(
            "Conditions: {{C: !Equals [!Ref AWS::Region, a]}}\nResources: {{R0: {first}, {links}R150: {last}}}"
        );
        TemplateSchema::new().findings(template.as_bytes()).len()
    };
    assert_eq!((ring("!If [C, !Ref R1, a]"), ring("!If [C, a, !Ref R1]")), (0, 1));
}

#[test]
fn a_circle_that_cannot_hold_does_not_hide_one_that_can() {
    let template = "
Conditions: {C: !Equals [!Ref AWS::Region, a]}
Resources:
  A: {Type: AWS::SQS::Queue, DependsOn: Between, Properties: {QueueName: !If [C, !Ref B, a]}}
  B: {Type: AWS::SQS::Queue, Properties: {QueueName: !If [C, a, !Ref A]}}  # cfn-circular-dependency
  Between: {Type: AWS::SQS::Queue, DependsOn: B}
";
    assert_marked(&TemplateSchema::new(), template);
}

#[test]
fn each_question_that_the_solver_cannot_decide_is_an_error() {
    let parameters: String = (0..20).map(|n| format!("P{n}: {{Type: String}}, ")).collect();
    let either = |n| format!("!Or [!Equals [!Ref P{n}, a], !Equals [!Ref P{n}, b]]");
    let all = |from: usize| format!("!And [{}]", (from..from + 9).map(either).collect::<Vec<_>>().join(", "));
    let never = "!Or [!Equals [a, b], !And [!Equals [!Ref P0, c], !Equals [!Ref P0, d]]]";
    let hard = format!("!And [{}, {}, {never}]", all(1), all(10));
    let template = format!(
        "
Parameters: {{{parameters}}}
Conditions: {{Hard: {hard}, Easy: !Equals [!Ref P19, a]}}
Rules: {{R: {{Assertions: [{{Assert: {hard}}}]}}}}  # input-limit
Resources:
  Branch: {}  # input-limit
  Optional: {{Type: AWS::SQS::Queue, Condition: Easy}}
  User: {{Type: AWS::SQS::Queue, Condition: Hard, DependsOn: Optional}}  # input-limit
  Circle: {{Type: AWS::SQS::Queue, Condition: Hard, DependsOn: Circle}}  # input-limit
",
        queue("!If [Hard, 9000, 0]")
    );
    assert_marked(&TemplateSchema::new(), &template);
}

#[test]
fn look_around_is_applied_and_what_cannot_be_is_named() {
    let template = "
Parameters:
  Stage: {Type: String, AllowedPattern: '(?!test).*', Default: live}
  Test: {Type: String, AllowedPattern: '(?!test).*', Default: testing}  # cfn-parameter
  Nested: {Type: String, AllowedPattern: '[a-z&&[^b]]', Default: b}  # partly-checked?
Resources:
  Jobs: {Type: AWS::SQS::Queue}
";
    assert_marked(&TemplateSchema::new(), template);
}

#[test]
fn two_of_many_conditions_are_tried_together() {
    let each = |line: &dyn Fn(u32) -> String| (0..40).map(line).collect::<String>();
    let conditions = each(&|n| format!("C{n}: !Equals [!Sub '${{AWS::Region}}{n}', a], "));
    let tags = each(&|n| format!("{{Key: k{n}, Value: !If [C{n}, a, b]}}, "));
    for (zone, id) in
        [("a, !Ref AWS::NoValue", "!Ref AWS::NoValue, b"), ("!Ref AWS::NoValue, a", "b, !Ref AWS::NoValue")]
    {
        let template = format!(
            "Conditions: {{{conditions}}}\nResources:\n  Part: {{Type: AWS::EC2::Subnet, Properties: {{VpcId: vpc-00000001, \
             CidrBlock: 10.0.0.0/24, Tags: [{tags}], AvailabilityZone: !If [C38, {zone}], \
             AvailabilityZoneId: !If [C39, {id}]}}}}  # schema-forbids\n"
        );
        assert_marked(&TemplateSchema::new(), &template);
    }
}

#[test]
fn a_keyword_that_is_not_known_makes_no_condition_true() {
    let provider = |test: &str| {
        format!(
            r#"{{"typeName": "Shop::Store::Shelf", "properties": {{"Sort": {{"type": "string"}}}},
                "if": {{"properties": {{"Sort": {test}}}}}, "then": {{"required": ["Size"]}}}}"#
        )
    };
    let count = |test| {
        let schema = TemplateSchema::new().with_type(provider(test).as_bytes()).unwrap();
        schema.findings(b"Resources: {A: {Type: Shop::Store::Shelf, Properties: {Sort: tall}}}").len()
    };
    let tests = [r#"{"const": "tall", "title": "t"}"#, r#"{"enumCaseInsensitive": ["wide"]}"#, r#"{"isPrime": true}"#];
    assert_eq!(tests.map(count), [1, 0, 0]);
}

#[test]
fn custom_rules_follow_references_both_ways() {
    let rules = b"
rules:
  - id: has-policy
    match: {kind: AWS::S3::Bucket}
    validate: [{some: referrers(Bucket).Type, equals: AWS::S3::BucketPolicy}]
  - id: logs-are-kept
    validate:
      - path: Properties.LoggingConfiguration.DestinationBucketName.target().DeletionPolicy
        equals: Retain
";
    let template = "
Resources:
  Logs: {Type: AWS::S3::Bucket, DeletionPolicy: Delete}  # has-policy
  Store:
    Type: AWS::S3::Bucket
    Properties:
      LoggingConfiguration: {DestinationBucketName: !Ref Logs}  # logs-are-kept
  Access:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Store
      PolicyDocument: {Statement: {Effect: Deny, Principal: '*', Action: 's3:*', Resource: !GetAtt Logs.Arn}}
";
    assert_marked(&TemplateSchema::new().with_rules(RuleSet::from_bytes(rules).unwrap()), template);
}

#[test]
fn messages_name_the_mistake() {
    let template = "
Transform: AWS::Serverless-2016-10-31
Parameters: {Stage: {Type: String, AllowedValues: [dev, live]}}
Mappings: {Delay: {dev: {seconds: 5}, live: {seconds: 5000}}}
Globals: {Function: {Runtime: python3.13, Handler: index.run, MemorySize: 1}}
Resources:
  Jobs: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: !FindInMap [Delay, !Ref Stage, seconds]}}
  First: {Type: AWS::Serverless::Function, Properties: {Events: {Get: {Type: Api, Properties: {Method: get}}}}}
  Second: {Type: AWS::Serverless::Function}
";
    assert_eq!(
        described(&TemplateSchema::new(), template),
        [
            "Globals.Function.MemorySize: `MemorySize` must be 128 or more, not `1`",
            "Resources.Jobs.Properties.DelaySeconds: if `Stage` is `live`, `DelaySeconds` must be 900 or less, not `5000`",
            "Resources.First.Properties.Events.Get.Properties.Path: `Path` is required",
        ]
    );
}
