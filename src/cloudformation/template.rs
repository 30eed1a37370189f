//! The names that a template declares, with its loops expanded.

use std::borrow::Cow;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::budget::TemplateBudget;
use super::function::{Term, key_text};
use super::transforms::Transforms;
use super::types::{self, ResourceTypes, TypeSchema};
use crate::document::{Node, Tree, ValueKind};
use crate::values::Values;
use crate::wording;

pub(super) const MOST_RESOURCES: usize = 500;

/// Searching a huge section for each misspelt name would take quadratic time.
const MOST_CANDIDATES: usize = 1000;

/// A loop's variable in one round.
#[derive(Clone, Debug)]
pub(super) struct LoopVariable<'a> {
    pub name: &'a str,
    /// `None` if the item is not static.
    pub text: Option<Rc<str>>,
}

/// One entry of a section.
pub(super) struct Declaration<'a> {
    pub name: Cow<'a, str>,
    pub key: Node<'a>,
    pub node: Node<'a>,
    /// The variables of the loops that made it.
    pub bindings: Vec<LoopVariable<'a>>,
}

impl<'a> Declaration<'a> {
    /// A whole section, to evaluate as one item.
    pub fn unnamed(node: Node<'a>) -> Self {
        Self { name: "".into(), key: node, node, bindings: Vec::new() }
    }

    /// A resource's or a parameter's `Type`.
    pub fn type_name(&self) -> Option<&'a str> {
        Term::from(self.node.get("Type")?).text()
    }

    pub fn is_serverless(&self) -> bool {
        self.type_name().is_some_and(|name| name.starts_with("AWS::Serverless::"))
    }

    pub fn is_module(&self) -> bool {
        self.type_name().is_some_and(|name| name.ends_with("::MODULE"))
    }

    /// A resource's property, as it is written.
    pub fn property(&self, name: &str) -> Option<Node<'a>> {
        self.node.find(&["Properties", name]).filter(|value| value.kind() != ValueKind::Null)
    }

    /// Whether a resource surely has no such property, whatever a function or a macro makes of its `Properties`.
    pub fn lacks_property(&self, name: &str) -> bool {
        let is_written_out =
            |all: Node<'_>| all.tag().is_none() && !all.entries().any(|(key, _)| key.starts_with("Fn::"));
        self.property(name).is_none() && self.node.get("Properties").is_none_or(is_written_out)
    }

    /// Whether CloudFormation replaces this resource with others before it deploys the template.
    pub fn is_expanded(&self) -> bool {
        self.is_serverless() || self.is_module()
    }
}

#[derive(Default)]
pub(super) struct Section<'a> {
    pub items: Vec<Declaration<'a>>,
    indices: HashMap<Cow<'a, str>, usize>,
    /// A macro or a loop adds names that are not known.
    pub is_open: bool,
}

impl<'a> Section<'a> {
    pub fn index(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }

    pub fn get(&self, name: &str) -> Option<&Declaration<'a>> {
        self.items.get(self.index(name)?)
    }

    /// The names to suggest for a misspelt one.
    pub fn candidates(&self) -> impl Iterator<Item = &str> {
        self.items.iter().map(|item| &*item.name).take_while(|_| self.items.len() <= MOST_CANDIDATES)
    }

    pub fn suggestion(&self, written: &str) -> Option<String> {
        wording::did_you_mean(written, self.candidates())
    }

    /// Adds an item, and says whether its name is new.
    pub fn declare(&mut self, item: Declaration<'a>) -> bool {
        let is_new = self.indices.insert(item.name.clone(), self.items.len()).is_none();
        self.items.push(item);
        is_new
    }
}

/// The templates of the nested stacks that name a local file, by their logical ids.
pub(crate) type NestedTemplates = HashMap<String, Tree>;

/// The resources that SAM and modules add.
#[derive(Default)]
pub(super) struct AddedResources {
    /// The type of each whose logical id is known.
    pub types: HashMap<String, &'static str>,
    /// How the other logical ids start.
    pub prefixes: HashSet<String>,
}

pub(super) struct Template<'a> {
    pub root: Node<'a>,
    pub types: &'a ResourceTypes,
    pub values: &'a Values,
    pub nested: &'a NestedTemplates,
    pub parameters: Section<'a>,
    pub mappings: Section<'a>,
    pub conditions: Section<'a>,
    pub resources: Section<'a>,
    pub outputs: Section<'a>,
    pub transforms: Transforms<'a>,
    pub added: AddedResources,
    pub budget: TemplateBudget,
}

impl<'a> Template<'a> {
    /// With no name declared yet.
    pub fn new(
        root: Node<'a>,
        types: &'a ResourceTypes,
        values: &'a Values,
        nested: &'a NestedTemplates,
        transforms: Transforms<'a>,
    ) -> Self {
        let (parameters, mappings, conditions, resources, outputs, added) = Default::default();
        let budget = TemplateBudget::of(root);
        Self {
            root,
            types,
            values,
            nested,
            parameters,
            mappings,
            conditions,
            resources,
            outputs,
            transforms,
            added,
            budget,
        }
    }

    /// The type that CloudFormation deploys under the logical id `name`.
    pub fn deployed_type(&self, name: &str) -> Option<&'a str> {
        match self.resources.get(name) {
            Some(resource) => resource.type_name().map(types::deployed_type),
            None => self.added.types.get(name).copied(),
        }
    }

    pub fn schema_of(&self, resource: &Declaration<'a>) -> Option<&'a TypeSchema> {
        self.types.get(resource.type_name()?)
    }

    /// The part of `Globals` that is about this resource's type.
    pub fn globals_of(&self, resource: &Declaration<'a>) -> Option<Node<'a>> {
        self.root.find(&["Globals", resource.type_name()?.strip_prefix("AWS::Serverless::")?])
    }

    /// The index of the resource in which `node` stands.
    pub fn resource_around(&self, node: Node<'_>) -> Option<usize> {
        let section = self.root.get("Resources")?;
        let resource = node.lineage().find(|above| above.parent().is_some_and(|parent| parent.id() == section.id()))?;
        self.resources.index(key_text(resource.key()?))
    }

    /// Whether a transform or a module may add a resource of this name.
    pub fn may_gain_resource(&self, name: &str) -> bool {
        let mut starts = name.char_indices().take(255).map(|(at, _)| &name[..at]).chain([name]);
        self.resources.is_open
            || self.added.types.contains_key(name)
            || starts.any(|start| self.added.prefixes.contains(start))
    }

    /// Takes `steps` from the template's budget, and says whether they were there.
    pub fn spend(&self, steps: usize) -> bool {
        self.budget.spend(steps)
    }

    pub fn is_exhausted(&self) -> bool {
        self.budget.is_spent()
    }
}
