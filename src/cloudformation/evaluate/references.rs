//! The functions that read a name: `Ref`, `Fn::GetAtt` and the imports.

use std::borrow::Cow;

use super::{Assumption, Data, Evaluated, Evaluator, FUNCTION_ARGUMENT, Function, Inputs, Term, Unknown};
use crate::cloudformation::nested_stacks::{self, NESTED_STACK};
use crate::cloudformation::parameters::Parameter;
use crate::cloudformation::rules::{MISPLACED_FUNCTION, UNDEFINED_REFERENCE, UNKNOWN_ATTRIBUTE};
use crate::cloudformation::template::Template;
use crate::document::Node;
use crate::wording::{self, quote};

pub(in crate::cloudformation) const SCALAR_PSEUDO_PARAMETERS: [&str; 6] =
    ["AWS::AccountId", "AWS::Partition", "AWS::Region", "AWS::StackId", "AWS::StackName", "AWS::URLSuffix"];

/// What SAM lets a template name after the logical id of one of its resources, as in `Function.Alias`.
#[rustfmt::skip]
const SAM_PARTS: [&str; 11] = [
    "Alias", "ApiKey", "Deployment", "DestinationQueue", "DestinationTopic", "DomainName", "DomainNameV2", "Stage",
    "UsagePlan", "UsagePlanKey", "Version",
];

