#!/usr/bin/env python3
"""Compare `validate` with the recorded verdicts of a real API server. Needs only the standard library.

    score.py target/release/validate                                   every suite in cases/
    score.py target/release/validate /tmp/fresh.jsonl.xz --show 20     one suite, with its first faults
    score.py target/release/validate --keep /tmp/cases                 leave the cases there as files

Exits 1 if a suite misses a threshold given with --caught, --located or --false-alarms.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from suite import Object, read

RECORDED = sorted(Path(__file__).resolve().parent.glob("cases/*.jsonl.xz"))

Errors = dict[str, list[Object]]
"""The error findings of each case that was checked, by its id."""


def lay_out(cases: list[Object], folder: Path) -> None:
    """Each case has a folder of its own, since it was judged without the others' namespaces, limits and quotas."""
    for case in cases:
        name = Path(case["id"], case["id"] + (".yaml" if "text" in case else ".json"))
        texts = {"new": case.get("text") or json.dumps(case["object"], indent=1)}
        if "old" in case:
            texts["old"] = json.dumps(case["old"], indent=1)
        for side, text in texts.items():
            (folder / side / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / side / name).write_bytes(text.encode())


def check(command: list[str], cases: list[Object], folder: Path) -> Errors:
    lay_out(cases, folder)
    if mode := cases[0].get("apply"):
        command = [*command, "--apply", mode, "--against", str(folder.resolve() / "old")]
    done = subprocess.run([*command, "."], cwd=folder / "new", capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(f"validate exited with {done.returncode}: {done.stderr}")
    errors: Errors = defaultdict(list)
    for resource in json.loads(done.stdout)["resources"]:
        if resource["status"] != "skipped":
            errors[Path(resource["file"]).stem] += [f for f in resource["findings"] if f["severity"] == "error"]
    return dict(errors)


def steps(path: str) -> list[str]:
    return [step for step in re.split(r"""[.\[\]"']+""", path) if step]


def named_fields(case: Object) -> list[str]:
    """The edited field, and those that the server named."""
    named = [case.get("edit", "")]
    for error in case["errors"]:
        named += [error["path"]] if error["path"] != "<nil>" else re.findall(r'"(spec[^" ]*)"', error["message"])[:1]
        named += re.findall(r'unknown field "([^"]*)"', error["message"])
    return named


def is_located(case: Object, findings: list[Object]) -> bool:
    """Some finding is at a named field, inside it, or at its parent."""
    targets = [steps(path) for path in named_fields(case) if steps(path)]
    paths = [steps(finding["path"]) for finding in findings]
    return not targets or any(path[: len(to)] == to or path == to[:-1] for path in paths for to in targets)


def faults_of(cases: list[Object], errors: Errors) -> dict[str, list[Object]]:
    faults: dict[str, list[Object]] = {"false alarm": [], "missed": [], "misplaced": []}
    for case in cases:
        findings = errors.get(case["id"])
        if case["valid"]:
            faults["false alarm"] += [case] * (findings != [])
        elif not findings:
            faults["missed"].append(case)
        elif not is_located(case, findings):
            faults["misplaced"].append(case)
    return faults


def score(suite: Path, folder: Path, args: argparse.Namespace) -> bool:
    """Prints the suite's figures, and says whether they reach the thresholds."""
    name, cases = suite.name.split(".")[0], read(suite)
    command = [str(args.binary.resolve()), "-o", "json", "--kubernetes-version", args.kubernetes_version]
    errors = check(command + [f"--crd={crd.resolve()}" for crd in args.crd], cases, folder / name)
    faults = faults_of(cases, errors)
    for sort, faulty in faults.items():
        for case in faulty[: args.show]:
            ours = [(f["path"], f["message"]) for f in errors[case["id"]]][:2] if case["id"] in errors else "unchecked"
            print(f"{sort}: {case['id']} edit={case.get('edit')}\n  server: {case['errors'][:2]}\n  ours:   {ours}")
    valid = sum(case["valid"] for case in cases)
    refused = len(cases) - valid
    caught, alarms = refused - len(faults["missed"]), len(faults["false alarm"])
    located = caught - len(faults["misplaced"])
    print(f"{name}: caught {caught}/{refused}, located {located}/{caught}, false alarms {alarms}/{valid}")
    return bool(
        100 * caught >= args.caught * refused
        and 100 * located >= args.located * caught
        and 100 * alarms <= args.false_alarms * valid
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("suites", nargs="*", type=Path, default=RECORDED)
    parser.add_argument("--crd", action="append", type=Path, default=[], help="CRDs that the cases need")
    parser.add_argument("--kubernetes-version", default="1.34", help="of the server that labelled the cases")
    parser.add_argument("--show", type=int, default=0, help="list this many faults of each sort")
    parser.add_argument("--keep", type=Path, help="leave the cases in this folder")
    parser.add_argument("--caught", type=float, default=0, help="least percentage of refused cases to catch")
    parser.add_argument("--located", type=float, default=0, help="least percentage of caught cases to place right")
    parser.add_argument("--false-alarms", type=float, default=100, help="greatest percentage of valid cases to fail")
    args = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        held = [score(suite, args.keep or Path(scratch), args) for suite in args.suites]
    sys.exit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
