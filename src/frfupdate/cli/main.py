"""Arguments and exit status. Each command imports what it needs, so that `--help` is instant."""

import argparse
import gc
import json
import os
import sys
from importlib.metadata import version
from pathlib import Path

from frfupdate.errors import INTERRUPTED, NO_MEMORY, InputError, StudyError


def main() -> None:
    """Run the command that the arguments name. An expected failure ends in one message and its status."""
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Before NumPy loads. More threads change the last digits, and crawl on a busy machine.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    parser = _parser()
    arguments = parser.parse_args(words[:end])
    extra = words[end + 1 :]
    if extra and arguments.command not in ("run", "reproduce"):
        parser.error("only run and reproduce take arguments after --")
    try:
        print(_perform(arguments, extra))
    except StudyError as error:
        print(f"frfupdate: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except MemoryError:
        print(f"frfupdate: {NO_MEMORY}", file=sys.stderr)
        sys.exit(StudyError.exit_status)
    except BrokenPipeError:
        sys.exit(StudyError.exit_status)
    except OSError as error:
        print(f"frfupdate: {error.filename or 'error'}: {error.strerror}", file=sys.stderr)
        sys.exit(InputError.exit_status if error.filename else StudyError.exit_status)
    except KeyboardInterrupt:
        # Python would first wait for the threads of a solver's runs, which end once this process has.
        sys.stdout.flush()
        os._exit(INTERRUPTED)


def _perform(arguments: argparse.Namespace, extra: list[str]) -> str:
    if arguments.command in ("run", "check", "suggest", "reproduce"):
        gc.disable()  # until the jobs start; imports leave little garbage, and looking for it takes long
        from frfupdate.cli.launch import reproduce, run, run_target

        if arguments.command == "reproduce":
            return reproduce(arguments.out, arguments.cores, arguments.force, extra)
        out = arguments.out or arguments.study.parent / "results"
        if arguments.command == "run":
            return run(arguments.study, out, arguments.cores, arguments.force, extra)
        return run_target(arguments.command, arguments.study, out, arguments.cores)
    if arguments.command == "init" and (
        arguments.model or arguments.test or arguments.geometry or arguments.solver
    ):
        from frfupdate.cli.init_study.study import init_study

        return init_study(
            arguments.folder,
            arguments.model,
            arguments.test,
            arguments.geometry,
            arguments.solver,
            arguments.case,
        )
    if arguments.command == "init":
        from frfupdate.cli.init import init

        return init(arguments.folder)
    if arguments.command in ("convert", "modes"):
        from frfupdate.experiment.measurements.without_study import StatedUnits

        units = StatedUnits(arguments.unit, arguments.frequency_unit)
    if arguments.command == "convert":
        from frfupdate.cli.convert import convert

        return convert(
            arguments.source, arguments.target, arguments.matrix, arguments.force, units, arguments.case
        )
    if arguments.command == "modes":
        from frfupdate.cli.modes import modes

        return modes(arguments.source, arguments.target, arguments.band, arguments.force, units)
    from frfupdate.study.study import Study

    return json.dumps(Study.model_json_schema(), indent=2)


def _cores(text: str) -> str:
    if text != "all" and not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError("give a number above zero, or all")
    return text


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="frfupdate", description="Update a finite element model from measured FRFs."
    )
    parser.add_argument("--version", action="version", version=version("frfupdate"))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose)

    init = command("init", "write a study for a model and a test, or a small example")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.add_argument(
        "--model",
        type=Path,
        metavar="FILE",
        help="a deck of Nastran, Abaqus, CalculiX or ANSYS, or its results",
    )
    init.add_argument("--test", type=Path, metavar="FILE", help="measured FRFs, time records or modes")
    init.add_argument(
        "--geometry", type=Path, metavar="FILE", help="the test's points, if that file lacks them"
    )
    init.add_argument(
        "--solver", metavar="PROGRAM", help="that the deck is meant for, or manual; by default init chooses"
    )
    check = command("check", "validate a study, check its data and overlay the initial model")
    run = command("run", "update a study's model and write its report")
    suggest = command("suggest", "rank the parts of the model that would explain the remaining misfit")
    for each in check, run, suggest:
        each.add_argument("study", type=Path, metavar="STUDY.yaml")
        each.add_argument("--out", type=Path, metavar="DIR", help="default: results, beside the study")
    reproduce = command("reproduce", "reproduce Zhao and Peng (2020)")
    reproduce.add_argument(
        "--out", type=Path, default=Path("results"), metavar="DIR", help="default: results"
    )
    for each in check, run, suggest, reproduce:
        each.add_argument("--cores", type=_cores, default="all", metavar="N", help="default: all")
    for each in run, reproduce:
        each.add_argument("--force", action="store_true", help="replace the results of another study")
        each.epilog = "Whatever follows -- goes to Snakemake."
    convert = command("convert", "convert FRFs to .parquet, .csv or .uff, modes to .csv, or a matrix to .mtx")
    convert.add_argument("source", type=Path, metavar="IN")
    convert.add_argument("target", type=Path, metavar="OUT")
    convert.add_argument("--matrix", metavar="NAME", help="which one, where the file holds several")
    for each in init, convert:
        each.add_argument(
            "--case", type=int, metavar="N", help="the subcase or step, where results have several"
        )
    modes = command("modes", "identify the modes in an FRF file, or in a study's measurements, and draw them")
    modes.add_argument("source", type=Path, metavar="IN")
    modes.add_argument("target", type=Path, metavar="OUT.csv")
    modes.add_argument(
        "--band",
        type=float,
        nargs=2,
        metavar=("LOW", "HIGH"),
        help="in Hz; default: the study's, or all lines",
    )
    for each in convert, modes:
        each.add_argument(
            "--unit", metavar="U", help="of the numbers in IN, such as g/N; replaces the file's own"
        )
        each.add_argument(
            "--frequency-unit", metavar="U", help="Hz, kHz, rad/s, rpm or cpm; replaces the file's own"
        )
        each.add_argument("--force", action="store_true", help="replace OUT if it exists")
    command("schema", "print the JSON Schema of a study file, for editors")
    return parser
