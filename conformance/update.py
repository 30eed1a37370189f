#!/usr/bin/env python3
"""Make labelled updates: one valid object applied over another, judged by a real API server.

    update.py --seed 7 --requests 12000 --out /tmp/fresh starters.yaml     /tmp/fresh-server.jsonl.xz and -client
    update.py --judge old.yaml new.yaml                                    both verdicts for one pair

The old object is really applied, and the new one is a dry run by the same manager: once as a server-side apply, once
through `kubectl apply`. Each would be accepted on create. No controller runs, except that a claim is marked as bound.
"""

import argparse
import json
import random
import re
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import quote

from apiserver import CLUSTER_DEPENDENT, DEFAULT_VERSION, ApiServer, Reply, documents
from mutate import Mutator, complaint, dotted
from suite import Json, Object, write

Edits = dict[str, dict[str, tuple[str, str]]]
"""For each old object and each new one, both as JSON: the site and the path of the edit."""

LEFT_OUT = {"APIService", "CertificateSigningRequest", "Event", "Binding"}
ADMISSION = "--disable-admission-plugins=PersistentVolumeClaimResize,StorageObjectInUseProtection"
MERGE = "application/merge-patch+json"
SERVERS_OWN = {
    "uid",
    "creationTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
}


def identity(obj: Object) -> tuple[str, str, Json]:
    metadata = obj.get("metadata") or {}
    return obj["kind"], metadata.get("namespace") or "default", metadata.get("name")


class Store:
    """Keeps one object on the server at a time, and asks about updates to it."""

    def __init__(self, server: ApiServer) -> None:
        self.server = server

    def url(self, obj: Object) -> str:
        resource, (_, namespace, name) = self.server.resource(obj["apiVersion"], obj["kind"]), identity(obj)
        scope = f"/namespaces/{quote(namespace, safe='')}" if resource["namespaced"] else ""
        return f"{self.server.root(obj['apiVersion'])}{scope}/{resource['name']}/{quote(name, safe='')}"

    def apply(self, obj: Object, query: str = "") -> Reply:
        path = f"{self.url(obj)}?fieldManager=gitops&force=true&fieldValidation=Strict{query}"
        return self.server.request("PATCH", path, json.dumps(obj).encode(), "application/apply-patch+yaml")

    def settle(self, obj: Object) -> None:
        if obj["kind"] == "PersistentVolumeClaim":
            status = {"phase": "Bound", "capacity": obj["spec"]["resources"]["requests"]}
            self.server.request("PATCH", self.url(obj) + "/status", json.dumps({"status": status}), MERGE)
        for _ in range(50 if obj["kind"] == "CustomResourceDefinition" else 0):
            conditions = self.server.get(self.url(obj))["status"].get("conditions") or []
            if any(c["type"] == "Established" and c["status"] == "True" for c in conditions):
                break
            time.sleep(0.1)

    def remove(self, obj: Object) -> None:
        url = self.url(obj)
        self.server.request("DELETE", url + "?propagationPolicy=Background&gracePeriodSeconds=0")
        for _ in range(50):
            left = self.server.get(url)
            if not left:
                return
            if obj["kind"] == "Namespace":
                self.server.request("PUT", url + "/finalize", json.dumps({**left, "spec": {}}))
            self.server.request("PATCH", url, '{"metadata": {"finalizers": null}}', MERGE)
            time.sleep(0.05)

    def server_side(self, old: Object, news: list[Object]) -> list[Object | None]:
        """A verdict for each new object; None where there is none."""
        if self.server.get(self.url(old)) or self.apply(old)[0] != 201:
            return [None] * len(news)
        self.settle(old)
        replies = [self.apply(new, "&dryRun=All") for new in news]
        self.remove(old)
        return [verdict(status, body) for status, body, _ in replies]

    def client_side(self, old: Object, news: list[Object]) -> list[Object | None]:
        with tempfile.TemporaryDirectory() as scratch:
            first, folder = Path(scratch, "old.json"), Path(scratch, "new")
            first.write_text(json.dumps(old))
            if self.server.get(self.url(old)) or self.server.kubectl("apply", "-f", first).returncode:
                return [None] * len(news)
            self.settle(old)
            folder.mkdir()
            # kubectl names the file of each refusal only when there are several, so two more are sure to fail.
            broken = {**old, "metadata": {**old["metadata"], "labels": {"-": "-"}}}
            for number, new in enumerate([*news, broken, broken]):
                (folder / f"{number:04}.json").write_text(json.dumps(new))
            done = self.server.kubectl("apply", "--dry-run=server", "-f", folder)
            self.remove(old)
        said = {}
        for part in re.split(r"^(?=Error from server|error: |error when )", done.stderr, flags=re.M):
            for number, text in re.findall(r'/new/(\d{4})\.json": (?!error when)(.*)', part, flags=re.S)[-1:]:
                said[int(number)] = text.strip()
        if done.stdout.count("\n") + len(said) != len(news) + 2:
            return [None] * len(news)
        return [printed_verdict(said.get(number)) for number in range(len(news))]


def verdict(status: int, body: bytes) -> Object | None:
    if status == 200:
        return {"valid": True, "errors": []}
    if status not in (400, 422, 500) or not body.startswith(b"{"):
        return None
    reply = json.loads(body)
    if CLUSTER_DEPENDENT.search(reply["message"]) or (status == 500 and "typed patch" not in reply["message"]):
        return None
    causes = (reply.get("details") or {}).get("causes") or [{"reason": "Merge", "message": reply["message"]}]
    return {
        "valid": False,
        "errors": [
            {"path": c.get("field", ""), "reason": c.get("reason", ""), "message": brief(c["message"])} for c in causes
        ],
    }


