//! Adding to a finding what only its text can tell: the excerpts, the flag that would have helped, and what is secret.

use foldhash::HashMap;

use super::Validator;
use super::entry::Reported;
use super::excerpt::{Excerpt, Excerpts};
use crate::document::{SourceText, Tree};
use crate::finding::{Redactor, Region};

/// For the findings about one document or object. It does no work until there is one.
pub(crate) struct Illustrator<'a> {
    validator: &'a Validator,
    subject: Subject<'a>,
    /// By the address of a text, or under 0 for a whole tree.
    redactors: HashMap<usize, Redactor<'a>>,
    cutters: HashMap<usize, Excerpts<'a>>,
}

#[derive(Clone, Copy)]
enum Subject<'a> {
    Tree(&'a Tree),
    /// The documents of one file, in order.
    Texts(&'a [SourceText]),
}

impl<'a> Illustrator<'a> {
    pub fn new(validator: &'a Validator, tree: &'a Tree) -> Self {
        Self { validator, subject: Subject::Tree(tree), redactors: HashMap::default(), cutters: HashMap::default() }
    }

    pub fn of_texts(validator: &'a Validator, texts: &'a [SourceText]) -> Self {
        Self { validator, subject: Subject::Texts(texts), redactors: HashMap::default(), cutters: HashMap::default() }
    }

    pub fn add_to(&mut self, reported: &mut Reported) {
        if let Subject::Tree(tree) = self.subject {
            self.validator.filling.hint(tree, &mut reported.finding);
        }
        let own = self.text_at(&reported.finding.region);
        if let Some(redactor) = self.redactor(own) {
            redactor.redact(&mut reported.finding);
        }
        if self.validator.wants_excerpts {
            let Reported { finding, excerpts, .. } = reported;
            excerpts.resize(1 + finding.related.len(), None);
            for (region, excerpt) in finding.regions().zip(excerpts).filter(|(_, excerpt)| excerpt.is_none()) {
                *excerpt = self.cut(region);
            }
        }
    }

    fn cut(&mut self, region: &Region) -> Option<Excerpt> {
        let text = self.text_at(region)?;
        if !self.cutters.contains_key(&address(text)) {
            let cutter = Excerpts::of(text, self.redactor(Some(text))?);
            self.cutters.insert(address(text), cutter);
        }
        self.cutters.get_mut(&address(text))?.cut(region)
    }

    fn redactor(&mut self, text: Option<&'a SourceText>) -> Option<&Redactor<'a>> {
        Some(match (self.subject, text) {
            (Subject::Tree(tree), _) => self.redactors.entry(0).or_insert_with(|| Redactor::of(tree)),
            (Subject::Texts(_), Some(text)) => {
                self.redactors.entry(address(text)).or_insert_with(|| Redactor::of_text(text))
            }
            (Subject::Texts(_), None) => return None,
        })
    }

    fn text_at(&self, region: &Region) -> Option<&'a SourceText> {
        let holds = |text: &&SourceText| *text.file() == region.file && text.start() <= region.start;
        match self.subject {
            Subject::Tree(tree) => tree.sources().filter(holds).max_by_key(|text| text.start()),
            Subject::Texts(texts) => {
                texts[..texts.partition_point(|text| text.start() <= region.start)].last().filter(holds)
            }
        }
    }
}

fn address(text: &SourceText) -> usize {
    std::ptr::from_ref(text) as usize
}
