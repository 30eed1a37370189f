//! The names that a template declares, with its loops expanded.

use std::borrow::Cow;
use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use super::budget::{self, Budget};
use super::catalogue::{LOGICAL_ID, not_checked};
use super::evaluate::{Binding, Evaluator, Inputs};
use super::function::{Operand, is_loop, placed};
use super::types::{ResourceTypes, TypeSchema};
use super::value::key_text;
use crate::document::Node;
use crate::finding::Finding;
use crate::values::Values;
use crate::wording::{self, quote};

/// Searching a huge section for each misspelt name would take quadratic time.
const MOST_CANDIDATES: usize = 1000;

const SERVERLESS: &str = "AWS::Serverless-2016-10-31";
const LANGUAGE_EXTENSIONS: &str = "AWS::LanguageExtensions";

/// How the logical ids start that SAM adds without deriving them from one of the template's.
const SHARED_SAM_NAMES: &[&str] = &["Serverless", "ApiGatewayDomainName", "RecordSetGroup", "CodeDeployServiceRole"];

/// One entry of a section.
pub(super) struct Item<'a> {
    pub name: Cow<'a, str>,
    pub key: Node<'a>,
    pub node: Node<'a>,
    /// The variables of the loops that made it.
    pub bindings: Vec<Binding<'a>>,
}

impl<'a> Item<'a> {
    /// A whole section, to evaluate as one item.
    pub fn unnamed(node: Node<'a>) -> Self {
        Self { name: "".into(), key: node, node, bindings: Vec::new() }
    }

    /// A resource's or a parameter's `Type`.
    pub fn type_name(&self) -> Option<&'a str> {
        Operand::from(self.node.get("Type")?).text()
    }

    pub fn is_serverless(&self) -> bool {
        self.type_name().is_some_and(|name| name.starts_with("AWS::Serverless::"))
    }

    /// Whether CloudFormation replaces this resource with others before it deploys the template.
    pub fn is_expanded(&self) -> bool {
        self.is_serverless() || self.type_name().is_some_and(|name| name.ends_with("::MODULE"))
    }
}

#[derive(Default)]
pub(super) struct Section<'a> {
    pub items: Vec<Item<'a>>,
    indices: HashMap<Cow<'a, str>, usize>,
    /// A macro or a loop adds names that are not known.
    pub is_open: bool,
}

impl<'a> Section<'a> {
    pub fn index(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }

    pub fn get(&self, name: &str) -> Option<&Item<'a>> {
        self.items.get(self.index(name)?)
    }

    /// The names to suggest for a misspelt one.
    pub fn candidates(&self) -> impl Iterator<Item = &str> {
        self.items.iter().map(|item| &*item.name).take_while(|_| self.items.len() <= MOST_CANDIDATES)
    }

    pub fn suggestion(&self, written: &str) -> Option<String> {
        wording::did_you_mean(written, self.candidates())
    }

    fn read(&mut self, mapping: Node<'a>, evaluator: &mut Evaluator<'_, 'a>) {
        self.is_open |= Operand::from(mapping).call().is_some();
        for (key, node) in mapping.pairs() {
            if key.text() == "Fn::Transform" {
                self.is_open = true;
                evaluator.findings.push(not_checked(key, "what this macro adds"));
            } else if is_loop(key.text()) {
                self.is_open |= !evaluator.repeat(node, &mut |evaluator, body| self.read(body, evaluator));
            } else {
                evaluator.template.spend(budget::of_text(key.text()));
                let (name, bindings) = (evaluator.expand_name(key_text(key)), evaluator.bindings.clone());
                if self.indices.insert(name.clone(), self.items.len()).is_some() {
                    let message = format!("a loop makes the name {} a second time", quote(&name));
                    evaluator.findings.push(placed(&LOGICAL_ID, key, message));
                }
                self.items.push(Item { name, key, node, bindings });
            }
        }
    }
}

pub(super) struct Template<'a> {
    pub root: Node<'a>,
    pub types: &'a ResourceTypes,
    pub values: &'a Values,
    pub parameters: Section<'a>,
    pub mappings: Section<'a>,
    pub conditions: Section<'a>,
    pub resources: Section<'a>,
    pub outputs: Section<'a>,
    pub has_sam: bool,
    /// The logical ids that the template picks for queues that SAM adds.
    sam_queues: OnceCell<HashSet<&'a str>>,
    pub has_language_extensions: bool,
    /// A transform that may rewrite any part of the template.
    pub unknown_macro: Option<Node<'a>>,
    pub budget: Budget,
}

