"""What a release promises, in plain words. The card and the JSON both quote these. The text is raw: escape it."""

from decimal import Decimal

from dpviz.charts.release_figure import value_text
from dpviz.charts.wording import counted, odds_text
from dpviz.release.record import Amount, Outcome, Release, Request, Unit

_LISTED_COLUMNS = 6
_WEAK_EPSILON = 5  # the best guess is then right more than 99 times in 100

_STAGES = {
    "bounds": "Estimating bounds",
    "count": "Counting people roughly",
    "survey": "Seeing where people are",
    "histogram": "Mapping the crowds",
    "starts": "Picking starting points",
    "ascent": "Climbing to the peaks",
    "sizes": "Sizing the groups",
}
_TUNED_ON = {
    "simulated": "They were tuned on simulated data, which says nothing about these people.",
    "bundled": "They were tuned on a public data set that comes with dpviz.",
    "stand-in": "They were tuned on stand-in data, which is made up from a noisy histogram that was paid for.",
}


def headline(request: Request, outcome: Outcome) -> str:
    names = _listed(request.names)
    if request.kind == "stand-in":
        return f"Stand-in data for {names}"
    if request.kind == "regression":
        x, y = request.names
        return _capitalised(f"{counted(len(outcome.branches), 'branch')} of {y} along {x}")
    return _capitalised(f"{counted(len(outcome.modes), request.kind.removesuffix('s'))} in {names}")


def summary(release: Release) -> str:
    if release.outcome:
        return headline(release.request, release.outcome)
    return "No result" if release.failure else "Interrupted, or still running"


def contents(request: Request, outcome: Outcome) -> str:
    if request.kind == "stand-in":
        return "Made-up rows, drawn from a noisy map of where people are. No row is anyone’s record."
    picture = " A blurred, noisy map of the crowds comes with it." if outcome.picture else ""
    if not (outcome.modes or outcome.branches):
        return f"Nothing stood out from the noise: too few people, too small an ε, or bounds that miss them.{picture}"
    meaning = {
        "modes": "A mode is a spot where many people are alike. Each is given with a margin and a rough head count.",
        "clusters": "Each cluster is given by its centre, a margin and a rough head count, but not by its members.",
        "regression": "A branch traces a typical value of the second column as the first one changes.",
    }
    return f"{meaning[request.kind]}{picture} No row and no exact count is published."


def figure_caption(outcome: Outcome) -> str:
    told = ["Only released values are drawn."]
    told += ["Shading is the noisy map of where people are."] if outcome.picture else []
    if outcome.modes or outcome.branches:
        told += ["A margin holds the noise-free answer about 95 times in 100."]
    return " ".join(told)


def privacy_unit(unit: Unit) -> str:
    if unit.kind == "person":
        return f"One person: all the rows that share an id in “{unit.column}”, however many they are."
    if unit.kind == "count":
        return f"One person, where each row stands for as many different people as “{unit.column}” says."
    return "One row, which is taken to be one person. Someone who has several rows is protected less."


def odds(amount: Amount) -> str:
    return odds_text(float(amount.epsilon), float(amount.delta))


def cautions(release: Release) -> list[str]:
    """What should make a reader hesitate."""
    found = []
    if release.running_total.epsilon > _WEAK_EPSILON:
        found.append(f"At a total ε of {number(release.running_total.epsilon)}, the promise is too weak to rely on.")
    if release.running_total.delta > Decimal("1e-4"):
        found.append(f"A total δ of {number(release.running_total.delta)} is large: it should be far below 1 ÷ people.")
    if release.follows_row_releases:
        found.append("Earlier releases protected rows, not people, so the totals fail anyone who has several rows.")
    return found


def unprotected(request: Request) -> list[str]:
    return [
        "Facts about groups. What is true of many people can be learnt, and may be true of any one of them.",
        "The data set’s name, the column names, the settings"
        + (" and the typed bounds." if any(column.bounds for column in request.columns) else "."),
        "Anything published from the same people outside this data set’s ledger, and the data file itself.",
        "The odds are about being in the data. A guess at which of two values a person has is held to twice the ε.",
    ]


def composition(release: Release) -> str:
    return (
        "Within a release, pure costs add up, and Gaussian and exponential ones add up in zCDP before they are "
        "converted to (ε, δ). Across releases, ε and δ add up. Up to and including this release the data set has spent "
        f"{release.running_total} of its total budget of {release.budget}."
    )


def how_settings_were_chosen(request: Request) -> str:
    told = [_TUNED_ON.get(request.settings_origin, "")]
    if request.typed_settings:
        values = ", ".join(
            f"{name.replace('_', ' ')} {_setting(request.settings[name])}" for name in request.typed_settings
        )
        told.append(
            f"Set by hand: {values}. The promise assumes that these were not picked by trying them on the rows."
        )
    return " ".join(filter(None, told)) or "All were left automatic, so they follow from noisy answers alone."


def how_bounds_were_chosen(request: Request, outcome: Outcome) -> str:
    typed: list[str] = []
    estimated: list[str] = []
    for column, (low, high) in zip(request.columns, outcome.bounds, strict=True):
        span = (high - low) / (1e6 if column.bounds and not column.is_date else 1)  # typed ones are shown in full
        sides = " to ".join(value_text(side, column, span) for side in (low, high))
        (typed if column.bounds else estimated).append(f"{column.name} {sides}")
    told = [f"Bounds typed as public knowledge: {_listed(typed)}."] if typed else []
    told += [f"Bounds estimated privately: {_listed(estimated)}."] if estimated else []
    return " ".join([*told, "A row that is outside them, incomplete or unreadable counted for nothing."])


def stage_costs(request: Request, outcome: Outcome) -> list[tuple[str, float]]:
    """Each stage's name for a lay reader, and its ε."""
    costs = [(_STAGES.get(stage.name, stage.name.capitalize()), stage.epsilon) for stage in outcome.stages]
    unused = float(request.cost.epsilon) - sum(epsilon for _, epsilon in costs)
    return [*costs, ("Not needed, but charged", unused)] if unused > 1e-3 * float(request.cost.epsilon) else costs


def number(value: Decimal) -> str:
    """Without an exponent, which a lay reader may not know."""
    return f"{value.normalize():,f}" if not value or value >= Decimal("1e-12") else f"{value:g}"


def _setting(value: object) -> str:
    return " × ".join(map(_setting, value)) if isinstance(value, list | tuple) else str(value).removesuffix(".0")


def _listed(names: list[str] | tuple[str, ...]) -> str:
    if len(names) > _LISTED_COLUMNS:
        names = [*names[: _LISTED_COLUMNS - 1], f"{len(names) - _LISTED_COLUMNS + 1} more columns"]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]
