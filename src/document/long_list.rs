//! Cutting a long `List` between its items, so that it takes no more memory than a stream of them.
//!
//! Only the plain layout that kubectl prints is cut. Each piece is given the list's first lines again.

/// The lines that may stand before the items, without their spaces, quotes and commas.
const HEAD_LINES: [&str; 6] = ["---", "{", "apiVersion:v1", "kind:List", "items:", "items:["];

pub(super) struct LongList {
    /// Of the lines before the first item.
    head_length: usize,
    /// What makes a whole list of the head and some items.
    tail: &'static str,
    /// How a line starts that starts an item.
    item_start: Vec<u8>,
    /// The number of the first item that has not been cut off.
    pub next_item: u32,
}

impl LongList {
    /// `text` starts with the document.
    pub fn at_start_of(text: &[u8]) -> Option<Self> {
        let (mut lines, mut head_length, mut said) = (text.split_inclusive(|&byte| byte == b'\n'), 0, Vec::new());
        while said.last().is_none_or(|last: &String| !last.starts_with("items")) {
            let line = lines.next().filter(|line| line.len() < 100 && said.len() < HEAD_LINES.len())?;
            said.push(String::from_utf8_lossy(line).replace([' ', '"', ',', '\r', '\n'], ""));
            head_length += line.len();
        }
        let has = |line: &str| said.iter().any(|own| own == line);
        let (mark, tail): (&[u8], _) = match (has("{"), has("kind:List")) {
            (true, true) => (b"{", "]}\n"),
            (true, false) => (b"{", "],\"kind\":\"List\"}\n"),
            (false, true) => (b"- ", ""),
            (false, false) => (b"- ", "kind: List\n"),
        };
        let first = lines.next()?;
        let item_start = [&first[..indent_of(first)], mark].concat();
        // The items of a `PodList` do not say what they are.
        let names_itself = lines.take(1).chain([first]).any(|line| memchr::memmem::find(line, b"apiVersion").is_some());
        let is_plain = has("apiVersion:v1") && said.iter().all(|line| HEAD_LINES.contains(&line.as_str()));
        (is_plain && names_itself && first.starts_with(&item_start)).then_some(Self {
            head_length,
            tail,
            item_start,
            next_item: 0,
        })
    }

    /// Takes all but the last item out of `text`, which starts with the head, and returns them as a list, with the
    /// number of their lines.
    ///
    /// `None` if the list has ended, or a later item may refer to these.
    pub fn cut(&mut self, text: &mut Vec<u8>) -> Option<(Vec<u8>, u32)> {
        let (indent, mut end, mut at, mut starts) = (indent_of(&self.item_start), 0, self.head_length, 0);
        for line in text[at..].split_inclusive(|&byte| byte == b'\n') {
            if line.starts_with(&self.item_start) {
                (end, starts) = (at, starts + 1);
            } else if indent_of(line) <= indent && !matches!(line.trim_ascii(), [] | [b'}' | b'#', ..]) {
                break;
            }
            at += line.len();
        }
        let is_anchor = |at: usize| {
            !text[at - 1].is_ascii_alphanumeric() && text[at - 1] != b'&' && text[at + 1].is_ascii_alphanumeric()
        };
        if starts < 2 || (!self.tail.starts_with(']') && memchr::memchr_iter(b'&', &text[..end]).any(is_anchor)) {
            return None;
        }
        let mut piece = text[..end].to_vec();
        if self.tail.starts_with(']') {
            piece.truncate(piece.trim_ascii_end().strip_suffix(b",")?.len());
            piece.push(b'\n');
        }
        piece.extend_from_slice(self.tail.as_bytes());
        let lines = memchr::memchr_iter(b'\n', text.drain(self.head_length..end).as_slice()).count();
        self.next_item += starts - 1;
        Some((piece, lines as u32))
    }
}

fn indent_of(line: &[u8]) -> usize {
    line.iter().take_while(|&&byte| byte == b' ').count()
}

#[cfg(test)]
mod tests {
    use crate::document::{Batches, FileName, Tree, parse_all};

    const ITEMS: usize = 5000;

    /// The path, line and column of each name, and the number of documents.
    fn names(trees: &[Tree]) -> (Vec<String>, usize) {
        let objects = trees.iter().flat_map(|tree| crate::schema::objects(tree.root()));
        let names = objects.filter_map(|object| object.node.find(&["metadata", "name"]));
        (names.map(|name| format!("{} {} {:?}", name.text(), name.path(), name.position())).collect(), trees.len())
    }

    /// The number of documents that it is read as.
    fn pieces(text: &str) -> usize {
        let whole: Vec<_> = parse_all(text.as_bytes()).into_iter().map(Result::unwrap).collect();
        let batches: Vec<_> = Batches::new(text.as_bytes()).map(Result::unwrap).collect();
        let cut: Vec<_> =
            batches.iter().flat_map(|it| it.documents(&FileName::default())).map(Result::unwrap).collect();
        assert!(names(&whole).0 == names(&cut).0 && names(&cut).0.len() >= ITEMS);
        names(&cut).1
    }

    #[test]
    fn a_long_list_reads_the_same_in_pieces() {
        let item = |number| {
            let metadata = serde_json::json!({"name": format!("n{number}"), "text": "a && b\n- c ".repeat(100)});
            serde_json::json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})
        };
        let list =
            serde_json::json!({"apiVersion": "v1", "items": Vec::from_iter((0..ITEMS).map(item)), "kind": "List"});
        let (yaml, json) = (yaml_serde::to_string(&list).unwrap(), format!("{list:#}"));
        let kind_first = format!("kind: List\n{}", yaml.replace("kind: List\n", ""));
        for text in [&json, &yaml.replace('\n', "\r\n"), &format!("a: 1\n---\n{kind_first}---\n{yaml}")] {
            assert!(pieces(text) > 10);
        }
        let aliased = yaml.replacen("kind: ConfigMap", "kind: &k ConfigMap", 1).replace("kind: ConfigMap", "kind: *k");
        assert_eq!((pieces(&aliased), pieces(&format!("# a comment\n{yaml}"))), (1, 1));
    }
}
