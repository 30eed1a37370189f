#!/usr/bin/env python3
"""Render random repositories with `validate` and with kustomize, and print each difference as a small case.

overlays.py --seed 7 --minutes 5 --validate target/release/validate

The cases have the form of testdata/kustomize. Exits with 1 if there is any.
"""

import argparse
import difflib
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from random_overlays import Maker
from sketch import edited, places, text
from suite import Object

ENVIRONMENT = {"PATH": "", "GOGC": "off"}
"""With no PATH, `validate` cannot hand a folder to kustomize. Without Go's collector, kustomize is quicker."""


class Outcome(NamedTuple):
    verdict: str
    """`builds`, `fails` or `crashes`."""
    output: str


class Programs:
    def __init__(self, validate: str, kustomize: str, folder: Path) -> None:
        self.ours = [validate, "render", "--no-config", "--show-secrets", "-k", "."]
        self.theirs = [kustomize, "build", "--load-restrictor=LoadRestrictionsNone", "."]
        self.folder = folder

    def run(self, command: list[str]) -> Outcome:
        ran = subprocess.run(command, cwd=self.folder, env=ENVIRONMENT, capture_output=True, timeout=120)
        if ran.returncode == 0:
            return Outcome("builds", ran.stdout.decode())
        return Outcome("crashes" if b"panic" in ran.stderr or ran.returncode < 0 else "fails", ran.stderr.decode())

    def write(self, repository: Object) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        (self.folder / ".git").mkdir(parents=True)
        for path, documents in repository.items():
            (self.folder / path).parent.mkdir(exist_ok=True)
            (self.folder / path).write_bytes(text(documents).encode())

    def compare(self, repository: Object) -> tuple[Outcome, Outcome]:
        self.write(repository)
        return self.run(self.ours), self.run(self.theirs)

    def shrunk(self, repository: Object, ours: Outcome, theirs: Outcome) -> Object:
        """Drops each node in turn, parents first, if the programs still differ in the same way."""

        def still_differs(smaller: Object) -> bool:
            self.write(smaller)
            if (our := self.run(self.ours)).verdict != ours.verdict:
                return False
            return (their := self.run(self.theirs)).verdict == theirs.verdict and differ(our, their)

        for _ in range(2):
            place = 0
            while place < len(paths := [path for path, _ in places(repository)]):
                if still_differs(smaller := edited(repository, paths[place], None)):
                    repository = smaller
                else:
                    place += 1
        return repository


def differ(ours: Outcome, theirs: Outcome) -> bool:
    if "crashes" in (ours.verdict, theirs.verdict):
        return ours.verdict == "crashes"
    return ours.verdict != theirs.verdict or (ours.verdict == "builds" and ours.output != theirs.output)


def report(name: str, repository: Object, ours: Outcome, theirs: Outcome) -> None:
    """The case goes to standard output, and what else the programs said to standard error."""
    files = "".join(f"//- {path}\n{text(documents)}" for path, documents in repository.items())
    built = f"//- built\n{theirs.output}" if theirs.verdict == "builds" else ""
    print(f"=== {name}: kustomize {theirs.verdict}, validate {ours.verdict}\n{files}{built}", flush=True)
    if ours.verdict == theirs.verdict:
        wanted, given = (one.output.splitlines(keepends=True) for one in (theirs, ours))
        sys.stderr.writelines(difflib.unified_diff(wanted, given, "kustomize", "validate"))
    else:
        sys.stderr.writelines(one.output for one in (theirs, ours) if one.verdict != "builds")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--first", type=int, default=0, help="the number of the first case")
    parser.add_argument("--cases", type=int, help="stop after this many")
    parser.add_argument("--minutes", type=float, default=1, help="stop after this long, not counting shrinking")
    parser.add_argument("--shrink", type=int, default=10, help="how many differences to shrink and print")
    parser.add_argument("--validate", default="validate")
    parser.add_argument("--kustomize", default="kustomize")
    args = parser.parse_args()
    validate, kustomize = (shutil.which(name) or sys.exit(f"no {name}") for name in (args.validate, args.kustomize))
    verdicts: Counter[str] = Counter()
    seconds, different = 0.0, list[int]()
    with tempfile.TemporaryDirectory() as scratch:
        programs = Programs(os.path.abspath(validate), os.path.abspath(kustomize), Path(scratch, "repository"))
        for number in itertools.islice(itertools.count(args.first), args.cases):
            start = time.monotonic()
            repository = Maker(f"{args.seed}-{number}").repository()
            ours, theirs = programs.compare(repository)
            seconds += time.monotonic() - start
            verdicts[theirs.verdict] += 1
            if differ(ours, theirs):
                different.append(number)
                if len(different) <= args.shrink:
                    repository = programs.shrunk(repository, ours, theirs)
                    report(f"case {number} of seed {args.seed}", repository, *programs.compare(repository))
            if seconds >= 60 * args.minutes:
                break
    counts = ", ".join(f"{verdict} on {count}" for verdict, count in sorted(verdicts.items()))
    print(f"{verdicts.total()} cases in {seconds / 60:.1f} minutes; kustomize {counts}", file=sys.stderr)
    print(f"{len(different)} differ: {different}", file=sys.stderr)
    sys.exit(bool(different))


if __name__ == "__main__":
    main()
