#!/usr/bin/env python3
"""Make labelled cases: valid objects with one edit each, judged by a real API server.

    mutate.py --seed 7 --requests 20000 --out /tmp/fresh.jsonl.xz
    mutate.py --seed 7 --crd gateway-crds.yaml --out /tmp/routes.jsonl.xz my-routes.yaml

Objects first grow until they use most fields of their schemas. Then every field is edited in turn.
A few cases are kept for each distinct complaint of the server, and as many that it accepts.
"""

import argparse
import copy
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from apiserver import DEFAULT_VERSION, ApiServer, documents
from suite import Json, Object, write

Steps = tuple[Json, ...]
"""The keys and indexes that lead to a field."""

Attempt = tuple[str, Steps, Object, Object]
"""The site, the edited field, the edited object and its verdict."""

STARTERS = str(Path(__file__).with_name("starters.yaml"))

# fmt: off
STRINGS = [
    "", "a", "web", "Web", "my_name", "-lead", "trail-", "a.b", "1st", "80", "a b", " pad", "a/b", "a/b/c", "a--b",
    "example.com/key", "kubernetes.io/key", "a" * 16, "a" * 53, "a" * 64, "a." * 127 + "b", "*", "*.example.com",
    "/abs", "/a//b", "../up", "a/../b", "..", ".", "192.0.2.1", "192.0.2.0/24", "192.0.2.1/33", "192.0.02.1",
    "127.0.0.1", "2001:db8::1", "None", "50%", "150%", "0%", "a=b", "a:b", "é", "https://example.com/x",
    "http://example.com/?q", "true", "$(VAR)", "10s", "1 +",
]
INTEGERS = [-1, 0, 1, 2, 31, 101, 256, 512, 599, 1001, 3601, 10001, 65535, 65536, 86401, 100001, 2**31 - 1, 2**31]
QUANTITIES = [0, 1, -1, 0.5, "100m", "1.5", "1Gi", "64Ti", "1GB", "1gi", "1 Gi", "1e3", "-1Mi", "", "1K", "0.5m", "+2"]
TIMES = ["2024-05-01T10:00:00Z", "2024-05-01T10:00:00.000000Z", "2024-05-01", "2024-05-01 10:00:00", ""]
WRONG_TYPES = [7, 1.5, True, "7", "text", [], ["a"], {}, {"a": "b"}, None]
BY_FIELD = {
    "schedule": ["@daily", "@every 1h", "*/5 * * * *", "* * * *", "60 * * * *", "0 0 * * 7", "0 0 * JAN MON-FRI",
                 "TZ=UTC 0 0 * * *", "0 0 ? * *", "0 0 L * *", "*/0 * * * *", "5-1 * * * *", "0 0 0 * * *"],
    "timeZone": ["UTC", "Local", "Europe/Atlantis", "europe/oslo", "+02:00", "Etc/GMT+2"],
    "fieldPath": ["metadata.labels['app']", "metadata.labels", "spec.nodeName", "status.podIPs", "spec.replicas"],
    "resource": ["requests.memory", "limits.ephemeral-storage", "limits.gpu"],
    "type": ["Opaque", "kubernetes.io/basic-auth", "kubernetes.io/ssh-auth", "kubernetes.io/service-account-token",
             "kubernetes.io/dockercfg", "string", "object", "array"],
    "succeededIndexes": ["0,1", "2-1", "0-9", "1,1"],
}
MAP_KEYS = ["cpu", "memory", "storage", "hugepages-1Gi", "example.com/gpu", "gpu", "requests.example.com/gpu", "pods",
            "kubernetes.io/config.mirror", "controller.kubernetes.io/pod-deletion-cost",
            "container.apparmor.security.beta.kubernetes.io/web", "kubernetes.io/ingress.class"]
# fmt: on
UNEDITED = {"status", "managedFields", "resourceVersion", "uid", "selfLink"}


def at(obj: Json, path: Steps) -> Json:
    for step in path:
        obj = obj[step]
    return obj


def edited(obj: Object, path: Steps, value: Json = None, remove: bool = False) -> Object:
    result: Object = json.loads(json.dumps(obj))
    parent = at(result, path[:-1])
    if remove:
        del parent[path[-1]]
    else:
        parent[path[-1]] = copy.deepcopy(value)
    return result


