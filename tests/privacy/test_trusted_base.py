"""What keeps the trusted base small: who may touch rows, and who may draw noise."""

import ast
from pathlib import Path

import dpviz

PACKAGE = Path(dpviz.__file__).parent


def mentions(folders, words):
    """Each `file: word` where a file in `folders` imports or uses a name among `words`."""
    found = set()
    for path in (path for folder in folders for path in (PACKAGE / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            names = [getattr(node, "attr", None), getattr(node, "id", None)]
            if isinstance(node, ast.alias | ast.ImportFrom):
                names += (node.name if isinstance(node, ast.alias) else node.module or "").split(".")
            found |= {f"{path.relative_to(PACKAGE).as_posix()}: {name}" for name in names if name in words}
    return found


def test_the_algorithms_never_name_the_rows_or_the_curators_insides():
    insides = {"Rows", "Cells", "_rows", "_all", "_given", "_noise", "_noisy", "_pay"}
    assert mentions(["modes"], insides) == {"modes/tasks.py: Rows"}  # which only hands them to a curator


def test_the_algorithms_never_choose_a_source_of_noise():
    assert mentions(["modes"], {"SimulatedNoise", "SecureNoise", "noise_for"}) == set()


def test_only_one_file_calls_opendp():
    assert mentions(["."], {"opendp"}) == {"privacy/noise.py: opendp"}


def test_nothing_between_the_curator_and_a_release_adds_noise_of_its_own():
    assert mentions(["modes", "estimators", "release"], {"laplace", "gaussian", "gumbel"}) == set()
