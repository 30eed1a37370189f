//! Which identifier of which resource a reference yields, and whether its place takes that one.

use super::arn_patterns;
use super::evaluated::{Data, Evaluated, Unknown};
use super::function::{field_name, placed};
use super::rules::{IDENTIFIER, REF_IS_AN_ID, REF_IS_NO_ARN, WRONG_RESOURCE};
use super::template::Template;
use super::types::{Expectation, TypeSchema};
use crate::document::Node;
use crate::finding::Finding;
use crate::format::pattern::java;
use crate::wording::{self, quote};

const ID_PREFIXES: [(&str, &str); 4] = [
    ("AWS::EC2::Image.Id", "ami-"),
    ("AWS::EC2::SecurityGroup.Id", "sg-"),
    ("AWS::EC2::Subnet.Id", "subnet-"),
    ("AWS::EC2::VPC.Id", "vpc-"),
];

/// The name, URL, ID or ARN of a resource of the template.
pub(super) struct Identifier<'t> {
    resource: &'t str,
    /// `None` for `Ref`.
    attribute: Option<&'t str>,
    type_name: &'t str,
    schema: &'t TypeSchema,
    pub form: &'t str,
}

impl<'t> Identifier<'t> {
    /// What `Resource` or `Resource.Attribute` yields, if that identifies the resource.
    pub fn of(template: &Template<'t>, dotted: &'t str) -> Option<Self> {
        let (resource, attribute) = dotted.split_once('.').map_or((dotted, None), |(name, rest)| (name, Some(rest)));
        // A custom resource or a nested stack yields whatever it likes.
        let type_name = template.deployed_type(resource).filter(|name| !name.starts_with("AWS::CloudFormation::"))?;
        let schema = template.types.get(type_name).filter(|_| !type_name.starts_with("Custom::"))?;
        let (_, form) = schema.identifiers().find(|(name, _)| *name == attribute.unwrap_or("Ref"))?;
        // `Ref` yields the name of a security group that names no VPC.
        let lacks_vpc = || template.resources.get(resource).is_some_and(|group| group.lacks_property("VpcId"));
        let form =
            if type_name == "AWS::EC2::SecurityGroup" && attribute.is_none() && lacks_vpc() { "name" } else { form };
        Some(Self { resource, attribute, type_name, schema, form })
    }

    /// Whether this is surely no ARN, although the resource has one.
    pub fn lacks_arn(&self) -> bool {
        matches!(self.form, "name" | "URL" | "ID") && self.help_for("ARN").is_some()
    }

    /// What completes "… needs an ARN, but".
    pub fn described(&self) -> String {
        let function = if self.attribute.is_some() { "Fn::GetAtt" } else { "Ref" };
        format!("`{function}` yields the {} of {}", self.form, quote(self.resource))
    }

    /// How to get the resource's identifier of another form.
    pub fn help_for(&self, form: &str) -> Option<String> {
        let fitting = self.schema.identifiers().filter(|(_, other)| *other == form);
        let call = match fitting.min_by_key(|(name, _)| *name != "Ref")? {
            ("Ref", _) => format!("!Ref {}", self.resource),
            (attribute, _) => format!("!GetAtt {}.{attribute}", self.resource),
        };
        Some(format!("write {}", quote(&call)))
    }

    fn missing_arn(&self, at: Node<'_>, expected: &Expectation<'_>) -> Option<Finding> {
        let documented = expected.arn_of.filter(|_| self.form != "ID").into_iter().flat_map(Node::items);
        let is_demanded = documented.map(Node::text).any(|listed| listed == self.type_name)
            || expected.pattern.is_some_and(|pattern| arn_patterns::demands_arn(pattern.text()));
        let rule = match (self.attribute, self.form) {
            (_, "ID") if is_demanded => &REF_IS_AN_ID,
            (None, _) if is_demanded => &REF_IS_NO_ARN,
            _ if is_demanded || expected.takes_form == Some("ARN") => &IDENTIFIER,
            _ => return None,
        };
        let message = format!("{} needs an ARN, but {}", field_name(at), self.described());
        Some(Finding { help: self.help_for("ARN"), ..placed(rule, at, message) })
    }