/// A place where an item depends on a resource.
pub(in crate::cloudformation) struct Reference<'a> {
    /// The index of the resource.
    pub target: usize,
    pub at: Node<'a>,
    /// The conditions under which it does.
    pub guards: Vec<Assumption>,
}

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn reference(&mut self, argument: Term<'a>, at: Node<'a>) -> Option<Data<'a>> {
        let name = self.scalar(Function::Ref, argument)?;
        self.named(&self.expand_name(argument.text().or(name.text())?), at)
    }

    /// What `Ref` yields for `name`.
    pub(super) fn named(&mut self, name: &str, at: Node<'a>) -> Option<Data<'a>> {
        let template = self.template;
        if let Some(binding) = self.bindings.iter().rfind(|binding| binding.name == name) {
            return Some(
                binding.text.as_deref().map_or(Data::Unknown(Unknown::Scalar), |text| Data::string(text.to_owned())),
            );
        }
        if let Some(parameter) = template.parameters.get(name) {
            return self.parameter(Parameter(parameter), at);
        }
        match name {
            "AWS::NoValue" => Some(Data::Absent),
            "AWS::NotificationARNs" => Some(Data::Unknown(Unknown::List)),
            _ if SCALAR_PSEUDO_PARAMETERS.contains(&name) => Some(
                template.values.get(name).map_or_else(|| Data::Unknown(Unknown::Input(name.to_owned())), Data::string),
            ),
            _ if template.parameters.is_open && template.resources.index(name).is_none() => None,
            _ if is_part_of_sam(template, name) => None,
            _ => {
                self.resource(name, "parameter or resource", at);
                template.deployed_type(name).map(|_| Data::Unknown(Unknown::Resource(name.to_owned())))
            }
        }
    }

    fn parameter(&mut self, parameter: Parameter<'_, 'a>, at: Node<'a>) -> Option<Data<'a>> {
        let given = self.template.values.get(&parameter.0.name).map(Cow::from).or_else(|| self.chosen(parameter));
        let default = parameter.default().filter(|_| given.is_none());
        self.met_default |= default.is_some();
        let Some(text) = given.or(default.filter(|_| self.inputs == Inputs::Defaults)) else {
            let unknown =
                if parameter.is_list()? { Unknown::List } else { Unknown::Input(parameter.0.name.to_string()) };
            return Some(Data::Unknown(unknown));
        };
        let is_secret = parameter.is_secret();
        self.secrets_read += usize::from(is_secret);
        if !parameter.is_list()? {
            return Some(Data::string(text));
        }
        let item = |text: &str| Evaluated { is_secret, ..Data::string(text.trim().to_owned()).at(at) };
        self.template.spend(text.len()).then(|| Data::List(text.split(',').map(item).collect()))
    }

    /// The allowed value that this pass tries for the parameter. Without one, a mapping's key notes the parameter.
    fn chosen(&mut self, parameter: Parameter<'_, 'a>) -> Option<Cow<'a, str>> {
        let name = &*parameter.0.name;
        match (self.inputs, &mut self.key_parameters) {
            (Inputs::Chosen(values), within_key) if within_key.is_some() || !self.sees_resources => {
                return values.iter().find(|(chosen, _)| chosen == name).map(|(_, text)| text.clone().into());
            }
            (Inputs::Given, Some(met)) if parameter.has_choices() && !met.iter().any(|other| other == name) => {
                met.push(name.to_owned());
            }
            _ => {}
        }
        None
    }

    /// Notes a dependency on the resource `name`. `what` completes "there is no … named `x`".
    fn resource(&mut self, name: &str, what: &str, at: Node<'a>) -> Option<usize> {
        let template = self.template;
        let Some(target) = template.resources.index(name) else {
            if template.may_gain_resource(name) && self.sees_resources {
                return None;
            }
            template
                .spend((template.parameters.candidates().count() + template.resources.candidates().count()) / 8)
                .then_some(())?;
            let others =
                template.parameters.candidates().chain(SCALAR_PSEUDO_PARAMETERS).filter(|_| what != "resource");
            let help = match name.split_once('.') {
                Some((resource, _)) if template.resources.index(resource).is_some() => {
                    Some("an attribute is read with `Fn::GetAtt`".to_owned())
                }
                _ => wording::did_you_mean(name, template.resources.candidates().chain(others)),
            };
            return self.fault_with(
                &UNDEFINED_REFERENCE,
                at,
                format!("there is no {what} named {}", quote(name)),
                help,
            );
        };
        if !self.sees_resources {
            let message = format!("{} is a resource, and this is evaluated before any resource exists", quote(name));
            return self.fault(&UNDEFINED_REFERENCE, at, message);
        }
        if self.explorer.is_none() && template.spend(self.guards.len() / 4) {
            self.references.push(Reference { target, at, guards: self.guards.clone() });
        }
        Some(target)
    }

    /// One name of `DependsOn`.
    pub fn dependency(&mut self, node: Node<'a>) {
        let operand = Term::from(node);
        if self.template.is_exhausted() {
            return;
        }
        if let Some(name) = operand.text() {
            self.resource(&self.expand_name(name), "resource", node);
        } else if operand.call().is_some() && !self.template.transforms.language_extensions {
            self.fault::<()>(
                &FUNCTION_ARGUMENT,
                node,
                "`DependsOn` takes logical ids that are written out, and no function",
            );
        }
    }

    pub(super) fn get_att(&mut self, argument: Term<'a>) -> Option<Data<'a>> {
        let parts = argument.list().unwrap_or(vec![]);
        let mut texts = Vec::new();
        for part in parts.iter().map(|&part| part.into()).chain(parts.is_empty().then_some(argument)) {
            let value = self.scalar(Function::GetAtt, part)?;
            texts.push(part.text().or(value.text()).map(|text| self.expand_name(text).into_owned()));
        }
        if let [Some(resource), None] = texts.as_slice() {
            self.resource(resource, "resource", argument.node);
        }
        let dotted = texts.into_iter().collect::<Option<Vec<_>>>()?.join(".");
        if !dotted.contains('.') {
            return self.fault(
                &FUNCTION_ARGUMENT,
                argument.node,
                "`Fn::GetAtt` takes a resource and an attribute, as in `Bucket.Arn`",
            );
        }
        self.attribute(&dotted, argument.node)
    }

    /// What `Fn::GetAtt` yields for `Resource.Attribute`.
    pub(super) fn attribute(&mut self, dotted: &str, at: Node<'a>) -> Option<Data<'a>> {
        let (name, attribute) = dotted.split_once('.')?;
        self.resource(name, "resource", at);
        if is_part_of_sam(self.template, dotted) {
            return None;
        }
        if let Some((nested, output)) = self.template.nested.get(name).zip(attribute.strip_prefix("Outputs."))
            && let Some(outputs) = nested_stacks::outputs_without(nested.root(), output)
        {
            let message = format!("the template of {} has no output {}", quote(name), quote(output));
            return self.fault_with(&NESTED_STACK, at, message, wording::did_you_mean(output, outputs));
        }
        let type_name = self.template.deployed_type(name)?;
        let schema = self.template.types.get(type_name)?;
        match schema.attribute(attribute) {
            Some(Unknown::Scalar) => return Some(Data::Unknown(Unknown::Resource(dotted.to_owned()))),
            Some(form) => return Some(Data::Unknown(form)),
            None => {}
        }
        let names = schema.attribute_names();
        if attribute.contains('{') || type_name.starts_with("AWS::Serverless::") {
            return None;
        }
        let help = wording::did_you_mean(attribute, names.iter().map(String::as_str)).unwrap_or_else(|| offer(&names));
        let message = format!("{} has no attribute {}", quote(type_name), quote(attribute));
        self.fault_with(&UNKNOWN_ATTRIBUTE, at, message, Some(help))
    }

    pub(super) fn import_value(&mut self, argument: Term<'a>) -> Option<Data<'a>> {
        let references = self.references.len();
        let export = self.scalar(Function::ImportValue, argument)?;
        if self.references.len() > references {
            return self.fault(&MISPLACED_FUNCTION, argument.node, "the name of an import cannot depend on a resource");
        }
        let given = export.text().and_then(|name| self.template.values.get(name));
        Some(given.map_or(Data::Unknown(Unknown::Scalar), Data::string))
    }

    pub(super) fn stack_output(&mut self, argument: Term<'a>) -> Option<Data<'a>> {
        let request = self.evaluate(argument);
        let is_complete =
            ["StackName", "OutputName"].iter().all(|key| request.get(key).is_some_and(Evaluated::may_be_scalar));
        let fits = is_complete || matches!(request.data, Data::Unknown(Unknown::Any));
        self.expect(fits, Function::GetStackOutput, "`StackName` and `OutputName`", &request)?;
        Some(Data::Unknown(Unknown::Scalar))
    }
}

/// Whether this is like `Function.Alias`, which SAM replaces with the logical id of a resource that it adds.
fn is_part_of_sam(template: &Template<'_>, dotted: &str) -> bool {
    let mut names = dotted.split('.');
    let owner = names.next().unwrap_or_default();
    names.next().is_some_and(|part| SAM_PARTS.contains(&part))
        && template.resources.get(owner).is_some_and(|resource| resource.is_serverless())
}

fn offer(attributes: &[String]) -> String {
    const MOST_LISTED: usize = 12;
    let plainest = attributes.iter().filter(|name| !name.contains('.')).take(MOST_LISTED);
    match attributes.len() {
        0 => "it has no attributes; `Ref` gives its identifier".to_owned(),
        1..=MOST_LISTED => format!("it has {}", wording::list(attributes, "and")),
        _ => format!("its attributes include {}", wording::list(plainest, "and")),
    }
}
