"""How well `suggest`, configurations and `predict` answer, on simulated tests with everyday errors.

The truth comes from other code on a finer mesh. The plate is a CalculiX deck, so it needs `ccx`.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd
import questions

QUESTIONS = {
    "wrong": (
        questions.what_is_wrong,
        [(name, fault) for name in ("beam", "frame", "plate") for fault in questions.FAULTS],
    ),
    "changed": (questions.what_changed, [("damaged", "S8R"), ("sound", "S8R")]),
    "changed_coarse": (questions.what_changed, [("damaged", "S4"), ("sound", "S4")]),
    "second": (questions.what_a_second_test_adds, [("free",), ("loaded",)]),
    "predict": (questions.what_will_it_do, [("beam",), ("frame",), ("plate",)]),
}
FELT = 0.005
WITHIN = 0.03  # of a ratio


def run_case(question, case, seed):
    with tempfile.TemporaryDirectory() as folder:
        return {"case": " ".join(map(str, case)), "seed": seed} | QUESTIONS[question][0](
            Path(folder), *case, seed
        )


def print_figures(question, table):
    by_case = table.drop(columns="seed").groupby("case", sort=False)
    print(by_case.mean(numeric_only=True).assign(cases=by_case.size()).round(3).to_string())
    if question == "wrong":
        is_sound = table["case"].str.endswith("none")
        print(f"Faults among the first three: {table['found'][~is_sound].mean():.1%} (target 90 %)")
        is_felt = ~is_sound & (table["shift"] >= FELT)
        print(f"Of the {is_felt.sum()} that shift a mode by {FELT:.1%}: {table['found'][is_felt].mean():.1%}")
        print(f"Right models with no suggestion: {1 - table['suggested'][is_sound].mean():.1%} (target 90 %)")
    elif question.startswith("changed"):
        is_damaged = table["case"].str.startswith("damaged")
        errors = table["error"][is_damaged].abs()
        found = table["marked"][is_damaged] & (errors <= WITHIN)
        print(f"Found within {WITHIN} and marked: {found.mean():.1%} (target 95 %); worst {errors.max():.3f}")
        print(f"False alarms without damage: {table['false_alarm'][~is_damaged].mean():.1%} (target 5 %)")
    elif question == "second":
        print("The least narrowing:", by_case.max().filter(like="narrowing").round(3).to_string(), sep="\n")
    else:
        print(f"Lines inside: {table['inside'].mean():.1%} (target 90 to 99 %)")
        hz, db = table[["peak_hz_inside", "peak_db_inside"]].mean()
        print(f"Peaks inside their 95 % intervals: {hz:.1%} in frequency, {db:.1%} in height")
        print(f"Median width: {table['width_db'].median():.2f} dB (target 3)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question", choices=QUESTIONS)
    parser.add_argument("--seeds", type=int, default=20, help="for each case")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", default="", help="the cases whose names hold this text")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--out", type=Path, help="a CSV file for every case's row")
    arguments = parser.parse_args()
    cases = [case for case in QUESTIONS[arguments.question][1] if arguments.only in " ".join(map(str, case))]
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    with ProcessPoolExecutor(arguments.workers) as pool:
        jobs = [pool.submit(run_case, arguments.question, case, seed) for case in cases for seed in seeds]
        table = pd.DataFrame([job.result() for job in jobs])
    if arguments.out:
        table.to_csv(arguments.out, index=False)
    print_figures(arguments.question, table)


if __name__ == "__main__":
    main()
