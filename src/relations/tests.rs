use super::*;
use crate::document;

/// The messages about `files`, each named by its folder's letter.
fn messages(files: &[(&str, &str)], complete: bool) -> Vec<String> {
    let mut objects = Vec::new();
    for (file, (name, text)) in (0..).zip(files) {
        for tree in document::parse_all(text.as_bytes()).into_iter().map(Result::unwrap) {
            let root = tree.root();
            let facts = visit(root, root.str_at("apiVersion").unwrap_or("v1"), root.str_at("kind").unwrap(), complete);
            objects.extend(facts.map(|facts| (Origin { file, folder: name.as_bytes()[0].into() }, facts)));
        }
    }
    let findings = resolve(objects.iter().enumerate().map(|(number, (origin, facts))| (number, *origin, facts)));
    findings.into_iter().map(|(_, finding)| format!("{}: {}", finding.path(), finding.message())).collect()
}

fn in_one_file(objects: &[&str], complete: bool) -> Vec<String> {
    messages(&[("a", &objects.join("\n---\n"))], complete)
}

const NONE: [&str; 0] = [];
const SERVICE: &str =
    "{kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80, targetPort: http}]}}";
const READER: &str = "{kind: Pod, metadata: {name: reader}, spec: {containers: [{env: [{valueFrom: {configMapKeyRef: {name: settings, key: level}}}]}]}}";

fn deployment(port: &str) -> String {
    format!(
        "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web}}, spec: {{template: \
         {{metadata: {{labels: {{app: web, tier: front}}}}, spec: {{containers: [{{ports: [{{{port}}}]}}]}}}}}}}}"
    )
}

fn config_map(key: &str) -> String {
    format!("{{kind: ConfigMap, metadata: {{name: settings}}, data: {{{key}: x}}}}")
}

fn in_namespace(object: &str, namespace: &str) -> String {
    object.replacen("metadata: {", &format!("metadata: {{namespace: {namespace}, "), 1)
}

#[test]
fn a_named_target_port_needs_a_pod_with_that_name_and_protocol() {
    let lacking = ["spec.ports[0].targetPort: the pods that this Service selects have no TCP port named `http`"];
    assert_eq!(in_one_file(&[SERVICE, &deployment("name: web")], false), lacking);
    assert_eq!(in_one_file(&[SERVICE, &deployment("name: http, protocol: UDP")], false), lacking);
    assert_eq!(in_one_file(&[SERVICE, &deployment("name: http")], false), NONE);
    assert_eq!(in_one_file(&[SERVICE, &deployment("name: web").replace("app: web", "app: db")], false), NONE);
    let injected = deployment("name: web").replace("tier: front", "sidecar.istio.io/inject: 'true'");
    assert_eq!(in_one_file(&[SERVICE, &injected], false), NONE);
}

#[test]
fn a_backend_names_a_port_of_its_service() {
    let ingress = |port| {
        format!(
            "{{apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {{defaultBackend: {{service: {{name: web, port: {{{port}}}}}}}}}}}"
        )
    };
    assert_eq!(in_one_file(&[SERVICE, &ingress("number: 80")], false), NONE);
    assert_eq!(
        in_one_file(&[SERVICE, &ingress("name: http")], false),
        ["spec.defaultBackend.service.port.name: Service `web` has no port `http`"]
    );
    let route = |backend| {
        format!(
            "{{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, spec: {{rules: [{{backendRefs: [{{name: web, {backend}}}]}}]}}}}"
        )
    };
    let service = in_namespace(SERVICE, "shop");
    assert_eq!(in_one_file(&[&service, &route("namespace: shop, port: 81")], false).len(), 1);
    assert_eq!(in_one_file(&[&service, &route("namespace: shop, port: 81, kind: ServiceImport")], false), NONE);
    assert_eq!(in_one_file(&[&service, &route("namespace: blog, port: 81")], false), NONE);
}

#[test]
fn only_a_required_key_of_an_object_that_is_surely_the_one_is_missed() {
    let wrong = config_map("other");
    assert_eq!(
        in_one_file(&[READER, &wrong], false),
        ["spec.containers[0].env[0].valueFrom.configMapKeyRef.key: ConfigMap `settings` has no key `level`"]
    );
    assert_eq!(in_one_file(&[READER, &in_namespace(&wrong, "default")], false).len(), 1);
    assert_eq!(in_one_file(&[READER, &in_namespace(&wrong, "shop")], false), NONE);
    assert_eq!(in_one_file(&[&READER.replace("key: level", "key: level, optional: true"), &wrong], false), NONE);
    assert_eq!(in_one_file(&[READER, "{kind: ConfigMap, metadata: {name: settings}}"], false), NONE);
    assert_eq!(in_one_file(&[READER], false), NONE);
}

