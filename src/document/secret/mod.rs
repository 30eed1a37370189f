//! Which text is secret, so that no report, diff or log may quote it.
//!
//! It is worked out from the text that a node was written in, when first asked. So it follows the node into any tree.

mod lines;
mod names;
mod role;
mod survey;
mod template;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use names::is_secret_key;
pub(crate) use survey::Survey;
pub(crate) use template::template_actions;

use super::{Node, SourceText, Span, Tree, Value, parse_all};

/// What stands in a message in place of a secret.
pub(crate) const STARS: &str = "***";

impl<'a> Node<'a> {
    /// A name or a kind, as reports list it for every object. Only an odd one is worth a search for secrets.
    pub(crate) fn as_label(self) -> Option<&'a str> {
        let text = self.as_str()?;
        Some(if self.is_odd() && self.is_secret() { STARS } else { text })
    }

    /// Like `shown`, for the scalar of a field in which nobody writes a secret.
    pub(crate) fn shown_as_setting(self) -> String {
        if self.is_odd() { self.shown() } else { crate::wording::quote(self.text()) }
    }

    fn is_odd(self) -> bool {
        self.text().contains(' ')
            || self.tree().source_of(self.span()).stands_for_secret()
            || self.tree().duplicate_keys().next().is_some()
    }

    /// Whether this is secret, or holds something that is.
    pub(crate) fn is_secret(self) -> bool {
        let Span { start, end, .. } = self.span();
        self.tree().source_of(self.span()).is_secret(start as usize..end as usize)
            || (self.tree().is_composed() && self.is_value_of_secret())
    }

    /// A renderer may fill a Secret from text that looks like nothing special.
    fn is_value_of_secret(self) -> bool {
        let is_data = |field: Node<'_>| {
            field.key().is_some_and(|key| names::is_data_field(key.text()))
                && field.parent().is_some_and(|object| object.str_at("kind") == Some("Secret"))
        };
        !self.is_key() && self.lineage().any(is_data)
    }
}

impl Value {
    /// Whether this is secret, or holds something that is, to judge by where it was written.
    pub(crate) fn is_secret(&self) -> bool {
        self.origin().source().is_secret(self.origin().bytes())
    }
}

impl SourceText {
    /// Whether a value that stands at these bytes is secret.
    pub(crate) fn is_secret(&self, bytes: Range<usize>) -> bool {
        let hidden = || {
            let hidden = self.secret_bytes();
            hidden.get(hidden.partition_point(|range| range.end <= bytes.start))
        };
        self.stands_for_secret() || hidden().is_some_and(|range| range.start < bytes.end)
    }
}

/// `text` with a star for each character in `hidden`, which is sorted. Spaces stay, and so each character's place.
pub(crate) fn mask<'a>(text: &'a str, hidden: &[Range<usize>]) -> Cow<'a, str> {
    if hidden.is_empty() {
        return text.into();
    }
    let mut ahead = hidden.iter().peekable();
    let star = |(at, c): (usize, char)| {
        while ahead.next_if(|range| range.end <= at).is_some() {}
        if !c.is_whitespace() && ahead.peek().is_some_and(|range| range.start <= at) { '*' } else { c }
    };
    text.char_indices().map(star).collect::<String>().into()
}

/// A whole file, masked.
#[cfg(feature = "diff")]
pub(crate) fn without_secrets(text: &str) -> String {
    let starts = text.match_indices("\n---").map(|(at, _)| at + 1);
    let (mut masked, mut from, mut start) = (String::new(), 0, super::Position::START);
    for end in starts.chain([text.len()]) {
        let document = &text[from..end];
        let (mark, content) = document.split_at(document.len() - document.trim_start_matches('\u{feff}').len());
        masked.extend([mark, &mask(content, &find(&SourceText::new(Default::default(), content, start)))]);
        (from, start) = (end, start.after(document.as_bytes()));
    }
    masked
}

/// The secret bytes of a source's text, in order.
pub(super) fn find(source: &SourceText) -> Vec<Range<usize>> {
    let text = source.text();
    if !names::may_hold_any(text) {
        return Vec::new();
    }
    // Nearly any text reads as one scalar, which in a manifest may be a stray piece of a Secret.
    let is_yaml = |tree: &Tree| !source.is_data() || tree.root().is_collection();
    let survey = |yaml: &str| match &parse_all(yaml.as_bytes())[..] {
        [Ok(tree)] if tree.source().starts_with(yaml) && is_yaml(tree) => {
            Some(Survey::of_document(tree.root(), source.start().line > 1))
        }
        _ => None,
    };
    if let Some(survey) = survey(text) {
        return survey.hidden_bytes(text);
    }
    if !names::may_hold_secret_object(text) {
        return lines::hidden(text);
    }
    // Where an action may be what makes it a Secret, there is no telling its data from the rest.
    match template::without_actions(source).and_then(|yaml| survey(&yaml)).filter(|it| it.has_secret_object) {
        Some(survey) => survey.hidden_bytes(text),
        None => std::iter::once(0..text.len()).collect(),
    }
}

#[cfg(test)]
mod tests;
