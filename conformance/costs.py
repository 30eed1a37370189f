#!/usr/bin/env python3
"""Make labelled CRDs whose CEL rules lie on either side of the server's cost estimate.

costs.py --seed 7 --cases 600 --out /tmp/fresh.jsonl.xz                     made-up schemas
costs.py --seed 7 --cases 200 --out /tmp/fresh.jsonl.xz gateway-crds.yaml   real ones, with looser bounds
"""

import argparse
import copy
import json
import random
from collections.abc import Iterator

from apiserver import DEFAULT_VERSION, ApiServer, documents
from suite import Json, Object, write

BOUNDS = ("maxItems", "maxLength", "maxProperties")
RULES = {
    "string": [
        "self.size() > 2",
        "self.startsWith('app-')",
        "self.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')",
        "self == oldSelf",
        "self.contains('/')",
        "self.split('/').all(part, part.size() < 64)",
        "self.lowerAscii() == self",
        "isURL(self) && url(self).getScheme() == 'https'",
        "isQuantity(self)",
        "self in ['a', 'b']",
        "duration(self) > duration('1s')",
        "self.replace('-', '') != ''",
        "isCIDR(self) || isIP(self)",
        "self.find('[0-9]+') != ''",
        "!format.dns1123Label().validate(self).hasValue()",
        "(self + '.local').endsWith('l')",
    ],
    "integer": ["self > 0", "self >= oldSelf", "string(self).size() < 6"],
    "strings": [
        "self.all(x, x.size() > 0)",
        "self.all(x, self.exists_one(y, x == y))",
        "'all' in self",
        "self.isSorted()",
        "self == oldSelf",
        "self.all(x, x.matches('^[a-z]+$'))",
        "self.join(',').size() < 999",
        "sets.contains(['a', 'b'], self)",
        "oldSelf.all(x, x in self)",
        "self.filter(x, x.startsWith('a')).size() < 2",
        "self.map(x, x.size()).sum() < 99",
        "self.indexOf('a') < 1",
        "self.size() < 9",
    ],
    "records": [
        "self.all(x, self.exists_one(y, x.name == y.name))",
        "self.all(x, x.port > 0)",
        "self.exists(x, has(x.name) && x.name == 'main')",
        "self.all(x, self.exists_one(y, x.port == y.port))",
        "self.map(x, x.name).all(n, n.contains('.'))",
        "self.all(i, x, i == 0 || x.port > self[0].port)",
    ],
    "labels": [
        "self.all(k, k.size() < 64)",
        "self.all(k, self[k].matches('^[a-z]*$'))",
        "'app' in self",
        "self.all(k, !k.startsWith('k8s.io/'))",
        "self == oldSelf",
    ],
}


def bounded(rng: random.Random, schema: Object, keyword: str, sizes: list[int]) -> Object:
    return {**schema, keyword: rng.choice(sizes)} if rng.random() < 0.6 else schema


def made_up(rng: random.Random) -> Object:
    def text() -> Object:
        return (
            bounded(rng, {"type": "string"}, "maxLength", [16, 63, 253, 2048, 65536])
            if rng.random() < 0.9
            else {"type": "string", "enum": ["a", "bb"]}
        )

    def many(item: Object, **more: Json) -> Object:
        return bounded(rng, {"type": "array", "items": item, **more}, "maxItems", [4, 16, 64, 256, 1000, 10000])

    def mapping(value: Object) -> Object:
        return bounded(rng, {"type": "object", "additionalProperties": value}, "maxProperties", [4, 32, 256, 5000])

    fields = {}
    for number in range(rng.choice([1, 1, 1, 2, 12])):
        sort = rng.choice(sorted(RULES))
        record = {
            "type": "object",
            "properties": {"name": text(), "port": {"type": "integer"}},
            **rng.choice([{}, {"required": ["name", "port"]}]),
        }
        schema = {
            "string": text(),
            "integer": {"type": "integer"},
            "strings": many(text()),
            "records": many(record),
            "labels": mapping(text()),
        }[sort]
        rule = {"rule": rng.choice(RULES[sort])}
        if sort == "string" and rng.random() < 0.15:
            rule["messageExpression"] = rng.choice(["'not ' + self", "'not %s'.format([self])"])
        schema["x-kubernetes-validations"] = [rule]
        for _ in range(rng.choice([0, 0, 1, 1, 2]) if number < 2 else 0):
            inner = {"type": "object", "required": ["key"], "properties": {"key": {"type": "string"}, "value": schema}}
            schema = (
                many(inner, **{"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["key"]})
                if rng.random() < 0.7
                else mapping(inner)
            )
        fields[f"field{number}"] = schema
    root = {"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": root}}],
        },
    }


def bounds(value: Json) -> Iterator[tuple[Object, str]]:
    if isinstance(value, dict):
        yield from ((value, key) for key in BOUNDS if isinstance(value.get(key), int))
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from bounds(child)


def loosened(rng: random.Random, crd: Object) -> Object:
    crd = copy.deepcopy(crd)
    crd["spec"]["versions"] = [version for version in crd["spec"]["versions"] if version["storage"]]
    crd.pop("status", None)
    places = list(bounds(crd))
    for schema, key in rng.sample(places, min(len(places), rng.choice([1, 2, 5]))):
        if rng.random() < 0.6:
            del schema[key]
        else:
            schema[key] *= rng.choice([10, 100, 1000])
    return crd


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--version", default=DEFAULT_VERSION)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--cases", type=int, default=600)
    parser.add_argument("--out", required=True)
    parser.add_argument("crds", nargs="*")
    args = parser.parse_args()
    rng, cases = random.Random(args.seed), []
    real = [
        crd
        for file in args.crds
        for crd in documents(file)
        if "x-kubernetes-validations" in json.dumps(crd) and any(bounds(crd))
    ]
    with ApiServer(args.version) as server:
        for _ in range(args.cases):
            crd = loosened(rng, rng.choice(real)) if real else made_up(rng)
            if verdict := server.judge(crd):
                for error in verdict["errors"]:  # the server names the schema by an internal field
                    error["path"] = error["path"].replace("spec.validation.", "spec.versions[0].schema.")
                cases.append({**verdict, "object": crd})
    write(cases, args.out, f"c{args.seed}")


if __name__ == "__main__":
    main()
