"""What keeps the trusted base small: who may touch rows, and who may draw noise."""

import ast
import re
from pathlib import Path

import dpviz

PACKAGE = Path(dpviz.__file__).parent


def nodes(*folders):
    for path in (path for folder in folders for path in (PACKAGE / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            yield path.relative_to(PACKAGE).as_posix(), node


def mentions(folders, words):
    """Each `file: word` where a file in `folders` imports or uses a name among `words`."""
    found = set()
    for file, node in nodes(*folders):
        names = [getattr(node, "attr", None), getattr(node, "id", None)]
        if isinstance(node, ast.alias | ast.ImportFrom):
            names += (node.name if isinstance(node, ast.alias) else node.module or "").split(".")
        found |= {f"{file}: {name}" for name in names if name in words}
    return found


def test_the_algorithms_never_name_the_rows():
    assert mentions(["modes"], {"Rows", "Cells"}) == {"modes/tasks.py: Rows"}  # which only hands them to a curator


def test_the_algorithms_reach_into_no_other_objects_private_attributes():
    reaches = [
        f"{file}: {ast.unparse(node)}"
        for file, node in nodes("modes")
        if isinstance(node, ast.Attribute) and re.match("_[a-z]", node.attr) and ast.unparse(node.value) != "self"
    ]
    assert reaches == []


def test_the_algorithms_never_choose_a_source_of_noise():
    assert mentions(["modes"], {"SimulatedNoise", "SecureNoise", "noise_for"}) == set()


def test_only_one_file_calls_opendp():
    assert mentions(["."], {"opendp"}) == {"privacy/noise.py: opendp"}


def test_nothing_between_the_curator_and_a_release_adds_noise_of_its_own():
    assert mentions(["modes", "estimators", "release"], {"laplace", "gaussian", "gumbel"}) == set()
