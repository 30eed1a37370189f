//! The properties that name a local file, which `aws cloudformation package` or `sam package` uploads.

use super::function::Term;
use crate::document::Node;

/// These take a path in place of the mapping that their schemas ask for.
pub(super) const PACKAGED: [(&str, &str); 6] = [
    ("AWS::Lambda::Function", "Code"),
    ("AWS::Lambda::LayerVersion", "Content"),
    ("AWS::ApiGateway::RestApi", "BodyS3Location"),
    ("AWS::ApiGatewayV2::Api", "BodyS3Location"),
    ("AWS::ElasticBeanstalk::ApplicationVersion", "SourceBundle"),
    ("AWS::StepFunctions::StateMachine", "DefinitionS3Location"),
];

const NESTED: [(&str, &str); 2] =
    [("AWS::CloudFormation::Stack", "TemplateURL"), ("AWS::Serverless::Application", "Location")];

/// These take a path in place of a URL, whatever the type.
const URIS: [&str; 6] = ["CodeUri", "ContentUri", "DefinitionUri", "SchemaUri", "DefinitionS3Location", "TemplateURL"];

/// Each path that keeps CloudFormation from taking the template as it is.
pub(crate) fn local_files(template: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let own = resources(template).flat_map(|(_, resource)| {
        let listed =
            PACKAGED.iter().chain(&NESTED).filter(move |(type_name, _)| resource.str_at("Type") == Some(type_name));
        listed.map(|(_, name)| *name).chain(URIS).filter_map(move |name| resource.find(&["Properties", name]))
    });
    let globals = template.get("Globals").into_iter().flat_map(Node::entries);
    own.chain(globals.flat_map(|(_, section)| URIS.into_iter().filter_map(move |name| section.get(name))))
        .filter(|it| is_path(*it))
}

/// The logical id of each nested stack whose template is a local file, with the path.
pub(crate) fn nested_templates(template: Node<'_>) -> impl Iterator<Item = (&str, Node<'_>)> {
    resources(template).filter_map(|(name, resource)| {
        let (_, property) = NESTED.iter().find(|(type_name, _)| resource.str_at("Type") == Some(type_name))?;
        Some((name, resource.find(&["Properties", property]).filter(|it| is_path(*it))?))
    })
}

fn resources(template: Node<'_>) -> impl Iterator<Item = (&str, Node<'_>)> {
    template.get("Resources").into_iter().flat_map(Node::entries)
}

fn is_path(value: Node<'_>) -> bool {
    Term::from(value).text().is_some_and(|text| !text.contains("://") && !text.contains("{{"))
}
