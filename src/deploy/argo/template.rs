//! Filling a generator's parameters into the template of an ApplicationSet.

use crate::document::{Value, ValueKind};

/// The text that may be filled into one string.
const MOST_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    /// `{{path.basename}}`. What names no parameter stays as it is.
    Plain,
    /// `{{.path.basename}}`. We work out fields, `index` and a few functions. Anything else is unknown.
    Go,
}

impl Dialect {
    pub fn fill(self, template: &Value, parameters: &Value) -> Value {
        let (fill, origin) = (|child| self.fill(child, parameters), template.origin().clone());
        match template.kind() {
            ValueKind::Array => Value::list(template.items().iter().map(fill).collect(), origin),
            ValueKind::Object => {
                let pairs: Vec<_> = template.pairs().iter().map(|(key, value)| (fill(key), fill(value))).collect();
                let is_known = pairs.iter().all(|(key, _)| key.kind() != ValueKind::Unknown);
                if is_known { Value::mapping(pairs, origin) } else { Value::unknown("", origin) }
            }
            ValueKind::String if template.text().contains("{{") => {
                self.string(template, parameters).unwrap_or_else(|| Value::unknown(template.text(), origin))
            }
            _ => template.clone(),
        }
    }

    fn string(self, template: &Value, parameters: &Value) -> Option<Value> {
        let (mut text, mut rest, mut origin) = (String::new(), template.text(), template.origin());
        while let Some((before, after)) = rest.split_once("{{")
            && let Some((action, after)) = after.split_once("}}")
        {
            text.push_str(before);
            match self {
                Self::Go => text.push_str(&evaluate(action, parameters)?),
                Self::Plain => match flattened(parameters, action.trim()) {
                    Some(value) => text.push_str(text_of(value)?),
                    None => text.extend(["{{", action, "}}"]),
                },
            }
            // A value that is a parameter and nothing else is mended where the parameter was written.
            if template.text().len() == action.len() + "{{}}".len() {
                origin = flattened(parameters, action.trim().trim_start_matches('.')).map_or(origin, Value::origin);
            }
            rest = Some(after).filter(|_| text.len() <= MOST_BYTES)?;
        }
        Some(Value::string(&(text + rest), origin.clone()))
    }
}

fn text_of(value: &Value) -> Option<&str> {
    (!value.is_collection() && value.kind() != ValueKind::Unknown).then(|| value.text())
}

/// What `a.b.0` names, however the dots divide into keys.
pub(super) fn flattened<'v>(parameters: &'v Value, name: &str) -> Option<&'v Value> {
    let in_mapping = parameters.pairs().iter().find_map(|(key, value)| match name.strip_prefix(key.text())? {
        "" => Some(value),
        rest => flattened(value, rest.strip_prefix('.')?),
    });
    in_mapping.or_else(|| match name.split_once('.') {
        Some((index, rest)) => {
            flattened(child(parameters, index).filter(|_| parameters.kind() == ValueKind::Array)?, rest)
        }
        None => child(parameters, name),
    })
}

fn child<'v>(parent: &'v Value, key: &str) -> Option<&'v Value> {
    parent.get(key).or_else(|| parent.items().get(key.parse::<usize>().ok()?))
}

/// The text of a Go template's pipeline.
fn evaluate(action: &str, parameters: &Value) -> Option<String> {
    let field = |path: &str| path.strip_prefix('.')?.split('.').try_fold(parameters, Value::get);
    let mut piped: Option<Option<String>> = None;
    for command in action.split('|') {
        let mut words = command.split_whitespace();
        let name = words.next()?;
        if name == "index" {
            let start = words.next().and_then(|path| if path == "." { Some(parameters) } else { field(path) });
            let found = words.try_fold(start?, |parent, key| child(parent, key.trim_matches('"')))?;
            piped = Some(Some(text_of(found)?.to_owned()));
            continue;
        }
        // An argument is `None` if it names no parameter, or a null.
        let argument = |word: &str| match word.strip_prefix('"') {
            Some(quoted) => Some(Some(quoted.strip_suffix('"').filter(|it| !it.contains('\\'))?.to_owned())),
            None if word.starts_with('.') => match field(word).filter(|it| it.kind() != ValueKind::Null) {
                Some(value) => Some(Some(text_of(value)?.to_owned())),
                None => Some(None),
            },
            None => None,
        };
        let mut arguments: Vec<_> = words.map(argument).collect::<Option<_>>()?;
        arguments.extend(piped);
        piped = Some(if arguments.is_empty() { argument(name)? } else { Some(call(name, &arguments)?) });
    }
    piped?
}

fn call(function: &str, arguments: &[Option<String>]) -> Option<String> {
    Some(match (function, arguments) {
        // These are empty as a boolean or a number, and not as a string.
        ("default", [_, Some(given)]) if given == "false" || given == "0" => return None,
        ("default", [Some(default), given]) => given.as_ref().filter(|it| !it.is_empty()).unwrap_or(default).clone(),
        ("lower", [Some(text)]) => text.to_lowercase(),
        ("upper", [Some(text)]) => text.to_uppercase(),
        ("quote", [Some(text)]) => serde_json::Value::from(text.as_str()).to_string(),
        ("normalize", [Some(text)]) => normalized(text),
        ("trimPrefix", [Some(prefix), Some(text)]) => text.strip_prefix(prefix).unwrap_or(text).to_owned(),
        ("trimSuffix", [Some(suffix), Some(text)]) => text.strip_suffix(suffix).unwrap_or(text).to_owned(),
        ("replace", [Some(old), Some(new), Some(text)]) if text.len().saturating_mul(new.len()) <= MOST_BYTES => {
            text.replace(old, new)
        }
        _ => return None,
    })
}

/// `text` made fit for the name of an object.
pub(super) fn normalized(text: &str) -> String {
    let fit = |c: char| if c.is_ascii_alphanumeric() || c == '.' { c.to_ascii_lowercase() } else { '-' };
    text.chars().map(fit).take(253).collect::<String>().trim_matches(['-', '.']).to_owned()
}
