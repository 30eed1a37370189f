//! What the cursor stands on: which field of which kind, in a manifest or in a patch.

use std::ops::Range;

use serde_json::{Value, json};

use super::outline::{CURSOR, MOST_DEPTH, Outline};
use crate::document::{Position, Step};

/// What a word is to the field at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    /// Its name. The path ends with the word.
    Key {
        has_colon: bool,
    },
    Value,
    /// The last name in the `path` of a JSON patch.
    Pointer,
}

/// The kind that a patch is for, as far as it is written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Subject {
    pub api_version: Option<String>,
    pub group: Option<String>,
    pub kind: Option<String>,
}

pub(crate) struct Spot {
    pub subject: Subject,
    pub path: Vec<Step>,
    pub part: Part,
    /// Without any quotes.
    pub range: Range<Position>,
    pub is_quoted: bool,
    /// The other keys of the mapping.
    pub siblings: Vec<String>,
    /// The line on which the document starts.
    pub line: u32,
    /// The object, as far as it is written.
    object: Value,
}

impl Spot {
    /// `target` is what a kustomization applies the file to.
    pub fn of(outline: &Outline, target: impl FnOnce() -> Option<Subject>) -> Option<Self> {
        let (mark, mut word, is_key) = outline.at_cursor()?;
        let own = &outline.marks[mark];
        let is_root = |above: &usize| outline.marks[*above].holds_patch || outline.is_listed_object(*above);
        let root = outline.lineage(mark).skip(1).find(is_root);
        let mut below: Vec<_> = outline.lineage(mark).take_while(|&above| Some(above) != root).collect();
        below.reverse();
        let mut path: Vec<_> = below.iter().map(|&mark| outline.step(mark)).collect();
        let mut part = if is_key { Part::Key { has_colon: own.has_colon } } else { Part::Value };
        let mut object = outline.to_json(root);
        if let [Step::Index(_), rest @ ..] = path.as_slice() {
            let pointer = match rest {
                [Step::Key(key), _, ..] | [Step::Key(key)] if &**key == "value" && (rest.len() > 1 || !is_key) => {
                    outline.text_at(Some(below[0]), "path")?
                }
                [Step::Key(key)] if matches!(&**key, "path" | "from") && !is_key => {
                    let cursor = word.start + outline.text[word.clone()].find(CURSOR)?;
                    let start = word.start + outline.text[word.start..cursor].rfind('/')? + 1;
                    let end = outline.text[cursor..word.end].find('/').map_or(word.end, |end| cursor + end);
                    let pointer = outline.word(&(word.start..end));
                    (word, part) = (start..end, Part::Pointer);
                    pointer
                }
                _ => return None,
            };
            // The object is nested as deep as the path, and is written out by recursion.
            if pointer.matches('/').count() > MOST_DEPTH {
                return None;
            }
            let names = pointer.split('/').skip(1).map(|name| name.replace("~1", "/").replace("~0", "~"));
            let step = |name: String| name.replace('-', "0").parse().map_or(Step::Key(name.into()), Step::Index);
            (path, object) = (names.map(step).chain(rest[1..].iter().cloned()).collect(), json!({}));
        }
        let beside = root.and_then(|root| outline.child(outline.marks[root].parent, "target"));
        let subject = match beside {
            Some(target) if outline.text_at(beside, "kind").is_some() => outline.subject(Some(target)),
            _ => {
                Some(outline.subject(root)).filter(|own| *own != Subject::default()).or_else(target).unwrap_or_default()
            }
        };
        let others = outline.children(own.parent).filter(|&other| other != mark && part != Part::Pointer && is_key);
        Some(Self {
            subject,
            path,
            part,
            range: outline.range_within_quotes(&word),
            is_quoted: outline.text[word].trim_start_matches(CURSOR).starts_with(['"', '\'']),
            siblings: others.filter_map(|other| outline.key(other)).collect(),
            line: outline.position(outline.start).line,
            object,
        })
    }

    /// The object with this value in place of the field's. For `null`, the field is left out.
    pub fn object_with(&self, value: Value, (api_version, kind): (&str, &str)) -> Value {
        let mapping = |value: Value| if value.is_object() { value } else { json!({}) };
        let mut object = self.object.clone();
        let mut place = &mut object;
        for step in &self.path {
            place = match step {
                Step::Key(key) => {
                    *place = mapping(place.take());
                    &mut place[&**key]
                }
                Step::Index(index) => {
                    let index = if place.get(index).is_some() { *index } else { 0 };
                    *place = if place.get(index).is_some() { place.take() } else { json!([null]) };
                    &mut place[index]
                }
            };
        }
        *place = value;
        let mut object = mapping(object);
        (object["apiVersion"], object["kind"]) = (api_version.into(), kind.into());
        object
    }
}

impl Outline {
    /// The mark, its word that holds the cursor, and whether that is its key.
    pub(super) fn at_cursor(&self) -> Option<(usize, Range<usize>, bool)> {
        let with_cursor =
            |word: &Option<Range<usize>>| word.clone().filter(|it| self.text[it.clone()].contains(CURSOR));
        self.marks.iter().enumerate().find_map(|(number, mark)| {
            let key = with_cursor(&mark.key).map(|key| (number, key, true));
            key.or_else(|| with_cursor(&mark.value).map(|value| (number, value, false)))
        })
    }

