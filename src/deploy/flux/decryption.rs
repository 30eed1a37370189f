//! Objects that SOPS has encrypted, in a Kustomization that does not decrypt.

use crate::deploy::object::{group_of, origin_of_name};
use crate::document::Value;
use crate::finding::{Finding, Region, rules};
use crate::values::Filling;

rules! {
    /// A Flux Kustomization that deploys an object encrypted with SOPS has `decryption`. Without it, it fails.
    NOT_DECRYPTED = Error("not-decrypted", 2, concat!(
        "//- apps.yaml\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n",
        "metadata: {name: apps, namespace: flux-system}\nspec:\n  interval: 10m\n  prune: true\n  path: ./apps\n",
        "  sourceRef: {kind: GitRepository, name: flux-system}\n",
        "//- apps/login.yaml\napiVersion: v1\nkind: Secret\nmetadata: {name: login, namespace: shop}\n",
        "data:\n  password: ENC[AES256_GCM,data:c2FtcGxl,type:str]\nsops: {version: 3.9.0}\n",
    ));
}

/// Reports each encrypted object once, and hides its ciphertexts from later checks.
pub(super) fn refuse_encrypted(objects: &mut [Value], kustomization: &Value, findings: &mut Vec<Finding>) {
    // A SopsSecret is stored encrypted, for an operator to open.
    for object in objects.iter_mut().filter(|object| group_of(object) != "isindir.github.com") {
        let Some((key, _)) = object.pair("sops") else { continue };
        let finding = Finding::new(&NOT_DECRYPTED, "this is encrypted with SOPS, and nothing decrypts it")
            .with_help("give the Kustomization `decryption: {provider: sops}`, with the `secretRef` of its key")
            .with_related_region(Region::of_origin(origin_of_name(kustomization)), "this has no `decryption`");
        findings.push(finding.at_origin(key.origin()));
        Filling { sops: true, ..Filling::default() }.fill(std::slice::from_mut(object), findings);
    }
}
