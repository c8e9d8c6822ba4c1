"""One training run, from corpora and unlabelled news to a bundle."""

import logging
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
import torch

from ...models import bundle as bundles
from ...models.bundle import Bundle, Manifest, pack_arrays, unpack_arrays
from ...models.decoding.labels import Labels
from ...models.decoding.viterbi import Steps, best_path
from ...models.persian import postprocessing
from ...models.persian.skimming import Skimmer
from ...text.normalising import Ints
from ...text.tokens import Tokeniser
from ..checkpoints import Checkpoints, Files, fingerprint
from ..corpora.dataset import MAIN, Dataset
from ..corpora.gold import GoldText, gold_tags
from ..corpora.news import read_news
from ..evaluation.scoring import mentions_of, score
from ..onnx.bilstm import export, network_of
from ..optimising import load_state, save_state
from ..recipe import NetworkRecipe, Recipe
from . import calibration
from .first_stages import OUT_OF_FOLD, FirstStages
from .fitting import Epoch, Examples, fit, predict
from .network import Network
from .skimming import train_table
from .syntax import train_syntax
from .vectors import build_lexicon

log = logging.getLogger(__name__)

PATTERNS = Path(bundles.__file__).with_name("rules") / "data" / "patterns.txt"
_WHOLE_SHARE = 0.1  # of sentences are not skimmed, so that the network works without that too
_BASE_FILES = ("lexicon.json", "vectors.npz", "pos.npz", "chunks.npz")


def open_base(name: str, folder: Path) -> Bundle:
    return Bundle.read(bundles.SHIPPED if name == "shipped" else bundles.locate(folder / name))


def base_files(
    recipe: Recipe, folder: Path, texts: Sequence[str], checkpoints: Checkpoints
) -> Files:
    """What owes nothing to entity labels: the lexicon, POS tagger, chunker and patterns."""
    files = {"patterns.txt": PATTERNS.read_bytes()}
    if recipe.base:
        base = open_base(recipe.base, folder)
        return files | {name: base.files[name] for name in _BASE_FILES}
    news = read_news([folder / path for path in recipe.news])
    settings = (recipe.seed, recipe.vector_width, recipe.vector_epochs, recipe.clusters)
    key = fingerprint(news, texts, settings)
    files |= checkpoints.step(
        "lexicon", key, lambda: bundles.pack_lexicon(build_lexicon(news, texts, recipe))
    )

    def syntax() -> Files:
        paths = [folder / path for path in recipe.treebanks]
        pos, chunks = train_syntax(paths, bundles.unpack_lexicon(files), recipe.crf_passes)
        return {
            "pos.npz": pack_arrays(pos.to_arrays()),
            "chunks.npz": pack_arrays(chunks.to_arrays()),
        }

    return files | checkpoints.step("syntax", fingerprint(key, recipe.treebanks), syntax)


