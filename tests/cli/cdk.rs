//! A cloud assembly with a stack, a nested stack, a stage, an asset and the template of a stack that is gone.

use serde_json::{Value, json};

use crate::harness::Project;

fn template(metadata: Value) -> String {
    let queue = json!({"Type": "AWS::SQS::Queue", "Properties": {"DelaySeconds": 901}, "Metadata": metadata});
    json!({"Resources": {"JobsAB12": queue}}).to_string()
}

fn assembly() -> Project {
    let id = |id| json!([{"type": "aws:cdk:logicalId", "data": id}]);
    let manifest = json!({"artifacts": {
        "Shop": {
            "type": "aws:cloudformation:stack",
            "properties": {"templateFile": "Shop.template.json"},
            "additionalMetadataFile": "Shop.metadata.json",
        },
        "Shop.assets": {"type": "cdk:asset-manifest", "properties": {"file": "Shop.assets.json"}},
        "assembly-Live": {"type": "cdk:cloud-assembly", "properties": {"directoryName": "assembly-Live"}},
    }});
    let metadata = json!({
        "/Shop/Jobs/Resource": id("JobsAB12"),
        "/Shop/Inner.NestedStack/Inner.NestedStackResource": id("Inner"),
        "/Shop/Inner/Jobs/Resource": id("JobsAB12"),
    });
    let assets = json!({"files": {"1": {"source": {"path": "ShopInner1.nested.template.json"}}, "2": {"source": {"path": "asset.2"}}}});
    let stage = json!({"artifacts": {"A": {"type": "aws:cloudformation:stack", "properties": {"templateFile": "A.template.json"}}}});
    Project::with(&[
        (".gitignore", "cdk.out\n"),
        ("cdk.out/cdk.out", "{}"),
        ("cdk.out/manifest.json", &manifest.to_string()),
        ("cdk.out/Shop.metadata.json", &metadata.to_string()),
        ("cdk.out/Shop.assets.json", &assets.to_string()),
        ("cdk.out/Shop.template.json", &template(json!({}))),
        ("cdk.out/ShopInner1.nested.template.json", &template(json!({}))),
        ("cdk.out/Gone.template.json", &template(json!({}))),
        ("cdk.out/asset.2/template.json", &template(json!({}))),
        ("cdk.out/assembly-Live/manifest.json", &stage.to_string()),
        ("cdk.out/assembly-Live/A.template.json", &template(json!({"aws:cdk:path": "Live/A/Jobs/Resource"}))),
    ])
}

fn invalid_constructs(project: &Project) -> Vec<String> {
    let report = project.run("cdk.out -o json").json();
    let invalid = report["resources"].as_array().unwrap().iter().filter(|entry| entry["status"] == "invalid");
    invalid.map(|entry| entry["constructPath"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_manifest_says_which_files_count_and_which_constructs_made_them() {
    let project = assembly();
    assert_eq!(
        invalid_constructs(&project),
        ["Shop/Jobs/Resource", "Shop/Inner/Jobs/Resource", "Live/A/Jobs/Resource"]
    );
    project.run("cdk.out").expect(1, "in AWS::SQS::Queue Shop/Jobs/Resource");
    project.run("cdk.out/Shop.template.json -o short").expect(1, "(in Shop/Jobs/Resource)");
}

#[test]
fn a_manifest_cannot_lead_out_of_its_folder() {
    let project = assembly();
    let stack = json!({"type": "aws:cloudformation:stack", "properties": {"templateFile": "../t.json"}});
    project.write("cdk.out/manifest.json", json!({"artifacts": {"A": stack}}).to_string());
    project.run("cdk.out").expect(2, "no path within it");
}

#[test]
fn the_configuration_acknowledges_a_construct_and_all_below_it() {
    let project = assembly();
    project
        .write(".validate.yaml", "acknowledge: [{rule: schema-range, construct: Shop/Inner, reason: never deployed}]");
    assert_eq!(invalid_constructs(&project), ["Shop/Jobs/Resource", "Live/A/Jobs/Resource"]);
}

#[test]
fn metadata_acknowledges_a_resource_or_the_template() {
    let project =
        Project::with(&[("t.json", &template(json!({"kube-validate/ignore": ["schema-range -- never deployed"]})))]);
    project.run("t.json").expect(0, "1 acknowledged");
    let mut whole: Value = serde_json::from_str(&template(json!({}))).unwrap();
    whole["Metadata"] = json!({"kube-validate/ignore": "schema-range, cfn-queue -- never deployed"});
    project.write("t.json", whole.to_string());
    project.run("t.json").expect(0, "this acknowledges `cfn-queue`, but there is no such finding");
}
