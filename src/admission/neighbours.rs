//! Which Namespaces, LimitRanges and quotas a workload may meet.

use foldhash::{HashMap, HashSet};

use super::guard::{Guard, Identity};
use crate::budget::{Budget, Exhausted};

pub(super) const DEFAULT_NAMESPACE: &str = "default";

/// Of several definitions of one object, only the first few are tried.
const MOST_ALTERNATIVES: usize = 8;
/// What lies far away gives only warnings, so it is not all searched.
const MOST_FAR_GUARDS: usize = 32;

/// Where an object comes from, in numbers of the caller's choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Locality {
    /// A file or stream that no target uses.
    Loose {
        file: u32,
        folder: u32,
    },
    Cluster(u32),
}

/// From the nearest to the farthest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Circle {
    File(u32),
    Folder(u32),
    Cluster(u32),
    Anywhere,
}

impl Locality {
    fn near(self) -> Vec<Circle> {
        match self {
            Self::Loose { file, folder } => vec![Circle::File(file), Circle::Folder(folder)],
            Self::Cluster(cluster) => vec![Circle::Cluster(cluster)],
        }
    }
}

/// The guards of one namespace in one cluster, as it may be.
pub(super) type Scenario<'f> = Vec<&'f Guard>;

#[derive(Default)]
pub(super) struct Neighbours<'f>(HashMap<(Circle, &'f str), Vec<&'f Guard>>);

impl<'f> Neighbours<'f> {
    pub fn add(&mut self, locality: Locality, namespace: &'f str, guard: &'f Guard) {
        // Unrelated files that name no namespace have nothing to do with each other.
        let anywhere = (namespace != DEFAULT_NAMESPACE).then_some(Circle::Anywhere);
        for circle in locality.near().into_iter().chain(anywhere) {
            self.0.entry((circle, namespace)).or_default().push(guard);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// There is at least one, and the first has only what is near. There are more if an object has several
    /// definitions that are equally near, or if some lie far from a loose file.
    pub fn scenarios(
        &self,
        locality: Locality,
        namespace: &str,
        budget: &Budget,
    ) -> Result<Vec<Scenario<'f>>, Exhausted> {
        let within = |circle| self.0.get(&(circle, namespace)).map_or(&[][..], Vec::as_slice);
        let mut definitions = Definitions::default();
        for circle in locality.near() {
            budget.spend(within(circle).len())?;
            definitions.add_missing(within(circle));
        }
        let mut scenarios = definitions.scenarios();
        let far = within(Circle::Anywhere);
        if matches!(locality, Locality::Loose { .. })
            && definitions.add_missing(far.get(..MOST_FAR_GUARDS).unwrap_or(far))
        {
            scenarios.extend(definitions.scenarios());
        }
        Ok(scenarios)
    }
}

/// For each object, its nearest definitions.
#[derive(Default)]
struct Definitions<'f> {
    alternatives: Vec<Vec<&'f Guard>>,
    places: HashMap<Identity<'f>, usize>,
}

impl<'f> Definitions<'f> {
    /// Adds those that nothing nearer defines, and says whether there are any.
    fn add_missing(&mut self, guards: &[&'f Guard]) -> bool {
        let nearer = self.alternatives.len();
        for &guard in guards {
            let place = *self.places.entry(guard.identity()).or_insert(self.alternatives.len());
            match self.alternatives.get_mut(place) {
                None => self.alternatives.push(vec![guard]),
                Some(others) if place >= nearer && others.len() < MOST_ALTERNATIVES => others.push(guard),
                Some(_) => {}
            }
        }
        self.alternatives.len() > nearer
    }

    /// Enough for each definition to be in one.
    fn scenarios(&self) -> Vec<Scenario<'f>> {
        let choice =
            |turn: usize| self.alternatives.iter().filter_map(move |all| all.get(turn).or(all.last()).copied());
        // LimitRanges or quotas that say the same would each repeat every finding.
        let distinct = |turn| {
            let mut seen = HashSet::default();
            choice(turn).filter(|guard| guard.digest.is_none_or(|digest| seen.insert(digest))).collect()
        };
        (0..self.alternatives.iter().map(Vec::len).max().unwrap_or(1)).map(distinct).collect()
    }
}
