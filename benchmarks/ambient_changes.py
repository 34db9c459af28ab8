"""The footbridge example on other seeds: how often the loss is located, or a sound part is blamed."""

import argparse
import runpy
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from frfupdate import api

EXAMPLE = Path(__file__).parents[1] / "examples/ambient_footbridge"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tests", type=int, default=20)
    write_records = runpy.run_path(str(EXAMPLE / "simulate.py"))["write_records"]
    tables = []
    for seed in range(parser.parse_args().tests):
        with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
            write_records(Path(scratch, "data"), seed)
            tables.append(api.update(shutil.copy(EXAMPLE / "study.yaml", scratch)).changes.assign(seed=seed))
    table = pd.concat(tables)
    is_loss = (table["configuration"] == "damaged") & (table["parameter"] == "k5")
    loss = table[is_loss]
    print(f"Loss located in {loss['changed'].sum()} of {len(loss)}: {np.sort(loss['ratio']).round(3)}")
    for name, rows in table[~is_loss].groupby("configuration"):
        by_test = rows.groupby("seed")
        uniform = by_test["uniform"].first().dropna().to_numpy()
        print(
            f"{name}: a false alarm in {by_test['changed'].any().sum()}, a uniform change in {len(uniform)}: "
            f"{np.sort(uniform).round(4)}"
        )


if __name__ == "__main__":
    main()
