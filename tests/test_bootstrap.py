"""bootstrap.py, with its installation done and a stand-in for the command."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

LAUNCH = """
import runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
main = runpy.run_path(sys.argv.pop(1))["main"]
main.__globals__.update(install=lambda: None, PYTHON=sys.executable)
sys.exit(main())
"""
SLOW_TO_STOP = """
import time
try:
    print("ready", flush=True)
    time.sleep(30)
except KeyboardInterrupt:
    time.sleep(0.6)
    print("tidied up")
"""


def start(folder, program, command):
    (folder / "sccdb.py").write_text(program, encoding="utf-8")
    return subprocess.Popen(
        [sys.executable, "-c", LAUNCH, Path(__file__).parents[1] / "bootstrap.py", command],
        cwd=folder,
        env=os.environ | {"PATH": str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    )


@pytest.mark.skipif(os.name == "nt", reason="It signals a process group.")
def test_ctrl_c_lets_the_command_tidy_up_and_prints_no_traceback(tmp_path):
    process = start(tmp_path, SLOW_TO_STOP, "serve")
    assert process.stdout.readline() == "ready\n"
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate() == ("tidied up\n", "")
    assert process.returncode == 0


def test_the_quickstart_ends_by_saying_how_to_get_the_command(tmp_path):
    assert start(tmp_path, "", "quickstart").communicate()[1].endswith("activate\n")
    failed = start(tmp_path, "raise SystemExit(2)", "quickstart")
    assert (failed.communicate()[1], failed.returncode) == ("", 2)