def dotted(path: Steps) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")


def complaint(error: Object) -> tuple[str, ...]:
    """One server error with its particulars removed, to tell distinct complaints apart."""
    if error["reason"] == "Decode":
        wanted = re.search(r"of type (\S+)$|unknown field|quantit|parsing time|base64", error["message"])
        return ("decode", wanted.group(0) if wanted else "other")
    path = re.sub(r"\[[^\]]*\]", "", error["path"])
    path = re.sub(r"^(spec\.jobTemplate\.)?(spec\.)?template\.", "", path).replace("initContainers", "containers")
    words = re.sub(r'\{.*\}|\[.*\]|"[^"]*"|-?\d+', "", error["message"]).rsplit(": ", 1)[-1]
    return (path, error["reason"], words[:40])


class Mutator:
    def __init__(self, server: ApiServer, rng: random.Random) -> None:
        self.server, self.rng = server, rng
        self.schemas: dict[str, Object] = {}
        self.roots: dict[tuple[str, str], str] = {}
        # For each site: an object, the path in it, the schema there, and whether the field is present.
        self.places: dict[str, list[tuple[Object, Steps, Object, bool]]] = defaultdict(list)
        self.good: dict[str, list[str | int]] = defaultdict(list)  # what the server accepted at each site
        self.covered: set[tuple[str, str]] = set()
        self.origin: Object = {}  # the object of which the latest attempt is an edit

    def root(self, obj: Object) -> Object:
        key = (obj["apiVersion"], obj["kind"])
        if key not in self.roots:
            found = self.server.get("/openapi/v3" + self.server.root(key[0]))["components"]["schemas"]
            self.schemas.update(found)
            for name, schema in found.items():
                for gvk in schema.get("x-kubernetes-group-version-kind", []):
                    self.roots[(f"{gvk['group']}/{gvk['version']}".lstrip("/"), gvk["kind"])] = name
        return {"$ref": self.roots[key]}

    def resolve(self, schema: Object, site: str) -> tuple[Object, str]:
        """A site names a field wherever it is used: its type's name and the path below it."""
        reference = schema.get("$ref") or schema.get("allOf", [{}])[0].get("$ref")
        if not reference:
            return schema, site
        name = reference.rsplit("/", 1)[-1]
        target = {**self.schemas[name], "name": name.rsplit(".", 1)[-1]}
        if "properties" not in target:
            return target, site
        return target, (site if target["name"] in ("ObjectMeta", "LabelSelector", "LocalObjectReference") else name)

    def walk(
        self, value: Json, schema: Object, site: str, path: Steps = ()
    ) -> Iterator[tuple[str, Steps, Object, bool]]:
        schema, owner = self.resolve(schema, site)
        if path:
            yield site, path, schema, True
        if isinstance(value, list) and "items" in schema:
            for index, item in enumerate(value):
                yield from self.walk(item, schema["items"], f"{owner}[]", (*path, index))
        elif isinstance(value, dict):
            for key, child in schema.get("properties", {}).items():
                if (key in UNEDITED and path[-1:] in ((), ("metadata",))) or (
                    not path and key in ("apiVersion", "kind")
                ):
                    continue
                if key in value:
                    yield from self.walk(value[key], child, f"{owner}.{key}", (*path, key))
                elif (
                    path[-1:] != ("metadata",)
                    or key in ("name", "namespace", "labels", "annotations")
                    or "core.v1.Secret" in owner
                ):
                    yield f"{owner}.{key}", (*path, key), self.resolve(child, "")[0], False
            if isinstance(schema.get("additionalProperties"), dict):
                for key in value:
                    yield from self.walk(value[key], schema["additionalProperties"], f"{owner}{{}}", (*path, key))

    def adopt(self, obj: Object) -> None:
        """Keep a valid object if it uses a field or an enum value that no earlier one does."""
        places = list(self.walk(obj, self.root(obj), ""))
        uses = {
            (site, str(at(obj, path)) if "enum" in schema else "") for site, path, schema, present in places if present
        }
        if uses <= self.covered:
            return
        self.covered |= uses
        for site, path, schema, present in places:
            self.places[site].append((obj, path, schema, present))
            value = at(obj, path) if present else None
            if isinstance(value, (str, int)) and value not in self.good[site] and len(str(value)) < 80:
                self.good[site].append(value)

    def plausible(self, schema: Object, site: str, depth: int = 0) -> Json:
        rng = self.rng
        schema, owner = self.resolve(schema, site)
        if self.good[site] and rng.random() < 0.6:
            return rng.choice(self.good[site])
        if "enum" in schema:
            return rng.choice(schema["enum"])
        match schema.get("name") or schema.get("type"):
            case "Quantity":
                return rng.choice(["1", "1Gi"])
            case "IntOrString":
                return rng.choice([1, 80])
            case "Time" | "MicroTime":
                return TIMES[1]
            case "integer" | "number":
                return rng.choice([1, 1, 2, 30, 3600])
            case "boolean":
                return rng.random() < 0.6
            case "string" if schema.get("format") == "byte":
                return "aGVsbG8="
            case "string":
                words = re.findall(
                    r"\b[A-Z][A-Za-z]{2,}\b", " ".join(re.findall(r'["\'`]\w+["\'`]', schema.get("description", "")))
                )
                return rng.choice(words * 3 + ["alpha"] * 6 + ["/alpha", "example.com/alpha", "192.0.2.1", "10s"])
            case "array":
                return [self.plausible(schema["items"], f"{owner}[]", depth + 1)] if depth < 7 else []
        if isinstance(schema.get("additionalProperties"), dict):
            return {
                rng.choice(["alpha", "cpu"]): self.plausible(schema["additionalProperties"], f"{owner}{{}}", depth + 1)
            }
        fields = schema.get("properties", {})
        extra = rng.choice([0, 1, 2]) / max(len(fields), 1) if depth < 3 else 0
        return {
            key: self.plausible(child, f"{owner}.{key}", depth + 1)
            for key, child in fields.items()
            if key in schema.get("required", []) or (key not in UNEDITED and rng.random() < extra)
        }

    def addition(self, site: str, obj: Object, path: Steps, schema: Object) -> Object:
        """Add an absent field, at times in place of a sibling object, since many fields exclude each other."""
        rivals = [key for key, value in at(obj, path[:-1]).items() if isinstance(value, dict) and key != "metadata"]
        if rivals and schema.get("type") == "object" and self.rng.random() < 0.6:
            obj = edited(obj, (*path[:-1], self.rng.choice(rivals)), remove=True)
        return edited(obj, path, self.plausible(schema, site))

    def change(self, site: str, obj: Object, path: Steps, schema: Object) -> Object:
        rng, value = self.rng, at(obj, path)
        roll = rng.random()
        if roll < 0.10:
            return edited(obj, path, remove=True)
        if roll < 0.17:
            return edited(obj, path, rng.choice(WRONG_TYPES))
        if roll < 0.19 and isinstance(path[-1], str) and len(path[-1]) > 1:
            typo = rng.choice([path[-1][:-1], path[-1] + "s", path[-1].capitalize()])
            return edited(edited(obj, path, remove=True), (*path[:-1], typo), value)
        if isinstance(value, list):
            another = self.plausible(schema.get("items", {}), f"{site}[]")
            return edited(
                obj,
                path,
                rng.choice(
                    [[], value + value[:1], value + value[:1], value + [another], value + [None], value[:1] * 33]
                ),
            )
        if isinstance(value, dict):
            if "additionalProperties" in schema and rng.random() < 0.9:
                item = rng.choice(list(value.values()) or ["1"])
                return edited(obj, path, {**value, rng.choice(rng.choice([STRINGS, MAP_KEYS])): item})
            return edited(obj, path, rng.choice([{}, self.plausible(schema, site)]))
        if isinstance(value, bool):
            return edited(obj, path, not value)
        pools: list[Json]
        if schema.get("name") == "Quantity":
            pools = [QUANTITIES]
        elif schema.get("name") in ("Time", "MicroTime"):
            pools = [TIMES]
        elif schema.get("name") == "IntOrString" or schema.get("x-kubernetes-int-or-string"):
            pools = [INTEGERS, STRINGS, ["50%", "150%", "0%", "80", "http"]]
        elif isinstance(value, str):
            pools = [
                STRINGS,
                STRINGS,
                ["", value.lower(), value.upper(), value + "_"],
                schema.get("enum"),
                self.good[site],
                BY_FIELD.get(path[-1]),
                BY_FIELD.get(path[-1]),
            ]
        else:
            pools = [INTEGERS, [-1, 0]]
        return edited(obj, path, rng.choice(rng.choice([pool for pool in pools if pool])))

    def attempts(self, requests: int, grow: bool) -> Iterator[Attempt]:
        """Visits the sites evenly."""
        while requests > 0:
            sites = [site for site, places in self.places.items() if not grow or not any(place[3] for place in places)]
            if not sites:
                return
            self.rng.shuffle(sites)
            for site in sites[:requests]:
                requests -= 1
                present = [place for place in self.places[site] if place[3]]
                choices = present if present and self.rng.random() < 0.85 else self.places[site]
                samples = [self.rng.choice(choices) for _ in range(2)]
                obj, path, schema, exists = min(samples, key=lambda place: len(str(place[0])))
                self.origin = obj
                mutant = (self.change if exists else self.addition)(site, obj, path, schema)
                verdict = self.server.judge(mutant) if mutant != obj else None
                if verdict is None:
                    continue
                if verdict["valid"] and (not exists or ("enum" in schema and len(str(mutant)) < 4000)):
                    self.adopt(mutant)
                yield site, path, mutant, verdict


