"""Raw text in, entities out."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
import numpy as np

from ..schemas import Article, Entity
from ..schemas.article import digest
from ..schemas.errors import SettingsError
from ..schemas.settings import ModelSettings, NamingSettings, TimeSettings
from ..text.tokens import Tokeniser
from . import postprocessing
from .bilstm import BiLstm
from .bundle import SHIPPED, Bundle
from .gazetteer import Gazetteer
from .labels import Labels
from .naming import Namer
from .overrides import Overrides
from .patterns import Patterns
from .rules import Rules
from .runtime import open_session
from .stages import STAGES, Batch

# Raise it with any change of code that moves a span, so that stored articles become stale.
CODE_VERSION = "1"
BATCH_CHARS = 250_000
SWITCHES = ("rules", "crf", "clusters", "bilstm", "postprocess", "values", *postprocessing.RULES)


class Recognizer:
    """Finds the entities in Persian text. One may be shared among threads."""

    def __init__(self, bundle: Bundle, settings: ModelSettings, namer: Namer) -> None:
        self._off = frozenset(name.lower() for name in settings.disable)
        if unknown := sorted(self._off - set(SWITCHES)):
            raise SettingsError(f"model.disable: {unknown[0]!r} is none of {', '.join(SWITCHES)}")
        manifest, lexicon = bundle.manifest, bundle.lexicon()
        patterns = bundle.files["patterns.txt"].decode()
        self.labels = Labels(manifest.types)
        self.tokeniser = Tokeniser(lexicon.table.compounds)
        self.rules = Rules(Patterns.parse(patterns), Gazetteer(bundle.gazetteer()))
        self.pos = bundle.crf("pos.npz", lexicon)
        self.chunker = bundle.crf("chunks.npz", lexicon)
        self.crf = bundle.crf("crf.npz", lexicon)
        self.bilstm = BiLstm(
            open_session(bundle.files["words.onnx"]),
            open_session(bundle.files["bilstm.onnx"], settings.threads, settings.providers),
            bundle.arrays("tables.npz"),
            lexicon,
            use_clusters=self.is_on("clusters"),
        )
        self.postprocessing = (
            set(manifest.postprocess) - self._off if self.is_on("postprocess") else ()
        )
        self.overrides = Overrides(settings, self.tokeniser, patterns, manifest.types)
        self.namer = namer
        self.decider = next(filter(self.is_on, ("bilstm", "crf")), "rules")
        self._slope, self._shift = manifest.calibration[self.decider]
        self.trained_at = manifest.trained_at
        decisive = (manifest.checksums, manifest.postprocess, manifest.calibration)
        self.version = (
            f"{manifest.language}-"
            + digest(
                CODE_VERSION,
                msgspec.json.encode(decisive, order="sorted").decode(),
                ",".join(sorted(self._off - {"values"})),
                *self.overrides.contents,
            )[:12]
        )

    @classmethod
    def load(
        cls,
        settings: ModelSettings | None = None,
        naming: NamingSettings | None = None,
        zone: str = TimeSettings().zone,
    ) -> "Recognizer":
        """The bundle in the package, unless `settings` name another."""
        settings = settings or ModelSettings()
        bundle = Bundle.read(Path(settings.bundle or SHIPPED))
        return cls(bundle, settings, Namer.load(naming or NamingSettings(), zone))

    def recognize(self, texts: Iterable[str]) -> list[list[Entity]]:
        """The entities of each text, in order. Their `field` is "body"."""
        if isinstance(texts, str):
            raise TypeError("recognize takes a list of texts; write recognize([text])")
        articles = self.annotate(Article(id="", body=text) for text in texts)
        return [list(article.entities) for article in articles]

    def annotate(self, articles: Iterable[Article]) -> list[Article]:
        """The same articles, with `entities`, `model` and `naming`."""
        annotated = []
        for group in in_batches(articles):
            batch = Batch(group)
            for stage in STAGES:
                stage.run(self, batch)
            annotated += batch.articles
        return annotated

    def is_on(self, switch: str) -> bool:
        return switch not in self._off

    def calibrate(self, shares: np.ndarray) -> np.ndarray:
        """From the deciding stage's own probability to how often such a span is right."""
        return np.round(1 / (1 + np.exp(-self._slope * log_odds(shares) - self._shift)), 3)


def log_odds(shares: np.ndarray) -> np.ndarray:
    shares = np.clip(shares, 1e-3, 1 - 1e-3)
    return np.log(shares / (1 - shares))


def in_batches(articles: Iterable[Article]) -> Iterator[list[Article]]:
    group, size = [], 0
    for article in articles:
        group.append(article)
        size += len(article.title) + len(article.summary) + len(article.body) + 1
        if size >= BATCH_CHARS:
            yield group
            group, size = [], 0
    if group:
        yield group
