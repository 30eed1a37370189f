#!/usr/bin/env python3
"""A real kube-apiserver on loopback, as the judge of what is valid.

apiserver.py [--version 1.34.3] serve            run until interrupted; prints a kubeconfig path
apiserver.py [--crd FILE]... judge FILE...       kubectl's server-side dry run of each file
"""

import argparse
import http.client
import json
import os
import re
import secrets
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import time
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Self
from urllib.parse import quote

import yaml

from suite import Json, Object

Reply = tuple[int, bytes, list[str]]
"""The status, the body and the warnings."""

DEFAULT_VERSION = "1.34.3"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "kube-conformance"

# These consult what is stored in one cluster, which no offline check can know.
STATEFUL_ADMISSION = (
    "NamespaceLifecycle,LimitRanger,ServiceAccount,PodSecurity,Priority,DefaultTolerationSeconds,"
    "DefaultStorageClass,RuntimeClass,DefaultIngressClass,MutatingAdmissionWebhook,"
    "ValidatingAdmissionWebhook,ResourceQuota,CertificateSubjectRestriction"
)
CLUSTER_DEPENDENT = re.compile(
    r"failed to allocate|not in the valid range|already allocated|not configured on this cluster"
    r"|cluster is not configured|is not enabled in the cluster|when serviceAccountName is not set"
)


class Loader(yaml.CSafeLoader):
    """Keeps dates and a bare `=` as strings, as Kubernetes does."""


for tag in ("timestamp", "value"):
    Loader.add_constructor(f"tag:yaml.org,2002:{tag}", lambda loader, node: node.value)


def documents(path: str) -> list[Object]:
    return [doc for doc in yaml.load_all(Path(path).read_text(), Loader) if doc]


