"""Runs at several values of ε, packed with the stage's scripts into one page. It holds raw rows and seeded noise."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template

from dpviz.charts.assets import PLOTLY_CONFIG, PLOTLY_SCRIPT, module_url, stage_styles
from dpviz.charts.run_scene import run_scene
from dpviz.charts.slider import epsilon_slider
from dpviz.charts.wording import one_sentence
from dpviz.errors import InputError
from dpviz.modes.settings import Settings, Task
from dpviz.study.lab import Lab
from dpviz.study.outcome import Outcome

EPSILONS = (0.05, 0.1, 0.2, 0.3, 0.5, 1.0, 2.0, 3.0, 5.0, 10.0)

_FOLDER = Path(__file__).parent


def demo_html(
    lab: Lab,
    task: Task,
    settings: Settings,
    seed: int = 0,
    *,
    columns: Sequence[int] = (0, 1),
    credit: str = "",
    is_public: bool = False,
) -> str:
    """The page opens on the run with these very settings. An upload needs `is_public`, its owner's word for it."""
    if lab.dataset.origin == "upload" and not is_public:
        raise InputError("This page would hold your raw rows. It is made only from a file that you say is public.")
    epsilons = sorted({*EPSILONS, settings.epsilon})
    outcomes = (Outcome.of(lab, task, replace(settings, epsilon=epsilon), seed) for epsilon in epsilons)
    layers: dict[str, int] = {}
    runs = [{"scene": _packed(outcome, columns, layers), "sentence": one_sentence(outcome)} for outcome in outcomes]
    demo = {
        "runs": runs,
        "layers": [json.loads(layer) for layer in layers],
        "slider": epsilon_slider(settings.epsilon, epsilons).payload(),
        "config": PLOTLY_CONFIG,
    }
    template: Template = Template(_text(_FOLDER / "page.html"), autoescape=True, undefined=StrictUndefined)
    return template.render(
        title=lab.dataset.title,
        task=task,
        credit=credit,
        demo=demo,
        styles=stage_styles(),
        plotly=_text(PLOTLY_SCRIPT),
        script=module_url("demo.js"),
    )


def _packed(outcome: Outcome, columns: Sequence[int], layers: dict[str, int]) -> dict[str, Any]:
    """The scene with each layer replaced by its number in `layers`: the rows and the baseline are stored once."""
    scene = replace(run_scene(outcome, columns), savable=True).payload()
    scene["panels"] = [
        panel | {"layers": [layers.setdefault(json.dumps(layer), len(layers)) for layer in panel["layers"]]}
        for panel in scene["panels"]
    ]
    return scene


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")
