"""Keeping simulated rows simulated when they come back in an exported file."""

import pyarrow as pa
import pyarrow.compute as pc

from sccdb.etl.source import Source

_TRUE = ["true", "yes", "1"]


def heed_marks(source: Source) -> None:
    """Make the source simulated if its column `simulated` says that all its tests are."""
    marked = total = 0
    for table in (tests.batch.table for tests in source.tests):
        total += len(table.layout.body)
        for header in table.layout.headers:
            if header.label.lower() == "simulated" and header not in table.mapper.stated_columns:
                texts = pc.utf8_lower(table.texts(header.position, table.layout.body))
                marked += pc.is_in(texts, pa.array(_TRUE)).to_numpy().sum()
    if not marked or source.descriptor.simulated:
        return
    grid = source.tables[0].grid
    if marked == total:
        source.descriptor.simulated = True
        message = "Its tests are marked simulated, so they go in the schema `simulated`."
        source.findings.append(grid.finding("simulated", message))
    else:
        message = f"{marked} of its {total} tests are marked simulated."
        fix = "Put simulated and measured tests in separate files."
        source.findings.append(grid.finding("contradiction", message, fix))
        source.blocked = True
