//! Amounts of resources, in thousandths, which is the precision that the server keeps.

use smol_str::SmolStr;

use crate::cursor::Cursor;
use crate::finding::Region;

pub(super) const ONE: i64 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Request,
    Limit,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Request, Self::Limit];

    pub fn noun(self) -> &'static str {
        if self == Self::Request { "request" } else { "limit" }
    }

    /// Its field in `resources`.
    pub fn field(self) -> &'static str {
        if self == Self::Request { "requests" } else { "limits" }
    }
}

pub(super) struct Amount {
    pub resource: SmolStr,
    /// `None` if it is unknown.
    pub millis: Option<i64>,
    pub region: Region,
}

/// A map from resources to quantities, sorted by resource.
#[derive(Default)]
pub(super) struct Amounts(Box<[Amount]>);

impl Amounts {
    /// `None` if it is not known which resources the map has.
    pub fn read(map: Cursor<'_>) -> Option<Self> {
        let Some(node) = map.node() else { return map.is_absent().then(Self::default) };
        let mut amounts = Vec::with_capacity(node.len());
        for ((key, value), (_, written)) in map.entries().zip(node.pairs()) {
            let millis = if value.is_absent() { Some(0) } else { value.quantity().map(|it| it.to_milli()) };
            amounts.push(Amount { resource: key.str()?.into(), millis, region: Region::of(written) });
        }
        amounts.sort_unstable_by(|one, other| one.resource.cmp(&other.resource));
        Some(Self(amounts.into()))
    }

    pub fn get(&self, resource: &str) -> Option<&Amount> {
        self.0.get(self.0.binary_search_by(|amount| amount.resource.as_str().cmp(resource)).ok()?)
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Amount> {
        self.0.iter()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

/// The `resources` of a container, a pod or a claim.
#[derive(Default)]
pub(super) struct Resources([Amounts; 2]);

impl Resources {
    pub fn read(resources: Cursor<'_>) -> Option<Self> {
        Some(Self([Amounts::read(resources.field("requests"))?, Amounts::read(resources.field("limits"))?]))
    }

    pub fn of(&self, side: Side) -> &Amounts {
        &self.0[side as usize]
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|amounts| amounts.len() == 0)
    }
}

/// As people write it: `250m`, `3`, `512Mi` or `2G`.
pub(super) fn shown(resource: &str, millis: i64) -> String {
    let is_bytes = ["memory", "storage", "hugepages-"].iter().any(|word| resource.contains(word))
        && !resource.ends_with("persistentvolumeclaims");
    let multiple = |base: i64, suffixes: [&str; 5]| {
        let mut units = (1..=5).map(|power| ONE * base.pow(power)).zip(suffixes);
        let largest = std::iter::from_fn(|| units.next().filter(|(unit, _)| millis % unit == 0)).last();
        largest.filter(|_| is_bytes && millis != 0).map(|(unit, suffix)| format!("{}{suffix}", millis / unit))
    };
    let plain = if millis % ONE == 0 { (millis / ONE).to_string() } else { format!("{millis}m") };
    let spellings = [multiple(1024, ["Ki", "Mi", "Gi", "Ti", "Pi"]), multiple(1000, ["k", "M", "G", "T", "P"])];
    spellings.into_iter().flatten().min_by_key(String::len).unwrap_or(plain)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::quantity::Quantity;

    #[test]
    fn amounts_are_shown_as_people_write_them() {
        let again = |resource, text| shown(resource, Quantity::parse(text).unwrap().to_milli());
        for text in ["0", "1", "1536Mi", "128M", "2G", "1Pi", "1500m"] {
            assert_eq!(again("requests.memory", text), text);
        }
        assert_eq!([again("cpu", "2048"), again("cpu", "0.25")], ["2048", "250m"]);
    }
}
