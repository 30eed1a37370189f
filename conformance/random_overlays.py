"""Random kustomize trees, as sketches. Names come from short lists, so that objects collide and refer to each other."""

import copy
import json
import random
from collections.abc import Callable

from sketch import ANCHOR, CRLF, FLOW, JSON, edited, places
from suite import Json, Object

NAMES = ["web", "db", "app"]
NAMESPACES = ["shop", "other", "default"]
KEYS = ["app", "tier", "shop.example/team"]
WORDS = ["a", "b", "web", '"a"', "'b'", '"1"', '"true"', "a:b/c", "x-$(V)", "$(V)"]
ODD = [
    *"1 0 -1 1.0 1.50 1e3 0x1F 0644 0o17 1_000 1:30 1000000 12345678901234567890 true True yes no on y null ~".split(),
    *"""2024-01-01 2024-01-01T10:00:00Z "2024-01-01" "" "null" "yes" '80' "1e3" <a&b> é $$(V) $(W) {} []""".split(),
    *["", "a b", '" a"', '"a: b"', '"a\\nb"', "!!str 1", "|\na\nb", "|-\n1", ">\na\nb", ">-\na", "|+\na\n"],
]
IMAGES = ["web", "web:1", "db:1.2", "host:5000/web:1", "web@sha256:ab", "web:1@sha256:ab", "shop/web", '"db"']
MERGE_KEYS = ["name", "mountPath", "containerPort", "port", "protocol", "topologyKey", "whenUnsatisfiable"]
RBAC = "rbac.authorization.k8s.io"
WITH_NOTES = [("metadata",), ("metadata", "annotations")]
"""These are never copied or tested whole: they hold kustomize's private annotations, which we do not imitate."""


