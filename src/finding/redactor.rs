//! The one place that decides what a finding may quote.
//!
//! A check names a value with `Node::shown`, which hides a secret. This catches what gets into a finding another way: a
//! key in a path, a suggestion, a number in a sentence, or the words of a policy or a server.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use super::{Finding, FindingKind};
use crate::document::{FieldPath, STARS, SourceText, Step, Survey, Tree, mask, template_actions};

/// Words of our own advice, which give nothing away.
#[rustfmt::skip]
const VOCABULARY: [&str; 16] = [
    "true", "false", "null", "key", "value", "data", "stringdata", "base64", "secret", "kind", "yaml",
    "if", "range", "with", "define", "end",
];

/// Knows the secrets of one document or object.
#[derive(Default)]
pub(crate) struct Redactor<'a> {
    /// In lower case. A word that is also written in the open is none of them.
    words: BTreeSet<String>,
    /// Where the secrets of a rendered object were written, which may look like nothing special.
    origins: Vec<(&'a SourceText, Range<usize>)>,
}

impl<'a> Redactor<'a> {
    pub fn of(tree: &'a Tree) -> Self {
        let is_plain = |source: &SourceText| !source.stands_for_secret() && source.secret_bytes().is_empty();
        if !tree.is_composed() && tree.sources().all(is_plain) {
            return Self::default();
        }
        let mut redactor = Self::default();
        let rendered = if tree.is_composed() { Survey::of(tree.root()).hidden } else { Vec::new() };
        for (span, text) in rendered {
            redactor.origins.push((tree.source_of(span), span.start as usize..span.end as usize));
            redactor.words.extend(lower_words(&text));
        }
        let scalars = tree.root().descendants().filter(|node| !node.is_collection() && node.is_secret());
        redactor.words.extend(scalars.flat_map(|scalar| lower_words(scalar.text())));
        redactor.with_sources(&tree.sources().collect::<Vec<_>>())
    }

    /// For text that has no tree.
    pub fn of_text(source: &'a SourceText) -> Self {
        Self::default().with_sources(&[source])
    }

    fn with_sources(mut self, sources: &[&SourceText]) -> Self {
        for source in sources {
            let hidden = source.secret_bytes().iter().filter_map(|bytes| source.text().get(bytes.clone()));
            self.words.extend(hidden.flat_map(lower_words));
        }
        if self.words.is_empty() {
            return self;
        }
        for source in sources {
            let masked = self.masked(source);
            lower_words(&masked).for_each(|shown| _ = self.words.remove(&shown));
            // A placeholder's name is no secret, even where its value is.
            let names = source.text().split("${").skip(1).filter_map(|rest| rest.split([':', '}', '=', '-']).next());
            names.flat_map(lower_words).for_each(|name| _ = self.words.remove(&name));
            template_names(source).for_each(|name| _ = self.words.remove(&name));
        }
        self.words.retain(|word| !VOCABULARY.contains(&word.as_str()));
        self
    }

