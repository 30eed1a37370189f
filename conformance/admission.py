#!/usr/bin/env python3
"""Make labelled cases for what a namespace admits: Pod Security levels, LimitRanges and ResourceQuotas.

    admission.py --seed 7 --cases 1500 --out /tmp/fresh.jsonl.xz

A case is one file: a Namespace, perhaps a LimitRange and a quota of which nothing is used yet, and a Pod, a claim or a
workload of one pod. A workload has the verdict of the pod that it would create.
"""

import argparse
import copy
import json
import random
import time
from collections.abc import Iterator

import yaml

from apiserver import DEFAULT_VERSION, ApiServer
from suite import Json, Object, write

ENFORCED = {"LimitRanger", "PodSecurity", "ResourceQuota"}
LABEL = "pod-security.kubernetes.io/"
AMOUNTS: Object = {
    "cpu": ["50m", "100m", "0.25", "500m", 1, "2", "4000m"],
    "memory": ["64Mi", "128M", "256Mi", "0.5Gi", "1Gi", "2G", "4Gi"],
    "ephemeral-storage": ["100Mi", "200M", "500Mi", "1Gi", "2Gi", "5G", "10Gi"],
    "storage": ["100Mi", "1G", "1Gi", "5Gi", "10Gi", "50Gi", "1Ti"],
}
PROFILES = [None, {"type": "RuntimeDefault"}, {"type": "Unconfined"}, {"type": "Localhost", "localhostProfile": "shop"}]
BOTH: Object = {
    "runAsNonRoot": [None, True, False],
    "runAsUser": [0, 1000],
    "runAsGroup": [0],
    "seccompProfile": PROFILES,
    "appArmorProfile": PROFILES,
    "seLinuxOptions": [
        {"type": "container_t"},
        {"type": "container_engine_t"},
        {"type": "spc_t"},
        {"user": "root"},
        {"role": "r"},
        {"level": "s0"},
    ],
    "windowsOptions": [{"hostProcess": False}, {"runAsUserName": "shop"}],
}
OF_CONTAINER: Object = {
    **BOTH,
    "privileged": [True, False],
    "allowPrivilegeEscalation": [None, True],
    "procMount": ["Default", "Unmasked"],
    "readOnlyRootFilesystem": [False],
    "capabilities": [
        None,
        {"drop": ["NET_RAW"]},
        {"drop": ["all"]},
        *(
            {"drop": ["ALL"], "add": [name]}
            for name in ("NET_BIND_SERVICE", "CHOWN", "NET_RAW", "SYS_ADMIN", "SYS_CHROOT", "CAP_KILL", "NET_ADMIN")
        ),
    ],
}
OF_POD: Object = {
    **BOTH,
    "fsGroup": [0],
    "sysctls": [
        [{"name": name, "value": "1"}]
        for name in (
            "kernel.shm_rmid_forced",
            "net.core.somaxconn",
            "net.ipv4.tcp_keepalive_time",
            "net.ipv4.tcp_rmem",
            "net.ipv4.ip_local_reserved_ports",
            "kernel.msgmax",
        )
    ],
}
VOLUMES: list[Object] = [
    {"hostPath": {"path": "/var"}},
    {"nfs": {"server": "nas", "path": "/a"}},
    {"emptyDir": {}},
    {"csi": {"driver": "a.example.com"}},
    {"configMap": {"name": "a"}},
    {"persistentVolumeClaim": {"claimName": "a"}},
    {"gitRepo": {"repository": "a"}},
    {"projected": {"sources": []}},
    {},
]


def put(mapping: Object, key: str, value: Json) -> None:
    if value is None:
        mapping.pop(key, None)
    else:
        mapping[key] = copy.deepcopy(value)