#[test]
fn the_nearest_definitions_count_and_one_that_fits_is_enough() {
    let (right, wrong) = (&*config_map("level"), &*config_map("other"));
    assert_eq!(messages(&[("a", READER), ("a", wrong), ("b", right)], false).len(), 1);
    assert_eq!(messages(&[("a", READER), ("a", right), ("b", wrong)], false), NONE);
    assert_eq!(messages(&[("a", READER), ("b", wrong), ("c", right)], false), NONE);
    assert_eq!(messages(&[("a", READER), ("b", wrong), ("c", wrong)], false).len(), 1);
}

#[test]
fn an_object_is_a_duplicate_only_within_its_file() {
    let map = &*config_map("a");
    assert_eq!(
        in_one_file(&[map, map], false),
        ["metadata.name: an object of this kind and name is already defined on line 1"]
    );
    assert_eq!(messages(&[("a", map), ("a", map)], false), NONE);
    assert_eq!(in_one_file(&[map, &in_namespace(map, "shop"), &map.replace("ConfigMap", "Secret")], false), NONE);
    let knative = SERVICE.replace("kind", "apiVersion: serving.knative.dev/v1, kind");
    assert_eq!(in_one_file(&[SERVICE, &knative], false), NONE);
}

#[test]
fn a_complete_input_holds_what_it_names() {
    let pod = "{kind: Pod, spec: {serviceAccountName: robot, containers: [{envFrom: [{secretRef: {name: key}}]}], volumes: [\
               {secret: {secretName: key}}, {configMap: {name: kube-root-ca.crt}}, {persistentVolumeClaim: {claimName: data}}]}}";
    let binding = "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: Role, name: reader}, \
                   subjects: [{kind: ServiceAccount, name: scraper, namespace: elsewhere}]}";
    let scaler = "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, spec: {scaleTargetRef: {kind: Deployment, name: web}}}";
    assert_eq!(
        in_one_file(&[pod, binding, scaler, SERVICE], true),
        [
            "spec.containers[0].envFrom[0].secretRef.name: the input has no Secret named `key` in this namespace",
            "spec.volumes[2].persistentVolumeClaim.claimName: the input has no PersistentVolumeClaim named `data` in this namespace",
            "spec.serviceAccountName: the input has no ServiceAccount named `robot` in this namespace",
            "roleRef.name: the input has no Role named `reader` in this namespace",
            "spec.scaleTargetRef.name: the input has no Deployment named `web` in this namespace",
            "spec.selector: the input has no pod with these labels in this namespace",
        ]
    );
    assert_eq!(in_one_file(&[pod, binding, scaler, SERVICE], false), NONE);
    assert_eq!(in_one_file(&[scaler, SERVICE, &deployment("name: http")], true), NONE);
    assert_eq!(in_one_file(&[&in_namespace(READER, "a"), &in_namespace(&config_map("level"), "b")], true).len(), 1);
    let certificate = "{apiVersion: cert-manager.io/v1, kind: Certificate, spec: {secretName: key}}";
    assert_eq!(in_one_file(&[pod, certificate], true).len(), 2);
}

#[test]
fn what_a_controller_or_a_hook_makes_is_not_missing() {
    let set = "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {volumeClaimTemplates: [{metadata: {name: data}}], \
               template: {spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}}}";
    let backup = "{kind: Pod, spec: {volumes: [{persistentVolumeClaim: {claimName: data-db-0}}, {secret: {secretName: password}}]}}";
    let role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: init, annotations: {helm.sh/hook: pre-install}}, \
                rules: [{resources: [secrets], verbs: [create]}]}";
    let binding = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: view}, \
                   subjects: [{kind: ServiceAccount, name: horizontal-pod-autoscaler, namespace: kube-system}]}";
    let system = in_namespace(&config_map("a"), "kube-system");
    assert_eq!(in_one_file(&[set, backup, role, role, binding, &system], true), NONE);
    assert_eq!(in_one_file(&[backup], true).len(), 2);
}

#[test]
fn facts_stay_small() {
    assert!(size_of::<Facts>() <= 64);
}

#[test]
fn selectors_that_all_select_every_pod_are_given_up_on_aloud() {
    let labels = |bits: u32| {
        let chosen: Vec<_> = (0..10).filter(|bit| bits & 1 << bit != 0).map(|bit| format!("k{bit}: v")).collect();
        chosen.join(", ")
    };
    let service = |bits| SERVICE.replace("name: web", &format!("name: s{bits}")).replace("app: web", &labels(bits));
    let pod = |number| {
        let own = format!("id: p{number}, {}", labels(u32::MAX));
        deployment("name: http").replace("name: web", &format!("name: d{number}")).replace("app: web", &own)
    };
    let said = |pods| {
        let objects: Vec<_> = (1..1024).map(service).chain((0..pods).map(pod)).collect();
        messages(&[("a", &objects.join("\n---\n"))], false)
    };
    assert_eq!(said(20), NONE);
    assert!(matches!(&said(1000)[..], [only] if only.contains("passes the limit on steps")));
}
