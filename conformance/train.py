#!/usr/bin/env python3
"""Run `validate` on everyday input, so that an instrumented build learns where its time goes.

    train.py target/release/validate

All input is made from this project's own files, and none of it is the benchmark's.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from suite import Object, read

HERE = Path(__file__).resolve().parent
TESTDATA = HERE.parent / "testdata"
FLAGS = ["--no-config", "--ignore-missing-schemas", "--kubernetes-version=1.34"]
COPIES = 150
CLUSTERS = ["dev", "test", "prod"]
APPLICATIONS = [f"shop{number}" for number in range(100)]


def objects_of(name: str) -> list[Object]:
    return [found for found in yaml.safe_load_all((HERE / name).read_text(encoding="utf-8")) if found]


def write(path: Path, *objects: Object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"---\n# Source: {path.name}\n{yaml.safe_dump(it)}" for it in objects), encoding="utf-8")


def renamed(found: Object, name: str) -> Object:
    labels = {"app.kubernetes.io/name": name, "app.kubernetes.io/version": "1.10"}
    return found | {"metadata": found["metadata"] | {"name": name, "labels": labels}}


def write_manifests(folder: Path) -> None:
    """Mostly the commonest kinds, and each other kind and field a few times."""
    common = [it for it in objects_of("update-starters.yaml") if "metadata" in it]
    for number in range(COPIES):
        write(folder / f"common{number}.yaml", *(renamed(it, f"{it['metadata']['name']}{number}") for it in common))
    cases = read(HERE / "cases/builtin-rules.jsonl.xz")
    valid = [case["object"] for case in cases if case["valid"]]
    write(folder / "rare.yaml", *valid)
    write(folder / "faulty.yaml", *[case["object"] for case in cases if not case["valid"]][::20])
    (folder / "list.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": valid[::4]}, indent=4))


def flux_kustomization(name: str, path: str) -> Object:
    spec = {
        "path": path,
        "sourceRef": {"kind": "GitRepository", "name": "flux-system"},
        "postBuild": {"substitute": {"DOMAIN": "example.com"}},
    }
    metadata = {"name": name, "namespace": "flux-system"}
    return {"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "metadata": metadata, "spec": spec}


def write_repository(top: Path, custom: Object) -> None:
    deployment = next(it for it in objects_of("update-starters.yaml") if it["kind"] == "Deployment")
    for name in APPLICATIONS:
        write(top / f"apps/{name}/base/objects.yaml", renamed(deployment, name), renamed(custom, name))
        generator = {"name": name, "literals": ["HOST=shop.${DOMAIN}"]}
        write(
            top / f"apps/{name}/base/kustomization.yaml",
            {"resources": ["objects.yaml"], "configMapGenerator": [generator]},
        )
        for cluster in CLUSTERS:
            operations = "- {op: add, path: /spec/tags/cluster, value: " + cluster + "}"
            patches = [{"path": "patch.yaml"}, {"target": {"kind": custom["kind"]}, "patch": operations}]
            overlay = top / f"apps/{name}/{cluster}"
            write(overlay / "kustomization.yaml", {"namespace": name, "resources": ["../base"], "patches": patches})
            write(overlay / "patch.yaml", renamed(deployment, name) | {"spec": {"replicas": len(cluster)}})
    for cluster in CLUSTERS:
        declarations = [flux_kustomization(name, f"apps/{name}/{cluster}") for name in APPLICATIONS]
        write(top / f"clusters/{cluster}/apps.yaml", *declarations)
    settings = ["-c", "user.name=validate", "-c", "user.email=validate@example.com", "-c", "commit.gpgsign=false"]
    for task in (["init"], ["add", "."], ["commit", "--message=Start"]):
        subprocess.run(["git", *settings, *task], cwd=top, check=True, capture_output=True)


def main() -> None:
    program = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        definition, custom = objects_of("training-crd.yaml")
        write_manifests(folder / "manifests")
        write(folder / "crd.yaml", definition)
        write(folder / "custom.yaml", *(renamed(custom, f"relay{number}") for number in range(20 * COPIES)))
        write_repository(folder / "repository", custom)
        policies = TESTDATA / "policies"
        runs: list[list[str | Path]] = [
            ["manifests"],
            ["manifests", "--output=json"],
            ["manifests/common0.yaml"],
            ["custom.yaml", "--crd=crd.yaml"],
            ["repository", "--crd=crd.yaml"],
            ["repository", "--against=HEAD"],
            ["repository/apps/shop0/prod/patch.yaml"],
            [TESTDATA / "cloudformation"],
            [policies / "objects.yaml", "--rules", policies / "rules.yaml"],
        ]
        for arguments in runs:
            # Counters that two threads share lose counts.
            command = [program, *FLAGS, "--jobs=1", *arguments]
            done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
            if done.returncode not in (0, 1):
                sys.exit(f"{arguments[0]}: {done.stderr}")
            print(f"{arguments[0]}: {done.stdout.splitlines()[-1]}")


if __name__ == "__main__":
    main()
