use super::*;
use crate::cursor::Scope;
use crate::document::parse_all;

/// The controls that a pod with one container breaks on a server of this release.
fn broken(server: &str, profile: &str, spec: &str, container: &str) -> Vec<Control> {
    let text = format!("spec: {{containers: [{{name: web, {container}}}], {spec}}}");
    let tree = parse_all(text.as_bytes()).remove(0).unwrap();
    let (scope, mut controls) = (Scope::new(server.parse().unwrap()), Vec::new());
    violations(scope.cursor(tree.root()), &mut |violation| {
        if violation.reach.covers(profile.parse().unwrap(), scope.version()) {
            controls.push(violation.control);
        }
    });
    controls
}

#[test]
fn restricted_grew_with_its_versions() {
    use Control::*;
    assert_eq!(broken("1.34", "baseline", "", ""), []);
    assert_eq!(broken("1.34", "restricted:v1.7", "", ""), [NonRoot]);
    assert_eq!(broken("1.34", "restricted:v1.21", "", ""), [PrivilegeEscalation, NonRoot, Seccomp]);
    assert_eq!(broken("1.34", "restricted", "", ""), [PrivilegeEscalation, Capabilities, NonRoot, Seccomp]);
}

#[test]
fn windows_is_spared_what_only_linux_has() {
    assert_eq!(broken("1.34", "restricted:v1.25", "os: {name: windows}", ""), [Control::NonRoot]);
    assert_eq!(broken("1.34", "restricted:v1.24", "os: {name: windows}", "").len(), 4);
}

#[test]
fn a_user_namespace_allows_root_from_1_35() {
    let root = "securityContext: {runAsUser: 0, procMount: Unmasked, allowPrivilegeEscalation: false, \
                capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}";
    let broken = |server, profile| broken(server, profile, "hostUsers: false", root);
    assert_eq!(broken("1.35", "baseline"), []);
    assert_eq!(broken("1.35", "restricted"), [Control::ProcMount]);
    assert_eq!(broken("1.35", "baseline:v1.34"), [Control::ProcMount]);
    assert_eq!(broken("1.34", "restricted:v1.35"), [Control::NonRootUser, Control::ProcMount, Control::NonRoot]);
}

#[test]
fn a_profile_is_read_as_it_is_shown() {
    for text in ["privileged", "baseline:v1.0", "restricted:v1.30"] {
        assert_eq!(text.parse::<PodSecurity>().unwrap().to_string(), text);
    }
    assert!("Restricted".parse::<PodSecurity>().unwrap_err().to_string().ends_with("did you mean `restricted`?"));
    for version in ["1.30", "v1.030", "v1.30.1", "v1.+3", "v2.0", ""] {
        assert!(policy_version(version).is_err(), "{version}");
    }
}
