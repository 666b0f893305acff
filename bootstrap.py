"""Set up a private environment in .venv, then run the tests or an scc command in it.

python3 bootstrap.py quickstart    any scc command, with its arguments
python3 bootstrap.py test          the tests, with any arguments for pytest
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
PINS = ROOT / "constraints.txt"
ACTIVATE = r"{}\Scripts\activate" if os.name == "nt" else "source {}/bin/activate"


def install() -> None:
    """Install once, and again whenever the dependencies change or the folder moves."""
    wanted = bytes(ROOT) + PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(wanted).hexdigest()[:16]}"
    if stamp.exists():
        return
    print(
        f"Installing sccdb and its libraries in {ENVIRONMENT}; this takes a few minutes.",
        file=sys.stderr,
    )
    venv.create(ENVIRONMENT, with_pip=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "-c", PINS.name, "-e", ".[dev,web]"]
    if subprocess.call(pip, cwd=ROOT):
        sys.exit("The installation failed; pip says why above.")
    for old in ENVIRONMENT.glob("installed-*"):
        old.unlink()
    stamp.touch()


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("sccdb needs Python 3.11 or newer.")
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    try:
        install()
    except KeyboardInterrupt:
        sys.exit("The installation was stopped. The same command carries on with it.")
    # Ctrl-C reaches the command too, which must be left to tidy up. It would inherit SIG_IGN.
    signal.signal(signal.SIGINT, lambda *_: None)
    if sys.argv[1] == "test":
        # Each worker takes a core, so the libraries' own threads would only fight over them.
        threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        tests = [PYTHON, "-m", "pytest", "-n", "auto", "--dist", "loadfile", *sys.argv[2:]]
        return subprocess.call(tests, cwd=ROOT, env=os.environ | threads)
    status = subprocess.call([PYTHON, "-m", "sccdb", *sys.argv[1:]])
    if sys.argv[1] == "quickstart" and not status and not shutil.which("scc"):
        activate = ACTIVATE.format(ENVIRONMENT.name if Path.cwd() == ROOT else ENVIRONMENT)
        print(f"\nTo have the command scc in this terminal, run: {activate}", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
