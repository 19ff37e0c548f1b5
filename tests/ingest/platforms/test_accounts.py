import io
import zipfile

import polars as pl
import pytest
from pypdf import PdfReader

from benchmarks import exports
from edgesieve.ingest.platforms.accounts import masked
from edgesieve.pipeline import Runner
from edgesieve.runs.folder import locked
from edgesieve.runs.load import load as load_run
from edgesieve.runs.stages import select_and_save
from edgesieve.settings import load_settings
from tests.ingest.helpers import load, refusal

PRIVATE = ("7654321", "51234567", "Jane", "Doe")
FILES = {
    "U7654321_2026.csv": exports.activity_statement,
    "Doe_Jane 7654321.csv": exports.activity_statement,
    "flex 7654321.csv": exports.flex_csv,
    "DU7654321.xml": exports.flex_xml,
    "ReportHistory-51234567.html": exports.metatrader5,
    "51234567 Jane Doe.html": exports.metatrader5,
}


def leaks(text):
    return [word for word in PRIVATE if word in text]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("U1234567_20240101_20241231", "Uxxxx567_20240101_20241231"),
        ("ReportTester-51234567 gold", "ReportTester-xxxxx567 gold"),
        *(
            (name, name)
            for name in ("EURUSD_20240101", "CLF2024001", "F202401", "Strategy 1234567")
        ),
    ],
)
def test_only_account_numbers_are_masked(name, shown):
    assert masked(name) == shown


def test_nothing_in_a_run_folder_names_an_account(save, tmp_path):
    paths = [
        save(write(exports.trades(300, n)), name) for n, (name, write) in enumerate(FILES.items())
    ]
    roster = pl.DataFrame({"strategy": [path.stem for path in paths], "held": 1})
    settings = load_settings(
        inputs=paths,
        roster=save(roster, "roster.csv"),
        files={paths[-1].name: {"cost_per_trade": 1}},
        out=tmp_path / "runs",
        incubation_start="all",
        trials=9,
        samples=100,
        blocks=8,
        audit=False,
    )
    with locked(settings):
        run, _ = select_and_save(load_run(settings), Runner())
    scores = pl.read_csv(run.folder / "scores.csv")
    assert sorted(scores["strategy"]) == [
        *(
            "DUxxxx321",
            "JD xxxx321",
            "ReportHistory-xxxxx567",
            "Uxxxx321_2026",
            "flex xxxx321",
            "xxxxx567 JD",
        )
    ]
    for path in filter(lambda path: path.is_file(), settings.out.rglob("*")):
        if path.suffix == ".pdf":
            text = "".join(page.extract_text() for page in PdfReader(path).pages)
        elif path.suffix == ".parquet":
            text = pl.read_parquet(path).write_json()
        elif path.suffix == ".xlsx":
            with zipfile.ZipFile(path) as book:
                text = book.read("xl/sharedStrings.xml").decode()
        else:
            text = path.read_text(encoding="utf-8")
        assert not leaks(text), path.name


@pytest.mark.parametrize("name", FILES)
def test_no_message_names_an_account(save, name):
    text = FILES[name](exports.trades(30))
    for content in (text, text[:-300], text.replace("2026", "20x6")):
        assert not leaks(refusal(save(content, name)))


def test_an_archive_and_its_files_are_masked(save):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("51234567.html", exports.metatrader5(exports.trades(30)))
    universe = load(save(data.getvalue(), "Jane Doe.zip"), incubation_start="all")
    assert not leaks(repr((universe.names, universe.sources, universe.findings)))


def test_settings_may_use_the_name_that_a_message_showed(save):
    rows = exports.trades(30)
    path = save(exports.metatrader5(rows), "51234567.html")
    universe = load(path, incubation_start="all", files={"xxxxx567.html": {"cost_per_trade": 1}})
    assert universe.values.sum() == pytest.approx(rows["running"][-1] - 30)


def test_a_title_without_an_account_renames_nothing(save):
    text = "Name:,Trend Follower\ndate,return\n2024-01-02,0.01\n2024-01-03,-0.01\n"
    assert load(save(text, "Trend Follower.csv")).names == ("Trend Follower",)
