//! Cutting a stream into pieces that can be parsed side by side.

use std::io::{self, Read};
use std::sync::OnceLock;

use super::encoding::Decoder;
use super::long_list::LongList;
use super::split::{self, Documents, Syntax};
use super::{FileName, Node, Oddity, Position, Span, SyntaxError, Tree, limits};

/// A fuzzer's inputs are short, and are to be cut too.
const BATCH_BYTES: usize = if cfg!(fuzzing) { 64 } else { 64 << 10 };
const SMALL_FILE_BYTES: usize = BATCH_BYTES / 4;
const LARGE_BYTES: usize = 4 << 20;
/// How far a search goes back over text that it has seen, for a boundary that two reads cut in half.
const OVERLAP: usize = 1024;

/// Whole documents that follow each other in one file.
pub(crate) struct Batch {
    bytes: Vec<u8>,
    /// `bytes` with whatever is not UTF-8 replaced, if there is any.
    repaired: OnceLock<String>,
    origin: Position,
    syntax: Syntax,
    /// Only the start of a document that passes the size limit.
    is_too_large: bool,
    /// If it starts with a piece of a long list, the number of that piece's first item.
    first_item: u32,
}

impl Batch {
    /// A whole file, in any encoding that kubectl reads.
    pub fn whole(mut bytes: Vec<u8>) -> Self {
        Decoder::default().decode(&mut bytes, 0, true);
        let syntax = Syntax::of(&bytes);
        Self::new(bytes, Position::START, syntax)
    }

    fn new(mut bytes: Vec<u8>, origin: Position, syntax: Syntax) -> Self {
        // kubectl ends the last line itself, which shows in a block scalar.
        if !bytes.ends_with(b"\n") {
            bytes.push(b'\n');
        }
        Self { bytes, repaired: OnceLock::new(), origin, syntax, is_too_large: false, first_item: 0 }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Parses each document, as a part of `file`. Empty ones are left out.
    pub fn documents(&self, file: &FileName) -> impl Iterator<Item = Result<Tree, SyntaxError>> + use<'_> {
        let text = std::str::from_utf8(&self.bytes)
            .unwrap_or_else(|_| self.repaired.get_or_init(|| String::from_utf8_lossy(&self.bytes).into_owned()));
        let refusal = self.is_too_large.then(|| Err(limits::too_large().within(text, self.origin)));
        let documents = Documents::new(if self.is_too_large { "" } else { text }, self.origin, self.syntax);
        let file = file.unshared();
        refusal.into_iter().chain(documents).enumerate().map(move |(number, document)| match document {
            Ok(mut tree) => {
                tree.source.file = file.clone();
                if number == 0 && self.first_item > 0 {
                    let items: Vec<_> =
                        tree.root().get("items").into_iter().flat_map(Node::items).map(Node::id).collect();
                    items.into_iter().for_each(|item| tree.slots[item as usize].ordinal += self.first_item);
                }
                Ok(note_damage(tree))
            }
            Err(error) => Err(SyntaxError { file: file.clone(), ..error }),
        })
    }
}

/// Notes U+FFFD, whether we put it there or an earlier tool did.
fn note_damage(mut tree: Tree) -> Tree {
    let source = tree.source();
    let damage = memchr::memchr_iter(0xEF, source.as_bytes()).find(|&at| source[at..].starts_with('\u{fffd}'));
    tree.oddities.extend(damage.map(|offset| (Oddity::InvalidEncoding, Span::new(offset, offset))));
    tree
}

/// The batches of a stream, each of about 64 KiB or one document.
///
/// It ends after an error, and at a document that passes the size limit, since that may have no end.
pub(crate) struct Batches<R> {
    /// `None` once the stream is over.
    reader: Option<R>,
    decoder: Decoder,
    pending: Vec<u8>,
    origin: Position,
    /// `None` before the first batch.
    syntax: Option<Syntax>,
    /// The stream starts with a brace, but is not one of JSON values.
    has_only_separators: bool,
    /// The list that `pending` is the rest of.
    list: Option<LongList>,
    /// The document in `pending` cannot be cut any further.
    stays_whole: bool,
}

