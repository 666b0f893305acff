"""Time the release commands on made-up crack growth tables, beside the ingest of the same table.

Run: python benchmarks/release.py [ROWS ...]. Not for Windows.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from ingest import SCC

MAKE = """
import sys
from ingest import table
frame = table(int(sys.argv[1]))
frame.to_csv(sys.argv[2] + "/t.csv", index=False)
frame.loc[::100, "Time (h)"] += 1
frame.iloc[:0:-1].to_csv(sys.argv[2] + "/revised.csv", index=False)
"""
ABOUT = '[release]\ntitle = "Made up"\nauthors = ["Benchmark"]\nlicence = "CC0-1.0"\n'
FILE = ["--kind", "crack_growth", "--source", "t", "--redistributable"]
STEPS = {
    "ingest FILE": ["ingest", "t.csv", *FILE],
    "create": ["release", "create", "1"],
    "verify": ["release", "verify", "releases/1.zip"],
    "ingest revised FILE": ["ingest", "revised.csv", *FILE],
    "create, with notes": ["release", "create", "2"],
    "diff": ["release", "diff", "1", "2", "--format", "json"],
    "ingest RELEASE": ["-w", "other", "ingest", "releases/2.zip"],
}


def main() -> None:
    for rows in sys.argv[1:] or ("200", "5000", "200000"):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            # In a child, since a command's peak memory starts at this process's size.
            subprocess.run(
                [sys.executable, "-c", MAKE, rows, scratch], cwd=Path(__file__).parent, check=True
            )
            for workspace in (folder, folder / "other"):
                subprocess.run([*SCC, "init", workspace], check=True, capture_output=True)
            with (folder / "scc.toml").open("a", encoding="utf-8") as config:
                config.write(ABOUT)
            for name, command in STEPS.items():
                child = subprocess.Popen(
                    [*SCC, *command],
                    cwd=folder,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
                _, status, usage = os.wait4(child.pid, 0)
                if status:
                    raise SystemExit(f"Failed: {command}")
                peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
                seconds = usage.ru_utime + usage.ru_stime
                print(
                    f"{int(rows):>9,} rows  {name:<20}{seconds:7.1f} s CPU {peak:6.0f} MiB",
                    flush=True,
                )
            size = (folder / "releases/1.zip").stat().st_size / 2**20
            print(f"{int(rows):>9,} rows  the zip has {size:.1f} MiB")


if __name__ == "__main__":
    main()
