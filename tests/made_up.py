"""A made-up oxidation table with a known law, and text that would be markup if it were let be."""

import numpy as np
import pandas as pd

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script> ![a](x) **b**'


def oxidation(heats=8, seed=0):
    """The gain doubles every 50 °C and goes as root time; heats scatter more than tests do."""
    random = np.random.default_rng(seed)
    rows = [
        {
            "Heat": f"H{heat}",
            "Reference": f"Made-up paper {heat % 2} {MARKUP}",
            "Temperature (°C)": celsius,
            "Time (h)": hours,
            "Cr": 9 + heat % 3,
            "Ni": 0.2,
            "Weight gain (mg/dm2)": round(
                2 ** (celsius / 50 - 8) * hours**0.5 * 10 ** (offset + random.normal(0, 0.02)), 2
            ),
        }
        for heat, offset in enumerate(random.normal(0, 0.2, heats))
        for celsius in (400, 500, 600)
        for hours in (100, 900)
    ]
    return pd.DataFrame(rows)


def ingest_oxidation(workspace, folder):
    oxidation().to_csv(folder / "made-up.csv", index=False)
    workspace.ingest(folder / "made-up.csv", "oxidation", citation=f"Made up {MARKUP}")
