"""Runs the example's check in the current folder, with this script's arguments, and prints how it ends."""

import sys
from pathlib import Path

import dagster as dg
from dagster_check import sqlimpact_check

try:
    print(ascii(sqlimpact_check(dg.AssetKey("orders"), Path.cwd(), sys.argv[1:])()))
except dg.Failure as failure:
    print("Failure:", failure)
