//! `Fn::ForEach`.

use std::borrow::Cow;
use std::rc::Rc;

use super::{Data, Evaluator, FUNCTION_ARGUMENT, Function, Term};
use crate::cloudformation::template::LoopVariable;
use crate::document::{Node, ValueKind};

/// What a loop runs over. An item that is not known is `None`.
type Items = Vec<Option<Rc<str>>>;

impl<'a> Evaluator<'_, 'a> {
    /// Visits the loop's body once for each item, and says whether the items are known. If not, it is visited once.
    pub fn repeat(&mut self, node: Node<'a>, visit: &mut dyn FnMut(&mut Self, Node<'a>)) -> bool {
        if !self.template.spend(1 + node.len()) {
            return false;
        }
        self.require_extensions("`Fn::ForEach`", node);
        let Some((name, texts, body)) = self.read_loop(node) else { return false };
        let is_known = texts.iter().all(Option::is_some);
        for text in texts {
            if !self.template.spend(body.len() * (self.bindings.len() + 10) + 1) {
                return false;
            }
            self.bindings.push(LoopVariable { name, text });
            visit(self, body);
            self.bindings.pop();
        }
        is_known
    }

    fn read_loop(&mut self, node: Node<'a>) -> Option<(&'a str, Items, Node<'a>)> {
        let [variable, collection, body] =
            self.arguments(Function::ForEach, node.into(), "a variable, a list and a mapping")?;
        let Some(name) = Term::from(variable).text() else {
            return self.fault(&FUNCTION_ARGUMENT, variable, "the loop's variable must be a name, written out");
        };
        if body.kind() != ValueKind::Object {
            return self.fault(&FUNCTION_ARGUMENT, body, "the loop's body must be a mapping");
        }
        let texts = match self.list_argument(Function::ForEach, collection)?.data {
            Data::List(items) if items.iter().all(|item| item.text().is_some() && !item.is_secret) => {
                items.iter().map(|item| item.text().map(Rc::from)).collect()
            }
            _ => vec![None],
        };
        Some((name, texts, body))
    }

    /// `name` with each `${Variable}` filled in, and each `&{Variable}` too, less all but letters and digits.
    pub fn expand_name<'n>(&self, name: &'n str) -> Cow<'n, str> {
        let mut name = Cow::Borrowed(name);
        for LoopVariable { name: variable, text } in self.bindings.iter().rev() {
            if let Some(text) = text.as_ref().filter(|_| name.contains('{'))
                && self.template.spend((name.len() + variable.len() + name.matches('{').count() * text.len()) / 16)
            {
                let plain: String = text.chars().filter(char::is_ascii_alphanumeric).collect();
                name =
                    name.replace(&format!("${{{variable}}}"), text).replace(&format!("&{{{variable}}}"), &plain).into();
            }
        }
        name
    }
}