impl<R: Read> Batches<R> {
    pub fn new(reader: R) -> Self {
        let (decoder, pending) = Default::default();
        Self {
            reader: Some(reader),
            decoder,
            pending,
            origin: Position::START,
            syntax: None,
            has_only_separators: false,
            list: None,
            stays_whole: false,
        }
    }

    /// Reads until a batch is complete.
    fn fill(&mut self, mut reader: R) -> io::Result<Batch> {
        loop {
            let seen = self.pending.len();
            let is_last = read_piece(&mut reader, &mut self.pending)? < BATCH_BYTES;
            self.decoder.decode(&mut self.pending, seen, is_last);
            let syntax = *self.syntax.get_or_insert_with(|| Syntax::of(&self.pending));
            if is_last {
                return Ok(self.cut(self.pending.len(), syntax));
            }
            let boundaries = if self.has_only_separators { Syntax::Yaml } else { syntax };
            if let Some((end, next)) = split::last_cut(&self.pending, seen.saturating_sub(OVERLAP), boundaries) {
                let turns_to_json = next == Syntax::OnlyJson && syntax != next;
                self.has_only_separators = turns_to_json && !split::starts_with_two_json_values(&self.pending[..end]);
                if !self.has_only_separators {
                    (self.reader, self.syntax) = (Some(reader), Some(next));
                    return Ok(self.cut(end, syntax));
                }
            }
            if let Some(batch) = self.cut_list(syntax) {
                self.reader = Some(reader);
                return Ok(batch);
            }
            if self.pending.len() > limits::DOCUMENT_BYTES {
                self.pending = self.pending[..OVERLAP].to_vec();
                return Ok(Batch { is_too_large: true, ..self.cut(OVERLAP, syntax) });
            }
        }
    }

    fn cut_list(&mut self, syntax: Syntax) -> Option<Batch> {
        let is_long = self.pending.len() > LARGE_BYTES;
        if self.stays_whole || !(is_long || self.list.is_some()) {
            return None;
        }
        self.stays_whole = is_long;
        self.list = self.list.take().or_else(|| LongList::at_start_of(&self.pending));
        let (list, origin) = (self.list.as_mut()?, self.origin);
        let first_item = list.next_item;
        let (piece, lines) = list.cut(&mut self.pending)?;
        (self.origin.line, self.stays_whole) = (origin.line.saturating_add(lines), false);
        Some(Batch { first_item, ..Batch::new(piece, origin, syntax) })
    }

    fn cut(&mut self, end: usize, syntax: Syntax) -> Batch {
        let rest = self.pending[end..].to_vec();
        let mut bytes = std::mem::replace(&mut self.pending, rest);
        bytes.truncate(end);
        let origin = self.origin;
        // Where a line goes on, its columns count the characters that stand in for invalid bytes.
        let goes_on = !bytes.ends_with(b"\n");
        self.origin =
            if goes_on { origin.after(String::from_utf8_lossy(&bytes).as_bytes()) } else { origin.after(&bytes) };
        self.stays_whole = false;
        Batch { first_item: self.list.take().map_or(0, |list| list.next_item), ..Batch::new(bytes, origin, syntax) }
    }
}

/// Appends up to `BATCH_BYTES`, in fewer system calls than `read_to_end` makes. Less means that the stream is over.
fn read_piece(reader: &mut impl Read, buffer: &mut Vec<u8>) -> io::Result<usize> {
    let start = buffer.len();
    let mut filled = start;
    // Doubling would hold a large document twice while it is copied. Room that is never written takes no memory.
    buffer.reserve(if start < LARGE_BYTES {
        BATCH_BYTES
    } else {
        (limits::DOCUMENT_BYTES + 4 * BATCH_BYTES).saturating_sub(start)
    });
    while filled < start + BATCH_BYTES {
        if filled == buffer.len() {
            // Room must be zeroed, and most files need little.
            buffer.resize(if filled == 0 { SMALL_FILE_BYTES } else { start + BATCH_BYTES }, 0);
        }
        match reader.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(length) => filled += length,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    buffer.truncate(filled);
    Ok(filled - start)
}

impl<R: Read> Iterator for Batches<R> {
    type Item = io::Result<Batch>;

    fn next(&mut self) -> Option<Self::Item> {
        let reader = self.reader.take()?;
        Some(self.fill(reader))
    }
}
