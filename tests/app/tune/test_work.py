import gc
import weakref

from streamlit.testing.v1 import AppTest


def upload_and_tune():
    import streamlit as st

    from dpviz.app.explore.upload import upload_panel
    from dpviz.app.session import held_experiment
    from dpviz.app.tune.work import jobs_for
    from dpviz.study.tuning.sweeps import Sweep

    if upload_panel() is not None:
        experiment = held_experiment()
        jobs_for([(experiment.data, Sweep("modes", experiment.settings, (), 1, False))])
        st.session_state["is tuned"] = True


def test_nothing_holds_the_rows_of_an_upload_that_was_tuned_on_and_removed():
    app = AppTest.from_function(upload_and_tune, default_timeout=60).run()
    content = "age\n" + "\n".join(str(30 + i % 7) for i in range(300))
    app.file_uploader[0].upload("people.csv", content.encode()).run()
    assert app.session_state["is tuned"]
    rows = weakref.ref(app.session_state["own data"]["upload"][1].dataset.values)
    app.file_uploader[0].clear().run()
    gc.collect()
    assert not app.exception
    assert rows() is None
