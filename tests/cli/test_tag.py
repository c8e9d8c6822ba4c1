import gzip
import io
import json
import subprocess
import sys

from namyab.cli import main

TEXT = "او به تهران رفت"


def test_text_gives_a_line_for_each_entity(capsys):
    assert main(["tag", TEXT]) == 0
    type, start, end, _, text = capsys.readouterr().out.rstrip().split("\t")
    assert (type, start, end, text) == ("LOC", "6", "11", "تهران")


def test_standard_input_and_json(capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode("utf-8-sig"))))
    assert main(["tag", "-", "--json"]) == 0
    assert [(e["start"], e["text"]) for e in json.loads(capsys.readouterr().out)] == [(6, "تهران")]


def test_a_terminal_gets_colours_but_not_the_texts_own_escapes(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    main(["tag", f"{TEXT} \033[2J"])
    out = capsys.readouterr().out
    assert "\033[1;32mتهران\033[0m" in out
    assert "\033[2J" not in out


def test_articles_come_out_in_order_past_a_broken_line(capsys, tmp_path):
    lines = [json.dumps({"id": "a", "title": TEXT, "desk": 3}), "{", '{"id": "b", "body": "هیچ"}']
    (tmp_path / "in.jsonl.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    assert main(["tag", "--jsonl", "in.jsonl.gz"]) == 1
    out, err = capsys.readouterr()
    first, second = map(json.loads, out.splitlines())
    assert (first["desk"], first["entities"][0]["field"], second["id"]) == (3, "title", "b")
    assert "in.jsonl.gz line 2" in err


def test_a_missing_file_or_bundle_is_one_line(capsys):
    assert main(["tag", "--jsonl", "none.jsonl"]) == 2
    assert main(["tag", "--model", "none", TEXT]) == 2
    assert [line[:8] for line in capsys.readouterr().err.splitlines()] == ["namyab: "] * 2


def test_tagging_imports_nothing_heavy():
    code = f"import sys, namyab.cli; namyab.cli.main(['tag', {TEXT!r}]); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    loaded = set(done.stdout.decode().split())
    assert "onnxruntime" in loaded
    assert not loaded & {"apache_beam", "torch", "gensim", "nltk", "scipy", "elasticsearch"}
