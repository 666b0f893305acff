import errno
import os
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import sccdb
from sccdb import DataError

OLD, NEW = "YS (MPa)\n200\n300", "YS (MPa)\n210\n320\n430"
ON_POSIX = pytest.mark.skipif(os.name != "posix", reason="needs fork and resource limits")


@pytest.fixture
def revised(ws, write):
    ws.ingest(write(OLD, "t.csv"), "tensile")
    return write(NEW, "t.csv")


def strengths(ws):
    return ws.query("from tensile")["yield_strength_mpa"].tolist()


def python(code, *arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)], text=True, **options
    )


# Forks one warmed-up interpreter, so that each kill lands in the ingest and not in its imports.
KILLER = """
import os, random, shutil, signal, sys, time
import sccdb
from sccdb.workspace import transaction
import bs4, pandera.pandas, scipy.spatial, scipy.sparse.csgraph, tomlkit

root, path, *delays = sys.argv[1:]

def ingest(copy, delay):
    shutil.copytree(root, copy)
    start = time.monotonic()
    if (child := os.fork()) == 0:
        sccdb.open(copy).ingest(path, "tensile")
        os._exit(0)
    if delay is not None:
        time.sleep(delay)
        os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    return time.monotonic() - start

whole = ingest(f"{root}-whole", None)
for number, delay in enumerate(delays):
    ingest(f"{root}-{number}", float(delay) * whole)
"""


@ON_POSIX
def test_a_kill_at_any_moment_leaves_the_old_state_or_the_new(ws, revised):
    rng = random.Random(0)
    assert python(KILLER, ws.root, revised, *(rng.uniform(0, 1.1) for _ in range(50))).wait() == 0
    assert strengths(sccdb.open(f"{ws.root}-whole")) == [210, 320, 430]
    for number in range(50):
        killed = sccdb.open(f"{ws.root}-{number}")
        assert strengths(killed) in ([200, 300], [210, 320, 430])
        assert killed.ingest("t").ok
        assert strengths(killed) in ([200, 300], [210, 320, 430])
        assert not list(killed.root.rglob(".staging-*"))


@pytest.mark.parametrize("renames", range(4))
def test_dying_between_any_two_renames_is_recovered(ws, revised, monkeypatch, tmp_path, renames):
    done = []

    def watch(real):
        def rename(self, target):
            if len(done) == renames:
                shutil.copytree(ws.root, tmp_path / "at-death")
            done.append(target)
            return real(self, target)

        return rename

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", watch(Path.rename))
        patch.setattr(Path, "replace", watch(Path.replace))
        ws.ingest(revised, "tensile")
    dead = sccdb.open(tmp_path / "at-death")
    assert strengths(dead) == [200, 300]
    dead.ingest()
    assert strengths(dead) == ([210, 320, 430] if renames else [200, 300])


@ON_POSIX
@pytest.mark.parametrize("room", [-100_000, 10_000])
def test_a_full_disk_leaves_the_old_state(ws, write, room):
    ws.ingest(write(OLD, "t.csv"), "tensile")
    rng = random.Random(0)
    large = write(
        "YS (MPa),Notes\n"
        + "\n".join(f"{rng.uniform(50, 900)},{rng.random()}" for _ in range(30_000)),
        "t.csv",
    )

    def fill():
        import resource

        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (ws.database_path.stat().st_size + room,) * 2)

    command = [sys.executable, "-m", "sccdb", "ingest", large, "--kind", "tensile"]
    run = subprocess.run(command, cwd=ws.root, preexec_fn=fill, capture_output=True, text=True)
    assert (run.returncode, "Traceback" in run.stderr) == (1, False), run.stderr
    assert "disk has room" in run.stderr
    assert ws.ingest().sources[0].status == "unchanged"
    assert strengths(ws) == [200, 300]


def test_two_ingests_at_once_both_land(ws, write):
    code = "import sccdb, sys; sccdb.open(sys.argv[1]).ingest(sys.argv[2], 'tensile')"
    children = [python(code, ws.root, write(text)) for text in (OLD, NEW)]
    assert [child.wait() for child in children] == [0, 0]
    assert strengths(ws) == [200, 300, 210, 320, 430]


@ON_POSIX
@pytest.mark.parametrize("read_only", [True, False])
def test_a_process_holding_the_database_does_not_block_an_ingest(ws, revised, read_only):
    code = f"""
import duckdb, sys
held = duckdb.connect(sys.argv[1], read_only={read_only})
held.execute("select 1" if {read_only} else "create table scribbles as select 1")
print("held", flush=True)
input()
"""
    with python(code, ws.database_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == "held\n"
        if not read_only:
            with pytest.raises(DataError, match="open for writing"):
                strengths(ws)
        ws.ingest(revised, "tensile")
        assert strengths(ws) == [210, 320, 430]
        holder.communicate("\n")
    assert strengths(ws) == [210, 320, 430]


@ON_POSIX
def test_a_connection_in_this_process_does_not_hide_new_rows(ws, revised):
    with duckdb.connect(ws.database_path, read_only=True):
        ws.ingest(revised, "tensile")
        assert strengths(ws) == [210, 320, 430]


def test_a_system_that_will_not_replace_an_open_file_keeps_the_old_one(ws, revised, monkeypatch):
    real = Path.replace

    def refuse(self, target):
        if target == ws.database_path:
            raise PermissionError(errno.EACCES, "in use")
        return real(self, target)

    with monkeypatch.context() as patch, pytest.raises(DataError, match=r"holds scc\.duckdb open"):
        patch.setattr(Path, "replace", refuse)
        ws.ingest(revised, "tensile")
    assert strengths(ws) == [200, 300]


def test_a_damaged_database_is_rebuilt(ws, revised):
    ws.database_path.write_bytes(b"damaged")
    with pytest.raises(DataError, match="scc ingest"):
        strengths(ws)
    ws.ingest()
    assert strengths(ws) == [200, 300]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGINT to send")
def test_ctrl_c_stops_a_runaway_query_quietly(ws):
    script = (
        "import os, signal, sys, threading; from sccdb.cli import main; import sccdb.db.reader;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "threading.Timer(2, os.kill, [os.getpid(), signal.SIGINT]).start(); main(sys.argv[1:])"
    )
    query = "select count(*) from range(100000000000) where hash(range) = 1"
    command = [sys.executable, "-c", script, "query", query, "-w", ws.root]
    stopped = subprocess.run(command, capture_output=True, text=True, timeout=30)
    assert (stopped.returncode, stopped.stderr) == (130, "")
