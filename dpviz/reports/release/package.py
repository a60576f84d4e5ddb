"""The files of a release package. They follow from the stored record alone, so making them again is free."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec

from dpviz import limits
from dpviz.charts.assets import PLOTLY_CONFIG
from dpviz.charts.release_figure import release_figure
from dpviz.data.writing import csv_text
from dpviz.errors import InputError
from dpviz.privacy.budget import best_guess_chance
from dpviz.release.record import Kind, Outcome, Release
from dpviz.release.stand_in import stand_in_dataset
from dpviz.reports.release import statements
from dpviz.reports.release.card import card_html, render

FORMAT, VERSION = "dpviz-release", 1


class _Document(msgspec.Struct):
    format: str
    version: int
    release: msgspec.Raw


def file_names(kind: Kind) -> list[str]:
    return list(_writers(kind))


def package_files(release: Release) -> dict[str, bytes]:
    outcome = outcome_in(release)
    return {name: write(release, outcome).encode() for name, write in _writers(release.request.kind).items()}


def package_zip(release: Release) -> bytes:
    with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in package_files(release).items():
            archive.writestr(name, content)
    return packed.getvalue()


def read_package(path: Path) -> Release:
    """From a package's folder, or its results.json."""
    path = path / "results.json" if path.is_dir() else path
    try:
        with path.open("rb") as file:
            document = msgspec.json.decode(file.read(limits.MAX_PACKAGE_BYTES), type=_Document)
        if (document.format, document.version) != (FORMAT, VERSION):
            raise InputError(f"{path} is not a release package of version {VERSION}. A newer dpviz may read it.")
        release = msgspec.json.decode(document.release, type=Release)
        package_files(release)  # fields of the right types can still disagree with each other
        return release
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from None
    except (msgspec.DecodeError, RecursionError, ArithmeticError, LookupError, TypeError, ValueError):
        raise InputError(f"{path} is not the results.json of a release package, or is damaged.") from None


def outcome_in(release: Release) -> Outcome:
    if release.outcome is None:
        why = release.failure or "It was interrupted, or is still running."
        raise InputError(f"Release {release.id} has no result. {why} Its cost, {release.request.cost}, stays spent.")
    return release.outcome


def results_csv(release: Release, outcome: Outcome) -> str:
    request = release.request
    names, dates = request.names, [i for i, column in enumerate(request.columns) if column.is_date]
    if request.kind == "stand-in":
        return csv_text(names, stand_in_dataset(release).values.tolist(), dates)
    if request.kind == "regression":
        points = [
            (x, y, number + 1, branch.people, margin)
            for number, branch in enumerate(outcome.branches)
            for x, y, margin in zip(branch.x, branch.y, branch.margin, strict=True)
        ]
        return csv_text([*names, "branch", "noisy_people", f"{names[1]}_margin"], points, dates)
    rows = [(*mode.position, mode.people, *mode.margin) for mode in outcome.modes]
    return csv_text([*names, "noisy_people", *(f"{name}_margin" for name in names)], rows, dates)


def _writers(kind: Kind) -> dict[str, Callable[[Release, Outcome], str]]:
    table = "stand-in.csv" if kind == "stand-in" else "results.csv"
    return {table: results_csv, "results.json": _results_json, "figure.html": _figure_html, "card.html": card_html}


def _results_json(release: Release, outcome: Outcome) -> str:
    request, cost = release.request, release.request.cost
    epsilon, delta = float(cost.epsilon), float(cost.delta)
    tuning = [statements.how_settings_were_chosen(request), statements.how_bounds_were_chosen(request, outcome)]
    # These names are those of OpenDP's deployment registry.
    privacy: dict[str, Any] = {
        "privacy_unit": statements.privacy_unit(request.unit),
        "privacy_parameters": {"epsilon": epsilon, "delta": delta},
        "unprotected_quantities": statements.unprotected(request),
        "composition": statements.composition(release),
        "preprocessing_and_hyperparameter_tuning": " ".join(tuning),
        "mechanisms": sorted({mechanism for stage in outcome.stages for mechanism in stage.mechanisms}),
    }
    ours = {"best_guess_chance": best_guess_chance(epsilon, delta), "cautions": statements.cautions(release)}
    document = {"format": FORMAT, "version": VERSION, **privacy, **ours, "release": release}
    return msgspec.json.format(msgspec.json.encode(document)).decode() + "\n"


def _figure_html(release: Release, outcome: Outcome) -> str:
    figure = release_figure(release.request.columns, outcome).update_layout(template="plotly_white", height=560)
    chart = figure.to_html(config=dict(PLOTLY_CONFIG), full_html=False, div_id="figure")
    headline, caption = statements.headline(release.request, outcome), statements.figure_caption(outcome)
    return render("figure.html", release=release, headline=headline, caption=caption, chart=chart)
