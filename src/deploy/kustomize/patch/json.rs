//! JSON patches (RFC 6902), as leniently as kustomize applies them.

use crate::deploy::kustomize::dialect;
use crate::deploy::kustomize::failure::{Failure, Result, sort_of};
use crate::deploy::kustomize::fields::{Fields, put};
use crate::deploy::kustomize::id::Id;
use crate::deploy::kustomize::resource::Resource;
use crate::deploy::kustomize::size::{STEPS_PER_PATCH, Size, check_depth};
use crate::document::{Value, ValueKind};
use crate::wording::{count, did_you_mean, quote};

const OPERATIONS: [&str; 6] = ["add", "remove", "replace", "move", "copy", "test"];

pub(super) fn apply(operations: &Value, resource: &mut Resource, size: &mut Size) -> Result<()> {
    // Each operation may search the widest mapping, and widen it.
    let count = operations.items().len();
    size.spend(STEPS_PER_PATCH + count.saturating_mul(widest(&resource.value) + count / 2), operations.origin())?;
    let mut object = dialect::printed(&resource.value)?;
    for operation in operations.items() {
        apply_one(operation, &mut object, &resource.id, size)?;
    }
    resource.value = dialect::requoted(&object);
    resource.links.clear();
    Ok(())
}

fn widest(value: &Value) -> usize {
    let children = value.items().iter().chain(value.pairs().iter().map(|(_, child)| child));
    children.map(widest).fold(value.pairs().len(), usize::max)
}

fn apply_one(operation: &Value, object: &mut Value, id: &Id, size: &mut Size) -> Result<()> {
    let name = operation.text_at("op");
    if !OPERATIONS.contains(&name) {
        let failure = Failure::at(
            operation.get("op").unwrap_or(operation),
            format!("`op` must be {}", crate::wording::list(OPERATIONS, "or")),
        );
        return Err(failure.with_any_help(did_you_mean(name, OPERATIONS)));
    }
    let pointer = |key| {
        let written =
            operation.get(key).filter(|written| matches!(written.kind(), ValueKind::String | ValueKind::Unknown));
        let written = written.ok_or_else(|| Failure::at(operation, format!("this operation needs a `{key}`")))?;
        Ok::<_, Failure>(Pointer { written, id })
    };
    let path = pointer("path")?;
    let given = || operation.get("value").cloned().unwrap_or_else(|| Value::plain("null", operation.origin().clone()));
    let value = match name {
        "remove" => return path.remove(object).map(drop),
        "test" if path.read(object)?.to_json() == given().to_json() => return Ok(()),
        "test" => return Err(path.failure("this test fails")),
        "move" => pointer("from")?.remove(object)?,
        "copy" => pointer("from")?.read(object)?,
        _ => given(),
    };
    size.grow(Size::of(&value), operation.origin())?;
    check_depth(path.written.text().matches('/').count(), &value, operation)?;
    if name == "replace" { path.replace(object, value) } else { path.add(object, value) }
}

/// A JSON pointer into the object with this id.
struct Pointer<'a> {
    written: &'a Value,
    id: &'a Id,
}

