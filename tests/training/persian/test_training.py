"""Tiny runs of the real training, on sentences made here."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

from namyab.cli import main
from namyab.models import ModelSettings, Recognizer
from namyab.models.bundle import SHIPPED, Bundle
from namyab.models.decoding.viterbi import Steps, best_path
from namyab.models.naming.namer import Namer
from namyab.models.persian.crf import Crf
from namyab.models.stages import STAGES, Analysis, run_stages
from namyab.schemas import Article
from namyab.training.corpora.conll import read_corpus
from namyab.training.corpora.gold import as_text
from support.shared import ROOT

torch = pytest.importorskip("torch", reason="needs the extra 'train'")

from namyab.training.evaluation import cross_validation  # noqa: E402
from namyab.training.onnx.bilstm import export, network_of  # noqa: E402
from namyab.training.persian import fitting, run  # noqa: E402
from namyab.training.persian.crf_training import CrfTrainer, affixes  # noqa: E402
from namyab.training.recipe import Recipe  # noqa: E402

NAMES = {
    "PER": ["سارا نوری", "رضا کاشانی", "مینا", "بهرام رادمنش"],
    "LOC": ["یزد", "بندر انزلی", "کاشان", "زنجان"],
    "CROP": ["گندم", "برنج طارم", "پسته", "زعفران"],
}
FRAMES = ["PER از LOC CROP خرید .", "در LOC قیمت CROP بالا رفت .", "PER گفت که هوا خوب است ."]
TREEBANK = "".join(
    f"{n}\t{word}\t_\t{pos}\t_\t_\t{head}\t{relation}\t_\t_\n"
    for n, (word, pos, head, relation) in enumerate(
        [("قیمت", "NOUN", 3, "nsubj"), ("گندم", "NOUN", 1, "nmod"), ("رفت", "VERB", 0, "root")], 1
    )
)
RECIPE = """
news = ["news.jsonl"]
treebanks = ["tiny.conllu"]
folds = 2
vector_width = 8
vector_epochs = 1
clusters = 4
crf_passes = 2
corpora = [{path = "corpus.txt", hold_out = 0.2}]
network = {hidden = 16, dropout = 0.1, epochs = 6, batch_tokens = 40, learning_rate = 0.01}
"""
SENTENCE = "مینا از زنجان برنج طارم خرید."


def sentence(draw):
    lines = []
    for word in draw.choice(FRAMES).split():
        words = draw.choice(NAMES.get(word, [word])).split()
        tags = [f"B-{word}", f"I-{word}"] if word in NAMES else ["O"]
        lines += [f"{w}\t{tag}\n" for w, tag in zip(words, tags, strict=False)]
    return "".join(lines)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("data"), random.Random(1)
    documents = ["\n".join(sentence(draw) for _ in range(4)) for _ in range(40)]
    (folder / "corpus.txt").write_text("-DOCSTART-\n".join(documents), encoding="utf-8")
    news = [json.dumps({"body": as_text(d).text}) for d in read_corpus(folder / "corpus.txt")]
    (folder / "news.jsonl").write_text("\n".join(news))
    (folder / "tiny.conllu").write_text(f"{TREEBANK}\n" * 3, encoding="utf-8")
    (folder / "tiny.toml").write_text(RECIPE)
    return folder


def train(data, out, *flags):
    assert main(["train", out, "--recipe", f"{data}/tiny.toml", "--data", str(data), *flags]) == 0
    return Bundle.read(Path(out))


def found(bundle, text=SENTENCE):
    [entities] = Recognizer.load(ModelSettings(bundle=Path(bundle))).recognize([text])
    return [(entity.type, entity.text) for entity in entities]


def test_one_command_learns_a_new_type_and_a_stopped_run_goes_on(data, monkeypatch):
    whole = train(data, "whole", "--work", "first")
    assert found("whole") == [("PER", "مینا"), ("LOC", "زنجان"), ("CROP", "برنج طارم")]

    reports = []

    def stop_after_two_passes(run, network):
        reports.append(network)
        if len(reports) == 2:
            raise KeyboardInterrupt
        return ""

    monkeypatch.setattr("namyab.training.persian.run.Run.dev_scores", stop_after_two_passes)
    flags = ["--recipe", f"{data}/tiny.toml", "--data", str(data), "--work", "second"]
    assert main(["train", "stopped", *flags]) == 130
    resumed = train(data, "resumed", "--work", "second")
    assert len(reports) == 6
    assert resumed.manifest.checksums == whole.manifest.checksums


def test_a_skimming_bundle_passes_over_plain_words_and_still_finds_names(data, tmp_path):
    (tmp_path / "skims.toml").write_text(f"skim = 0.1\n{RECIPE}")
    train(data, "skims", "--recipe", "skims.toml")
    assert found("skims") == [("PER", "مینا"), ("LOC", "زنجان"), ("CROP", "برنج طارم")]
    tagger = Recognizer.load(ModelSettings(bundle=Path("skims"))).persian
    tokens = tagger.tokeniser(["مینا گفت که هوا خوب است."])
    assert tagger.skim(tokens).tokens.forms() == ["مینا", "گفت", "که"]


def test_fine_tuning_adds_a_type_to_the_shipped_network(data):
    flags = ["--corpus", f"{data}/corpus.txt", "--fine-tune", "--epochs", "30"]
    assert main(["train", "own", *flags]) == 0
    assert found("own") == [("PER", "مینا"), ("LOC", "زنجان"), ("CROP", "برنج طارم")]
    assert found("own", "او به فرانسه رفت.") == [("LOC", "فرانسه")]


@pytest.mark.parametrize("skim", ["", "skim = 0.1\n"])
def test_a_teacher_labels_the_news_for_a_second_network(skim, data, tmp_path, monkeypatch):
    transformers = pytest.importorskip("transformers", reason="needs the extra 'train'")
    words = {word for text in (*FRAMES, *sum(NAMES.values(), [])) for word in text.split()}  # noqa: RUF017
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words)]
    transformers.BertTokenizer({p: n for n, p in enumerate(pieces)}).save_pretrained("encoder")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=len(pieces), num_hidden_layers=3, **sizes)
    transformers.BertModel(config).save_pretrained("encoder")
    teacher = '[teacher]\nmodel = "encoder"\nlayers = 3\ntokens = 100\nweight = 0.2\n'
    teacher += RECIPE.splitlines()[-1]
    (tmp_path / "taught.toml").write_text(skim + RECIPE + teacher)
    fit, passes = run.fit, []
    monkeypatch.setattr(run, "fit", lambda *args: passes.append(args[1][0]) or fit(*args))

    taught = train(data, "taught", "--recipe", "taught.toml")
    [(corpus, _)], [(news, chosen), (again, _)] = passes
    assert len(again.tokens) == pytest.approx(len(corpus.tokens), rel=0.1)
    assert (len(chosen) == len(news.conventions)) == bool(skim)
    assert list(Path("runs").glob("labels-1-*.zip"))
    assert taught.files["bilstm.onnx"] != train(data, "plain").files["bilstm.onnx"]
    assert ("LOC", "زنجان") in found("taught")


def test_the_papers_table_has_every_row(data, capsys):
    flags = ["--recipe", f"{data}/tiny.toml", "--data", str(data), "--folds", "2", "--epochs", "2"]
    assert main(["evaluate", f"{data}/corpus.txt", "--paper", "--json", *flags]) == 0
    rows = {row["system"]: row for row in json.loads(capsys.readouterr().out)["rows"]}
    assert len(rows) == 6
    assert rows["CRF"]["plain"]["phrase"] > 90
    assert rows["CRF"]["published"] == {"word": 83, "phrase": 75}


def test_no_name_crosses_a_fold(data, tmp_path):
    names = [a + b + c for a in "بتجدر" for b in "اوی" for c in "کل"]
    Path("unique").write_text("".join(f"-DOCSTART-\n{n}\tB-PER\nآمد\tO\n" for n in names), "utf-8")
    golds = [as_text(document) for document in read_corpus(Path("unique"))]
    systems, recipe = {"rules": "rule", "crf": "crf"}, Recipe(base="shipped", folds=2)
    results = cross_validation.cross_validate(golds, systems, recipe, 2, data, tmp_path)
    assert not any(results["rules"].plain)
    assert all(results["crf"].plain)


@pytest.fixture(scope="module")
def batch():
    """The example feed's text, as the shipped stages before the network leave it."""
    text = (ROOT / "examples/feed.xml").read_text(encoding="utf-8")
    batch = Analysis([Article(id="", body=text, language="fa")])
    return run_stages(Recognizer.load(ModelSettings(disable=("skim",))), batch, STAGES[:5])


