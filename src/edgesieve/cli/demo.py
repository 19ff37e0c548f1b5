"""`edgesieve demo`: a generated universe through the whole flow."""

import argparse
import shutil
import tempfile
from pathlib import Path

from edgesieve import flows, ingest
from edgesieve.cli.run import show
from edgesieve.demo import survivors
from edgesieve.errors import InputError
from edgesieve.result import Selection
from edgesieve.runs.folder import check_destination, run_folders
from edgesieve.settings import DEFAULT_FILE, load_settings
from edgesieve.text import listing

FOLDERS = {"survivors": "edgesieve-demo", "futures": "edgesieve-demo-futures"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "universe",
        nargs="?",
        choices=FOLDERS,
        default="survivors",
        help="survivors (the default): 18 of 75 trials; futures: money P&L, sized in contracts",
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="the folder to write (default: edgesieve-demo)"
    )


def run(arguments: argparse.Namespace) -> int:
    name = arguments.universe
    out = arguments.out or Path(FOLDERS[name])
    with tempfile.TemporaryDirectory() as scratch:
        truth = _generate(name, Path(scratch))
        _install(Path(scratch), out, mark=out / f".demo-{name}")
    flows.quieten()
    config = out / DEFAULT_FILE
    last_day = ingest.load(load_settings(config)).dates[-1].item()  # or it would soon be stale
    outcome = flows.run(config=config, out=out, as_of=last_day, send=False)
    answers = [_answers(outcome.selection, truth)] if truth else []
    show(outcome, *answers, f"The data and settings are in {out}. The report:")
    return 0


def _generate(name: str, folder: Path) -> dict[str, float]:
    """Write the data and a settings file, and return the true Sharpe ratios if there are any."""
    truth: dict[str, float] = {}
    if name == "futures":
        from edgesieve.demo import futures

        settings = futures.write(folder).read_text(encoding="utf-8")
    else:
        returns, truth = survivors.generate()
        returns.write_csv(folder / "returns.csv")
        settings = f'inputs = "returns.csv"\ntrials = {survivors.TRIALS}\n'
    (folder / DEFAULT_FILE).write_text(f'out = "."\n{settings}', encoding="utf-8")
    return truth


def _install(generated: Path, out: Path, mark: Path) -> None:
    """The demo replaces its own files, but never the user's, and stays out of their history."""
    check_destination(out)
    taken = [out / path.name for path in generated.iterdir() if (out / path.name).exists()]
    if not mark.exists() and (taken := taken + run_folders(out)):
        raise InputError(f"{out}: already holds {taken[0].name}. Give the demo another --out.")
    out.mkdir(parents=True, exist_ok=True)
    mark.touch()
    for path in generated.rglob("*.*"):
        target = out / path.relative_to(generated)
        target.parent.mkdir(exist_ok=True)
        shutil.copyfile(path, target)


def _answers(selection: Selection, truth: dict[str, float]) -> str:
    held = selection.holdings["strategy"].to_list()
    real = [name for name, sharpe in truth.items() if sharpe > 0]
    groups = {
        "Held, with a real edge": [name for name in held if name in real],
        "Held, but only lucky": [name for name in held if name not in real],
        "Not held, despite a real edge": [name for name in real if name not in held],
    }
    lines = [f"  {label}: {listing(names, 10) or 'none'}" for label, names in groups.items()]
    return "\n".join(["The data is generated, so the truth is known.", *lines, ""])
