//! `images`.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::deploy::kustomize::accumulation::Accumulation;
use crate::deploy::kustomize::config::{Create, FieldSpec};
use crate::deploy::kustomize::dialect;
use crate::deploy::kustomize::failure::{Failure, Result, sort_of};
use crate::deploy::kustomize::fields::{Fields, put};
use crate::deploy::kustomize::resource::Resource;
use crate::deploy::kustomize::selector::{NamePattern, Patterns};
use crate::document::{Value, ValueKind};

type Change<'a> = &'a mut dyn FnMut(&Value) -> Option<Value>;

pub(in super::super) fn set(entries: &[&Value], specs: &[FieldSpec], patterns: &Patterns, into: &mut Accumulation) {
    let names = match Names::of(entries, patterns) {
        Ok(names) => names,
        Err(failure) => return into.fail_to_edit(failure),
    };
    into.edit_all(|resource, _| {
        let mut done = 0;
        while resource.id.gvk.kind != "CustomResourceDefinition"
            && let Some(next) = images_of(resource, specs)?.iter().filter_map(|image| names.first_of(image, done)).min()
        {
            edit_images(resource, specs, &mut |image| {
                (names.first_of(image, next) == Some(next)).then(|| rewritten(image, entries[next]))
            })?;
            done = next + 1;
        }
        Ok(())
    });
}

/// The names of the entries, arranged so that an image is not compared with each.
struct Names {
    /// Each pattern after its entry's place, by how many bytes it ends in that are not special, and by those.
    by_ending: BTreeMap<usize, HashMap<String, Vec<(usize, NamePattern)>>>,
}

impl Names {
    fn of(entries: &[&Value], patterns: &Patterns) -> Result<Self> {
        let mut names = Self { by_ending: BTreeMap::new() };
        for (place, name) in entries.iter().enumerate().filter_map(|(place, entry)| Some((place, entry.given("name")?)))
        {
            let pattern = patterns.whole(Some(name))?;
            let is_general = matches!(pattern, NamePattern::General(_));
            let ending = name.text().rsplit('.').next().filter(|_| !is_general).unwrap_or_default();
            names
                .by_ending
                .entry(ending.len())
                .or_default()
                .entry(ending.to_owned())
                .or_default()
                .push((place, pattern));
        }
        Ok(names)
    }

    /// The first entry from `start` on that is for `image`.
    fn first_of(&self, image: &Value, start: usize) -> Option<usize> {
        let matching = possible_names(image.text()).flat_map(|name| {
            let alike = self
                .by_ending
                .range(..=name.len())
                .filter_map(move |(length, by_text)| by_text.get(name.get(name.len() - length..)?));
            alike.flatten().filter(move |(place, pattern)| *place >= start && pattern.matches(name))
        });
        matching.map(|&(place, _)| place).min()
    }
}

fn images_of(resource: &mut Resource, specs: &[FieldSpec]) -> Result<Vec<Value>> {
    let mut images = Vec::new();
    edit_images(resource, specs, &mut |image| {
        images.push(image.clone());
        None
    })?;
    Ok(images)
}

/// An image that is both in a list of containers and at a field spec is changed twice, which doubles a `tagSuffix`.
fn edit_images(resource: &mut Resource, specs: &[FieldSpec], change: Change<'_>) -> Result<()> {
    if let Some(changed) = edit_containers(&resource.value, change)? {
        resource.value = changed;
    }
    specs.iter().try_for_each(|spec| spec.edit(resource, Create::Nothing, &mut |image| edit_image(image, change)))
}

/// Any list of containers counts, in any kind and at any depth.
fn edit_containers(value: &Value, change: Change<'_>) -> Result<Option<Value>> {
    value.with_children(|key, child| {
        let below = edit_containers(child, change)?;
        if child.kind() != ValueKind::Array
            || !key.is_some_and(|key| matches!(key.text(), "containers" | "initContainers"))
        {
            return Ok(below);
        }
        let edited = below.as_ref().unwrap_or(child).with_children(|_, container| {
            if !matches!(container.kind(), ValueKind::Object | ValueKind::Null | ValueKind::Unknown) {
                return Err(obstacle(container, "a container"));
            }
            let image = container.get("image").map(|image| edit_image(image, change)).transpose()?;
            Ok(image.flatten().map(|image| {
                let mut container = container.clone();
                put(&mut container, "image", image);
                container
            }))
        })?;
        Ok(edited.or(below))
    })
}

fn edit_image(image: &Value, change: Change<'_>) -> Result<Option<Value>> {
    if image.is_collection() { Err(obstacle(image, "an image's name")) } else { Ok(change(image)) }
}

fn obstacle(value: &Value, expected: &str) -> Failure {
    Failure::at(value, format!("to apply `images`, kustomize needs {expected} here, but this is {}", sort_of(value)))
}

/// A tag with other characters than these, such as `${TAG}`, keeps an image from matching.
fn possible_names(image: &str) -> impl Iterator<Item = &str> {
    let before = |text, separator| {
        let (start, end) = str::rsplit_once(text, separator)?;
        end.chars().all(|c| c.is_ascii_alphanumeric() || "_.{}-".contains(c)).then_some(start)
    };
    let undigested = before(image, "@sha256:");
    [Some(image), undigested, before(undigested.unwrap_or(image), ":")].into_iter().flatten()
}

fn rewritten(image: &Value, entry: &Value) -> Value {
    let (rest, digest) = image.text().split_once('@').unwrap_or((image.text(), ""));
    // A colon before the first slash belongs to a port.
    let path = rest.find('/').unwrap_or(0);
    let (name, tag) =
        rest[path..].find(':').map_or((rest, ""), |colon| (&rest[..path + colon], &rest[path + colon + 1..]));
    let (tag, digest) = match ["newTag", "digest", "tagSuffix"].map(|key| entry.text_at(key)) {
        ["", "", ""] => (tag.to_owned(), digest),
        ["", "", suffix] => (format!("{tag}{suffix}"), ""),
        [tag, digest, _] => (tag.to_owned(), digest),
    };
    let mut text = entry.given("newName").map_or(name, Value::text).to_owned();
    for (separator, part) in [(":", tag.as_str()), ("@", digest)].into_iter().filter(|(_, part)| !part.is_empty()) {
        text.extend([separator, part]);
    }
    let parts = || ["newTag", "digest", "tagSuffix", "newName"].into_iter().filter_map(|key| entry.given(key));
    let cause = parts().find(|part| part.text().contains(char::is_whitespace)).or(parts().next());
    dialect::in_style_of(image, &text, cause.unwrap_or(image).origin())
}
