//! A finding as data for programs.

use serde::{Serialize, Serializer};

use super::{Edit, Finding, Fix, Region, Related};
use crate::document::FileName;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Record<'a> {
    rule: &'a str,
    severity: &'static str,
    path: String,
    #[serde(flatten)]
    place: PlaceRecord,
    message: &'a str,
    help: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    related: Option<RelatedRecord<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    also_related: Vec<RelatedRecord<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    kubernetes_versions: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    targets: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    acknowledged: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<FixRecord<'a>>,
}

#[derive(Serialize)]
struct FixRecord<'a> {
    title: &'a str,
    safety: &'static str,
    edits: Vec<EditRecord<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct EditRecord<'a> {
    #[serde(flatten)]
    place: PlaceRecord,
    end_line: u32,
    end_column: u32,
    text: &'a str,
}

impl<'a> FixRecord<'a> {
    fn of(fix: &'a Fix, implied: &FileName) -> Self {
        let edit = |Edit { region, text }: &'a Edit| {
            let (end_line, end_column) = (region.end.line, region.end.column);
            EditRecord { place: PlaceRecord::of(region, implied), end_line, end_column, text }
        };
        Self { title: &fix.title, safety: fix.safety.as_str(), edits: fix.edits.iter().map(edit).collect() }
    }
}

#[derive(Serialize)]
struct PlaceRecord {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    line: u32,
    column: u32,
}

#[derive(Serialize)]
struct RelatedRecord<'a> {
    #[serde(flatten)]
    place: PlaceRecord,
    message: &'a str,
}

impl PlaceRecord {
    fn of(region: &Region, implied: &FileName) -> Self {
        let file = (region.file != *implied && region.file.path().is_some()).then(|| region.file.to_string());
        Self { file, line: region.start.line, column: region.start.column }
    }
}

impl Finding {
    /// Its record among those of `file`, which it then does not name again.
    pub(crate) fn record_in(&self, file: &FileName) -> impl Serialize + use<'_> {
        let mut related = self.related.iter().map(|Related { region, label }| RelatedRecord {
            place: PlaceRecord::of(region, &self.region.file),
            message: label,
        });
        Record {
            rule: &self.rule,
            severity: self.severity.as_str(),
            path: self.path.to_string(),
            place: PlaceRecord::of(&self.region, file),
            message: &self.message,
            help: self.help(),
            related: related.next(),
            also_related: related.collect(),
            kubernetes_versions: self.versions.iter().map(ToString::to_string).collect(),
            targets: self.targets().collect(),
            acknowledged: self.acknowledgement(),
            fix: self.fix().filter(|fix| !fix.holds_secret).map(|fix| FixRecord::of(fix, &self.region.file)),
        }
    }
}

impl Serialize for Finding {
    /// As in the JSON report, with a `file` if it has one.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.record_in(&FileName::default()).serialize(serializer)
    }
}
