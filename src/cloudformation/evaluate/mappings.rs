//! `Fn::FindInMap`.

use super::{Data, Evaluated, Evaluator, Function, Term, Unknown};
use crate::cloudformation::budget;
use crate::cloudformation::function::{entry, key_text};
use crate::cloudformation::rules::{MAPPING_KEY, UNDEFINED_REFERENCE};
use crate::cloudformation::template::Declaration;
use crate::document::Node;
use crate::wording::{self, quote};

/// An `Fn::FindInMap` whose result depends on parameters that have `AllowedValues`.
pub(in crate::cloudformation) struct Lookup<'a> {
    pub at: Node<'a>,
    pub parameters: Vec<String>,
}

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn find_in_map(&mut self, argument: Term<'a>, at: Node<'a>) -> Option<Data<'a>> {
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
        let [map, row, column] = self.keys(keys, at);
        let (map, row, column) = (map?, row?, column?);

        let mappings = &self.template.mappings;
        let Some(mapping) = mappings.get(map.text()?) else {
            let help = mappings.suggestion(map.text()?);
            let message = format!("there is no mapping named {}", map.shown());
            let counts = !mappings.is_open && (self.is_taken() || Term::from(keys[0]).text().is_some());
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
            let mut value = Evaluated::literal(*found);
            value.move_to(at);
            return self.template.spend(budget::of_tree(*found)).then_some(value.data);
        }
        let lists = candidates.iter().filter(|found| found.is_collection()).count();
        let is_uniform = default.is_none()
            && (lists == 0 || lists == candidates.len())
            && candidates.iter().all(|found| Term::from(*found).call().is_none());
        is_uniform.then_some(Data::Unknown(if lists == 0 { Unknown::Scalar } else { Unknown::List }))
    }

    fn keys(&mut self, keys: [Node<'a>; 3], at: Node<'a>) -> [Option<Evaluated<'a>>; 3] {
        let is_outermost = self.key_parameters.is_none();
        self.key_parameters.get_or_insert_default();
        let keys = keys.map(|key| self.scalar(Function::FindInMap, key));
        if let Some(parameters) = self.key_parameters.take_if(|_| is_outermost).filter(|met| !met.is_empty()) {
            self.lookups.push(Lookup { at, parameters });
        }
        keys
    }

    fn missing_key(&mut self, mapping: &Declaration<'a>, tables: &[Node<'a>], key: &Evaluated<'a>) -> Option<Data<'a>> {
        let text = key.text().filter(|_| self.is_taken())?;
        let known = tables.iter().flat_map(|table| table.pairs()).map(|(key, _)| key_text(key));
        let help = wording::did_you_mean(text, known).filter(|_| !key.is_secret);
        let message = format!("the mapping {} has no key {} here", quote(&mapping.name), key.shown());
        self.fault_with(&MAPPING_KEY, key.at, message, help)
    }
}