impl Pointer<'_> {
    fn read(&self, object: &mut Value) -> Result<Value> {
        if self.written.text().is_empty() {
            return Ok(object.clone());
        }
        let (parent, key) = self.parent(object)?;
        let found = match parent.kind() {
            ValueKind::Array => parent.items().get(self.index(&key, parent.items().len(), 0)?),
            _ => parent.get(&key),
        };
        Ok(found.cloned().unwrap_or_else(|| Value::plain("null", self.written.origin().clone())))
    }

    fn add(&self, object: &mut Value, value: Value) -> Result<()> {
        let (parent, key) = self.parent(object)?;
        match parent.items_mut() {
            Some(items) if key == "-" => items.push(value),
            Some(items) => items.insert(self.index(&key, items.len(), 1)?, value),
            None => self.set(parent, &key, value),
        }
        Ok(())
    }

    /// A key that a mapping lacks is added.
    fn replace(&self, object: &mut Value, value: Value) -> Result<()> {
        if self.written.text().is_empty() && value.kind() == ValueKind::Object {
            *object = value;
            return Ok(());
        }
        let (parent, key) = self.parent(object)?;
        match parent.items_mut() {
            Some(items) => {
                let place = self.index(&key, items.len(), 0)?;
                items[place] = value;
            }
            None => self.set(parent, &key, value),
        }
        Ok(())
    }

    fn remove(&self, object: &mut Value) -> Result<Value> {
        let (parent, key) = self.parent(object)?;
        if parent.kind() == ValueKind::Unknown {
            return Ok(parent.clone());
        }
        match parent.items_mut() {
            Some(items) => Ok(items.remove(self.index(&key, items.len(), 0)?)),
            None => parent.remove(&key).ok_or_else(|| self.missing(parent, &key)),
        }
    }

    fn set(&self, mapping: &mut Value, key: &str, value: Value) {
        if mapping.get(key).is_some() {
            return put(mapping, key, value);
        }
        mapping.insert(Value::string(key, self.written.origin().clone()), value);
    }

    /// The list or mapping that holds the last key, and that key.
    fn parent<'v>(&self, object: &'v mut Value) -> Result<(&'v mut Value, String)> {
        // Whatever stands before the first slash is passed over.
        let keys = self.written.text().split('/').skip(1);
        let mut keys: Vec<_> = keys.map(|key| key.replace("~1", "/").replace("~0", "~")).collect();
        let last = keys.pop().ok_or_else(|| self.failure("a path must start with `/`"))?;
        let mut parent = object;
        for key in keys {
            if parent.kind() == ValueKind::Unknown {
                break;
            }
            let missing = || self.failure("the path leads nowhere");
            parent = match parent.kind() {
                ValueKind::Array => {
                    let place = self.index(&key, parent.items().len(), 0)?;
                    parent.items_mut().and_then(|items| items.get_mut(place)).ok_or_else(missing)?
                }
                _ if parent.get(&key).is_none() => return Err(self.missing(parent, &key)),
                _ => parent.get_mut(&key).ok_or_else(missing)?,
            };
            if !parent.is_collection() && parent.kind() != ValueKind::Unknown {
                let problem = format!("the path goes through {}, which is {}", quote(&key), sort_of(parent));
                return Err(self.failure(&problem).with_related(parent.origin(), "written here"));
            }
        }
        Ok((parent, last))
    }

    /// A place in a list, or one of `beyond` places after it. A negative number counts from the end.
    fn index(&self, key: &str, length: usize, beyond: usize) -> Result<usize> {
        let number: isize = key.parse().map_err(|_| self.failure(&format!("{} is no place in a list", quote(key))))?;
        let place = usize::try_from(number).ok().or_else(|| (length + beyond).checked_add_signed(number));
        let problem = || self.failure(&format!("the list has {}, so it has no place {number}", count(length, "item")));
        place.filter(|&place| place < length + beyond).ok_or_else(problem)
    }

    fn missing(&self, mapping: &Value, key: &str) -> Failure {
        let keys = || mapping.pairs().iter().map(|(key, _)| key.text());
        let has_slash = keys().any(|own| own.strip_prefix(key).is_some_and(|rest| rest.starts_with('/')));
        let help =
            has_slash.then(|| "write a `/` within a key as `~1`".to_owned()).or_else(|| did_you_mean(key, keys()));
        self.failure(&format!("there is no field {}", quote(key)))
            .with_related(mapping.origin(), "this lacks it")
            .with_any_help(help)
    }

    fn failure(&self, problem: &str) -> Failure {
        Failure::at(self.written, format!("this operation does not apply to {}: {problem}", self.id))
    }
}