    fn missing_id(&self, at: Node<'_>) -> Finding {
        let message = format!("{} needs an ID, but {}", field_name(at), self.described());
        let group_id = format!("write {}", quote(&format!("!GetAtt {}.GroupId", self.resource)));
        let help = if self.type_name.ends_with("::SecurityGroup") { Some(group_id) } else { self.help_for("ID") };
        Finding { help, ..placed(&IDENTIFIER, at, message) }
    }

    fn unwanted_arn(&self, at: Node<'_>, expected: &Expectation<'_>) -> Option<Finding> {
        let wanted = expected.takes_form.filter(|form| *form != "ARN");
        (wanted.is_some() || expected.pattern.is_some_and(|it| arn_patterns::refuses_arn(it.text()))).then(|| {
            let message = format!("{} takes no ARN, but {}", field_name(at), self.described());
            let help = wanted.into_iter().chain(["name", "ID"]).find_map(|form| self.help_for(form));
            Finding { help, ..placed(&IDENTIFIER, at, message) }
        })
    }
}

/// Objects to the identifier of another sort of resource than the place takes, or to one of another form.
pub(super) fn reference_fault(
    template: &Template<'_>,
    value: &Evaluated<'_>,
    expected: &Expectation<'_>,
) -> Option<Finding> {
    match &value.data {
        Data::Unknown(Unknown::Input(name)) => {
            let declared = template.parameters.get(name)?.type_name()?;
            let type_name = declared.strip_suffix("::Id").filter(|name| name.starts_with("AWS::EC2::"))?;
            wrong_resource(value.at, name, type_name, expected)
        }
        Data::Unknown(Unknown::Resource(dotted)) => {
            let identifier = Identifier::of(template, dotted)?;
            wrong_resource(value.at, identifier.resource, identifier.type_name, expected).or_else(|| {
                match identifier.form {
                    "ARN" => identifier.unwanted_arn(value.at, expected),
                    "name" if expected.takes_form == Some("ID") => Some(identifier.missing_id(value.at)),
                    _ => identifier.lacks_arn().then(|| identifier.missing_arn(value.at, expected))?,
                }
            })
        }
        _ => None,
    }
}

fn wrong_resource(at: Node<'_>, name: &str, type_name: &str, expected: &Expectation<'_>) -> Option<Finding> {
    let endings = expected.refers_to?.items().map(Node::text);
    (!endings.clone().any(|ending| type_name.ends_with(ending))).then(|| {
        let (field, wanted) = (field_name(at), wording::list(endings, "or"));
        placed(
            &WRONG_RESOURCE,
            at,
            format!("{field} must identify a {wanted}, but {} is an {}", quote(name), quote(type_name)),
        )
    })
}

/// Objects to a written identifier of the wrong form, unless the pattern of its schema does.
pub(super) fn literal_fault(value: &Evaluated<'_>, expected: &Expectation<'_>) -> Option<Finding> {
    let text = value.text().filter(|text| !text.is_empty())?;
    let wanted = match (expected.takes_form, text.starts_with("arn:")) {
        (Some("ARN"), false) => "an ARN".to_owned(),
        (Some("name"), true) => "a name".to_owned(),
        (Some("URL"), true) => "a URL".to_owned(),
        _ => {
            let (_, prefix) =
                ID_PREFIXES.iter().find(|(format, _)| expected.format.is_some_and(|it| it.text() == *format))?;
            let is_id =
                |digits: &str| [8, 17].contains(&digits.len()) && digits.chars().all(|c| c.is_ascii_alphanumeric());
            let fits = text.strip_prefix(prefix).is_some_and(is_id) || text.starts_with("resolve:");
            (!fits).then(|| format!("`{prefix}` and then 8 or 17 digits"))?
        }
    };
    let message = format!("{} must be {wanted}, not {}", field_name(value.at), value.shown());
    let is_left_to_us = expected.pattern.is_none_or(|pattern| java::is_match(pattern.text(), text) != Some(false));
    is_left_to_us.then(|| placed(&IDENTIFIER, value.at, message))
}
