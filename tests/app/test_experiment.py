import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dpviz.app.experiment import QUERY_KEYS, DataChoice, Experiment
from dpviz.errors import InputError
from dpviz.modes.settings import Settings


@pytest.mark.parametrize(
    "experiment",
    [
        Experiment(),
        Experiment(DataChoice("mixture").with_parameters(n=10**6, separation=2.25), "clusters", seed=7),
        Experiment(DataChoice("sines"), "regression", Settings(0.35, 0, "paper", (0.1, 1e-3), 4, 0.2, 3, 12)),
        Experiment(DataChoice("penguins"), "modes", Settings(delta=1e-9, bandwidth=2.0, start_share=0.3)),
        Experiment(DataChoice("one-column"), settings=Settings(bandwidth=(0.5,))),
    ],
)
def test_an_experiment_survives_its_url(experiment):
    assert Experiment.from_query(experiment.query()) == experiment


def test_a_short_link_gets_the_task_or_data_that_suits_it():
    assert Experiment.from_query({"data": "ridership"}).task == "regression"
    assert Experiment.from_query({"task": "regression"}).data.key == "sines"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("epsilon", "nan"),
        ("epsilon", "-1"),
        ("n", "1e12"),
        ("n", "many"),
        ("steps", "100000"),
        ("seed", "1.5"),
        ("seed", "9" * 5000),
        ("bandwidth", "1,x"),
        ("data", "../secrets"),
        ("task", "3"),
        ("kernel_order", "3"),
    ],
)
def test_a_hand_edited_value_is_refused_by_name(name, text):
    with pytest.raises(InputError, match=name):
        Experiment.from_query({name: text})


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from(QUERY_KEYS), st.text(max_size=8) | st.floats().map(str), max_size=2))
def test_any_link_is_either_usable_or_refused_in_words(query):
    try:
        experiment = Experiment.from_query(query)
    except InputError:
        return
    assert Experiment.from_query(experiment.query()) == experiment


def test_settings_for_an_upload_stay_out_of_its_url():
    experiment = Experiment(DataChoice("upload", version="abc"), settings=Settings(2, bandwidth=(12.5, 4000)))
    assert experiment.query() == {"data": "upload"}


def test_nothing_tuned_on_an_upload_reaches_other_data():
    tuned = Experiment(DataChoice("upload"), settings=Settings(3, recipe="paper", clip=0.2))
    assert tuned.with_data(DataChoice("stand-in")).settings == Settings()
