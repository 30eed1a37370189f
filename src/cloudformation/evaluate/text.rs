//! The functions that yield text.

use base64::Engine;

use super::{Data, Evaluated, Evaluator, FUNCTION_ARGUMENT, Function, Term, Unknown};
use crate::cloudformation::budget;
use crate::cloudformation::evaluated::HOLE;
use crate::cloudformation::function::key_text;
use crate::document::{Node, ValueKind};
use crate::wording::quote;

/// A text that is put together from pieces, some of which may not be static.
#[derive(Default)]
struct Pieces {
    text: String,
    has_hole: bool,
}

impl Pieces {
    fn push(&mut self, data: &Data<'_>) {
        self.has_hole |= !matches!(data, Data::Scalar(..));
        match data {
            Data::Scalar(_, text) => self.text.push_str(text),
            Data::Unknown(unknown) if *unknown != Unknown::Any => self.text.push_str(&unknown.spelling()),
            _ => self.text.push_str(HOLE),
        }
    }

    fn finish<'a>(self) -> Data<'a> {
        if self.has_hole { Data::Unknown(Unknown::Partial(self.text)) } else { Data::string(self.text) }
    }
}

impl<'a> Evaluator<'_, 'a> {
    /// Adds `data` and the literal text that follows it.
    fn append(&self, pieces: &mut Pieces, data: &Data<'_>, literal: &str) -> Option<()> {
        let before = pieces.text.len();
        pieces.push(data);
        pieces.text.push_str(literal);
        self.template.spend(budget::of_text(&pieces.text[before..]) + 1).then_some(())
    }

    pub(super) fn delimiter(&mut self, function: Function, node: Node<'a>) -> Option<Evaluated<'a>> {
        if Term::from(node).call().is_some() && !self.template.transforms.language_extensions {
            let message = format!("the delimiter of {} must be written out", quote(function.name()));
            return self.fault(&FUNCTION_ARGUMENT, node, message);
        }
        self.scalar(function, node)
    }

    pub(super) fn join(&mut self, argument: Term<'a>) -> Option<Data<'a>> {
        let [delimiter, list] = self.arguments(Function::Join, argument, "a delimiter and a list")?;
        let (delimiter, list) = (self.delimiter(Function::Join, delimiter), self.list_argument(Function::Join, list));
        let (delimiter, list) = (delimiter?, list?);
        let (Some(delimiter), Data::List(items)) = (delimiter.text(), &list.data) else {
            return Some(Data::Unknown(Unknown::Scalar));
        };
        let mut pieces = Pieces::default();
        let mut items = items.iter().filter(|item| !item.is_absent()).peekable();
        while let Some(item) = items.next() {
            self.expect(item.may_be_scalar(), Function::Join, "a string", item)?;
            self.append(&mut pieces, &item.data, if items.peek().is_some() { delimiter } else { "" })?;
        }
        Some(pieces.finish())
    }

    pub(super) fn substitute(&mut self, argument: Term<'a>) -> Option<Data<'a>> {
        let (text, variables) = match argument.list().as_deref() {
            None => (argument, None),
            Some(&[text]) => (text.into(), None),
            Some(&[text, variables]) if variables.kind() == ValueKind::Object => (text.into(), Some(variables)),
            Some(_) => return self.misused(Function::Sub, argument, "a text and a mapping of variables"),
        };
        let is_macro = text.call().is_some_and(|call| call.function == Some(Function::Transform));
        if text.call().is_some() && !is_macro && !self.template.transforms.language_extensions {
            return self.fault(&FUNCTION_ARGUMENT, text.node, "the text of `Fn::Sub` must be written out");
        }
        let mut own = foldhash::HashMap::default();
        for (key, node) in variables.into_iter().flat_map(Node::pairs) {
            self.template.spend(budget::of_text(key.text()));
            own.insert(key_text(key), self.scalar(Function::Sub, node).map_or(Data::ANY, |value| value.data));
        }
        let value = self.scalar(Function::Sub, text)?;
        let Some(written) = value.text().filter(|_| !own.contains_key("Fn::Transform")) else {
            return Some(Data::Unknown(Unknown::Scalar));
        };

        let mut parts = written.split("${");
        let mut pieces = Pieces { text: parts.next().unwrap_or_default().to_owned(), has_hole: false };
        for part in parts {
            let Some((name, after)) = part.split_once('}').filter(|_| !part.trim_start().starts_with('!')) else {
                self.append(&mut pieces, &Data::string("${"), part.strip_prefix('!').unwrap_or(part))?;
                continue;
            };
            let data =
                own.get(name.trim()).cloned().or_else(|| self.variable(name.trim(), text.node)).unwrap_or(Data::ANY);
            if name.len() + "${}".len() == written.len() && matches!(data, Data::Unknown(_)) {
                return Some(data);
            }
            self.append(&mut pieces, &data, after)?;
        }
        Some(pieces.finish())
    }

    /// What `${name}` stands for.
    fn variable(&mut self, name: &str, at: Node<'a>) -> Option<Data<'a>> {
        let value = if name.contains('.') { self.attribute(name, at) } else { self.named(name, at) }?.at(at);
        if !value.may_be_scalar() {
            return self.fault(
                &FUNCTION_ARGUMENT,
                at,
                format!("`Fn::Sub` needs a string, but {} is a list", quote(name)),
            );
        }
        Some(value.data)
    }

    pub(super) fn base64(&mut self, argument: Term<'a>) -> Option<Data<'a>> {
        let value = self.scalar(Function::Base64, argument)?;
        let encoded = value.text().map(|text| base64::engine::general_purpose::STANDARD.encode(text));
        Some(encoded.map_or(Data::Unknown(Unknown::Scalar), Data::string))
    }

    pub(super) fn json_string(&mut self, argument: Term<'a>) -> Option<Data<'a>> {
        self.require_extensions("`Fn::ToJsonString`", argument.node);
        let value = self.evaluate(argument);
        let is_collection = value.may_be_list() || matches!(value.data, Data::Map(_));
        self.expect(is_collection, Function::ToJsonString, "a mapping or a list", &value)?;
        let mut json = Pieces::default();
        write_json(&value, &mut json);
        self.template.spend(budget::of_text(&json.text)).then(|| json.finish())
    }
}

/// Keeps the order of keys, as CloudFormation does.
fn write_json(value: &Evaluated<'_>, json: &mut Pieces) {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let (brackets, members): (_, Vec<_>) = match &value.data {
        Data::List(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
        Data::Map(fields) => (['{', '}'], fields.iter().map(|field| (Some(&field.name), &field.value)).collect()),
        Data::Scalar(ValueKind::String, text) => return json.text.push_str(&quoted(text)),
        Data::Scalar(ValueKind::Null, _) | Data::Absent => return json.text.push_str("null"),
        Data::Scalar(_, text) => return json.text.push_str(text),
        Data::Unknown(_) => {
            json.has_hole = true;
            return json.text.push_str(&quoted(HOLE));
        }
    };
    json.text.push(brackets[0]);
    for (index, (key, member)) in members.into_iter().filter(|(_, member)| !member.is_absent()).enumerate() {
        json.text.extend((index > 0).then_some(','));
        json.text.extend(key.map(|key| quoted(key) + ":"));
        write_json(member, json);
    }
    json.text.push(brackets[1]);
}
