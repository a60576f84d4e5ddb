"""The plain-words account beside the stage, as HTML."""

from dpviz.charts.escaping import html_text
from dpviz.charts.kernel_sketch import kernel_sketch
from dpviz.charts.wording import distance_text, headline, odds_text, position_text, short_number
from dpviz.limits import MAX_GRID_COLUMNS
from dpviz.modes.result import ModeResult
from dpviz.privacy.budget import best_guess_chance
from dpviz.study.diagnosis import diagnose
from dpviz.study.outcome import Outcome

_LISTED_MODES = 5


def verdict(outcome: Outcome, draws_note: str = "") -> str:
    sections = (_result(outcome, draws_note), _odds(outcome), _budget(outcome), _kernel(outcome), _modes(outcome))
    return (
        '<div class="verdict">' + "".join(f"<section>{section}</section>" for section in sections if section) + "</div>"
    )


def _result(outcome: Outcome, draws_note: str) -> str:
    text, diagnosis = f'<p class="headline">{html_text(headline(outcome))}</p>', diagnose(outcome)
    if diagnosis:
        text += f'<p class="diagnosis">{diagnosis.cause} <b>{diagnosis.remedy}</b></p>'
    facts = "".join(f"<div><dt>{name}</dt><dd>{html_text(value)}</dd></div>" for name, value in _facts(outcome))
    return text + f"<dl>{facts}</dl>" + (f'<p class="draws">{draws_note}</p>' if draws_note else "")


def _facts(outcome: Outcome) -> list[tuple[str, str]]:
    score, facts = outcome.score, []
    if outcome.task != "regression":
        facts.append(("Found, missed, spurious", f"{score.matched}, {score.missed}, {score.spurious}"))
    for name, against in (("truth", outcome.against_truth), ("baseline", outcome.against_baseline)):
        if against and against.matched:
            facts.append((f"Off the {name} by", distance_text(against, outcome.lab.dataset)))
    if outcome.task == "clusters":
        for name, index in (("baseline", outcome.agreement_with_baseline), ("classes", outcome.agreement_with_classes)):
            if index is not None:
                facts.append((f"Agreement with the {name}", f"{max(index, 0):.2f} of 1"))
    return facts


def _odds(outcome: Outcome) -> str:
    epsilon, delta = outcome.settings.epsilon, outcome.settings.delta
    return (
        f"<h4>What ε = {epsilon:g} promises</h4>"
        f"<p>A guess at whether one person is in the data is right at best <b>{odds_text(epsilon, delta)}</b>. "
        "A coin gets half.</p>"
        f'<div class="meter"><i style="width:{best_guess_chance(epsilon, delta):.1%}"></i></div>'
    )


def _budget(outcome: Outcome) -> str:
    stages, total = outcome.private.spending.epsilon_by_stage(), outcome.settings.epsilon
    shades = [f"opacity:{(1, 0.35, 0.7, 0.2, 0.55)[rank % 5]}" for rank in range(len(stages))]
    parts = list(zip(stages, stages.values(), shades, strict=True))
    bar = "".join(f'<i style="width:{spent / total:.1%};{shade}"></i>' for _, spent, shade in parts)
    names = " ".join(
        f'<span><i style="{shade}"></i>{name} {short_number(spent)}</span>' for name, spent, shade in parts
    )
    return f'<h4>Where ε went</h4><div class="budget">{bar}</div><p class="stages">{names}</p>'


def _kernel(outcome: Outcome) -> str:
    order, share = outcome.settings.kernel_order, outcome.clipped_share
    shape = "Near rows pull most." if order == 2 else "Far rows push back, which cancels bias."
    clipped = "No step was taken." if share is None else f"<b>{share:.0%}</b> of rows had their pull clipped."
    sketch = kernel_sketch(order, outcome.lab.box.n_columns)
    return (
        f'<img src="{sketch}" alt="The shape of the kernel of order {order}">'
        f"<h4>Kernel and clipping</h4><p>{shape} {clipped}</p>"
    )


def _modes(outcome: Outcome) -> str:
    result, dataset = outcome.private, outcome.lab.dataset
    if not isinstance(result, ModeResult) or not len(result.modes) or len(dataset.columns) > MAX_GRID_COLUMNS:
        return ""
    rows = ["".join(f"<th>{html_text(name)}</th>" for name in (*dataset.columns, "noisy size"))]
    for mode, size in zip(result.modes[:_LISTED_MODES], result.sizes, strict=False):
        cells = [*(position_text(value, dataset, column) for column, value in enumerate(mode)), f"{size:,.0f}"]
        rows.append("".join(f"<td>{cell}</td>" for cell in cells))
    title = "The private modes" if len(result.modes) <= _LISTED_MODES else f"The {_LISTED_MODES} largest private modes"
    return f"<h4>{title}</h4><table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
