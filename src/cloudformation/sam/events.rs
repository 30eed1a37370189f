//! The events of functions and state machines, and the resources that they name.

use super::rules::EVENT;
use crate::cloudformation::function::{Term, placed};
use crate::cloudformation::template::{Declaration, Template};
use crate::document::{Node, ValueKind};
use crate::finding::Finding;
use crate::wording::{self, quote};

/// For each type of event that names a resource: the property that does, and the type of that resource.
const LINKS: [(&str, &str, &str); 4] = [
    ("Api", "RestApiId", "AWS::Serverless::Api"),
    ("HttpApi", "ApiId", "AWS::Serverless::HttpApi"),
    ("S3", "Bucket", "AWS::S3::Bucket"),
    ("Cognito", "UserPool", "AWS::Cognito::UserPool"),
];

/// An event as it is written.
#[derive(Clone, Copy)]
pub(super) struct Event<'a> {
    pub key: Node<'a>,
    pub type_name: &'a str,
    node: Node<'a>,
}

pub(super) fn of<'a>(resource: &Declaration<'a>) -> impl Iterator<Item = Event<'a>> + use<'a> {
    let events = resource.property("Events").filter(|_| resource.is_serverless()).into_iter().flat_map(Node::pairs);
    events.filter_map(|(key, node)| Some(Event { key, type_name: node.str_at("Type")?, node }))
}

/// The API, path and method of each event whose route SAM writes itself, with the place of the event.
pub(in crate::cloudformation) fn routes<'a>(
    template: &Template<'a>,
    resource: &Declaration<'a>,
) -> Vec<([String; 3], Node<'a>)> {
    let route = |event: Event<'a>| {
        let api = event.api(template)?;
        let is_written = ["DefinitionBody", "DefinitionUri"].iter().any(|name| api.values(name).next().is_some());
        let text = |name, default| event.property(name).map_or(Some(default), |node| Term::from(node).text());
        let name =
            api.resource.map_or_else(|| format!("implicit {}", event.type_name), |resource| resource.name.to_string());
        let route = [name, text("Path", "$default")?.to_owned(), text("Method", "any")?.to_lowercase()];
        (!is_written && resource.bindings.is_empty()).then_some((route, event.key))
    };
    of(resource).filter_map(route).collect()
}

/// The API of an event: a resource, or the one that SAM adds.
struct Api<'t, 'a> {
    resource: Option<&'t Declaration<'a>>,
    globals: Option<Node<'a>>,
}

impl<'a> Api<'_, 'a> {
    /// The resource's own value of a property, and the global one.
    fn values(&self, name: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let own = self.resource.and_then(|resource| resource.property(name));
        own.into_iter().chain(self.globals.and_then(|globals| globals.get(name)))
    }

    /// The keys of the mapping at `path` within a property, unless a function or a macro makes some of them.
    fn names(&self, property: &str, path: &[&str]) -> Option<Vec<&'a str>> {
        let is_computed = |node: Node<'_>| Term::from(node).call().is_some() || node.get("Fn::Transform").is_some();
        let mappings: Vec<_> = self.values(property).filter_map(|value| value.find(path)).collect();
        let is_known = !self.values(property).chain(mappings.iter().copied()).any(is_computed);
        is_known.then(|| mappings.into_iter().flat_map(Node::entries).map(|(name, _)| name).collect())
    }
}

impl<'a> Event<'a> {
    pub fn property(self, name: &str) -> Option<Node<'a>> {
        self.node.find(&["Properties", name]).filter(|value| value.kind() != ValueKind::Null)
    }

    /// The value that names the event's resource, and the type which that must have.
    fn link(self) -> Option<(Node<'a>, &'static str)> {
        let (_, property, wanted) = LINKS.iter().find(|(name, ..)| *name == self.type_name)?;
        Some((self.property(property)?, wanted))
    }

    /// Whether this is an event of the API that SAM adds.
    pub fn has_implicit_api(self) -> bool {
        let is_implicit = |name| ["ServerlessRestApi", "ServerlessHttpApi"].contains(&name);
        matches!(self.type_name, "Api" | "HttpApi")
            && self.link().is_none_or(|(at, _)| logical_id(at).is_some_and(is_implicit))
    }

    fn linked<'t>(self, template: &'t Template<'a>) -> Option<&'t Declaration<'a>> {
        let (at, wanted) = self.link()?;
        // SAM lets an `HttpApi` event name a REST API too.
        let fits = |name| name == wanted || (self.type_name == "HttpApi" && name == "AWS::Serverless::Api");
        template.resources.get(logical_id(at)?).filter(|resource| resource.type_name().is_some_and(fits))
    }

    fn api<'t>(self, template: &'t Template<'a>) -> Option<Api<'t, 'a>> {
        let resource = self.linked(template).filter(|resource| resource.is_serverless());
        let globals = template.root.find(&["Globals", self.type_name]);
        (resource.is_some() || self.has_implicit_api()).then_some(Api { resource, globals })
    }

    pub fn faults(self, template: &Template<'a>) -> Vec<Finding> {
        match self.api(template) {
            Some(api) => self.authorizer_fault(&api).into_iter().chain(self.model_fault(&api)).collect(),
            None => self.link_fault(template).into_iter().collect(),
        }
    }

    fn link_fault(self, template: &Template<'a>) -> Option<Finding> {
        let (at, wanted) = self.link().filter(|_| self.linked(template).is_none() && !template.resources.is_open)?;
        let is_declared = |name| template.resources.get(name).or(template.parameters.get(name)).is_some();
        // `AWS::LanguageExtensions` evaluates functions before SAM runs, and a dangling `Ref` has its own finding.
        let is_decided_elsewhere = match Term::from(at).referenced_name() {
            Some(name) if template.resources.get(name).is_some() => false,
            Some(name) if !is_declared(name) => true,
            _ => template.transforms.language_extensions,
        };
        let message = format!("SAM needs a `Ref` to an {} of this template here", quote(wanted));
        (!is_decided_elsewhere).then(|| placed(&EVENT, at, message))
    }

    fn authorizer_fault(self, api: &Api<'_, 'a>) -> Option<Finding> {
        let auth = self.property("Auth")?;
        let (at, known) = (auth.get("Authorizer")?, api.names("Auth", &["Authorizers"])?);
        let is_set = |name| api.values("Auth").any(|auth| auth.get(name).is_some());
        let message = match Term::from(at).text()? {
            "AWS_IAM" if self.type_name == "Api" || is_set("EnableIamAuthorizer") => return None,
            "NONE" if is_set("DefaultAuthorizer") || auth.get("OverrideApiAuth").is_some() => return None,
            "NONE" => "`NONE` turns off the API's `DefaultAuthorizer`, and it has none".to_owned(),
            name if known.contains(&name) => return None,
            name => format!("the API has no authorizer named {}", quote(name)),
        };
        Some(Finding { help: wording::did_you_mean(at.text(), known), ..placed(&EVENT, at, message) })
    }

    fn model_fault(self, api: &Api<'_, 'a>) -> Option<Finding> {
        let (at, known) = (self.property("RequestModel")?.get("Model")?, api.names("Models", &[])?);
        let name = Term::from(at).text().filter(|name| !known.contains(name))?;
        let finding = placed(&EVENT, at, format!("the API has no model named {}", quote(name)));
        Some(Finding { help: wording::did_you_mean(name, known), ..finding })
    }
}

/// SAM takes a `Ref`, or the bare logical id.
fn logical_id(node: Node<'_>) -> Option<&str> {
    Term::from(node).referenced_name().or(Term::from(node).text())
}
