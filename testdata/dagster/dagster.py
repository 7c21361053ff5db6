"""A stand-in for the few names of Dagster that docs/examples/dagster_check.py uses."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum


class Failure(Exception):
    pass


class AssetCheckSeverity(Enum):
    WARN = "WARN"
    ERROR = "ERROR"


@dataclass
class AssetKey:
    path: str


@dataclass
class MetadataValue:
    markdown: str

    @staticmethod
    def md(data: str) -> "MetadataValue":
        return MetadataValue(data)


@dataclass(kw_only=True)
class AssetCheckResult:
    passed: bool
    severity: AssetCheckSeverity
    description: str
    metadata: Mapping[str, str | int | MetadataValue]


AssetChecksDefinition = Callable[[], AssetCheckResult]


def asset_check(*, asset: AssetKey, name: str, blocking: bool) -> Callable[[AssetChecksDefinition], AssetChecksDefinition]:
    return lambda check: check