impl<'a> Template<'a> {
    pub fn read(root: Node<'a>, types: &'a ResourceTypes, values: &'a Values, findings: &mut Vec<Finding>) -> Self {
        let written =
            root.get("Transform").into_iter().flat_map(|node| Operand::from(node).list().unwrap_or(vec![node]));
        let transforms: Vec<_> = written.map(|node| node.get("Name").unwrap_or(node)).collect();
        let has = |name| transforms.iter().any(|transform| transform.text() == name);
        let is_harmless = |name: &str| {
            name.is_empty()
                || [SERVERLESS, LANGUAGE_EXTENSIONS, "AWS::CodeDeployBlueGreen"].contains(&name)
                || name.starts_with("AWS::SecretsManager-")
        };
        let mut template = Self {
            root,
            types,
            values,
            parameters: Section::default(),
            mappings: Section::default(),
            conditions: Section::default(),
            resources: Section::default(),
            outputs: Section::default(),
            has_sam: has(SERVERLESS),
            sam_queues: OnceCell::new(),
            has_language_extensions: has(LANGUAGE_EXTENSIONS),
            unknown_macro: transforms
                .iter()
                .copied()
                .find(|node| !is_harmless(node.text()))
                .or(root.get("Fn::Transform"))
                .or_else(|| rain_directive(root)),
            budget: Budget::of(root),
        };
        template.parameters = template.section("Parameters", findings);
        template.mappings = template.section("Mappings", findings);
        template.conditions = template.section("Conditions", findings);
        template.resources = template.section("Resources", findings);
        template.budget.grant_time_for(template.resources.items.len());
        template.outputs = template.section("Outputs", findings);
        template
    }

    fn section(&self, name: &str, findings: &mut Vec<Finding>) -> Section<'a> {
        let mut section = Section::default();
        if let Some(mapping) = self.root.get(name) {
            let mut evaluator = Evaluator::before_resources(self, &[], Inputs::Given);
            section.read(mapping, &mut evaluator);
            findings.append(&mut evaluator.findings);
        }
        section
    }

    pub fn schema_of(&self, resource: &Item<'a>) -> Option<&'a TypeSchema> {
        self.types.get(resource.type_name()?)
    }

    /// The index of the resource in which `node` stands.
    pub fn resource_around(&self, node: Node<'_>) -> Option<usize> {
        let section = self.root.get("Resources")?;
        let resource = node.lineage().find(|above| above.parent().is_some_and(|parent| parent.id() == section.id()))?;
        self.resources.index(key_text(resource.key()?))
    }

    /// Whether a transform or a module may add a resource of this name.
    pub fn may_gain_resource(&self, name: &str) -> bool {
        let mut prefixes = name.char_indices().take(255).map(|(at, _)| &name[..at]);
        let queues = || self.root.descendants().filter_map(|node| node.str_at("QueueLogicalId")).collect();
        self.resources.is_open
            || (self.has_sam && self.sam_queues.get_or_init(queues).contains(name))
            || (self.has_sam && SHARED_SAM_NAMES.iter().any(|start| name.starts_with(start)))
            || prefixes.any(|prefix| {
                self.resources
                    .get(prefix)
                    .is_some_and(|owner| owner.is_expanded() || owner.node.get("Connectors").is_some())
            })
    }

    /// Takes `steps` from the template's budget, and says whether they were there.
    pub fn spend(&self, steps: usize) -> bool {
        self.budget.spend(steps)
    }

    pub fn is_exhausted(&self) -> bool {
        self.budget.is_spent()
    }
}

/// `rain pkg` rewrites a template that has its directives, as a macro would.
fn rain_directive(root: Node<'_>) -> Option<Node<'_>> {
    let is_directive = |node: &Node<'_>| {
        node.tag().is_some_and(|tag| tag.starts_with("!Rain::")) || (node.text().starts_with("Rain::") && node.is_key())
    };
    root.source().contains("Rain::").then(|| root.descendants().find(is_directive))?
}
