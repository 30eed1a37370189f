//! Where a node was written: the file, its text, and the place in it.

use std::fmt;
use std::hash::BuildHasher;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// The most bytes that finding a position has to count through.
const MILESTONE_BYTES: usize = 256;
const SMALL_BYTES: usize = 16 << 10;

/// A place in a file. Both numbers start at 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub(crate) line: u32,
    pub(crate) column: u32,
}

impl Position {
    pub(crate) const START: Self = Self { line: 1, column: 1 };

    /// The place at this line and character.
    pub fn new(line: usize, column: usize) -> Self {
        let [line, column] = [line, column].map(|number| u32::try_from(number.max(1)).unwrap_or(u32::MAX));
        Self { line, column }
    }

    /// The line, from 1.
    pub fn line(self) -> usize {
        self.line as usize
    }

    /// The character within the line, from 1.
    pub fn column(self) -> usize {
        self.column as usize
    }

    /// Where `text` ends if it starts here.
    pub(crate) fn after(self, text: &[u8]) -> Self {
        let add = |base: u32, more: usize| base.saturating_add(u32::try_from(more).unwrap_or(u32::MAX));
        let characters = |line: &[u8]| line.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
        match memchr::memrchr(b'\n', text) {
            None => Self { line: self.line, column: add(self.column, characters(text)) },
            Some(last) => Self {
                line: add(self.line, memchr::memchr_iter(b'\n', text).count()),
                column: add(1, characters(&text[last + 1..])),
            },
        }
    }
}

/// A file as reports name it. Bytes that a caller hands to a schema have no name.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileName(Option<Arc<PathBuf>>);

impl FileName {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(Some(Arc::new(path.into())))
    }

    pub fn path(&self) -> Option<&Path> {
        self.0.as_ref().map(|path| path.as_path())
    }

    /// The same name with a reference count of its own, so that threads do not contend for one.
    pub(super) fn unshared(&self) -> Self {
        self.path().map(Self::new).unwrap_or_default()
    }
}

impl fmt::Display for FileName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path().unwrap_or(Path::new("the input")).display().fmt(f)
    }
}

/// A stretch of a file that spans count in, most often one document with its comments.
#[derive(Clone, Debug)]
pub(crate) struct SourceText {
    pub(super) file: FileName,
    pub(super) text: Arc<str>,
    pub(super) start: Position,
    /// The values that are placed here were taken from a secret, whatever the text says.
    stands_for_secret: bool,
    is_data: bool,
    derived: Arc<Derived>,
}

/// What is worked out from a text when it is first needed.
#[derive(Debug, Default)]
struct Derived {
    /// The position of every `MILESTONE_BYTES`th byte.
    milestones: OnceLock<Vec<Position>>,
    secret_bytes: OnceLock<Vec<Range<usize>>>,
    digest: OnceLock<u64>,
}

impl SourceText {
    pub fn new(file: FileName, text: impl Into<Arc<str>>, start: Position) -> Self {
        Self { file, text: text.into(), start, stands_for_secret: false, is_data: false, derived: Arc::default() }
    }

    /// A whole file in any format, such as a generator makes a value of.
    pub fn of_data(file: FileName, text: impl Into<Arc<str>>) -> Self {
        Self { is_data: true, ..Self::new(file, text, Position::START) }
    }

    pub(super) fn is_data(&self) -> bool {
        self.is_data
    }

    pub fn file(&self) -> &FileName {
        &self.file
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where the text starts in its file.
    pub fn start(&self) -> Position {
        self.start
    }

    /// The place in the file of a byte of the text.
    pub fn position(&self, offset: u32) -> Position {
        let text = self.text.as_bytes();
        let offset = text.len().min(offset as usize);
        // A small document is asked for a place or two, which is not worth an index.
        if text.len() <= SMALL_BYTES || offset < MILESTONE_BYTES {
            return self.start.after(&text[..offset]);
        }
        let nearest = offset / MILESTONE_BYTES;
        self.milestones()[nearest].after(&text[nearest * MILESTONE_BYTES..offset])
    }

    /// The text between two places in the file.
    pub fn between(&self, start: Position, end: Position) -> &str {
        self.text.get(self.offset(start)..self.offset(end)).unwrap_or_default()
    }

    /// The byte of the text that stands at a place in the file.
    pub fn offset(&self, position: Position) -> usize {
        let nearest = self.milestones().partition_point(|&milestone| milestone < position).saturating_sub(1);
        let (mut offset, mut reached) = (nearest * MILESTONE_BYTES, self.milestones()[nearest]);
        while let Some(byte) = self.text.as_bytes().get(offset..=offset)
            && (reached < position || !self.text.is_char_boundary(offset))
        {
            (offset, reached) = (offset + 1, reached.after(byte));
        }
        offset
    }

    /// The same for the same text in the same place, however often that is read.
    pub fn digest(&self) -> u64 {
        let digest = || foldhash::quality::FixedState::default().hash_one((&self.file, self.start, &self.text));
        *self.derived.digest.get_or_init(digest) ^ u64::from(self.stands_for_secret)
    }

    pub fn stands_for_secret(&self) -> bool {
        self.stands_for_secret
    }

    /// The same text, as the place of values that were taken from a secret.
    pub(super) fn secret(&self) -> Arc<Self> {
        Arc::new(Self { stands_for_secret: true, ..self.clone() })
    }

    /// The bytes that no report may show, in order.
    pub fn secret_bytes(&self) -> &[Range<usize>] {
        self.derived.secret_bytes.get_or_init(|| super::secret::find(self))
    }

    fn milestones(&self) -> &[Position] {
        self.derived.milestones.get_or_init(|| {
            let after_each = self.text.as_bytes().chunks(MILESTONE_BYTES).scan(self.start, |position, chunk| {
                *position = position.after(chunk);
                Some(*position)
            });
            std::iter::once(self.start).chain(after_each).collect()
        })
    }
}

/// The bytes at which a [`Value`](super::Value) was written. Unlike a span, it holds on to its text.
#[derive(Clone)]
pub(crate) struct Origin {
    pub(super) source: Arc<SourceText>,
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Origin {
    /// For text that is no YAML, such as a line of a template or of an env file.
    pub fn new(source: &Arc<SourceText>, bytes: Range<usize>) -> Self {
        Self { source: Arc::clone(source), start: bytes.start as u32, end: bytes.end as u32 }
    }

    pub fn source(&self) -> &Arc<SourceText> {
        &self.source
    }

    pub fn bytes(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The same place, for a value that is taken from a secret and put here.
    pub fn secret(&self) -> Self {
        Self { source: self.source.secret(), ..*self }
    }

    /// The text as written, quotes included.
    pub fn written(&self) -> &str {
        self.source.text.get(self.bytes()).unwrap_or_default()
    }

    pub fn position(&self) -> Position {
        self.source.position(self.start)
    }
}

impl PartialEq for Origin {
    /// The same bytes of the same reading of a file.
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.bytes() == other.bytes()
    }
}

impl fmt::Debug for Origin {
    /// Shows nothing of the text, which may be secret.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { line, column } = self.position();
        write!(f, "{}:{line}:{column}", self.source.file)
    }
}