class Run:
    """Each step is done when it is first needed, or taken from its checkpoint."""

    def __init__(
        self, recipe: Recipe, folder: Path, dataset: Dataset, files: Files, checkpoints: Checkpoints
    ) -> None:
        self.recipe, self.folder, self.dataset = recipe, folder, dataset
        self.checkpoints = checkpoints
        self.labels = Labels(dataset.types)
        self.lexicon = bundles.unpack_lexicon(files)
        self.tokeniser = Tokeniser(self.lexicon.table.compounds)
        self.tokens = self.tokeniser([gold.text for gold in dataset.train])
        self.tags = gold_tags(dataset.train, self.tokens, self.labels)
        self.labels_key = fingerprint([(g.text, g.mentions) for g in dataset.train], recipe.seed)
        settings = (recipe.folds, recipe.crf_passes)
        self.key = fingerprint(
            self.labels_key, len(self.tokens), bundles.checksums(files), settings
        )
        untrained = FirstStages(files, self.lexicon, self.labels)
        trained = checkpoints.step(
            "crf", self.key, lambda: untrained.train(self.tokens, self.tags, recipe)
        )
        self.first_stages = replace(untrained, files=files | trained)

    @cached_property
    def gold(self) -> Examples:
        conventions = np.array(self.dataset.conventions)[self.tokens.texts[self.tokens.bounds[:-1]]]
        if len(set(self.dataset.conventions)) == 1:
            conventions = np.full(len(conventions), self.recipe.network.convention)
        columns = unpack_arrays(self.first_stages.files[OUT_OF_FOLD])
        return Examples(self.tokens, columns, self.tags, conventions, self.lexicon)

    @cached_property
    def skim_table(self) -> np.ndarray | None:
        if not (threshold := self.recipe.skim):
            return None

        def train() -> Files:
            table = train_table(self.gold, self.lexicon, threshold, self.recipe.seed)
            return {"arrays": pack_arrays({"table": table})}

        step = self.checkpoints.step("skim", fingerprint(self.key, threshold), train)
        return unpack_arrays(step["arrays"])["table"]

    def as_read(
        self, examples: Examples, sentences: Ints, random: np.random.Generator
    ) -> tuple[Examples, Ints]:
        """What the bundle will read of these sentences."""
        if self.skim_table is None:
            return examples, sentences
        lengths = np.diff(examples.tokens.bounds)
        is_chosen = np.repeat(np.isin(np.arange(len(lengths)), sentences), lengths)
        is_whole = np.repeat(random.random(len(lengths)) < _WHOLE_SHARE, lengths)
        is_read = Skimmer(self.skim_table, self.lexicon).to_read(examples.tokens, examples.tags)
        narrow = examples.narrowed(is_chosen & (is_read | is_whole))
        return narrow, np.arange(len(narrow.conventions))

    def epoch(self, recipe: NetworkRecipe, random: np.random.Generator) -> Epoch:
        """One pass over the corpora."""
        examples, sentences = self.as_read(self.gold, np.arange(len(self.gold.conventions)), random)
        repeats = np.where(examples.conventions == MAIN, recipe.main_repeats, 1)
        return [(examples, sentences.repeat(repeats))]

    def examples(self, golds: Sequence[GoldText]) -> Examples:
        """Documents to be scored, with the columns that the trained first stages give them."""
        tokens = self.tokeniser([gold.text for gold in golds])
        conventions = np.full(len(tokens.bounds) - 1, self.recipe.network.convention)
        tags = gold_tags(golds, tokens, self.labels)
        return Examples(tokens, self.first_stages.columns(tokens), tags, conventions, self.lexicon)

    @cached_property
    def dev(self) -> dict[str, Examples]:
        return {name: self.examples(golds) for name, golds in self.dataset.dev.items()}

    def dev_scores(self, network: Network) -> str:
        figures = []
        for name, examples in self.dev.items():
            tokens, golds = examples.tokens, self.dataset.dev[name]
            tags = best_path(Steps(tokens.bounds), *predict(network, examples))
            found = mentions_of(self.labels.decode(tags, tokens.sentence_starts()), tokens, golds)
            figures.append(
                f"{name} {score(golds, found, self.labels.types).phrase.figures().f1:.2f}"
            )
        return f"dev F1 on {', '.join(figures)}" if figures else ""

    def network(self, recipe: NetworkRecipe, epochs: Sequence[Epoch] = (), of: str = "") -> Network:
        """Trained on the corpora, or else on `epochs`, of which `of` is a fingerprint."""
        torch.manual_seed(self.recipe.seed)
        network = Network(recipe, self.lexicon, self.labels)
        settings = msgspec.structs.replace(recipe, convention=0)
        key = fingerprint(self.key, settings, self.recipe.fine_tune, self.recipe.skim, of)
        partial = self.checkpoints.folder / f"network-{key}.pt"

        def train() -> Files:
            if self.recipe.fine_tune and self.recipe.base:
                _start_from(open_base(self.recipe.base, self.folder), network, self.labels)
            random = np.random.default_rng(self.recipe.seed)
            plan = epochs or [self.epoch(recipe, random) for _ in range(recipe.epochs)]
            fit(network, plan, self.recipe.seed, partial, self.dev_scores)
            return {"state": save_state(network.state_dict())}

        network.load_state_dict(load_state(self.checkpoints.step("network", key, train)["state"]))
        partial.unlink(missing_ok=True)
        if self.recipe.fine_tune and self.recipe.base and self.recipe.keep:
            start = deepcopy(network)
            _start_from(open_base(self.recipe.base, self.folder), start, self.labels)
            for ours, theirs in zip(network.parameters(), start.parameters(), strict=True):
                ours.data.lerp_(theirs.data, self.recipe.keep)
        return network.eval()

    def bundle(self, network: Network, *, quantise: bool = True) -> Bundle:
        made = {**self.first_stages.files, **export(network, self.skim_table, quantise=quantise)}
        files = {name: made[name] for name in bundles.FILES}
        manifest = Manifest(
            format=bundles.FORMAT,
            kind=bundles.HYBRID,
            language="fa",
            trained_at=datetime.now(UTC).replace(microsecond=0),
            types=self.labels.types,
            labels=self.labels.names,
            postprocess=tuple(postprocessing.RULES),
            calibration=calibration.UNCALIBRATED,
            checksums=bundles.checksums(files),
            data=self.dataset.described(len(self.tokens)) | {"fingerprint": self.labels_key},
            settings=msgspec.to_builtins({"recipe": self.recipe, "network": network.recipe}),
        )
        dev = [gold for golds in self.dataset.dev.values() for gold in golds]
        if not dev:
            log.warning("with no dev documents, confidence is not calibrated")
            return Bundle(manifest, files)
        return calibration.tune(Bundle(manifest, files), dev)


def _start_from(base: Bundle, network: Network, labels: Labels) -> None:
    """Copy the base's weights. Those of a label go to the label of the same name, if any."""
    old = network_of(base).state_dict()
    shared = [name for name in labels.names if name in base.manifest.labels]
    ours = torch.tensor([labels.names.index(name) for name in shared])
    theirs = torch.tensor([base.manifest.labels.index(name) for name in shared])
    for name, weight in network.state_dict().items():
        if name == "transitions":
            weight[ours[:, None], ours] = old[name][theirs[:, None], theirs]
        elif name.startswith(("output.", "opening", "columns.crf", "columns.rule")):
            weight[ours] = old[name][theirs]
        else:
            weight.copy_(old[name])
