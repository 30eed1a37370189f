//! The functions that read a name: `Ref`, `Fn::GetAtt`, `Fn::FindInMap` and the imports.

use super::{Data, Evaluator, FUNCTION_ARGUMENT, Function, Inputs, Literal, Operand, Unknown, Value};
use crate::cloudformation::budget;
use crate::cloudformation::catalogue::{MAPPING_KEY, UNDEFINED_REFERENCE, UNKNOWN_ATTRIBUTE};
use crate::cloudformation::parameters::Parameter;
use crate::cloudformation::template::Item;
use crate::cloudformation::value::{entry, key_text};
use crate::document::Node;
use crate::wording::{self, quote};

const SCALAR_PSEUDO_PARAMETERS: [&str; 6] =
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
    pub guards: Vec<Literal>,
}

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn reference(&mut self, argument: Operand<'a>, at: Node<'a>) -> Option<Data<'a>> {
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
            _ => self.resource(name, "parameter or resource", at).map(|index| Data::Unknown(Unknown::RefTo(index))),
        }
    }

    fn parameter(&mut self, parameter: Parameter<'_, 'a>, at: Node<'a>) -> Option<Data<'a>> {
        let given = self.template.values.get(&parameter.0.name);
        let default = parameter.default().filter(|_| given.is_none());
        self.met_default |= default.is_some();
        let Some(text) = given.map(Into::into).or(default.filter(|_| self.inputs == Inputs::Defaults)) else {
            let unknown =
                if parameter.is_list()? { Unknown::List } else { Unknown::Input(parameter.0.name.to_string()) };
            return Some(Data::Unknown(unknown));
        };
        let is_secret = parameter.is_secret();
        self.secrets_read += usize::from(is_secret);
        if !parameter.is_list()? {
            return Some(Data::string(text));
        }
        let item = |text: &str| Value { is_secret, ..Data::string(text.trim().to_owned()).at(at) };
        self.template.spend(text.len()).then(|| Data::List(text.split(',').map(item).collect()))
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
        let operand = Operand::from(node);
        if self.template.is_exhausted() {
            return;
        }
        if let Some(name) = operand.text() {
            self.resource(&self.expand_name(name), "resource", node);
        } else if operand.call().is_some() && !self.template.has_language_extensions {
            self.fault::<()>(
                &FUNCTION_ARGUMENT,
                node,
                "`DependsOn` takes logical ids that are written out, and no function",
            );
        }
    }

    pub(super) fn get_att(&mut self, argument: Operand<'a>) -> Option<Data<'a>> {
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
        let resources = &self.template.resources;
        let type_name = match self.resource(name, "resource", at) {
            Some(index) => resources.items.get(index)?.type_name()?,
            None => resources
                .get(name.strip_suffix("Role")?)
                .filter(|owner| owner.is_serverless())
                .map(|_| "AWS::IAM::Role")?,
        };
        let schema = self.template.types.get(type_name)?;
        if let Some(form) = schema.attribute(attribute) {
            return Some(Data::Unknown(form));
        }
        let names = schema.attribute_names();
        if attribute.contains('{') || is_added_by_sam(type_name, attribute, &names) {
            return None;
        }
        let help = wording::did_you_mean(attribute, names.iter().map(String::as_str)).unwrap_or_else(|| offer(&names));
        let message = format!("{} has no attribute {}", quote(type_name), quote(attribute));
        self.fault_with(&UNKNOWN_ATTRIBUTE, at, message, Some(help))
    }

    pub(super) fn import_value(&mut self, argument: Operand<'a>) -> Option<Data<'a>> {
        let export = self.scalar(Function::ImportValue, argument)?;
        let given = export.text().and_then(|name| self.template.values.get(name));
        Some(given.map_or(Data::Unknown(Unknown::Scalar), Data::string))
    }

    pub(super) fn stack_output(&mut self, argument: Operand<'a>) -> Option<Data<'a>> {
        let request = self.evaluate(argument);
        let is_complete =
            ["StackName", "OutputName"].iter().all(|key| request.get(key).is_some_and(Value::may_be_scalar));
        let fits = is_complete || matches!(request.data, Data::Unknown(Unknown::Any));
        self.expect(fits, Function::GetStackOutput, "`StackName` and `OutputName`", &request)?;
        Some(Data::Unknown(Unknown::Scalar))
    }

    pub(super) fn find_in_map(&mut self, argument: Operand<'a>, at: Node<'a>) -> Option<Data<'a>> {
        let (keys, default) = match argument.list().unwrap_or_default()[..] {
            [map, row, column] => ([map, row, column], None),
            [map, row, column, extra] if extra.get("DefaultValue").is_some() => {
                ([map, row, column], extra.get("DefaultValue"))
            }
            _ => return self.misused(Function::FindInMap, argument, "a mapping's name and two keys"),
        };
        let default = default.map(|default| {
            self.require_extensions("`DefaultValue`", default);
            self.evaluate(default)
        });
        let [map, row, column] = keys.map(|key| self.scalar(Function::FindInMap, key));
        let (map, row, column) = (map?, row?, column?);

        let mappings = &self.template.mappings;
        let Some(mapping) = mappings.get(map.text()?) else {
            let help = mappings.suggestion(map.text()?);
            let message = format!("there is no mapping named {}", map.shown());
            let counts = !mappings.is_open && (self.is_taken() || Operand::from(keys[0]).text().is_some());
            return counts.then(|| self.fault_with(&UNDEFINED_REFERENCE, map.at, message, help))?;
        };
        // Each row that the key may pick, and then each value.
        let mut candidates = vec![mapping.node];
        for key in [&row, &column] {
            let is_open = |table: &Node<'_>| table.tag().is_some() || table.get("Fn::Transform").is_some();
            if candidates.iter().any(is_open)
                || !self.template.spend(candidates.iter().map(|table| table.len()).sum::<usize>() / 8)
            {
                return None;
            }
            let pick = |table: &Node<'a>| match key.text() {
                Some(text) => Vec::from_iter(entry(*table, text).or(table.get(text))),
                None => table.entries().map(|(_, value)| value).collect(),
            };
            let picked: Vec<_> = candidates.iter().flat_map(pick).collect();
            if picked.is_empty() {
                return default.map(|default| default.data).or_else(|| self.missing_key(mapping, &candidates, key));
            }
            candidates = picked;
        }
        if let ([found], Some(_), Some(_)) = (&candidates[..], row.text(), column.text()) {
            let mut value = Value::literal(*found);
            value.move_to(at);
            return self.template.spend(budget::of_tree(*found)).then_some(value.data);
        }
        let lists = candidates.iter().filter(|found| found.is_collection()).count();
        let is_uniform = default.is_none()
            && (lists == 0 || lists == candidates.len())
            && candidates.iter().all(|found| Operand::from(*found).call().is_none());
        is_uniform.then_some(Data::Unknown(if lists == 0 { Unknown::Scalar } else { Unknown::List }))
    }

    fn missing_key(&mut self, mapping: &Item<'a>, tables: &[Node<'a>], key: &Value<'a>) -> Option<Data<'a>> {
        let text = key.text().filter(|_| self.is_taken())?;
        let known = tables.iter().flat_map(|table| table.pairs()).map(|(key, _)| key_text(key));
        let help = wording::did_you_mean(text, known).filter(|_| !key.is_secret);
        let message = format!("the mapping {} has no key {} here", quote(&mapping.name), key.shown());
        self.fault_with(&MAPPING_KEY, key.at, message, help)
    }
}

fn is_added_by_sam(type_name: &str, attribute: &str, known: &[String]) -> bool {
    type_name.starts_with("AWS::Serverless::")
        && (known.is_empty() || SAM_PARTS.contains(&attribute.split('.').next().unwrap_or_default()))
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
