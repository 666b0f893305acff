"""What an ingest did, or what a validation found that it would do."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from sccdb.errors import DataError
from sccdb.etl.findings import Finding, summarise

Status = Literal["added", "replaced", "refreshed", "unchanged", "removed", "invalid"]


@dataclass(frozen=True)
class MappedHeader:
    file: str
    sheet: str | None
    header: str
    column: str
    unit: str | None


@dataclass
class SourceOutcome:
    source_id: str
    status: Status
    rows_read: int = 0
    rows_stored: int = 0
    rows_rejected: int = 0
    mapping: list[MappedHeader] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    unused_kinds: list[str] = field(default_factory=list)
    """The kinds of which it stored tests, but none that a task view takes."""

    def summary(self, trial: bool = False) -> str:
        if self.status == "unchanged":
            return f"{self.source_id}: unchanged"
        if self.status == "removed":
            return f"{self.source_id}: {'would be ' * trial}removed"
        errors = sum(finding.severity == "error" for finding in self.findings)
        if self.status == "invalid":
            return f"{self.source_id}: {errors} error{'s' * (errors != 1)}; nothing is stored"
        return (
            f"{self.source_id}: {'would be ' * trial}{self.status}, {self.rows_read} rows read ="
            f" {self.rows_stored} stored + {self.rows_rejected} rejected"
        )


@dataclass
class Outcome:
    sources: list[SourceOutcome] = field(default_factory=list)
    broken_views: dict[str, str] = field(default_factory=dict)

    @classmethod
    def unreadable(cls, finding: Finding) -> "Outcome":
        return cls([SourceOutcome(finding.file, "invalid", findings=[finding])])

    @property
    def ok(self) -> bool:
        return all(source.status != "invalid" for source in self.sources)

    @property
    def findings(self) -> list[Finding]:
        return [finding for source in self.sources for finding in source.findings]

    def to_dict(self) -> dict[str, Any]:
        return {"ok": self.ok, **asdict(self)}

    def __str__(self) -> str:
        return "\n".join(source.summary() for source in self.sources)


class InvalidData(DataError):
    """A source has errors, so nothing was stored. `outcome` has every finding."""

    def __init__(self, outcome: Outcome) -> None:
        errors = [finding for finding in outcome.findings if finding.severity == "error"]
        invalid = [source.summary() for source in outcome.sources if source.status == "invalid"]
        super().__init__("\n".join([*summarise(errors), *invalid]))
        self.outcome = outcome