def select(attempts: Iterable[Attempt], each: int) -> tuple[list[Object], int]:
    """A few cases for each distinct complaint, and as many accepted ones spread over the sites."""
    complaints: Counter[object] = Counter()
    accepted: dict[str, list[Object]] = defaultdict(list)
    seen, rejected = set(), []
    for site, path, obj, verdict in attempts:
        text = json.dumps(obj, sort_keys=True)
        if text in seen:
            continue
        seen.add(text)
        case = {"edit": dotted(path), **verdict, "object": obj}
        if verdict["valid"]:
            accepted[site].append(case)
            continue
        key = (site.split(".v")[0], complaint(verdict["errors"][0]))
        if complaints[key] < (1 if key[1][0] == "decode" else each):
            complaints[key] += 1
            rejected.append(case)
    newest_first = [(age, case) for cases in accepted.values() for age, case in enumerate(reversed(cases))]
    newest_first.sort(key=lambda pair: pair[0])
    return rejected + [case for _, case in newest_first[: len(rejected)]], len(complaints)


def generate(server: ApiServer, objects: list[Object], seed: int, requests: int, each: int) -> list[Object]:
    mutator = Mutator(server, random.Random(seed))
    for obj in sorted(objects, key=lambda obj: len(str(obj))):
        if (server.judge(obj) or {}).get("valid"):
            mutator.adopt(obj)

    def attempts() -> Iterator[Attempt]:
        yield from mutator.attempts(requests // 5, grow=True)
        yield from mutator.attempts(requests - requests // 5, grow=False)

    cases, complaints = select(attempts(), each)
    used = sum(any(place[3] for place in places) for places in mutator.places.values())
    print(f"{complaints} distinct complaints, {used} of {len(mutator.places)} fields in use")
    return cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--version", default=DEFAULT_VERSION)
    parser.add_argument("--crd", action="append", default=[], help="a file of CRDs to install first")
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--requests", type=int, default=20000)
    parser.add_argument("--each", type=int, default=2, help="cases kept for each distinct complaint")
    parser.add_argument("--out", required=True)
    parser.add_argument("manifests", nargs="*", default=[STARTERS], help="valid objects to start from")
    args = parser.parse_args()
    with ApiServer(args.version) as server:
        server.add_crds([crd for file in args.crd for crd in documents(file)])
        objects = [obj for file in args.manifests for obj in documents(file)]
        write(generate(server, objects, args.seed, args.requests, args.each), args.out, f"s{args.seed}")


if __name__ == "__main__":
    main()
