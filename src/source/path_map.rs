//! Maps and sets of normalized paths, which go by their bytes. A `Path` takes itself apart to be hashed or compared.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::path::{MAIN_SEPARATOR, Path};

use foldhash::HashMap;

#[derive(Debug)]
pub(crate) struct PathMap<P, V>(HashMap<Key<P>, V>);

#[derive(Debug)]
pub(crate) struct PathSet<P>(PathMap<P, ()>);

impl<P: AsRef<Path>, V> PathMap<P, V> {
    pub fn get(&self, path: &Path) -> Option<&V> {
        self.0.get(bytes(path))
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.0.contains_key(bytes(path))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn insert(&mut self, path: P, value: V) -> Option<V> {
        self.0.insert(Key(path), value)
    }

    pub fn get_mut(&mut self, path: &Path) -> Option<&mut V> {
        self.0.get_mut(bytes(path))
    }

    pub fn or_default(&mut self, path: P) -> &mut V
    where
        V: Default,
    {
        self.0.entry(Key(path)).or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&P, &V)> {
        self.0.iter().map(|(key, value)| (&key.0, value))
    }
}

impl<P: AsRef<Path>> PathSet<P> {
    pub fn contains(&self, path: &Path) -> bool {
        self.0.contains(path)
    }

    /// Whether it has `path`, or a folder above it.
    pub fn covers(&self, path: &Path) -> bool {
        let (text, has) = (bytes(path), |start: &[u8]| self.0.0.contains_key(start));
        // Only the top folder ends with a separator.
        let mut ends = memchr::memchr_iter(MAIN_SEPARATOR as u8, text).enumerate();
        !self.is_empty() && (has(text) || ends.any(|(depth, end)| has(&text[..end + usize::from(depth == 0)])))
    }

    /// Tells whether it is new.
    pub fn insert(&mut self, path: P) -> bool {
        self.0.insert(path, ()).is_none()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &P> {
        self.0.iter().map(|(path, ())| path)
    }
}

impl<P, V> Default for PathMap<P, V> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<P> Default for PathSet<P> {
    fn default() -> Self {
        Self(PathMap::default())
    }
}

impl<P: AsRef<Path>> Extend<P> for PathSet<P> {
    fn extend<I: IntoIterator<Item = P>>(&mut self, paths: I) {
        self.0.0.extend(paths.into_iter().map(|path| (Key(path), ())));
    }
}

impl<P: AsRef<Path>> FromIterator<P> for PathSet<P> {
    fn from_iter<I: IntoIterator<Item = P>>(paths: I) -> Self {
        let mut set = Self::default();
        set.extend(paths);
        set
    }
}

#[derive(Debug)]
struct Key<P>(P);

fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

impl<P: AsRef<Path>> Borrow<[u8]> for Key<P> {
    fn borrow(&self) -> &[u8] {
        bytes(self.0.as_ref())
    }
}

impl<P: AsRef<Path>> Hash for Key<P> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        bytes(self.0.as_ref()).hash(state);
    }
}

impl<P: AsRef<Path>> PartialEq for Key<P> {
    fn eq(&self, other: &Self) -> bool {
        bytes(self.0.as_ref()) == bytes(other.0.as_ref())
    }
}

impl<P: AsRef<Path>> Eq for Key<P> {}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::normalized;

    #[test]
    fn a_set_covers_its_paths_and_all_below_them() {
        let covers = |own: &str, path: &str| {
            PathSet::from_iter([normalized(Path::new(own))]).covers(&normalized(Path::new(path)))
        };
        assert!(covers("/a/b", "/a/b") && covers("/a/b", "/a/b/c/d") && covers("/a", "/a/b") && covers("/", "/a/b"));
        assert!(!covers("/a/b", "/a/bc") && !covers("/a/b", "/a") && !covers("/b", "/a/b"));
    }
}
