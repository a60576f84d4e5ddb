"""The one-page card for whoever signs a release off. It has no scripts, and Jinja escapes every value in it."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from dpviz.charts import palette
from dpviz.privacy.budget import best_guess_chance
from dpviz.release.record import Amount, Outcome, Release
from dpviz.reports.release import statements


def card_html(release: Release, outcome: Outcome) -> str:
    guesses = [
        ("With no release", Amount()),
        ("From this release", release.request.cost),
        ("From all releases so far", release.running_total),
        ("If the whole budget is spent", release.budget),
    ]
    bars = [(label, amount, best_guess_chance(float(amount.epsilon), float(amount.delta))) for label, amount in guesses]
    return render("card.html", release=release, outcome=outcome, request=release.request, guesses=bars)


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(say=statements, accent=palette.PRIVATE, **values)


@cache
def _templates() -> Environment:
    loader = FileSystemLoader(Path(__file__).parent)
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
