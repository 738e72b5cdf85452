"""The size of the report of a large campaign, and the time that it takes to write.

    python bench/report.py CAMPAIGN [--tests 10000] [--failures 0.3] [--out DIR]

A real campaign is grown by copying its drives. Each copy gets other values, times and figures, so that the rows
compress no better than real ones. A player is compressed on its own, so copies do not make it smaller.
"""

import argparse
import json
import random
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from anticarla_ros.findings import write_report


def varied(value, rng):
    """The same JSON, with each real number a little smaller."""
    if isinstance(value, dict):
        return {key: varied(part, rng) for key, part in value.items()}
    if isinstance(value, list):
        return [varied(part, rng) for part in value]
    return value * rng.uniform(0.9, 1.0) if isinstance(value, float) and not value.is_integer() else value


def grow(file: Path, tests: int, failures: float) -> None:
    rng = random.Random(0)
    with closing(sqlite3.connect(file)) as store, store:
        rows = store.execute("SELECT * FROM tests").fetchall()
        failed, others = ([row for row in rows if (row[2] == "failed") is wanted] for wanted in (True, False))
        store.execute("DELETE FROM journal")
        for test in range(rows[-1][0] + 1, tests + 1):
            original, _, status, values, result = rng.choice(failed if rng.random() < failures else others)
            texts = (json.dumps(varied(json.loads(text), rng)) for text in (values, result))
            store.execute("INSERT INTO tests VALUES (?, ?, ?, ?, ?)", (test, rng.getrandbits(31), status, *texts))
            copy = "INSERT INTO drives SELECT ?, scene, town, route, incident, trace FROM drives WHERE test = ?"
            store.execute(copy, (test, original))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("campaign", type=Path, help="a campaign's folder, with failures and passes")
    parser.add_argument("--tests", type=int, default=10_000)
    parser.add_argument("--failures", type=float, default=0.3, help="the share of the copies that are failures")
    parser.add_argument("--out", type=Path, help="a folder to keep the report in")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        grow(Path(shutil.copy(options.campaign / "campaign.sqlite", folder)), options.tests, options.failures)
        began = time.process_time()
        report = write_report(folder)
        seconds, players = time.process_time() - began, report.read_text().count('id="packed-drive-')
        print(f"{options.tests} tests: {report.stat().st_size / 1e6:.1f} MB, {players} players, {seconds:.0f} CPU-s")
        if options.out:
            options.out.mkdir(parents=True, exist_ok=True)
            shutil.copy(report, options.out)


if __name__ == "__main__":
    main()
