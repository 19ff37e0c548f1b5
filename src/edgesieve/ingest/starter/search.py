"""Where a trader's folder keeps its exports, and whether it holds a roster."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from edgesieve.errors import InputError
from edgesieve.ingest.faults import MAX_FILES, within
from edgesieve.ingest.formats.files import data_files, is_data, is_roster
from edgesieve.ingest.formats.sheet import read_sheet
from edgesieve.ingest.roster.headers import KNOWN, NAMES, synonyms
from edgesieve.settings import Settings

_EQUITY = re.compile(r"(?i)EquityData\.csv$")
_MULTIWALK_FOLDER = "walkforward files"
_NOT_DATA = ("manifest.json", "pyvenv.cfg")  # these mark a saved run and a Python environment
_LARGEST_ROSTER_BYTES = 2 * 10**6


def find_roster(folder: Path) -> Path | None:
    """The file called roster or else, whatever its name, the one sheet of statuses or starts."""
    files = sorted(path for path in folder.iterdir() if path.is_file()) if folder.is_dir() else []
    if named := next(filter(is_roster, files), None):
        return named
    sheets = [path for path in files if is_data(path) and _lists_strategies(path)]
    if len(sheets) > 1:
        raise InputError(
            f"{sheets[0]} and {sheets[1].name} both look like a roster. Move all but one out of "
            "the folder."
        )
    return sheets[0] if sheets else None


def _lists_strategies(path: Path) -> bool:
    if path.stat().st_size > _LARGEST_ROSTER_BYTES:
        return False
    try:
        sheet = read_sheet(path, KNOWN)
    except InputError:
        return False
    names = next((sheet.text(h).drop_nulls() for h in NAMES if h in sheet.columns), None)
    telling = {*synonyms("status"), *synonyms("incubation_start")}.intersection(sheet.columns)
    return bool(telling) and names is not None and len(names) > 1 and names.is_unique().all()


def find_inputs(folder: Path, settings: Settings) -> tuple[tuple[Path, ...], list[Path]]:
    """The inputs that reach every export, and the folders that were left out as older copies.

    Patterns are preferred to lists, so that next month's exports are found too.
    """
    found = {p: files for p, files in _files(_folders(folder, settings), settings).items() if files}
    inputs, projects = _multiwalk_projects(folder, found)
    others = [
        place for place in found if place != folder and projects.isdisjoint([place, *place.parents])
    ]
    on_top = {file.name for file in found.get(folder, ())}
    copies = [place for place in others if on_top.intersection(f.name for f in found[place])]
    others = [place for place in others if place not in copies]
    inputs += [folder] if on_top else []
    for branch in sorted({folder / place.relative_to(folder).parts[0] for place in others}):
        inside = [place for place in found if branch in (place, *place.parents)]
        files = {file for place in inside if place in others for file in found[place]}
        patterns = sorted({branch / "**" / f"*{file.suffix}" for file in files})
        matched = {file for some in _files(patterns, settings).values() for file in some}
        is_exact = inside != [branch] and matched == files
        inputs += patterns if is_exact else [place for place in inside if place in others]
    return tuple(inputs) or (folder,), copies


def _multiwalk_projects(
    folder: Path, found: dict[Path, list[Path]]
) -> tuple[list[Path], set[Path]]:
    """Patterns for their equity data, and their folders, which hold much else besides."""
    endings, projects = set(), set()
    for place, files in found.items():
        for match in filter(None, (_EQUITY.search(file.name) for file in files)):
            if place != folder:
                endings.add(match[0])
                projects |= {
                    place,
                    place.parent if place.name.lower() == _MULTIWALK_FOLDER else place,
                }
    return [folder / "**" / f"*{ending}" for ending in sorted(endings)], projects - {folder}


def _files(inputs: Iterable[Path], settings: Settings) -> dict[Path, list[Path]]:
    return data_files(settings.model_copy(update={"inputs": tuple(inputs)}))


def _folders(folder: Path, settings: Settings) -> Iterator[Path]:
    for number, (place, inner, files) in enumerate(os.walk(folder)):
        within(str(folder), number, MAX_FILES, "folders")
        if Path(place) != folder and any(name in files for name in _NOT_DATA):
            inner.clear()
            continue
        inner[:] = sorted(
            n for n in inner if n[0] != "." and n not in (settings.out.name, "__MACOSX")
        )
        yield Path(place)