    /// The text of `source`, with a star for each secret character.
    pub fn masked<'s>(&self, source: &'s SourceText) -> Cow<'s, str> {
        let is_here = |other: &SourceText| other.file() == source.file() && other.start() == source.start();
        let rendered = self.origins.iter().filter(|(other, _)| is_here(other)).map(|(_, bytes)| bytes);
        let mut hidden: Vec<_> = rendered.chain(source.secret_bytes()).cloned().collect();
        hidden.sort_by_key(|bytes| bytes.start);
        mask(source.text(), &hidden)
    }

    pub fn redact(&self, finding: &mut Finding) {
        if self.words.is_empty() {
            return;
        }
        // The advice on a syntax error is fixed text.
        let help = finding.help.as_mut().filter(|_| finding.kind != FindingKind::Syntax);
        let labels = finding.related.iter_mut().map(|related| &mut related.label);
        for text in [&mut finding.message].into_iter().chain(help).chain(labels) {
            *text = self.sentence(text);
        }
        if let Some(fix) = &mut finding.fix {
            fix.holds_secret |= fix.edits.iter().any(|edit| self.name(&edit.text) != edit.text);
        }
        let step = |step: &Step| match step {
            Step::Key(key) => Step::Key(self.name(key).into()),
            Step::Index(_) => step.clone(),
        };
        finding.path = FieldPath::from_steps(finding.path.steps().iter().map(step).collect());
        if let FindingKind::DuplicateKey { key: name, .. }
        | FindingKind::UnknownField { field: name }
        | FindingKind::WrongType { field: name, .. }
        | FindingKind::TypeNotFound { kind: name, .. } = &mut finding.kind
        {
            *name = self.name(name).to_owned();
        }
    }

    /// A piece of the input, or stars if any of it is secret.
    pub fn name<'t>(&self, text: &'t str) -> &'t str {
        // An escape such as `\n` joins two words.
        let mut written =
            lower_words(text).chain(text.split('\\').skip(1).flat_map(|rest| lower_words(rest.get(1..).unwrap_or(""))));
        let cut_short = text.strip_suffix('…').and_then(|start| lower_words(start).last());
        let starts_a_secret =
            |start: String| self.words.range(start.clone()..).next().is_some_and(|word| word.starts_with(&start));
        if written.any(|word| self.words.contains(&word)) || cut_short.is_some_and(starts_a_secret) {
            STARS
        } else {
            text
        }
    }

    /// Our own words stand outside backticks, so there a secret must look unlike them.
    fn sentence(&self, text: &str) -> String {
        let is_unusual =
            |word: &str| word.len() >= 12 || (word.len() >= 4 && !word.chars().skip(1).all(char::is_lowercase));
        let prose = |piece: &str| -> String {
            let hide = |word: &str| is_unusual(word) && self.words.contains(&word.to_lowercase());
            let words = piece.split_inclusive(|c: char| !c.is_alphanumeric());
            let words = words.map(|word| word.split_at(word.trim_end_matches(|c: char| !c.is_alphanumeric()).len()));
            words.flat_map(|(word, after)| [if hide(word) { STARS } else { word }, after]).collect()
        };
        let pieces = text.split('`').enumerate();
        let pieces =
            pieces.map(|(index, piece)| if index % 2 == 1 { self.name(piece).to_owned() } else { prose(piece) });
        pieces.collect::<Vec<_>>().join("`")
    }
}

/// The functions, fields and variables in the actions of a chart's template. Its strings and numbers may be secret.
fn template_names(source: &SourceText) -> impl Iterator<Item = String> {
    let actions = template_actions(source).map(|bytes| &source.text()[bytes]);
    let code = actions.filter(|action| !action.contains("/*")).flat_map(outside_strings);
    code.flat_map(lower_words).filter(|word| word.starts_with(char::is_alphabetic))
}

/// The pieces of an action between its strings, up to the first raw string, character or escape.
fn outside_strings(action: &str) -> impl Iterator<Item = &str> {
    action.split(['`', '\'', '\\']).take(1).flat_map(|plain| plain.split('"').step_by(2))
}

fn lower_words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::{FileName, Position, parse_all};

    #[test]
    fn hides_a_secret_however_it_is_quoted_and_leaves_our_own_words() {
        let text = b"kind: Secret\nmetadata: {name: web}\nstringData: {a: \"web Hunter2\\tmust\", b: 98765}\n";
        let tree = parse_all(text).remove(0).unwrap();
        let mut finding = Finding::error("rule", "`web` must not be 98765, `hunter2`, `Hunt…` or `x\\tmust`");
        Redactor::of(&tree).redact(&mut finding);
        assert_eq!(finding.message, "`web` must not be ***, `***`, `***` or `***`");
    }

    #[test]
    fn the_code_of_a_template_is_no_secret_and_its_strings_are() {
        let text = "kind: Secret\n{{- if .Values.login }}\nstringData:\n  a: {{ default \"hunter\" .Values.a | qoute }}\n  b: swordfish\n";
        let source = SourceText::new(FileName::new("chart/templates/login.yaml"), text, Position::START);
        let said = "`.Values.login`, `qoute`: an `if` has no `end`";
        let mut finding = Finding::error("rule", format!("{said}; `hunter`, `swordfish`"));
        Redactor::of_text(&source).redact(&mut finding);
        assert_eq!(finding.message, format!("{said}; `***`, `***`"));
    }
}
