import os
import subprocess
import sys

from dpviz.limits import ONE_THREAD

START_AND_COUNT_THREADS = """
import asyncio, threading
from threadpoolctl import threadpool_info
import app, streamlit
streamlit.config.set_option("server.headless", True)
from dpviz.app.server import lifespan

async def start():
    async with lifespan(None):
        for thread in threading.enumerate()[1:]:
            thread.join()

asyncio.run(start())
print({pool["num_threads"] for pool in threadpool_info()})
"""


def test_the_server_keeps_linear_algebra_to_one_thread(pytestconfig):
    unset = {name: value for name, value in os.environ.items() if name not in ONE_THREAD}
    command = [sys.executable, "-c", START_AND_COUNT_THREADS]
    printed = subprocess.check_output(command, cwd=pytestconfig.rootpath, env=unset, text=True)
    assert printed.splitlines()[-1] == "{1}"
