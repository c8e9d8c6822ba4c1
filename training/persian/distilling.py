"""Lets a transformer label the news that the small network is least sure of, and learns again."""

from collections.abc import Sequence
from itertools import count, pairwise

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view

from ...models.bundle import pack_arrays, unpack_arrays
from ...models.decoding.viterbi import Steps, best_path
from ...text.normalising import Ints
from ...text.tokens import Tokens
from ..checkpoints import Files, fingerprint
from ..corpora.news import read_news
from ..optimising import load_state, save_state
from ..recipe import TeacherRecipe
from .fitting import Examples, predict
from .network import Network
from .run import Run
from .teacher import Teacher, training_passes

_SHORTEST = 5  # tokens; shorter sentences are mostly signatures
_COPIED = 7  # tokens in a row, by which a sentence repeats a labelled one
_UNSEEN_WORD = 0.08  # the doubt that a word adds if the corpora lack it
_PART_TOKENS = 250_000  # the teacher's labels are checkpointed in parts of this size


def distil(run: Run, first: Network, plan: TeacherRecipe) -> Network:
    """Each pass is over the model-labelled news and the corpora, mixed."""
    silver, taught, key = label_news(run, first, plan)
    random = np.random.default_rng(run.recipe.seed)
    others = np.setdiff1d(np.arange(len(silver.conventions)), taught)
    # Sentences that the first network was sure of keep the common cases common.
    easy = (
        random.choice(others, min(len(others), len(taught) // 6), replace=False) for _ in count()
    )
    epochs = [
        [
            run.as_read(silver, np.concatenate([taught, next(easy)]), random),
            *run.epoch(plan.network, random),
        ]
        for _ in range(plan.network.epochs)
    ]
    return run.network(plan.network, epochs, fingerprint(key, plan.tokens, plan.weight))


def label_news(run: Run, first: Network, plan: TeacherRecipe) -> tuple[Examples, Ints, str]:
    """The labelled news, which of its sentences the teacher saw, and a fingerprint of both."""
    news = read_news([run.folder / path for path in run.recipe.news])
    tokens = _unlabelled_sentences(run, news)
    sentences = len(tokens.bounds) - 1
    untagged = np.zeros(len(tokens), np.int8)
    columns = {
        name: column.astype(np.int16) for name, column in run.first_stages.columns(tokens).items()
    }
    silver = Examples(tokens, columns, untagged, np.zeros(sentences), run.lexicon)
    key = fingerprint(run.key, run.recipe.network, run.recipe.skim, plan.model, plan.layers)

    def first_scores() -> Files:
        return {
            "scores": pack_arrays(
                {"all": predict(first, silver)[0].astype(np.float16)}, compress=False
            )
        }

    scores = unpack_arrays(run.checkpoints.step("news", key, first_scores)["scores"])["all"]
    scores = torch.tensor(scores).float().log_softmax(dim=1).numpy()
    doubt = 1 - np.exp(scores.max(axis=1))
    doubt += _UNSEEN_WORD * ~tokens.among(frozenset(run.tokens.words))
    lengths = np.diff(tokens.bounds)
    by_doubt = np.argsort(
        -np.add.reduceat(doubt, tokens.bounds[:-1]) / (lengths + 8), kind="stable"
    )
    budgets = [*range(0, plan.tokens, _PART_TOKENS), plan.tokens]
    cuts = np.unique(lengths[by_doubt].cumsum().searchsorted(budgets))

    teacher = _teacher(run, plan)
    for number, (start, end) in enumerate(pairwise(cuts.tolist()), 1):
        part, at = tokens.select(by_doubt[start:end])

        def teach(part: Tokens = part) -> Files:
            return {"scores": pack_arrays({"all": teacher.predict(teacher.pieces(news, part))})}

        step = run.checkpoints.step(f"labels-{number}", fingerprint(key, end), teach)
        taught = unpack_arrays(step["scores"])["all"]
        scores[at] = (1 - plan.weight) * scores[at] + plan.weight * taught
    silver.targets = torch.tensor(scores).softmax(dim=1).half().numpy()
    opening, transitions = run.labels.barriers()
    scores[tokens.bounds[:-1]] += opening
    transitions = transitions + (1 - plan.weight) * first.transitions.detach().numpy()
    silver.tags = best_path(Steps(tokens.bounds), scores, transitions)
    return silver, by_doubt[: cuts[-1]], key


def _teacher(run: Run, plan: TeacherRecipe) -> Teacher:
    torch.manual_seed(run.recipe.seed)
    teacher = Teacher(plan.model, plan.layers, len(run.labels))

    def train() -> Files:
        random = np.random.default_rng(run.recipe.seed)
        teacher.train().fit(
            training_passes(teacher, run.dataset, run.tokens, run.tags, random), random
        )
        return {"state": save_state(teacher.learned())}

    key = fingerprint(run.labels_key, plan.model, plan.layers)
    state = load_state(run.checkpoints.step("teacher", key, train)["state"])
    teacher.load_state_dict(state, strict=False)
    return teacher.eval()


def _unlabelled_sentences(run: Run, texts: Sequence[str]) -> Tokens:
    """Each once, less those that repeat a run of words from a labelled excerpt.

    The network must not learn a teacher's answers to the texts on which it is scored.
    """
    tokens = run.tokeniser([*texts, *run.dataset.excerpts])
    noise = np.random.default_rng(0).integers(1 << 62, size=len(tokens.words) + _COPIED)
    padded = np.pad(noise[tokens.ids], (0, _COPIED - 1))
    runs = sliding_window_view(padded, _COPIED) @ noise[-_COPIED:]
    lengths = np.diff(tokens.bounds)
    fits = np.repeat(tokens.bounds[1:], lengths) - np.arange(len(tokens)) >= _COPIED
    is_labelled = tokens.texts >= len(texts)
    is_copy = is_labelled | (fits & np.isin(runs, runs[fits & is_labelled]))
    is_free = (lengths >= _SHORTEST) & ~np.logical_or.reduceat(is_copy, tokens.bounds[:-1])
    originals = tokens.originals()
    is_free[originals[is_labelled[tokens.bounds[:-1]]]] = False
    return tokens.select(np.flatnonzero(is_free & (originals == np.arange(len(lengths)))))[0]