def test_onnx_and_torch_give_the_same_tags(batch):
    shipped, tokens = Bundle.read(SHIPPED), batch.tokens
    network = network_of(shipped)
    conventions = np.full(len(tokens.bounds) - 1, network.recipe.convention)
    examples = fitting.Examples(tokens, batch.columns, tokens.ids, conventions, shipped.lexicon())
    scores, transitions = fitting.predict(network, examples)
    tags = best_path(batch.passages.steps, scores, transitions)

    def run(files):
        bundle = Bundle(shipped.manifest, {**shipped.files, **files})
        return Recognizer(bundle, ModelSettings(), Namer.load()).persian.bilstm.scores(
            tokens, batch.columns
        )

    exact = run(export(network, quantise=False))
    assert np.count_nonzero(tags) > 30
    assert exact == pytest.approx(scores, abs=2e-3)
    assert best_path(batch.passages.steps, exact, transitions).tolist() == tags.tolist()
    assert np.mean(best_path(batch.passages.steps, run({}), transitions) == tags) > 0.995


def test_our_viterbi_gives_crfsuites_own_tags(batch):
    tokens, lexicon = batch.tokens, Bundle.read(SHIPPED).lexicon()
    trainer = CrfTrainer(["word", "lemma", *affixes(6)], {"pos": 12, "rule": 15}, 15, lexicon)
    folds = np.arange(len(tokens.bounds) - 1) % 2
    trainer.add(tokens, batch.columns, batch.columns["crf"], folds)
    tagger = trainer.fit(3, without_fold=1)
    theirs = [
        int(tag) for items in trainer.features(tokens, batch.columns) for tag in tagger.tag(items)
    ]
    ours = Crf(trainer.weights(tagger, 0), lexicon).tag(tokens, Steps(tokens.bounds), batch.columns)
    assert len(set(theirs)) > 5
    assert ours.tolist() == theirs
