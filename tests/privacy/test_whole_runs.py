"""Every audit case, fitted through the public estimators."""

import ast
import pickle
import sys
import warnings
from dataclasses import MISSING, asdict, fields
from functools import cache
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

import dpviz
from dpviz.errors import InputError
from dpviz.privacy.budget import Concentrated, Pure, rho_allowed
from dpviz.privacy.curator import Curator
from dpviz.privacy.noise import SimulatedNoise
from dpviz.privacy.partitions import Partition
from dpviz.privacy.queries import Histogram, KernelSum
from dpviz.privacy.rows import UNIT, Rows
from dpviz.study import audit_cases

CASES = audit_cases.CASES | {"sampled": audit_cases.Case("too large to audit: the search samples the rows", 4, 200_000)}
QUESTIONS = ("count", "histogram", "clipped_sum", "select")
MODES = Path(dpviz.__file__).parent / "modes"
each_case = pytest.mark.parametrize("name", CASES)


def rows_of(name):
    """The case's crowd with a large clump, so that every stage has something to do."""
    return CASES[name].others(clump=200 if CASES[name].tips else 0)


def fit(name, values, seed=0, **labels):
    """Everything that the caller can see: the pickled estimator or the refusal, and any warnings."""
    case = CASES[name]
    kind = {
        "modes": dpviz.PrivateMeanShift,
        "clusters": dpviz.PrivateModeClustering,
        "regression": dpviz.PrivateModalRegression,
    }[case.task]
    model = kind(**asdict(case.settings), bounds=(0, 1) if case.has_bounds else None, random_state=seed)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            outcome = model.fit(*((values[:, :1], values[:, 1]) if case.task == "regression" else (values,)), **labels)
        except InputError as refusal:
            outcome = refusal
    return outcome, [str(warning.message) for warning in caught]


@cache
def overheard(name):
    """One fit, with the curator's answers, the noise that was drawn, and the lines of modes/ that asked."""
    answers, draws, askers = [], [], set()

    def recording(method):
        def ask(curator, query):
            caller = sys._getframe(1)
            askers.add((Path(caller.f_code.co_filename), caller.f_lineno))
            before = len(draws)
            answer = method(curator, query)
            answers.append((query, pickle.dumps(answer), draws[before:]))
            return answer

        return ask

    def noting(kind, method):
        def draw(noise, *arguments):
            draws.append((kind, arguments[kind == "select"]))
            return method(noise, *arguments)

        return draw

    with pytest.MonkeyPatch.context() as patch:
        for question in QUESTIONS:
            patch.setattr(Curator, question, recording(getattr(Curator, question)))
        for kind in ("laplace", "gaussian", "select"):
            patch.setattr(SimulatedNoise, kind, noting(kind, getattr(SimulatedNoise, kind)))
        outcome, warned = fit(name, rows_of(name))
    return outcome, warned, answers, askers


def fit_on_recorded_answers(name, values, **labels):
    recorded = iter(overheard(name)[2])

    def replaying(question):
        def ask(curator, query):
            curator._pay(query, "exponential" if question == "select" else None)
            return pickle.loads(next(recorded)[1])

        return ask

    with pytest.MonkeyPatch.context() as patch:
        for question in QUESTIONS:
            patch.setattr(Curator, question, replaying(question))
        patch.setattr(Rows, "cells", lambda *_, **__: pytest.fail("The rows were read outside a query."))
        return fit(name, values, **labels)


@each_case
def test_given_the_same_noisy_answers_any_rows_leave_the_same_estimator_to_the_last_byte(name):
    real = rows_of(name)
    strangers = np.random.default_rng(0).normal(0.5, 0.4, (37, real.shape[1]))
    strangers[:4, -1] = np.nan, np.inf, -1e308, 1e9
    fits = [
        fit_on_recorded_answers(name, real),
        fit_on_recorded_answers(name, real[:0]),
        fit_on_recorded_answers(name, strangers, groups=np.arange(37) // 5),
        fit_on_recorded_answers(name, strangers, sample_weight=np.arange(37) - 1.5 * (np.arange(37) % 2)),
    ]
    assert len({pickle.dumps(seen) for seen in fits}) == 1
    assert fits[0][1] == overheard(name)[1] == []


@each_case
def test_a_fitted_estimator_holds_no_value_of_any_row(name):
    stored, values = pickle.dumps(overheard(name)[0]), rows_of(name)
    unrounded = [] if CASES[name].heaped_on else values.ravel()[:300]
    assert not any(value.tobytes() in stored or value.byteswap().tobytes() in stored for value in unrounded)
    assert b"dpviz.privacy.rows" not in stored
    assert b"dpviz.privacy.curator" not in stored


@each_case
def test_the_noise_that_was_really_drawn_costs_no_more_than_was_asked_and_reported(name):
    model, _, answers, _ = overheard(name)
    asked, epsilon, rho = CASES[name].settings, 0.0, 0.0
    for query, _, draws in answers:
        assert draws
        kind, scale = min(draws, key=lambda draw: draw[1])
        assert len(draws) == 1 or query.sliced
        if kind == "laplace" or (kind == "select" and isinstance(query.cost, Pure)):
            epsilon += UNIT / scale
        else:
            rho += (UNIT / scale) ** 2 / (8 if kind == "select" else 2)
    reported = (asked.epsilon, 0) if isinstance(model, InputError) else (model.epsilon_spent_, model.delta_spent_)
    assert epsilon <= reported[0] <= asked.epsilon
    assert reported[1] <= asked.delta
    assert rho <= (rho_allowed(reported[0] - epsilon, reported[1]) if reported[1] else 0)


def test_the_cases_reach_every_line_that_asks_the_curator_anything():
    reached = set().union(*(overheard(name)[3] for name in CASES))
    unreached = [
        f"{path.relative_to(MODES)}:{call.lineno}"
        for path in MODES.rglob("*.py")
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(call, ast.Call)
        and ast.unparse(call.func).endswith(tuple(f"curator.{question}" for question in QUESTIONS))
        and not any((path, line) in reached for line in range(call.lineno, call.end_lineno + 1))
    ]
    assert unreached == [], "Add a case to dpviz/study/audit_cases.py that reaches these."


def test_the_cases_ask_every_kind_of_partition_and_use_every_option_of_a_query():
    asked = [query for name in CASES for query, *_ in overheard(name)[2]]
    partitions = [query.partition for query in asked if isinstance(query, Histogram)]
    assert {type(partition) for partition in partitions} == set(get_args(Partition))
    records = [*asked, *(partition.sites for partition in partitions if hasattr(partition, "sites"))]
    options = [(record, field) for record in records for field in fields(record) if field.default is not MISSING]
    used = {field.name for record, field in options if not np.array_equal(getattr(record, field.name), field.default)}
    assert used == {field.name for _, field in options}


@pytest.mark.parametrize(
    ("name", "cost"),
    [
        ("paper", Concentrated),
        ("paper-pure", Pure),
        ("two-columns", Pure),
        ("three-columns", Concentrated),
        ("many-columns", Concentrated),
        ("many-columns-pure", Pure),
    ],
)
def test_a_case_named_for_a_kind_of_step_takes_it(name, cost):
    assert {type(query.cost) for query, *_ in overheard(name)[2] if isinstance(query, KernelSum)} == {cost}
