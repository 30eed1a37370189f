#!/usr/bin/env python3
"""Scores `validate --rules` on the test suites of the public policy libraries. Needs PyYAML.

policies.py VALIDATE gatekeeper CHECKOUT    open-policy-agent/gatekeeper-library
policies.py VALIDATE kyverno CHECKOUT       kyverno/policies
policies.py VALIDATE conftest CHECKOUT      open-policy-agent/conftest, with conftest on PATH
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

Json = Any
# The name of a case, and "agrees" or why it does not count or agree.
Result = tuple[str, str]


def documents(path: Path) -> list[Json]:
    return [document for document in yaml.safe_load_all(path.read_text()) if document]


def validate(rules: list[Path], inputs: list[Path]) -> list[Json] | str:
    """The entries of the report, or what ended the run."""
    flags = [f"--rules={path}" for path in rules]
    command = [sys.argv[1], "--no-config", "--ignore-missing-schemas", "-v", "-o", "json", *flags, *map(str, inputs)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stderr.strip() if done.returncode not in (0, 1) else list(json.loads(done.stdout)["resources"])


def messages(entries: list[Json], rule: str) -> list[str]:
    return [finding["message"] for entry in entries for finding in entry["findings"] if finding["rule"] == rule]


def gatekeeper(checkout: Path) -> Iterator[Result]:
    for suite in sorted(checkout.glob("library/**/suite.yaml")):
        for test in documents(suite)[0]["tests"]:
            rules = [suite.parent / test[key] for key in ("template", "constraint")]
            for case in test["cases"]:
                name, path = f"{suite.parent.name}/{test['name']}/{case['name']}", suite.parent / case["object"]
                if documents(path)[0]["kind"] == "AdmissionReview":
                    yield name, "left out: an AdmissionReview"
                    continue
                entries = validate(rules + [suite.parent / other for other in case.get("inventory", [])], [path])
                found = [entries] if isinstance(entries, str) else messages(entries, name_of(rules[1]))
                expected = any(assertion.get("violations", True) for assertion in case["assertions"])
                agrees = not isinstance(entries, str) and bool(found) == expected
                yield name, "agrees" if agrees else f"differs: {found}"


def name_of(policy: Path) -> str:
    return str(documents(policy)[0]["metadata"]["name"])


def only_rule(policy: Json, rule: str | None) -> Json:
    """Our findings name the policy, and a test names one of its rules."""
    wanted = (rule or "").removeprefix("autogen-cronjob-").removeprefix("autogen-")
    rules = [each for each in policy["spec"].get("rules", []) if each["name"] == wanted]
    return {**policy, "spec": {**policy["spec"], "rules": rules}} if rules else policy


def is_in_our_styles(policy: Json) -> bool:
    rules = policy["spec"].get("rules", [])
    has_our_rules = rules and all({"cel", "podSecurity"} & set(rule.get("validate", {})) for rule in rules)
    return bool(has_our_rules) or policy["kind"] == "ValidatingPolicy"


def kyverno(checkout: Path) -> Iterator[Result]:
    for path in sorted(checkout.glob("**/.kyverno-test/kyverno-test.yaml")):
        test = documents(path)[0]
        policies = [policy for name in test["policies"] for policy in documents(path.parent / name)]
        if not all(map(is_in_our_styles, policies)):
            continue
        runs: dict[str | None, list[Json] | str] = {}
        for result in test["results"]:
            rule = result.get("rule")
            if rule not in runs:
                with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
                    yaml.safe_dump_all([only_rule(policy, rule) for policy in policies], file)
                    runs[rule] = validate([Path(file.name)], [path.parent / name for name in test["resources"]])
            for resource in result.get("resources", []):
                name = f"{path.parent.parent.relative_to(checkout)} {result['kind']} {resource}"
                needs_context = {"context", "variables", "userinfo"} & set(test)
                yield name, "left out: a context" if needs_context else kyverno_case(runs[rule], result, resource)


def kyverno_case(entries: list[Json] | str, result: Json, resource: str) -> str:
    if isinstance(entries, str):
        return f"differs: {entries}"
    namespace, _, name = resource.rpartition("/")
    own = [entry for entry in entries if (entry.get("kind"), entry.get("name")) == (result["kind"], name)]
    own = [entry for entry in own if namespace in ("", entry.get("namespace") or "default")]
    found = messages(own, result["policy"].rpartition("/")[2])
    if not own:
        return "left out: the test has no such resource"
    return "agrees" if bool(found) == (result["result"] == "fail") else f"differs: {result['result']}, and {found}"


def conftest(checkout: Path) -> Iterator[Result]:
    for example in ("kubernetes", "kustomize", "data", "exceptions", "awssam"):
        folder = checkout / "examples" / example
        data = list(folder.glob("exclusions"))
        for path in sorted(set(folder.glob("*.yaml")) - {folder / "kustomization.yaml"}):
            command = ["conftest", "test", "-o", "json", f"--policy={folder}/policy", *(f"--data={it}" for it in data)]
            reports = json.loads(subprocess.run([*command, path], capture_output=True, check=False).stdout)
            theirs = [it["msg"] for report in reports for key in ("failures", "warnings") for it in report.get(key, [])]
            with tempfile.NamedTemporaryFile("w", suffix=".yaml") as alone:
                alone.write(path.read_text())
                alone.flush()
                entries = validate([folder / "policy", *data], [Path(alone.name)])
            ours = [entries] if isinstance(entries, str) else messages(entries, "main")
            yield f"{example}/{path.name}", "agrees" if sorted(ours) == sorted(theirs) else f"differs: {ours} {theirs}"


def main() -> None:
    suite = {"gatekeeper": gatekeeper, "kyverno": kyverno, "conftest": conftest}[sys.argv[2]]
    tally: Counter[str] = Counter()
    for name, outcome in suite(Path(sys.argv[3])):
        differs = outcome.startswith("differs")
        tally["differs" if differs else outcome] += 1
        if differs:
            print(name, outcome)
    print(dict(tally))


if __name__ == "__main__":
    main()
