import json
import re
from dataclasses import replace

import pytest

from dpviz.charts.run_scene import run_scene
from dpviz.data.catalogue import load
from dpviz.errors import InputError
from dpviz.modes.settings import Settings
from dpviz.reports.demo.page import EPSILONS, demo_html
from dpviz.study.lab import Lab
from dpviz.study.outcome import Outcome


def test_the_page_opens_on_the_very_run_that_was_saved():
    lab, settings = Lab(load("one-column", n=500)), Settings(epsilon=0.7, bandwidth=0.6)
    html = demo_html(lab, "modes", settings, seed=5)
    demo = json.loads(re.search(r'id="demo">(.*?)</script>', html)[1])
    opening = demo["runs"][demo["slider"]["stop"]]["scene"]
    stored = [[demo["layers"][number] for number in panel["layers"]] for panel in opening["panels"]]
    live = run_scene(Outcome.of(lab, "modes", settings, 5))
    assert stored == json.loads(json.dumps([panel.layers for panel in live.panels]))
    assert len(demo["runs"]) == len(demo["slider"]["labels"]) == len(EPSILONS) + 1
    assert sum(layer["kind"] == "dots" for layer in demo["layers"]) == 1


def test_an_upload_is_refused_until_it_is_said_to_be_public():
    lab = Lab(replace(load("one-column", n=100), origin="upload"))
    with pytest.raises(InputError, match="public"):
        demo_html(lab, "modes", Settings())
    assert "dpviz" in demo_html(lab, "modes", Settings(), is_public=True)
