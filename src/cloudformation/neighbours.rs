//! A template's resources as the rules about one of them see the others.

use std::cell::OnceCell;

use super::derive::Derived;
use super::evaluated::leading_name;
use super::explore::Survey;
use super::function::field_path;
use super::template::Template;
use crate::document::{Node, Step};
use crate::rules::Links;

/// Each resource with what holds in all its scenarios, written when a rule first asks for it.
pub(super) struct Neighbours<'n, 'a> {
    template: &'n Template<'a>,
    surveys: &'n [Survey<'a>],
    trees: Vec<OnceCell<Derived<'a>>>,
}

impl<'n, 'a> Neighbours<'n, 'a> {
    pub fn new(template: &'n Template<'a>, surveys: &'n [Survey<'a>]) -> Self {
        Self { template, surveys, trees: surveys.iter().map(|_| OnceCell::new()).collect() }
    }

    fn resource(&self, index: usize) -> Option<Node<'_>> {
        let (item, survey) = (self.template.resources.items.get(index)?, self.surveys.get(index)?);
        Some(self.trees.get(index)?.get_or_init(|| Derived::of_neighbour(self.template, item, &survey.value)).item())
    }
}

impl Links for Neighbours<'_, '_> {
    fn target(&self, reference: Node<'_>) -> Option<Node<'_>> {
        let (dotted, _) = leading_name(reference.text()).filter(|(_, rest)| rest.is_empty())?;
        self.resource(self.template.resources.index(dotted.split('.').next()?)?)
    }

    fn referrers(&self, name: &str, property: Option<&str>) -> Vec<Node<'_>> {
        let target = self.template.resources.index(name);
        let is_within = |at: Node<'_>| match (property, field_path(at).steps()) {
            (None, _) => true,
            (Some(wanted), [_, _, _, Step::Key(key), ..]) => **key == *wanted,
            _ => false,
        };
        let refers = |survey: &Survey<'_>| {
            self.template.budget.in_passing(|| self.template.spend(survey.references.len() / 64))
                && survey.references.iter().any(|reference| Some(reference.target) == target && is_within(reference.at))
        };
        let referring = self.surveys.iter().enumerate().filter(|(_, survey)| refers(survey));
        referring.filter_map(|(index, _)| self.resource(index)).collect()
    }
}
