"""Made-up tables to time things on. They have distinct values and the usual mess."""

import numpy as np
import pandas as pd

MISSING = ["", "n.d.", "-"]


class _Heats:
    def __init__(self, rows, tests_a_heat, seed):
        self.rng = np.random.default_rng([rows, seed])
        self.rows, self.count = rows, max(12, rows // tests_a_heat)
        self.of = self.rng.integers(0, self.count, rows)

    def each(self, low, high):
        return self.rng.uniform(low, high, self.count).round(3)[self.of]

    def test(self, low, high, digits):
        return self.rng.uniform(low, high, self.rows).round(digits)

    def sometimes(self, share):
        return self.rng.random(self.rows) < share

    def labels(self):
        return {
            "Reference": [f"Made up, report {n}" for n in self.of // 4],
            "Lab": [f"Lab {n}" for n in self.of % 20],
            "Heat": [f"H{n}" for n in self.of],
        }


def crack_growth(rows, seed=0):
    """US units, bounds, gaps written three ways, and a few rows entered twice."""
    made = _Heats(rows, 50, seed)
    primary, test = made.sometimes(0.5), made.test
    grades = np.array(["SS316L", "Type 304", "1.4404"])
    frame = pd.DataFrame(
        made.labels()
        | {"Material": grades[made.of % 3], "Cr": made.each(16, 19), "Ni": made.each(9, 13)}
        | {"Mn": made.each(1, 2), "C": made.each(0.01, 0.06), "%CW": test(5, 30, 1)}
        | {"Orientation": made.rng.choice(["T-L", "S-L"], rows)}
        | {"Temp. (°F)": test(500, 640, 1), "K [ksi√in]": test(10, 45, 2)}
        | {"O2 (ppm)": np.where(primary, np.nan, test(0.05, 8, 3))}
        | {"H2 (cc/kg)": np.where(primary, test(15, 50, 2), np.nan)}
        | {"B (ppm)": primary * test(100, 1800, 0), "Li (ppm)": primary * test(0.5, 3.5, 2)}
        | {"Conductivity at 25 °C (µS/cm)": np.where(primary, np.nan, test(0.06, 0.5, 3))}
        | {"B (mm)": 25.4, "W-a (mm)": test(15, 28, 1), "Time (h)": test(100, 2000, 0)}
        | {"CGR (in/h)": [f"{rate:.3e}" for rate in 10 ** made.rng.normal(-5, 0.6, rows)]}
    ).astype({"Time (h)": object})
    frame.loc[made.sometimes(0.03), "CGR (in/h)"] = "<1e-7"
    blank = made.sometimes(0.05)
    frame.loc[blank, "Time (h)"] = made.rng.choice(MISSING, blank.sum())
    return frame.iloc[np.maximum(np.arange(rows) - made.sometimes(0.001), 0)]


def oxidation(rows, seed=0):
    made = _Heats(rows, 10, seed)
    kelvin, hours, chromium = made.test(670, 920, 1), made.test(50, 3000, 0), made.each(8, 13)
    law = 6.1 - 4200 / kelvin + 0.42 * np.log10(hours) - 0.06 * (chromium - 9)
    gain = 10 ** (law + made.each(-0.15, 0.15) + made.rng.normal(0, 0.06, rows))
    frame = pd.DataFrame(
        made.labels()
        | {"Cr": chromium, "Si": made.each(0.1, 0.6), "Mn": made.each(0.3, 0.7)}
        | {"Ni": made.each(0.05, 0.6), "V": made.each(0.05, 0.3), "Mo": made.each(0.3, 1.1)}
        | {"T (K)": kelvin, "Time (h)": hours, "DO (ppb)": made.test(10, 2000, 0)}
        | {"Mass gain (mg/cm2)": [f"{value / 100:.4g}" for value in gain]}
    )
    frame.loc[gain < np.quantile(gain, 0.03), "Mass gain (mg/cm2)"] = (
        f"<{np.quantile(gain, 0.03) / 100:.3g}"
    )
    return frame


def sour_service(rows, seed=0):
    made = _Heats(rows, 10, seed)
    h2s, chloride, chromium = made.test(-2, 0.5, 3), made.test(3, 5.2, 3), made.each(22, 26)
    severity = 1.5 * h2s + 1.5 * (chloride - 4) - 0.4 * (chromium - 24) + made.each(-1, 1)
    pitted = severity + made.rng.logistic(0, 1, rows) > -1
    cracked = pitted & (severity + made.rng.logistic(0, 1, rows) > -0.5)
    return pd.DataFrame(
        made.labels()
        | {"Cr": chromium, "Ni": made.each(5, 7), "Mo": made.each(3, 4), "N": made.each(0.14, 0.3)}
        | {"T (°F)": made.test(80, 390, 0), "H2S (psi)": (14.5 * 10**h2s).round(3)}
        | {"Chloride (ppm)": (10**chloride).round(), "pH": made.test(2.8, 5.5, 1)}
        | {"Pitting": np.where(made.sometimes(0.3), "n.d.", np.where(pitted, "Yes", "no"))}
        | {"SCC": np.where(cracked, "Y", "N")}
    )