def pod(rng: random.Random, edits: int, resources: bool) -> Object:
    def container(name: str) -> Object:
        made: Object = {
            "name": name,
            "image": "shop:1",
            "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
        }
        for resource in ("cpu", "memory", "ephemeral-storage") if resources else ():
            for side, step in zip(("requests", "limits"), sorted(rng.choices(range(6), k=2)), strict=True):
                if rng.random() < (0.15 if resource == "ephemeral-storage" else 0.75):
                    made.setdefault("resources", {}).setdefault(side, {})[resource] = AMOUNTS[resource][step]
        return made

    spec: Object = {
        "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
        "containers": [container(name) for name in ("web", "proxy")[: rng.choice([1, 1, 2])]],
    }
    if rng.random() < 0.35:
        spec["initContainers"] = [{**container("setup"), **rng.choice([{}, {"restartPolicy": "Always"}])}]
    metadata: Object = {"name": "web", "labels": {"app": "web"}}
    for _ in range(edits):
        one, roll = rng.choice(spec["containers"] + spec.get("initContainers", [])), rng.random()
        if roll < 0.7:
            owner, choices = (one, OF_CONTAINER) if roll < 0.42 else (spec, OF_POD)
            key = rng.choice(sorted(choices))
            put(owner["securityContext"], key, rng.choice(choices[key]))
        elif roll < 0.8:
            spec["volumes"] = [{"name": "data", **rng.choice(VOLUMES)}]
        elif roll < 0.88:
            spec[rng.choice(["hostNetwork", "hostPID", "hostIPC", "hostUsers"])] = rng.random() < 0.6
        elif roll < 0.92:
            one["ports"] = [{"containerPort": 80, "hostPort": rng.choice([0, 80])}]
        elif roll < 0.96:
            spec["containers"][0]["readinessProbe"] = {
                rng.choice(["httpGet", "tcpSocket"]): {"port": 80, "host": rng.choice(["", "db"])}
            }
        else:
            metadata["annotations"] = {
                f"container.apparmor.security.beta.kubernetes.io/{one['name']}": rng.choice(
                    ["unconfined", "runtime/default"]
                )
            }
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def claim(rng: random.Random) -> Object:
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": rng.choice(AMOUNTS["storage"])}}}
    return {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"}, "spec": spec}


def limit_range(rng: random.Random) -> Object:
    items = []
    for kind, resources in (
        ("Container", ("cpu", "memory")),
        ("Pod", ("cpu", "memory")),
        ("PersistentVolumeClaim", ("storage",)),
    ):
        item: Object = {"type": kind}
        for resource in resources if rng.random() < (0.85 if kind == "Container" else 0.3) else ():
            steps = sorted([rng.randrange(2), *rng.choices(range(1, 6), k=2), rng.randrange(4, 7)])
            for key, step in zip(("min", "defaultRequest", "default", "max"), steps, strict=True):
                if rng.random() < 0.45 and (kind == "Container" or key in ("min", "max")):
                    item.setdefault(key, {})[resource] = AMOUNTS[resource][step]
            if rng.random() < 0.1 and resource != "storage":
                item.setdefault("maxLimitRequestRatio", {})[resource] = rng.choice([2, "10"])
        items += [item] * (len(item) > 1)
    return {"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "limits"}, "spec": {"limits": items}}


def quota(rng: random.Random) -> Object:
    names = [
        "cpu",
        "memory",
        "requests.cpu",
        "requests.memory",
        "limits.cpu",
        "limits.memory",
        "requests.storage",
        "requests.ephemeral-storage",
    ]
    spec: Object = {
        "hard": {name: rng.choice(AMOUNTS[name.split(".")[-1]][4:]) for name in rng.sample(names, rng.choice([1, 2]))}
    }
    if rng.random() < 0.25:
        spec["scopes"] = [rng.choice(["NotBestEffort", "Terminating", "NotTerminating"])]
    return {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota"}, "spec": spec}


def rare_pod(rng: random.Random, made: Object, has_limits: bool) -> None:
    """Adds what few pods have."""
    spec, one = made["spec"], rng.choice(made["spec"]["containers"])
    if has_limits:
        own = {
            side: {name: rng.choice(AMOUNTS[name][2:])}
            for side in ("requests", "limits")
            for name in [rng.choice(["cpu", "memory"])]
        }
        term: Object = {"topologyKey": "zone", **rng.choice([{}, {"namespaces": ["a"]}, {"namespaceSelector": {}}])}
        choices: list[tuple[Object, str, Json]] = [
            (spec, "resources", rng.choice([own, {"limits": own["limits"]}, {"requests": own["requests"]}])),
            (spec, "priorityClassName", rng.choice(["high", "low"])),
            (spec, "activeDeadlineSeconds", 60),
            (spec, "affinity", {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}),
            (spec, "containers", [{"name": "web", "image": "shop:1"}]),
            (spec, "initContainers", [*spec.get("initContainers", []), {**one, "name": "late"}]),
            (one, "resources", {"limits": {"example.com/gpu": rng.choice([1, 4]), "cpu": rng.choice([0, 1])}}),
        ]
    else:
        profile = rng.choice(["unconfined", "docker/default", "localhost/shop"])
        choices = [
            (spec, "hostUsers", False),
            (spec, "securityContext", {}),
            (spec, "volumes", [{"name": "data", "ephemeral": {"volumeClaimTemplate": {"spec": claim(rng)["spec"]}}}]),
            (one, "securityContext", None),
            (one, "lifecycle", {"preStop": {"httpGet": {"port": 80, "host": rng.choice(["", "db"])}}}),
            (made["metadata"], "annotations", {"seccomp.security.alpha.kubernetes.io/pod": profile}),
            (made["metadata"], "annotations", {"container.seccomp.security.alpha.kubernetes.io/web": profile}),
        ]
        if rng.random() < 0.2:
            spec.update(os={"name": "windows"}, securityContext={"runAsNonRoot": rng.random() < 0.8})
            spec.update(containers=[{"name": "web", "image": "shop:1"}], initContainers=[])
    for owner, key, value in rng.sample(choices, rng.choice([1, 2])):
        put(owner, key, value)


def rare_quota(rng: random.Random) -> Object:
    """A quota of counts, devices or a storage class, or with a scope that few have."""
    of_class = "fast.storageclass.storage.k8s.io/"
    entries = [{"pods": 0}, {"count/pods": 0}, {"pods": 1}, {"limits.cpu": 1}, {"requests.example.com/gpu": 2}]
    entries += [
        {"persistentvolumeclaims": 0},
        {of_class + "persistentvolumeclaims": 0},
        {of_class + "requests.storage": 2**31},
    ]
    spec: Object = {"hard": rng.choice(entries)}
    if (roll := rng.random()) < 0.3:
        spec["scopes"] = [rng.choice(["BestEffort", "NotBestEffort", "Terminating", "CrossNamespacePodAffinity"])]
    elif roll < 0.6:
        operator = rng.choice(["In", "NotIn", "Exists", "DoesNotExist"])
        scope = {"scopeName": rng.choice(["PriorityClass", "VolumeAttributesClass"]), "operator": operator}
        spec["scopeSelector"] = {"matchExpressions": [{**scope, "values": ["high"] * operator.endswith("In")}]}
    return {**quota(rng), "spec": spec}


def namespace(rng: random.Random, is_guarded: bool, newest: int) -> Object:
    labels = {}
    if is_guarded:
        labels[LABEL + rng.choice(["enforce"] * 8 + ["warn", "audit"])] = rng.choice(
            ["restricted"] * 5 + ["baseline"] * 4 + ["privileged"]
        )
        if rng.random() < 0.4:
            labels[LABEL + "enforce-version"] = rng.choice(
                ["latest", *(f"v1.{minor}" for minor in (18, 21, 24, 26, 28, newest - 2, newest))]
            )
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"labels": labels} if labels else {}}


def workload(rng: random.Random, made: Object) -> Object:
    kind = rng.choice(["Pod", "Pod", "Deployment", "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"])
    if made["kind"] != "Pod" or kind == "Pod":
        return made
    template = {
        "metadata": {key: value for key, value in made["metadata"].items() if key != "name"},
        "spec": made["spec"],
    }
    if kind.endswith("Job"):
        spec: Object = {"template": {**template, "spec": {**made["spec"], "restartPolicy": "Never"}}}
        spec = spec if kind == "Job" else {"schedule": "@daily", "jobTemplate": {"spec": spec}}
    else:
        spec = {"selector": {"matchLabels": {"app": "web"}}, "template": template}
    return {
        "apiVersion": "batch/v1" if kind.endswith("Job") else "apps/v1",
        "kind": kind,
        "metadata": {"name": "web"},
        "spec": spec,
    }


def placed(obj: Object, name: str) -> Object:
    return {**obj, "metadata": {**obj["metadata"], "name" if obj["kind"] == "Namespace" else "namespace": name}}


def post(server: ApiServer, obj: Object, name: str, query: str = "") -> tuple[int, Object, str]:
    scope = "" if obj["kind"] == "Namespace" else f"/namespaces/{name}"
    path = f"{server.root(obj['apiVersion'])}{scope}/{server.resource(obj['apiVersion'], obj['kind'])['name']}"
    status, body, _ = server.request("POST", path + query, json.dumps(placed(obj, name)))
    return status, json.loads(body), path


def install(server: ApiServer, name: str, objects: list[Object]) -> Iterator[Object]:
    """Those of the objects that the server took. A quota gets the status that its controller would give it."""
    for obj in objects:
        status, stored, path = post(server, obj, name)
        if status == 201 and obj["kind"] == "ResourceQuota":
            stored["status"] = {"hard": stored["spec"]["hard"], "used": dict.fromkeys(stored["spec"]["hard"], "0")}
            server.request("PUT", f"{path}/quota/status", json.dumps(stored))
        if status == 201:
            yield obj


def generate(server: ApiServer, rng: random.Random, count: int, newest: int, rare: bool) -> Iterator[Object]:
    contexts = {"plain": list(install(server, "plain", [namespace(rng, False, newest)]))}
    for number in range(max(count // 8, 4)):
        extra = [[], [], [limit_range(rng)], rng.choice([[quota(rng)], [limit_range(rng), quota(rng)]])][number % 4]
        if rare and number % 4 == 1:
            extra = [rare_quota(rng)]
        contexts[f"n{number}"] = list(install(server, f"n{number}", [namespace(rng, not extra, newest), *extra]))
    time.sleep(3)  # admission reads them through a watch
    while count:
        name = rng.choice(sorted(contexts))
        has_limits = len(contexts[name]) > 1
        made = (
            claim(rng)
            if has_limits and rng.random() < 0.12
            else pod(rng, 0 if has_limits else rng.choice([1, 1, 2, 3]), has_limits)
        )
        if rare and made["kind"] == "Pod":
            rare_pod(rng, made, has_limits)
        elif rare:
            put(made["spec"], "storageClassName", rng.choice([None, "fast", "slow"]))
            put(made["spec"], "volumeAttributesClassName", rng.choice([None, "high", "low"]))
        written = workload(rng, made)
        if any(post(server, obj, "plain", "?dryRun=All")[0] != 201 for obj in (made, written)):
            continue
        status, reply, _ = post(server, made, name, "?dryRun=All")
        if status in (201, 403, 422):
            count -= 1
            errors = (
                [] if status == 201 else [{"path": "", "reason": reply["reason"], "message": reply["message"][:400]}]
            )
            objects = json.loads(json.dumps([placed(obj, f"shop-{count}") for obj in (*contexts[name], written)]))
            yield {"valid": not errors, "errors": errors, "text": yaml.safe_dump_all(objects, sort_keys=False)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--version", default=DEFAULT_VERSION)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--cases", type=int, default=1500)
    parser.add_argument("--rare", action="store_true", help="add Windows, pod-level resources, more scopes and so on")
    parser.add_argument("--out", required=True)
    args = parser.parse_args()
    with ApiServer(args.version, admission=ENFORCED) as server:
        cases = list(generate(server, random.Random(args.seed), args.cases, int(args.version.split(".")[1]), args.rare))
    write(cases, args.out, f"a{args.seed}")


if __name__ == "__main__":
    main()
