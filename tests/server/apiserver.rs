//! etcd and kube-apiserver on loopback, installed from conda-forge when they are absent.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use serde_json::json;

use crate::harness::{Project, Ran};

pub const VERSION: &str = "1.34.3";

/// These read what one cluster has stored, which no offline check can know.
const STATEFUL_ADMISSION: &str = "NamespaceLifecycle,LimitRanger,ServiceAccount,PodSecurity,Priority,\
    DefaultTolerationSeconds,DefaultStorageClass,RuntimeClass,DefaultIngressClass,MutatingAdmissionWebhook,\
    ValidatingAdmissionWebhook,ResourceQuota,CertificateSubjectRestriction";

/// A server of its own for one test. It stops when dropped.
pub struct ApiServer {
    programs: PathBuf,
    folder: Project,
    processes: Vec<Child>,
    _turn: MutexGuard<'static, ()>,
}

impl ApiServer {
    pub fn start() -> Self {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let turn = ONE_AT_A_TIME.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let mut server = Self { programs: install(), folder: Project::with(&[]), processes: Vec::new(), _turn: turn };
        let [client, peer, port] = free_ports();
        let (client, peer) = (format!("http://127.0.0.1:{client}"), format!("http://127.0.0.1:{peer}"));
        server.write_credentials(port);
        server.spawn(
            "etcd",
            &format!(
                "--data-dir=etcd --listen-client-urls={client} --advertise-client-urls={client} \
             --listen-peer-urls={peer} --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"
            ),
        );
        server.spawn(
            "kube-apiserver",
            &format!(
                "--etcd-servers={client} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={port} \
             --endpoint-reconciler-type=none --cert-dir=certs --token-auth-file=tokens.csv --authorization-mode=RBAC \
             --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key \
             --service-account-issuer=https://localhost --service-cluster-ip-range=10.96.0.0/16 \
             --allow-privileged=true --disable-admission-plugins={STATEFUL_ADMISSION}"
            ),
        );
        for _ in 0..360 {
            if server.kubectl("get --raw /readyz", "").code == 0 {
                return server;
            }
            std::thread::sleep(Duration::from_millis(500));
        }
        panic!("no server: {}", fs::read_to_string(server.folder.path().join("kube-apiserver.log")).unwrap());
    }

    /// Runs kubectl against this server, with the arguments in `line` and `input` on its standard input.
    pub fn kubectl(&self, line: &str, input: &str) -> Ran {
        let mut kubectl = Command::new(self.programs.join("kubectl"));
        kubectl.arg("--kubeconfig").arg(self.kubeconfig()).args(line.split_whitespace());
        Ran::of(self.connect(&mut kubectl), input.as_bytes())
    }

    /// Gives `command` a kubectl that reaches this server and no other.
    pub fn connect<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("PATH", &self.programs).env("KUBECONFIG", self.kubeconfig());
        command.env("KUBECACHEDIR", self.folder.path().join("kubectl-cache"))
    }

    fn kubeconfig(&self) -> PathBuf {
        self.folder.path().join("kubeconfig")
    }

    fn write_credentials(&self, port: u16) {
        let token: String = std::iter::repeat_with(fastrand::alphanumeric).take(32).collect();
        let (url, certificate) = (format!("https://127.0.0.1:{port}"), self.folder.path().join("certs/apiserver.crt"));
        let kubeconfig = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "local",
            "clusters": [{"name": "local", "cluster": {"server": url, "certificate-authority": certificate}}],
            "users": [{"name": "local", "user": {"token": token}}],
            "contexts": [{"name": "local", "context": {"cluster": "local", "user": "local"}}],
        });
        self.folder.write("kubeconfig", kubeconfig.to_string());
        self.folder.write("tokens.csv", format!("{token},admin,admin,system:masters\n"));
        let mut openssl = Command::new("openssl");
        Ran::of(openssl.args(["genrsa", "-out", "accounts.key", "2048"]).current_dir(self.folder.path()), b"")
            .expect(0, "");
    }

    fn spawn(&mut self, program: &str, flags: &str) {
        let log = File::create(self.folder.path().join(format!("{program}.log"))).unwrap();
        let mut command = Command::new(self.programs.join(program));
        command.args(flags.split_whitespace()).current_dir(self.folder.path());
        self.processes.push(command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap());
    }
}

impl Drop for ApiServer {
    fn drop(&mut self) {
        for process in self.processes.iter_mut().rev() {
            _ = process.kill();
            _ = process.wait();
        }
    }
}

/// The folder that holds the three programs.
fn install() -> PathBuf {
    let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("kubernetes-{VERSION}"));
    if !prefix.join("bin/kube-apiserver").exists() {
        let packages =
            [format!("kubernetes-server={VERSION}"), format!("kubernetes-client={VERSION}"), "etcd=3.4".into()];
        let mut micromamba = Command::new("micromamba");
        let status = micromamba.args(["create", "-qy", "-c", "conda-forge", "-p"]).arg(&prefix).args(packages).status();
        assert!(status.expect("these tests need micromamba to install a server").success());
    }
    prefix.join("bin")
}

fn free_ports() -> [u16; 3] {
    [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()).each_ref().map(|held| held.local_addr().unwrap().port())
}
