"""A suite is an xz file with one labelled case on each line, as JSON."""

import json
import lzma
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Json = Any
"""Any value of a document."""

Object = dict[str, Json]
"""A Kubernetes object, a schema, a verdict or a case."""


def read(path: Path) -> list[Object]:
    with lzma.open(path, "rt") as lines:
        return [json.loads(line) for line in lines]


def write(cases: Iterable[Object], path: str, prefix: str) -> None:
    """Numbers the cases, and says how many the server refused."""
    numbered = [{"id": f"{prefix}-{number:05}", **case} for number, case in enumerate(cases)]
    with lzma.open(path, "wt") as out:
        out.writelines(json.dumps(case) + "\n" for case in numbered)
    print(f"{path}: {sum(not case['valid'] for case in numbered)} refused of {len(numbered)}")
