//! How a CRD's versions are converted into each other.

use crate::crd::examples::crd;
use crate::cursor::{Cursor, unique};
use crate::finding::rules;
use crate::format::name;
use crate::meta::{self, ALLOWED_VALUE, DUPLICATE_ITEM, NAME_FORMAT, REQUIRED};

rules! {
    /// A CRD with the conversion strategy `Webhook` needs the webhook's `clientConfig`, and `v1` or `v1beta1` among its
    /// `conversionReviewVersions`. With the strategy `None` it has neither.
    CRD_CONVERSION = Error("crd-conversion", 1, crd!(spec: "  conversion: {strategy: Webhook}\n"));
}

pub(super) fn check(conversion: Cursor<'_>) {
    let strategy = conversion.field("strategy").nonzero().required(&REQUIRED);
    let webhook = conversion.field("webhook");
    let (config, versions) = (webhook.field("clientConfig"), webhook.field("conversionReviewVersions").nonzero());
    match strategy.one_of(&["None", "Webhook"], &ALLOWED_VALUE).str() {
        Some("Webhook") => {
            config.required(&CRD_CONVERSION).if_present(meta::webhook_client_config);
            versions.required(&CRD_CONVERSION).if_present(review_versions);
        }
        Some(_) => {
            let setting = if config.is_present() { config } else { versions };
            setting.forbidden("unless `strategy` is `Webhook`", &CRD_CONVERSION);
        }
        None => {}
    }
}

fn review_versions(versions: Cursor<'_>) {
    unique(versions.items().map(|version| version.conforms(name::dns_1035_label, &NAME_FORMAT)), &DUPLICATE_ITEM);
    let is_understood =
        versions.items().any(|version| version.is_unknown() || version.is("v1") || version.is("v1beta1"));
    versions.fail_if(!is_understood, &CRD_CONVERSION, || format!("{} must include `v1` or `v1beta1`", versions.name()));
}
