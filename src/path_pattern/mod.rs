//! The one pattern for fields, such as `spec.containers[*].image`: in rules, acknowledgements and a CRD's `fieldPath`.

mod crd;
mod parse;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub(crate) use crd::crd_field_path;

use crate::document::{FieldPath, Node, Step};
use crate::wording::quote;

/// Where workloads have their pod spec, the most specific first.
pub(crate) const POD_SPECS: [&[&str]; 4] = [
    &["spec", "jobTemplate", "spec", "template", "spec"],
    &["spec", "template", "spec"],
    &["template", "spec"],
    &["spec"],
];

/// Any kind counts as a workload that has containers where a built-in one has them.
pub(crate) fn pod_spec(object: Node<'_>) -> Option<Node<'_>> {
    POD_SPECS.iter().filter_map(|keys| object.find(keys)).find(|spec| spec.get("containers").is_some())
}

/// A pattern for fields, such as `spec.containers[*].image`, `metadata.labels.*` or `**.image`.
///
/// Each [`FieldPath`], written as reports write it, is a pattern for itself.
///
/// ```
/// use kube_validate::{PathPattern, Schema, Validator};
///
/// let manifest = b"{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: 1}}}";
/// let errors = Validator::builder().build().validate_bytes(manifest).unwrap_err();
/// assert!("metadata.labels.*".parse::<PathPattern>()?.covers(errors[0].path()));
/// assert!("metadata..[".parse::<PathPattern>().is_err());
/// # Ok::<(), kube_validate::PathPatternError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct PathPattern {
    /// It starts with `$`, and so at the object, whatever encloses it.
    pub(crate) is_absolute: bool,
    pub(crate) segments: Vec<Segment>,
    text: Box<str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Segment {
    /// `name` or `["example.com/name"]`
    Field(Box<str>),
    /// `[0]`
    Index(usize),
    /// `[*]`, `*` or `values()`: the items of a list, or the values of a map.
    Each,
    /// `keys()`
    Keys,
    /// `[name=app]`: the items whose field has this value.
    Filter { field: Box<str>, value: Box<str> },
    /// `**.name`: this field at any depth.
    Deep(Box<str>),
    /// `json()`: the document that a string holds.
    Json,
    /// `podSpec()`: the spec of a Pod, or of the pods that a workload makes.
    PodSpec,
    /// `key()`: the key under which the value stands, such as a resource's logical id.
    Key,
    /// `target()`: the resource that a CloudFormation reference names.
    Target,
    /// `referrers()` or `referrers(Bucket)`: the resources that refer to this one, anywhere or in that property.
    Referrers(Option<Box<str>>),
}

/// Text that is no [`PathPattern`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PathPatternError(String);

impl Segment {
    /// Whether this can select any number of values, none included.
    pub fn fans_out(&self) -> bool {
        matches!(
            self,
            Self::Each | Self::Keys | Self::Filter { .. } | Self::Deep(_) | Self::PodSpec | Self::Referrers(_)
        )
    }

    /// Whether this leads out of the object's own tree. A finding about what lies there stands at the way out.
    pub fn leaves(&self) -> bool {
        matches!(self, Self::Json | Self::Key | Self::Target | Self::Referrers(_))
    }
}

impl PathPattern {
    /// Whether `path` is a field that this names, or lies below one. An item of a `List` is also named from its own root.
    pub fn covers(&self, path: &FieldPath) -> bool {
        let own = match path.steps() {
            [Step::Key(items), Step::Index(_), own @ ..] if &**items == "items" => Some(own),
            _ => None,
        };
        [path.steps()].into_iter().chain(own).any(|steps| self.is_prefix_of(steps))
    }

    /// Whether it picks items by a value, as `[name=app]` does. A path has no values, so such a pattern covers none.
    pub fn picks_by_value(&self) -> bool {
        self.segments.iter().any(|segment| matches!(segment, Segment::Filter { .. }))
    }

    /// Whether each value that this selects lies inside the one it starts at.
    pub(crate) fn descends(&self) -> bool {
        let is_one_level = |segment: &Segment| !segment.leaves() && !matches!(segment, Segment::Deep(_));
        !self.is_absolute && !self.segments.is_empty() && self.segments.iter().all(is_one_level)
    }

    /// Follows all readings at once, since trying them in turn takes exponential time with several `**`.
    fn is_prefix_of(&self, steps: &[Step]) -> bool {
        let mut depths = vec![0];
        for segment in self.segments.iter().take_while(|segment| !segment.leaves()) {
            let reaches = |to: usize| {
                let mut before = depths.iter().filter_map(|&from| steps.get(from..to));
                before.any(|passed| segment.passes(passed))
            };
            depths = (1..=steps.len()).filter(|&to| reaches(to)).collect();
        }
        !depths.is_empty()
    }
}

impl Segment {
    /// Whether this can lead along exactly these steps.
    fn passes(&self, steps: &[Step]) -> bool {
        let is_key = |step: &Step, name: &str| matches!(step, Step::Key(key) if **key == *name);
        match (self, steps) {
            (Self::Field(name), [step]) | (Self::Deep(name), [.., step]) => is_key(step, name),
            (Self::Index(wanted), [Step::Index(index)]) => wanted == index,
            (Self::Each, [_]) | (Self::Keys, [Step::Key(_)]) => true,
            (Self::PodSpec, _) => POD_SPECS
                .iter()
                .any(|keys| keys.len() == steps.len() && steps.iter().zip(*keys).all(|(step, key)| is_key(step, key))),
            _ => false,
        }
    }
}

impl FromStr for PathPattern {
    type Err = PathPatternError;

    fn from_str(text: &str) -> Result<Self, PathPatternError> {
        let relative = text.strip_prefix('$').filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
        let segments = match text {
            "" => Err("write `.` for the value itself".to_owned()),
            _ => parse::segments(relative.unwrap_or(text)),
        };
        let segments =
            segments.map_err(|reason| PathPatternError(format!("{} is not a path: {reason}", quote(text))))?;
        Ok(Self { is_absolute: relative.is_some(), segments, text: text.into() })
    }
}

impl TryFrom<String> for PathPattern {
    type Error = PathPatternError;

    fn try_from(text: String) -> Result<Self, PathPatternError> {
        text.parse()
    }
}

impl From<PathPattern> for String {
    fn from(pattern: PathPattern) -> Self {
        pattern.text.into()
    }
}

impl AsRef<str> for PathPattern {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for PathPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::parse_json;

    #[test]
    fn a_pattern_covers_whole_steps_at_or_below_it() {
        let list = r#"{"items": [{"spec": {"template": {"spec": {"containers": [{"env": {"a.b/c": 1}}]}}}}]}"#;
        let tree = parse_json(list).unwrap();
        let path = tree.root().descendants().last().unwrap().path();
        let covers = |text: &str| text.parse::<PathPattern>().unwrap().covers(&path);
        assert!(covers(&path.to_string()));
        for text in [".", "items[0]", "$.spec", "spec.*.spec", "**.containers[*].env.keys()", "podSpec().containers[0]"]
        {
            assert!(covers(text), "{text}");
        }
        for text in ["template", "spec.temp", "**.containers[1]", "**.env.*.*", "**.containers[name=a]", "**.spec.env"]
        {
            assert!(!covers(text), "{text}");
        }
    }
}
