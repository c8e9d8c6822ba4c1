from pathlib import Path

import pytest

from namyab.schemas.errors import SettingsError
from namyab.schemas.settings import Config, ModelSettings, TimeSettings


def config(text):
    Path("etc").mkdir(exist_ok=True)
    Path("etc/namyab.toml").write_text(text, encoding="utf-8-sig")
    return Config("etc/namyab.toml")


def test_flags_beat_variables_which_beat_the_file(monkeypatch):
    own = config("[model]\nthreads = 2")
    assert own.section("model", ModelSettings, threads=None).threads == 2
    monkeypatch.setenv("NAMYAB_MODEL_THREADS", "3")
    assert own.section("model", ModelSettings).threads == 3
    assert own.section("model", ModelSettings, threads=4).threads == 4


def test_paths_in_the_file_start_from_the_file(monkeypatch):
    monkeypatch.setenv("NAMYAB_MODEL_NEVER", "a.txt, b.txt")
    model = config('[model]\ngazetteers = "names.txt"').section("model", ModelSettings)
    assert model.gazetteers == (Path.cwd() / "etc/names.txt",)
    assert model.never == (Path.cwd() / "a.txt", Path.cwd() / "b.txt")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[model]\nthread = 2", "line 2: 'thread' is not a setting; did you mean 'threads'"),
        ("[modle]", "line 1: 'modle' is not a setting"),
        ('[model]\nthreads = "many"', "line 2: model.threads"),
        ("[model]\nthreads = 0", ">= 1"),
        ('time = "Mars/Olympus"', "not a time zone"),
        ("[model", "is not TOML"),
    ],
)
def test_a_fault_names_its_place(text, message):
    with pytest.raises(SettingsError, match=message):
        own = config(text)
        own.section("model", ModelSettings)
        own.section("time", TimeSettings)