def install(version: str) -> Path:
    prefix = CACHE / version
    if not (prefix / "bin/kube-apiserver").exists():
        packages = [f"kubernetes-server={version}", f"kubernetes-client={version}", "etcd=3.4"]
        subprocess.run(["micromamba", "create", "-qy", "-p", str(prefix), "-c", "conda-forge", *packages], check=True)
    return prefix / "bin"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class ApiServer:
    """Use as a context manager: etcd and kube-apiserver live for the length of the block."""

    def __init__(
        self, version: str = DEFAULT_VERSION, flags: Iterable[str] = (), admission: Container[str] = ()
    ) -> None:
        """`admission` names the stateful plugins to leave on."""
        self.bin = install(version)
        self.disabled = ",".join(name for name in STATEFUL_ADMISSION.split(",") if name not in admission)
        self.flags = list(flags)
        self.token = secrets.token_hex(16)
        self.port = free_port()
        self.processes: list[subprocess.Popen[bytes]] = []
        self.connection: http.client.HTTPSConnection | None = None
        self.resources: dict[str, Object] = {}

    def __enter__(self) -> Self:
        self.dir = Path(tempfile.mkdtemp(prefix="apiserver-"))
        self.kubeconfig = self.dir / "kubeconfig"
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for process in reversed(self.processes):
            process.kill()
            process.wait()
        shutil.rmtree(self.dir)

    def _spawn(self, name: str, *flags: str) -> None:
        with open(self.dir / f"{name}.log", "w") as log:
            self.processes.append(subprocess.Popen([self.bin / name, *flags], stdout=log, stderr=log))

    def _start(self) -> None:
        etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        key, tokens = self.dir / "sa.key", self.dir / "tokens.csv"
        subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
        tokens.write_text(f"{self.token},admin,admin,system:masters\n")
        self._spawn(
            "etcd",
            f"--data-dir={self.dir}/etcd",
            f"--listen-client-urls={etcd}",
            f"--advertise-client-urls={etcd}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
        )
        self._spawn(
            "kube-apiserver",
            f"--etcd-servers={etcd}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={self.port}",
            f"--cert-dir={self.dir}/certs",
            f"--token-auth-file={tokens}",
            "--authorization-mode=RBAC",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            "--service-account-issuer=https://localhost",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--allow-privileged=true",
            "--enable-priority-and-fairness=false",
            f"--disable-admission-plugins={self.disabled}",
            *self.flags,
        )
        self.kubeconfig.write_text(
            json.dumps(
                {
                    "apiVersion": "v1",
                    "kind": "Config",
                    "current-context": "local",
                    "clusters": [
                        {
                            "name": "local",
                            "cluster": {
                                "server": f"https://127.0.0.1:{self.port}",
                                "certificate-authority": f"{self.dir}/certs/apiserver.crt",
                            },
                        }
                    ],
                    "users": [{"name": "local", "user": {"token": self.token}}],
                    "contexts": [{"name": "local", "context": {"cluster": "local", "user": "local"}}],
                }
            )
        )
        for _ in range(240):
            if any(process.poll() is not None for process in self.processes):
                break
            try:
                if self.request("GET", "/readyz")[0] == 200:
                    return
            except OSError:
                self.connection = None
            time.sleep(0.5)
        raise RuntimeError("the API server did not start:\n" + (self.dir / "kube-apiserver.log").read_text()[-2000:])

    def request(
        self, method: str, path: str, body: str | bytes | None = None, content_type: str = "application/json"
    ) -> Reply:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": content_type}

        def send() -> Reply:
            if self.connection is None:
                trust = ssl.create_default_context(cafile=self.dir / "certs/apiserver.crt")
                self.connection = http.client.HTTPSConnection("127.0.0.1", self.port, context=trust, timeout=60)
            self.connection.request(method, path, body, headers)
            reply = self.connection.getresponse()
            return reply.status, reply.read(), reply.headers.get_all("Warning", [])

        try:
            return send()
        except (http.client.HTTPException, OSError):
            self.connection = None  # the server closes a connection after some refusals
            return send()

    def get(self, path: str) -> Json:
        status, body, _ = self.request("GET", path)
        return json.loads(body) if status == 200 else None

    @staticmethod
    def root(api_version: str) -> str:
        return ("/apis/" if "/" in api_version else "/api/") + quote(api_version)

    def resource(self, api_version: str, kind: str) -> Json:
        if api_version not in self.resources:
            found = (self.get(self.root(api_version)) or {}).get("resources", [])
            self.resources[api_version] = {r["kind"]: r for r in found if "/" not in r["name"]}
        return self.resources[api_version].get(kind)

    def add_crds(self, crds: list[Object]) -> None:
        for crd in crds:
            status, body, _ = self.request(
                "POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", json.dumps(crd)
            )
            if status not in (201, 409):
                raise RuntimeError(f"{crd['metadata']['name']}: {body[:600]!r}")
        for crd in crds:
            spec = crd["spec"]
            for version in (v["name"] for v in spec["versions"] if v["served"]):
                for _ in range(100):
                    self.resources.clear()
                    if self.resource(f"{spec['group']}/{version}", spec["names"]["kind"]):
                        break
                    time.sleep(0.2)

    def judge(self, obj: Object, text: str | None = None) -> Object | None:
        """The verdict of a strict dry-run create, or None where it depends on the cluster."""
        resource = self.resource(obj["apiVersion"], obj["kind"])
        if resource is None:
            return None
        path = self.root(obj["apiVersion"])
        if resource["namespaced"]:
            metadata = obj.get("metadata")
            namespace = metadata.get("namespace") if isinstance(metadata, dict) else None
            path += "/namespaces/" + quote(
                namespace if namespace and isinstance(namespace, str) else "default", safe=""
            )
        path += f"/{resource['name']}?dryRun=All&fieldValidation=Strict"
        body, content_type = (text, "application/yaml") if text else (json.dumps(obj), "application/json")
        try:
            status, answer, warnings = self.request("POST", path, body.encode(), content_type)
        except (http.client.HTTPException, OSError):
            return None
        if status in (200, 201, 409):
            return {"valid": True, "errors": [], "warnings": [w[7:-1] for w in warnings]}
        if status not in (400, 422) or not answer.startswith(b"{"):
            return None
        reply = json.loads(answer)
        if CLUSTER_DEPENDENT.search(reply["message"]):
            return None
        causes = (reply.get("details") or {}).get("causes") or [{"reason": "Decode", "message": reply["message"]}]
        errors = [
            {"path": c.get("field", ""), "reason": c.get("reason", ""), "message": c["message"][:400]} for c in causes
        ]
        return {"valid": False, "errors": errors, "warnings": []}

    def kubectl(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        own = ["--kubeconfig", str(self.kubeconfig), "--cache-dir", str(self.dir / "cache")]
        return subprocess.run(
            [self.bin / "kubectl", *own, *arguments], capture_output=True, text=True, errors="replace"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--version", default=DEFAULT_VERSION)
    parser.add_argument("--crd", action="append", default=[], help="a file of CRDs to install first")
    parser.add_argument("--flag", action="append", default=[], help="an extra server flag, as --flag=--name=value")
    parser.add_argument("action", choices=["serve", "judge"])
    parser.add_argument("files", nargs="*")
    args = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with ApiServer(args.version, args.flag) as server:
        server.add_crds([crd for file in args.crd for crd in documents(file)])
        if args.action == "serve":
            print(f"KUBECONFIG={server.kubeconfig}", flush=True)
            signal.pause()
        for file in args.files:
            done = server.kubectl("create", "--dry-run=server", "--validate=strict", "-f", file)
            print("reject" if done.returncode else "accept", file, (done.stdout + done.stderr).strip(), sep="\t")


if __name__ == "__main__":
    main()