class Maker(random.Random):
    """Makes one repository. It tracks objects only as they were first written, so a later step may miss."""

    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self.files: Object = {}
        self.oddness = self.choice([0, 0.02, 0.1, 0.25])

    def one(self, *options: Json) -> Json:
        return self.choice(options)

    def some(self, chance: float, **fields: Json) -> Object:
        return {key: value for key, value in fields.items() if self.random() < chance}

    def many(self, make: Callable[[], Json], most: int = 2) -> list[Json]:
        return [make() for _ in range(self.randint(1, most))]

    def odd(self, share: float = 1) -> bool:
        return self.random() < self.oddness * share

    def name(self) -> str:
        return self.choice(NAMES)

    def namespace(self) -> str:
        return '"1"' if self.odd() else self.choice(NAMESPACES)

    def scalar(self) -> str:
        return self.choice(ODD if self.odd(2) else WORDS)

    def entries(self, may_be_odd: bool = True) -> Object:
        keys = self.sample(KEYS, self.randint(1, 2))
        return {key: self.scalar() if may_be_odd or self.odd() else self.choice(WORDS) for key in keys}

    def file(self, folder: str, *documents: Json) -> str:
        name = f"f{len(self.files)}"
        self.files[folder + name] = (*documents, *[CRLF] * self.odd())
        return name

    def styled(self, *documents: Json) -> tuple[Json, ...]:
        return (*documents, *self.one([], [], [], [], [], [FLOW], [JSON]))

    def named(self, make: Callable[[], Object]) -> list[Object]:
        names = self.many(self.name) if self.odd() else self.sample(NAMES, self.randint(1, 2))
        return [{"name": name, **make()} for name in names]

    def ports(self, key: str) -> list[Object]:
        numbers = self.many(lambda: self.one("80", "53")) if self.odd(2) else self.sample(["80", "53", "443"], 2)
        return [{key: port, **self.some(0.4, protocol=self.one("TCP", "UDP"), name=self.name())} for port in numbers]

    def container(self) -> Object:
        def variable() -> Object:
            source = {self.one("configMapKeyRef", "secretKeyRef"): {"name": self.name(), "key": "a"}}
            return {"value": self.scalar()} if self.random() < 0.7 else {"valueFrom": source}

        return {"image": self.choice(IMAGES)} | self.some(
            0.25,
            env=self.named(variable),
            args=self.many(self.scalar),
            ports=self.ports("containerPort"),
            envFrom=[{self.one("configMapRef", "secretRef"): {"name": self.name()}}],
            volumeMounts=self.named(lambda: {"mountPath": self.one("/a", "/b", "/c")}),
        )

    def pod(self) -> Object:
        sources = [("configMap", "name"), ("secret", "secretName"), ("persistentVolumeClaim", "claimName")]
        spread = {"topologyKey": self.name(), **self.some(0.7, whenUnsatisfiable="a", labelSelector=self.selector())}
        return {"containers": self.named(self.container)} | self.some(
            0.15,
            initContainers=self.named(self.container),
            volumes=self.named(lambda: {kind: {key: self.name()} for kind, key in self.sample(sources, 1)}),
            serviceAccountName=self.name(),
            imagePullSecrets=self.named(dict),
            nodeSelector=self.entries(),
            topologySpreadConstraints=[spread],
        )

    def selector(self) -> Object:
        return {"matchLabels": self.entries()}

    def controller(self) -> Object:
        template = {**self.some(0.6, metadata={"labels": self.entries()}), "spec": self.pod()}
        return {**self.some(0.5, replicas=self.one("1", "2", '"3"'), selector=self.selector()), "template": template}

    def reference(self, **more: Json) -> Object:
        return {"name": self.one(*NAMES, "default"), **more, **self.some(0.5, namespace=self.namespace())}

    def binding(self) -> Object:
        role = {"apiGroup": RBAC, "kind": self.one("Role", "ClusterRole"), "name": self.name()}
        return {"roleRef": role, "subjects": self.many(lambda: self.reference(kind=self.one("ServiceAccount", "User")))}

    def bodies(self) -> dict[str, Callable[[], Object]]:
        return {
            "apps/v1/Deployment": lambda: {"spec": self.controller()},
            "apps/v1/StatefulSet": lambda: {
                "spec": self.controller() | self.some(0.5, serviceName=self.name(), volumeClaimTemplates=[{"spec": {}}])
            },
            "batch/v1/CronJob": lambda: {"spec": {"jobTemplate": {"spec": self.controller()}}},
            "v1/Pod": lambda: {"spec": self.pod()},
            "v1/Service": lambda: {"spec": {"ports": self.ports("port"), **self.some(0.6, selector=self.entries())}},
            "v1/ConfigMap": lambda: {"data": self.entries() | self.some(0.2, doc=self.one("'{\"a\": 1}'", "|\na: b"))},
            "shop.example/v1/Thing": lambda: {
                "spec": self.pod() | self.some(0.5, ref=self.reference(), a=self.scalar())
            },
            "v1/ServiceAccount": lambda: self.some(0.3, secrets=self.named(dict), imagePullSecrets=self.named(dict)),
            f"{RBAC}/v1/RoleBinding": self.binding,
            f"{RBAC}/v1/ClusterRoleBinding": self.binding,
            f"{RBAC}/v1/Role": lambda: {"rules": [{"resourceNames": self.many(self.name)}]},
            f"{RBAC}/v1/ClusterRole": lambda: {"rules": [{"resourceNames": self.many(self.name)}]},
            "v1/Secret": lambda: self.some(0.6, stringData=self.entries(), data={"a": "YQ=="}, type="Opaque"),
            "v1/Namespace": dict,
            "v1/PersistentVolumeClaim": lambda: {"spec": {"volumeName": self.name()}},
            "autoscaling/v2/HorizontalPodAutoscaler": lambda: {
                "spec": {"scaleTargetRef": {"kind": self.one("Deployment", "StatefulSet"), "name": self.name()}}
            },
            "networking.k8s.io/v1/Ingress": lambda: {
                "spec": {"tls": [{"secretName": self.name()}], "defaultBackend": {"service": {"name": self.name()}}}
            },
            "networking.k8s.io/v1/NetworkPolicy": lambda: {"spec": {"podSelector": self.one({}, self.selector())}},
            "apiregistration.k8s.io/v1/APIService": lambda: {"spec": self.some(0.8, service=self.reference())},
            "admissionregistration.k8s.io/v1/ValidatingWebhookConfiguration": lambda: {
                "webhooks": self.named(lambda: {"clientConfig": {"service": self.reference()}})
            },
        }

    def resource(self, sort: str = "") -> Object:
        bodies = self.bodies()
        sort = sort or self.choice(list(bodies)[: self.one(2, 7, 10, None)])
        metadata = {"name": self.name()} | self.some(0.25, namespace=self.namespace(), labels=self.entries())
        metadata |= self.some(0.15, annotations=self.entries(), finalizers=self.many(self.name))
        if self.random() < 0.03:
            metadata["annotations"] = {"config.kubernetes.io/local-config": self.one('"true"', '"false"', "true")}
        version, _, kind = sort.rpartition("/")
        return {"apiVersion": version, "kind": kind, "metadata": metadata, **bodies[sort]()}

    def spoilt(self, node: Json) -> Json:
        """Now and then, with one node missing, empty or of another type."""
        if not self.odd(0.7) or not (below := list(places(node))):
            return node
        return edited(node, self.choice(below)[0], self.one(None, None, "", "null", "null", {}, [], self.choice(ODD)))

    def anchored(self, resource: Object) -> Object:
        """Now and then, with a node that a later field repeats."""
        below = [(path, node) for path, node in places(resource) if node and isinstance(node, dict) and len(path) > 1]
        if not self.odd() or not below:
            return resource
        path, node = self.choice(below)
        alias = self.one("*x", ["*x"], {"<<": "*x", "app": "b"}, {"app": "b", "<<": ["*x"]})
        return {**edited(resource, path, {ANCHOR: "x", **node}), "status": {"copy": alias}}

    def changes(self, old: Json, fresh: Json) -> Json:
        """A strategic patch for `old`, with new parts from `fresh`."""
        directive = {"$patch": self.one("delete", "replace", "merge")}
        if self.random() < 0.04:
            return self.one("null", "null", "", directive if isinstance(old, dict) else "~")
        if isinstance(old, dict):
            fresh = fresh if isinstance(fresh, dict) else {}
            patch = {key: value for key, value in fresh.items() if key not in old and self.random() < 0.6}
            for key, value in old.items():
                if key in MERGE_KEYS and not self.odd(0.5):
                    patch[key] = value
                elif self.random() < (0.4 if isinstance(value, str) else 0.8):
                    patch[key] = self.changes(value, fresh.get(key))
            foreign = self.one({"$retainKeys": ["name"]}, {"$setElementOrder/env": [{"name": "db"}]})
            return patch | (directive if self.random() < 0.08 else foreign if self.odd(0.1) else {})
        if isinstance(old, list):
            fresh = fresh if isinstance(fresh, list) and fresh else [None]
            items = [self.changes(item, self.choice(fresh)) for item in old if self.random() < 0.7]
            known = [item.get("name") for item in items if isinstance(item, dict) and not self.odd()]
            items += [item for item in fresh[:1] if item and (isinstance(item, str) or item.get("name") not in known)]
            items += [directive] * (self.random() < 0.08)
            return self.sample(items, len(items))
        return fresh if isinstance(fresh, str) and self.random() < 0.5 else self.scalar()

    def strategic(self, old: Object) -> Json:
        fresh = self.resource(f"{old['apiVersion']}/{old['kind']}")
        patch, metadata = (self.changes(*pair) for pair in [(old, fresh), (old["metadata"], fresh["metadata"])])
        patch, metadata = (part if isinstance(part, dict) else {} for part in (patch, metadata))
        metadata = {key: value for key, value in metadata.items() if key not in ("namespace", "$patch")}
        metadata |= {key: value for key, value in old["metadata"].items() if key in ("name", "namespace")}
        return self.spoilt(patch | {"apiVersion": old["apiVersion"], "kind": old["kind"], "metadata": metadata})

    def operation(self, old: Object) -> Json:
        def pointer(path: tuple[Json, ...]) -> str:
            return "".join("/" + str(key).replace("/", "~1") for key in path)

        below = list(places(old))[2:]
        path, node = self.choice(below)
        source = self.choice([path for path, _ in below if path not in WITH_NOTES])
        op = self.one("add", "add", "add", "replace", "replace", "remove", "copy", "move", "test")
        op = "replace" if op == "test" and path in WITH_NOTES else op
        value = self.scalar() if isinstance(node, str) and op != "test" else node
        if op == "move" and not self.odd():
            path, node = ("metadata", "moved"), ""
        if op in ("add", "copy", "move") and node and not isinstance(node, str):
            is_list = isinstance(node, list)
            path += (self.one("-", "-", 0, 1, -1) if is_list else self.one(*KEYS, "labels", "annotations"),)
            value = node[0] if is_list else self.entries() if path[-1] not in KEYS else self.scalar()
        elif self.odd():
            path = self.one((*path[:-1], "absent"), ("metadata", "annotations", "a"), ("metadata", "namespace"))
        argument = {"from": pointer(source)} if op in ("copy", "move") else {} if op == "remove" else {"value": value}
        return {"op": op, "path": pointer(path), **argument}

    def target(self, old: Object) -> Object:
        group, _, version = old["apiVersion"].rpartition("/")
        name, namespace = old["metadata"]["name"], old["metadata"].get("namespace", "default")
        labels = self.one("app", '"!tier"', "app=a", "app!=b", '"tier in (a,web)"')
        return (
            {"kind": old["kind"]}
            | self.some(0.7, name=self.one(name, name, name, f"{name}.*", '".*b"', "web|db"))
            | self.some(0.1, group=group or '""', version=version, namespace=namespace)
            | self.some(0.05, labelSelector=labels, annotationSelector=labels)
        )

    def patch(self, folder: str, old: Object, is_json: bool) -> Object:
        documents = self.styled(self.many(lambda: self.operation(old)) if is_json else self.strategic(old))
        if is_json and not self.odd():
            documents = tuple(JSON if one == FLOW else one for one in documents)
        entry: Object = {"patch": documents} if self.random() < 0.5 else {"path": self.file(folder, *documents)}
        if is_json or self.random() < 0.4:
            entry["target"] = self.target(old)
            if not is_json and self.random() < 0.3:
                entry = {"target": entry["target"], "patch": (self.strategic(old | {"metadata": {"name": "new"}}),)}
        return entry | self.some(0.15, options=self.some(0.7, allowNameChange="true", allowKindChange="true"))

    def options(self) -> Object:
        flags = self.some(0.3, disableNameSuffixHash=self.one("true", "false"), immutable=self.one("true", "false"))
        return flags | self.some(0.3, labels=self.entries(False), annotations=self.entries(False))

    def generator(self, folder: str, kind: str, known: list[Object]) -> Object:
        def pair(key: str) -> str:
            return f"{key}={self.choice(ODD if self.odd(2) else WORDS)}"

        metadata = {"name": self.name()} | self.some(0.2, namespace=self.namespace())
        olds = [old["metadata"] for old in known if old["kind"] == kind and old["metadata"]["name"] == metadata["name"]]
        entry = {key: value for key, value in [*olds, metadata][0].items() if key in ("name", "namespace")}
        known += [] if olds else [{"apiVersion": "v1", "kind": kind, "metadata": metadata, "data": {"app": "a"}}]
        if olds or self.odd(0.3):
            entry["behavior"] = self.one("merge", "merge", "replace", "create" if self.odd() else "merge")
        entry["literals"] = [json.dumps(pair(key)) for key in ["app", *[self.one("1", "y", "app")] * self.odd()]]
        if self.random() < 0.3:
            lines = "\n".join([pair("A"), self.one("# a", "", "B", " C=1 ", "D = 1", "export E=1", "F=a=b # c")])
            name = self.file(folder, lines)
            entry |= self.one({"envs": [name]}, {"env": name}, {"files": [name]}, {"files": [f"key={name}"]})
        return entry | self.some(0.3, options=self.options(), **({"type": "a/b"} if kind == "Secret" else {}))

    def field_path(self, old: Object, is_target: bool) -> str:
        below = [place for place in places(old) if place[0] not in WITH_NOTES][2:]
        path = self.choice([place for place in below if isinstance(place[1], str) or self.odd(2)])[0]
        parts, node = [], old
        for key in path:
            node = node[key]
            if isinstance(key, int):
                match = f"[={node}]" if isinstance(node, str) else f"[name={node['name']}]" if "name" in node else "0"
                parts.append(self.one(str(key), match, match, "*" if is_target else str(key)))
            else:
                parts.append(f"[{key}]" if "." in key else key + ".a" * (key == "doc"))
        return json.dumps(".".join(parts))

    def replacement(self, known: list[Object]) -> Object:
        def delimiter() -> Object:
            index = self.one("1", "-1", "9") if self.odd(3) else "0"
            return {"delimiter": self.one('":"', "/"), "index": index} if self.random() < 0.2 else {}

        def target() -> Object:
            old, options = self.choice(known), delimiter() | self.some(0.4, create="true")
            made = self.one("metadata.labels.a", "metadata.annotations.a", "spec.a.[name=b].c", "spec.list.0", "data.a")
            path = made if "create" in options and self.random() < 0.6 else self.field_path(old, True)
            rejects = self.some(0.15, reject=[self.one({"name": self.name()}, self.target(self.choice(known)))])
            return {"select": self.target(old), "fieldPaths": [path], "options": options, **rejects}

        old = self.choice(known)
        source = {"kind": old["kind"], "name": old["metadata"]["name"]}
        source |= self.some(0.8, fieldPath=self.field_path(old, False), options=delimiter())
        value = {"source": source} if self.random() < 0.9 else {"sourceValue": self.choice(WORDS)}
        return {**value, "targets": self.many(target)}

    def var(self, old: Object) -> Object:
        source = {"apiVersion": old["apiVersion"], "kind": old["kind"], "name": old["metadata"]["name"]}
        field = self.some(0.6, fieldref={"fieldPath": self.field_path(old, False)})
        return {"name": self.one("V", "V", "W"), "objref": source, **field}

    def image(self) -> Object:
        name = self.one("web", "web", "db", "host:5000/web", "shop/web", "web:1", '".*"')
        tag = self.one('"2"', "v2", "latest")
        return {"name": name} | self.some(
            0.35, newName=self.choice(IMAGES), newTag=tag, digest="sha256:cd", tagSuffix="-s"
        )

    def specs(self, *paths: str) -> list[Object]:
        return [{"path": self.choice(paths)} | self.some(0.6, kind=self.one("Thing", "Pod"), create="true")]

    def configuration(self) -> Object:
        referrers = [{"kind": "Thing", "path": self.one("spec/ref", "spec/ref/name", "spec/serviceAccountName")}]
        return self.some(
            0.4,
            nameReference=[{"kind": self.one("Service", "ConfigMap", "Deployment"), "fieldSpecs": referrers}],
            commonLabels=self.specs("spec/nodeSelector", "spec/labels"),
            namespace=self.specs("spec/ref/namespace"),
            namePrefix=self.specs("spec/a", "spec/containers/name"),
            varReference=self.specs("spec/a", "data", "spec/nodeSelector"),
            images=self.specs("spec/a", "spec/ref/name"),
        )

    def label(self) -> Object:
        flags = self.some(0.4, includeSelectors=self.one("true", "false"), includeTemplates="true")
        return {"pairs": self.entries(False), **flags, **self.some(0.1, fields=self.specs("spec/nodeSelector"))}

    def settings(self, folder: str, known: list[Object]) -> Object:
        """Some fields of a kustomization that has these objects so far."""

        def old() -> Object:
            return self.choice(known)

        def inline_or_file(*documents: Json) -> Json:
            return documents if self.random() < 0.3 else self.file(folder, *documents)

        def json_patch(old: Object) -> Object:
            return self.patch(folder, old, True) | {"target": self.target(old) | {"name": old["metadata"]["name"]}}

        scaled = [one["metadata"]["name"] for one in known if one["kind"] in ("Deployment", "StatefulSet")]
        fields: list[tuple[float, str, Callable[[], Json]]] = [
            (0.25, "configMapGenerator", lambda: self.many(lambda: self.generator(folder, "ConfigMap", known))),
            (0.12, "secretGenerator", lambda: [self.generator(folder, "Secret", known)]),
            (0.08, "generatorOptions", self.options),
            (0.25, "namespace", self.namespace),
            (0.25, "namePrefix", lambda: self.one("p-", "q-")),
            (0.15, "nameSuffix", lambda: self.one("-s", '"1"')),
            (0.2, "labels", lambda: self.many(self.label)),
            (0.15, "commonLabels", lambda: self.entries(False)),
            (0.15, "commonAnnotations", lambda: self.entries(False)),
            (0.2, "imageTags" if self.odd() else "images", lambda: self.many(self.image)),
            (0.2 * bool(scaled), "replicas", lambda: [{"name": self.choice(scaled), "count": self.one("0", "5")}]),
            (0.5, "patches", lambda: self.many(lambda: self.patch(folder, old(), self.random() < 0.3))),
            (0.1, "patchesStrategicMerge", lambda: [inline_or_file(*self.many(lambda: self.strategic(old())))]),
            (0.07, "patchesJson6902", lambda: [json_patch(old())]),
            (0.2, "replacements", lambda: self.many(lambda: self.replacement(known))),
            (0.03, "replacements", lambda: [{"path": self.file(folder, self.replacement(known))}]),
            (0.1, "vars", lambda: [self.var(old())]),
            (0.08, "configurations", lambda: [self.file(folder, self.configuration())]),
            (0.03, "sortOptions", lambda: {"order": self.one("fifo", "legacy")}),
            (
                0.03,
                "buildMetadata",
                lambda: self.sample(["originAnnotations", "transformerAnnotations"], self.one(1, 2)),
            ),
        ]
        return {key: make() for chance, key, make in fields if self.random() < chance}

    def layer(self, folder: str, depth: int, user: list[Object] | None = None) -> list[Object]:
        """Writes a kustomization, or a component of `user`, and gives its objects."""
        known: list[Object] = user or []
        entries, parts, up = [], [], "../" * folder.count("/")
        if depth:
            known += self.layer(f"base{depth}/", depth - 1)
            entries = [f"{up}base{depth}"]
            if self.random() < 0.1:
                entries = [f"{up}{side}{depth}" for side in "ab"]
                for side in "ab":
                    renaming = {self.one("namePrefix", "nameSuffix", "namespace"): side}
                    self.files[f"{side}{depth}/kustomization.yaml"] = ({"resources": [f"../base{depth}"], **renaming},)
        if not known or self.random() < 0.4:
            taken = [(one["kind"], one["metadata"]["name"]) for one in known]
            by_id = {(one["kind"], one["metadata"]["name"]): one for one in self.many(self.resource, 4)}
            added = [one for key, one in by_id.items() if key not in taken or self.odd(2)]
            marks = self.styled()
            written = [self.spoilt(copy.deepcopy(one)) for one in added]
            written = written if JSON in marks else [self.anchored(one) for one in written]
            written = [{"apiVersion": "v1", "kind": "List", "items": written}] if self.odd(0.5) else written
            entries.append(self.file(folder, *written, *marks))
            known += added
        settings = self.settings(folder, known)
        if user is None and self.random() < 0.2:
            self.layer(f"part{depth}/", 0, known)
            parts = [f"{up}part{depth}"]
        lists = {"bases" if self.odd(0.5) else "resources": entries, "components": parts}
        kustomization = {**({"kind": "Component"} if user else {}), **{k: v for k, v in lists.items() if v}, **settings}
        self.files[f"{folder}kustomization.yaml"] = (self.spoilt(kustomization), *[CRLF] * self.odd(0.5))
        return known

    def repository(self) -> Object:
        self.layer("", self.one(0, 0, 1, 1, 2))
        return dict(reversed(self.files.items()))
