"""A sketch is a repository whose YAML keeps its spelling, so that quotes and odd scalars can be varied and removed.

It maps each path to a tuple of documents. In a document, a string is YAML as it is written, with any quotes, and a
tuple is the documents of an inline patch.
"""

import json
from collections.abc import Iterator

from suite import Json

# These marks among a file's documents say how they are written.
CRLF, FLOW, JSON = MARKS = "%crlf", "%flow", "%json"
ANCHOR = "&"
"""The key under which a mapping holds its anchor."""


def flow(node: Json, is_json: bool) -> str:
    if isinstance(node, dict):
        pairs = (f"{flow(key, is_json)}: {flow(value, is_json)}" for key, value in node.items() if key != ANCHOR)
        return (f"&{node[ANCHOR]} " if ANCHOR in node else "") + "{" + ", ".join(pairs) + "}"
    if isinstance(node, list):
        return "[" + ", ".join(flow(item, is_json) for item in node) + "]"
    if isinstance(node, tuple) or "\n" in node:
        return json.dumps(text(node) if isinstance(node, tuple) else node.partition("\n")[2])
    is_bare = node.startswith('"') or node in ("true", "null", "{}", "[]") or node.lstrip("-").isdigit()
    return json.dumps(node.strip("'")) if is_json and not is_bare else node


def block(node: Json) -> str:
    if isinstance(node, tuple):
        return "|\n" + text(node).rstrip()
    if isinstance(node, str) or not node:
        return str(node)
    if isinstance(node, list):
        return "\n".join("- " + block(item).replace("\n", "\n  ") for item in node)
    lines = [f"&{node[ANCHOR]}"] if ANCHOR in node else []
    for key, value in node.items():
        is_below = isinstance(value, dict | list) and value and ANCHOR not in value
        if key != ANCHOR:
            lines.append((f"{key}:" + ("\n" if is_below else " ") + block(value)).rstrip(" ").replace("\n", "\n  "))
    return "\n".join(lines)


def text(documents: tuple[Json, ...]) -> str:
    is_flow = FLOW in documents or JSON in documents
    parts = (flow(one, JSON in documents) if is_flow else block(one) for one in documents if one not in MARKS)
    return ("\n---\n".join(parts) + "\n").replace("\n", "\r\n" if CRLF in documents else "\n")


def children(node: Json) -> list[tuple[Json, Json]]:
    return list(node.items() if isinstance(node, dict) else () if isinstance(node, str) else enumerate(node))


def places(node: Json, path: tuple[Json, ...] = ()) -> Iterator[tuple[tuple[Json, ...], Json]]:
    """Each node below this one after its path, parents first."""
    for key, child in children(node):
        if key != ANCHOR:
            yield (*path, key), child
            yield from places(child, (*path, key))


def edited(node: Json, path: tuple[Json, ...], new: Json) -> Json:
    """A copy with `new` at the path. `None` removes what is there."""
    if not path:
        return new
    pairs = ((key, edited(child, path[1:], new) if key == path[0] else child) for key, child in children(node))
    kept = {key: child for key, child in pairs if child is not None}
    return kept if isinstance(node, dict) else type(node)(kept.values())
