//! Pulling charts with the real helm: from a chart repository and a registry, and over TLS.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use crate::harness::{Project, Ran};
use crate::samples::{CRD, TOO_LARGE};
use crate::tool;
use crate::web::{CREDENTIALS, Web};

const SERVICE: &str =
    "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  ports:\n  - port: {{ .Values.port }}\n";

/// A server that ends with the test.
struct Running(Child, u16);

impl Running {
    fn start(folder: &Project, line: impl FnOnce(u16) -> String) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let line = line(port);
        let mut words = line.split_whitespace();
        let mut command = Command::new(words.next().unwrap());
        command.args(words).current_dir(folder.path()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut server = Self(command.spawn().unwrap(), port);
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert!(server.0.try_wait().unwrap().is_none(), "{line} has ended");
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        server
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Adds `web-VERSION.tgz`, which installs the CRD of Widget, to the chart repository in `folder`.
fn publish(files: &Project, folder: &str, version: &str) {
    files.write("web/Chart.yaml", format!("apiVersion: v2\nname: web\nversion: {version}\n"));
    files.write("web/templates/service.yaml", SERVICE);
    files.write("web/crds/widget.yaml", CRD);
    tool(files.path(), &format!("helm package web --destination {folder}")).expect(0, "");
    tool(files.path(), &format!("helm repo index {folder}")).expect(0, "");
}

/// A release whose port, on line 9, is out of range, and a Widget that the chart's CRD refuses.
fn releasing(repository: &str, version: &str) -> Project {
    let project =
        Project::with(&[("kustomization.yaml", "resources: [release.yaml, w.yaml]\n"), ("w.yaml", TOO_LARGE)]);
    project.write(".validate.yaml", "schema-location: [default]\n");
    let release = format!(
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: web, namespace: shop}}\nspec:\n  \
         interval: 1h\n  chart:\n    spec: {{chart: web, version: '{version}', sourceRef: {{kind: HelmRepository, name: a}}}}\n  \
         values:\n    port: 99999\n---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\n\
         metadata: {{name: a, namespace: shop}}\nspec: {{url: '{repository}'}}\n"
    );
    project.write("release.yaml", release);
    project
}

#[track_caller]
fn assert_is_rendered(project: &Project) {
    let expected = ["./release.yaml:9 value-range spec.ports[0].port", "./w.yaml:5 validation-rule spec.size"];
    assert_eq!(project.findings("."), expected);
}

#[test]
#[ignore = "needs helm"]
fn a_chart_comes_from_its_repository_at_the_range_given() {
    let web = Web::with(&[]);
    ["1.0.0", "2.0.0"].iter().for_each(|version| publish(&web.files, "charts", version));
    let project = releasing(&format!("{}/charts", web.url), "1.x");
    project.run("pull").expect(0, "web 1.x (1.0.0)");
    assert_is_rendered(&project);

    publish(&web.files, "charts", "1.1.0");
    web.take_asked();
    project.run("pull").expect(0, "0 fetched, 1 unchanged");
    assert!(web.take_asked().is_empty());
    project.run("pull --update").expect(0, "web 1.x (1.1.0)");
    project.write("release.yaml", project.read("release.yaml").replace("1.x", "3.0.0"));
    project.run(". --ignore-missing-schemas").expect(0, "is behind the repository: it has `1.x`");
    project.run("pull --only charts").expect(2, "helm says: chart \"web\" version \"3.0.0\" not found");
}

#[test]
#[ignore = "needs helm"]
fn a_dependency_comes_with_helms_own_credentials() {
    let web = Web::with(&[]);
    publish(&web.files, "private", "1.0.0");
    let (url, (user, password)) = (format!("{}/private", web.url), CREDENTIALS.split_once(':').unwrap());
    let chart = format!(
        "apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies: [{{name: web, version: 1.0.0, repository: '{url}'}}]\n"
    );
    let project = Project::with(&[("shop/Chart.yaml", &chart), ("shop/values.yaml", "web:\n  port: 99999\n")]);
    project.run("pull").expect(2, "401");
    let mut add = Command::new("helm");
    add.args(["repo", "add", "ours", &url, "--username", user, "--password", password]);
    Ran::of(add.envs(project.command(&[]).get_envs().filter_map(|(name, value)| Some((name, value?)))), b"")
        .expect(0, "");
    project.run("pull").expect(0, "1 fetched");
    assert_eq!(project.findings("shop"), ["shop/values.yaml:2 value-range spec.ports[0].port"]);
    assert!(!project.read(".validate/pulled.json").contains(password));
}

#[test]
#[ignore = "needs helm"]
fn an_archive_that_leaves_its_folder_is_refused() {
    let web = Web::with(&[]);
    publish(&web.files, "charts", "1.0.0");
    tool(web.files.path(), "tar czPf charts/web-1.0.0.tgz --transform s,web/crds,web/../.., web").expect(0, "");
    let project = releasing(&format!("{}/charts", web.url), "1.0.0");
    project.run("pull --only charts").expect(2, "lies outside the chart");
    assert!(!project.path().join(".validate/charts").exists());
}

#[test]
#[ignore = "needs helm and docker-registry"]
fn a_chart_comes_from_a_registry() {
    let files = Project::with(&[]);
    let registry = Running::start(&files, |port| {
        files.write(
            "registry.yml",
            format!("version: 0.1\nstorage: {{inmemory: {{}}}}\nhttp: {{addr: '127.0.0.1:{port}'}}\n"),
        );
        "docker-registry serve registry.yml".to_owned()
    });
    let repository = format!("oci://127.0.0.1:{}/charts", registry.1);
    publish(&files, "charts", "1.2.0");
    tool(files.path(), &format!("helm push charts/web-1.2.0.tgz {repository} --plain-http")).expect(0, "");
    for version in ["1.2.0", ">=1.0.0"] {
        let project = releasing(&repository, version);
        project.run("pull").expect(0, "1 fetched");
        assert_is_rendered(&project);
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs helm and openssl"]
fn a_private_authority_and_a_proxy_are_those_of_the_environment() {
    let (files, proxy) = (Project::with(&[("crd.yaml", CRD)]), Web::with(&[]));
    let certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
    tool(files.path(), &format!("{certify} -subj /CN=authority -keyout ca.key -out ca.pem")).expect(0, "");
    let extensions = "-addext subjectAltName=DNS:charts.invalid -addext basicConstraints=CA:FALSE";
    let signed = format!("-subj /CN=charts -CA ca.pem -CAkey ca.key {extensions} -keyout server.key -out server.pem");
    tool(files.path(), &format!("{certify} {signed}")).expect(0, "");
    publish(&files, "charts", "1.0.0");
    let serve = |port| format!("openssl s_server -WWW -cert server.pem -key server.key -accept 127.0.0.1:{port}");
    let server = Running::start(&files, serve);

    let url = format!("https://charts.invalid:{}", server.1);
    let project = releasing(&format!("{url}/charts"), "1.0.0");
    project.write("kustomization.yaml", format!("resources: [release.yaml, w.yaml, '{url}/crd.yaml']\n"));
    let mut pull = project.command(&["pull"]);
    let ran = Ran::of(pull.env("HTTPS_PROXY", &proxy.url), b"");
    assert_eq!(
        (ran.code, ran.stderr.lines().filter(|line| line.contains("certificate")).count()),
        (2, 2),
        "{}",
        ran.stderr
    );
    Ran::of(pull.env("SSL_CERT_FILE", files.path().join("ca.pem")), b"").expect(0, "2 fetched");
    assert_is_rendered(&project);
}
