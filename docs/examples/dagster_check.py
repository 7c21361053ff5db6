"""A Dagster asset check that holds back downstream assets when sqlimpact's gate fails."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import dagster as dg


def sqlimpact_check(asset: dg.AssetKey, project_dir: Path, arguments: Sequence[str]) -> dg.AssetChecksDefinition:
    """Return a blocking check on `asset` that runs sqlimpact in `project_dir`.

    `arguments` are the command and its flags, such as ["validate", "--base", "production"].
    """

    @dg.asset_check(asset=asset, name="sqlimpact", blocking=True)
    def check() -> dg.AssetCheckResult:
        with tempfile.TemporaryDirectory() as folder:
            markdown = Path(folder) / "report.md"
            run = subprocess.run(
                ["sqlimpact", *arguments, "--format", "json", "--output", f"markdown={markdown}"],
                cwd=project_dir,
                capture_output=True,
                encoding="utf-8",
                check=False,
            )
            # A failed gate exits with 1 and still writes its report.
            if not run.stdout:
                raise dg.Failure(run.stderr)
            report = json.loads(run.stdout)
            return dg.AssetCheckResult(
                passed=report["verdict"]["status"] == "passed",
                severity=dg.AssetCheckSeverity.ERROR,
                description=report["verdict"]["summary"],
                metadata={
                    "to validate": len(report["validate"]),
                    "pruned": len(report["pruned"]),
                    "selector": report["selector"],
                    "report": dg.MetadataValue.md(markdown.read_text(encoding="utf-8")),
                },
            )

    return check