def printed_verdict(said: str | None) -> Object | None:
    if said is None:
        return {"valid": True, "errors": []}
    if CLUSTER_DEPENDENT.search(said):
        return None
    found = re.search(r"is invalid: \[?([^ :]+): (.*)", said, flags=re.S)
    path, message = found.groups() if found else ("", said)
    return {"valid": False, "errors": [{"path": path, "reason": "Refused", "message": brief(message)}]}


def brief(message: str) -> str:
    """The server may print a whole struct before its reason, or a diff after it."""
    return re.sub(r"\{.*\}", "{…}", message.split("\n")[0])[:400]


def pairs(server: ApiServer, objects: list[Object], rng: random.Random, requests: int) -> Edits:
    """Objects that the server would create, grouped by the one from which they differ in one field."""
    mutator = Mutator(server, rng)
    groups: Edits = defaultdict(dict)
    for obj in sorted(objects, key=lambda obj: len(str(obj))):
        if obj["kind"] not in LEFT_OUT and (server.judge(obj) or {}).get("valid"):
            mutator.adopt(obj)
    for grow, count in ((True, requests // 4), (False, requests - requests // 4)):
        for site, path, mutant, judged in mutator.attempts(count, grow):
            origin = mutator.origin
            if (
                judged["valid"]
                and identity(mutant) == identity(origin)
                and identity(origin)[2]
                and not SERVERS_OWN & {*path[1:2]}
            ):
                for old, new in [(origin, mutant)] + [(mutant, origin)] * (grow or rng.random() < 0.15):
                    groups[json.dumps(old)][json.dumps(new)] = (site, dotted(path))
    for number, text in enumerate(rng.sample(sorted(groups), min(len(groups), 200))):
        if full := with_defaults(server, json.loads(text)):
            groups[text][full] = groups[full][text] = (f"defaults {number}", "")
    return groups


def with_defaults(server: ApiServer, obj: Object) -> str | None:
    """The object as the server would store it, unless the server picks values for it."""
    if obj["kind"] in ("Service", "Job", "Node", "Namespace"):
        return None
    status, body, _ = Store(server).apply(obj, "&dryRun=All")
    stored = json.loads(body) if status == 201 else None
    return stored and json.dumps(
        {**{key: value for key, value in stored.items() if key != "status"}, "metadata": obj["metadata"]}
    )


def select(cases: list[tuple[str, Object]], each: int) -> list[Object]:
    """A few for each distinct complaint at each site, and as many accepted ones, most of them of the same kinds."""
    counts: Counter[object] = Counter()
    rejected: list[Object] = []
    accepted: list[Object] = []
    for site, case in cases:
        key = (case["object"]["kind"], site, case["valid"] or complaint(case["errors"][0]))
        counts[key] += 1
        if counts[key] <= (1 if case["valid"] else each):
            (accepted if case["valid"] else rejected).append(case)
    turns: Counter[object] = Counter()
    rejected = [case for case in rejected if rank(turns, (case["object"]["kind"], complaint(case["errors"][0]))) <= 30]
    refusals = Counter(case["object"]["kind"] for case in rejected)
    accepted.sort(key=lambda case: rank(turns, case["object"]["kind"]) / (3 + refusals[case["object"]["kind"]]))
    return rejected + accepted[: max(len(rejected) * 3 // 2, 50)]


def rank(counts: Counter[object], key: object) -> int:
    counts[key] += 1
    return counts[key]


def generate(server: ApiServer, objects: list[Object], seed: int, requests: int, each: int) -> dict[str, list[Object]]:
    rng, store, cases = random.Random(seed), Store(server), []
    for text, edits in pairs(server, objects, rng, requests).items():
        old, news = json.loads(text), [json.loads(new) for new in edits]
        for new, (site, edit), judged in zip(news, edits.values(), store.server_side(old, news), strict=True):
            if judged:
                cases.append((site, {"apply": "server", "edit": edit, **judged, "old": old, "object": new}))
    rng.shuffle(cases)
    chosen, by_old, again = select(cases, each), defaultdict(list), []
    for case in chosen:
        by_old[json.dumps(case["old"])].append(case)
    for old, group in by_old.items():
        for case, judged in zip(
            group, store.client_side(json.loads(old), [case["object"] for case in group]), strict=True
        ):
            if judged:
                again.append({**case, "apply": "client", **judged})
    return {"server": chosen, "client": again}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--version", default=DEFAULT_VERSION)
    parser.add_argument("--crd", action="append", default=[], help="a file of CRDs to install first")
    parser.add_argument("--judge", action="store_true", help="the manifests are pairs of files: OLD NEW OLD NEW")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--requests", type=int, default=12000)
    parser.add_argument("--each", type=int, default=2)
    parser.add_argument("--out")
    parser.add_argument("manifests", nargs="+")
    args = parser.parse_args()
    with ApiServer(args.version, [ADMISSION]) as server:
        server.add_crds([crd for file in args.crd for crd in documents(file)])
        if args.judge:
            store = Store(server)
            for before, after in zip(args.manifests[::2], args.manifests[1::2], strict=True):
                for old, new in zip(documents(before), documents(after), strict=True):
                    print(
                        after,
                        *identity(new),
                        "\n  server-side:",
                        *store.server_side(old, [new]),
                        "\n  client-side:",
                        *store.client_side(old, [new]),
                    )
            return
        objects = [obj for file in args.manifests for obj in documents(file)]
        for mode, cases in generate(server, objects, args.seed, args.requests, args.each).items():
            write(cases, f"{args.out}-{mode}.jsonl.xz", f"u{args.seed}")


if __name__ == "__main__":
    main()
