"""What can be found from `import edgesieve`, and what that costs."""

import inspect
import pickle
import pydoc
import subprocess
import sys

import pytest

import edgesieve
from edgesieve.settings import Settings
from scripts import reference


@pytest.mark.parametrize("call", ["select", "replay"])
def test_help_and_the_signature_list_every_setting(call):
    function = getattr(edgesieve, call)
    keywords = inspect.signature(function).parameters
    assert set(keywords) == set(Settings.model_fields) - {"inputs"} | {"data", "config"}
    assert keywords["max_weight"].default == Settings().max_weight
    assert Settings.model_fields["max_weight"].description in pydoc.render_doc(function)


@pytest.mark.parametrize("path", reference.FILES, ids=lambda path: path.name)
def test_what_is_written_from_the_code_is_up_to_date(path):
    assert path.read_text(encoding="utf-8") == reference.FILES[path](), "run `make reference`"


def test_replay_is_the_function_and_the_package():
    from edgesieve.replay import Replay, replay

    assert edgesieve.replay.__call__ is edgesieve.replay.replay is replay
    assert edgesieve.Replay is Replay
    assert pickle.loads(pickle.dumps(edgesieve.replay)) is edgesieve.replay


def test_every_public_name_is_there():
    assert all(hasattr(edgesieve, name) and name in dir(edgesieve) for name in edgesieve.__all__)


def test_a_call_loads_only_what_it_needs():
    program = """
import sys
import edgesieve
assert not {"numpy", "polars", "pydantic"} & set(sys.modules)
class WithoutPandas:
    def find_spec(name, path, target=None):
        if name == "pandas":
            raise ModuleNotFoundError("No module named 'pandas'", name=name)
sys.meta_path.insert(0, WithoutPandas)
from edgesieve.demo import survivors
selection = edgesieve.select(survivors.generate()[0], trials=75, risk_free=0, samples=100)
assert selection.weights and callable(edgesieve.replay) and callable(edgesieve.write_report)
assert not {"prefect", "matplotlib", "jinja2", "IPython"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
