"""Starting the app, which is `streamlit run app.py` wherever dpviz is installed."""

from contextlib import suppress
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds app.py and its .streamlit folder inside the package; a checkout holds them beside it.
SCRIPT = _PACKAGE / "entry" / "app.py" if (_PACKAGE / "entry").is_dir() else _PACKAGE.parent / "app.py"


def launch(port: int | None = None, open_browser: bool = True) -> None:
    """Serve the app until interrupted; with no `port`, on the first free one from 8501."""
    from click import Abort
    from streamlit.web.cli import main

    flags = [] if port is None else [f"--server.port={port}"]
    if not open_browser:
        flags.append("--server.headless=true")
    with suppress(Abort):  # Ctrl+C
        main(["run", str(SCRIPT), *flags], prog_name="dpviz", standalone_mode=False)
