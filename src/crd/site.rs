//! Where a CRD or a custom resource stands in a run, which decides between CRDs for one kind.

use crate::document::FileName;
use crate::source::normalized;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Site {
    pub file: FileName,
    /// The number of the loose file or the target that holds it.
    pub unit: Option<u32>,
    /// Known only where Flux or Argo CD deploys it.
    pub cluster: Option<u32>,
}

impl Site {
    pub fn of_file(file: &FileName) -> Self {
        Self { file: file.clone(), ..Self::default() }
    }

    /// Whether both may be in one cluster.
    pub(super) fn may_meet(&self, other: &Self) -> bool {
        self.cluster.zip(other.cluster).is_none_or(|(own, other)| own == other)
    }

    /// The greater, the nearer: the same unit, the same cluster, and then the folders that both lie in.
    pub(super) fn nearness(&self, other: &Self) -> (bool, bool, usize) {
        let paths = self.file.path().zip(other.file.path()).map(|(own, other)| (normalized(own), normalized(other)));
        let shared = paths.map_or(0, |(own, other)| own.iter().zip(&other).take_while(|(a, b)| a == b).count());
        let same = |own: Option<u32>, other| own.is_some() && own == other;
        (same(self.unit, other.unit), same(self.cluster, other.cluster), shared)
    }
}