    /// That of an object, or of a patch's `target`.
    pub(super) fn subject(&self, of: Option<usize>) -> Subject {
        let [api_version, group, version, kind] =
            ["apiVersion", "group", "version", "kind"].map(|it| self.text_at(of, it));
        let joined = group.as_ref().zip(version).map(|(group, version)| format!("{group}/{version}"));
        Subject { api_version: api_version.or(joined), group, kind }
    }

    /// The `target` that this kustomization gives the patch in a file.
    pub fn target_of(&self, is_that_file: impl Fn(&str) -> bool) -> Option<Subject> {
        let names_it = |&entry: &usize| self.text_at(Some(entry), "path").is_some_and(|path| is_that_file(&path));
        Some(self.subject(Some(self.child((0..self.marks.len()).find(names_it), "target")?)))
    }

    fn is_listed_object(&self, mark: usize) -> bool {
        let is_in_items = self.marks[mark].parent.is_some_and(|list| self.key(list).as_deref() == Some("items"));
        is_in_items && self.marks[mark].key.is_none() && self.child(Some(mark), "apiVersion").is_some()
    }

    fn step(&self, mark: usize) -> Step {
        let index = || Step::Index(self.children(self.marks[mark].parent).take_while(|&other| other != mark).count());
        self.key(mark).map_or_else(index, |key| Step::Key(key.into()))
    }

    fn position(&self, offset: usize) -> Position {
        Position::START.after(self.text[..offset].replace(CURSOR, "").as_bytes())
    }

    fn range_within_quotes(&self, word: &Range<usize>) -> Range<Position> {
        let text = &self.text[word.clone()];
        let opened = text.strip_prefix(['"', '\'']).unwrap_or(text);
        let start = word.end - opened.len();
        self.position(start)..self.position(start + opened.strip_suffix(['"', '\'']).unwrap_or(opened).len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::FieldPath;

    /// `¦` is the cursor.
    fn spot(text: &str) -> Option<String> {
        let spot = Spot::of(&Outline::around(&text.replace('¦', ""), text.find('¦')?), || None)?;
        let part = format!("{:?}", spot.part).replace(" { has_colon: false }", "").replace(" { has_colon: true }", ":");
        Some(format!("{} {} {part}", spot.subject.kind.unwrap_or_default(), FieldPath::from_steps(spot.path)))
    }

    #[test]
    fn half_typed_text_has_a_path() {
        for (text, expected) in [
            ("kind: A\n---\nspec:\n  a: 1\n  re¦\n  b: [\nkind: B\n", "B spec.re Key"),
            ("kind: A\r\nl:\r\n- a: 1\r\n- b: &x # c\r\n    c¦d: 2\r\n", "A l[1].b.cd Key:"),
            ("kind: A\nl:\n  - a: |\n      b: 1\n    c: ¦", "A l[0].c Value"),
            ("kind: A\nl:\n- - x\n- ¦\n", "A l[1] Value"),
            ("kind: A\na: {b: [1, {c: 'x, y', d¦\ne: 1", "A a.b[1].d Key"),
            ("{\n\"kind\":\"A\",\n\"a\": {\"b\": {}\n\"c¦\"}}", "A a.c Key"),
            ("kind: List\nitems:\n- apiVersion: v1\n  kind: A\n  a: h:/¦", "A a Value"),
            ("patches:\n- patch: |-\n    kind: A\n    a:\n      b¦\n", "A a.b Key"),
            (
                "patches:\n- patch: |\n    - path: /a/0/b\n      value:\n        c¦\n  target: {kind: A}",
                "A a[0].b.c Key",
            ),
            ("patches:\n- target: {kind: A}\n  patch: |\n    - {path: '/a/-/b¦/c'}", "A a[0].b Pointer"),
        ] {
            assert_eq!(spot(text).as_deref(), Some(expected), "{text}");
        }
        assert_eq!([spot("a: 1 # ¦"), spot("a: |\n  b¦\n")], [None, None]);
    }

    #[test]
    fn a_pointer_may_start_with_an_index() {
        let spot = Spot::of(&Outline::around("- path: /0/a", 12), || None).unwrap();
        assert_eq!(spot.object_with(1.into(), ("v1", "Pod")), json!({"apiVersion": "v1", "kind": "Pod"}));
    }

    #[test]
    fn a_pointer_past_the_depth_limit_is_no_spot() {
        assert_eq!(spot(&format!("- path: {}¦", "/a".repeat(1_000_000))), None);
    }

    #[test]
    fn any_text_is_outlined() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces = [
            "\n", " ", "- ", "-", ": ", ":", "{", "}", "[", "]", ",", "'", "\"", "#", "|", "é", "&", "---", "/",
            "patch", "path", "value",
        ];
        let found = (0..20_000).filter(|_| {
            let mut text: Vec<_> = (0..random.usize(..20)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            text.insert(random.usize(..=text.len()), "¦");
            spot(&text.concat()).is_some()
        });
        assert!(found.count() > 5000);
    }
}
