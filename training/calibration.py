"""Fits a bundle to its dev documents: which post-processing is on, and what confidence means."""

import logging
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression

from ..models import postprocessing
from ..models.bundle import Bundle
from ..models.naming import Namer
from ..models.recognizer import Recognizer, log_odds
from ..schemas.settings import ModelSettings
from .evaluation import confidences, predict_mentions
from .gold import GoldText, Mention
from .scoring import score

log = logging.getLogger(__name__)

_DECIDERS = {"bilstm": (), "crf": ("bilstm",), "rules": ("bilstm", "crf")}
UNCALIBRATED = dict.fromkeys(_DECIDERS, (1.0, 0.0))


def tune(bundle: Bundle, dev: Sequence[GoldText]) -> Bundle:
    """Switches off each rule that lowers phrase F1, then fits Platt's scaling for each decider."""
    types = bundle.manifest.types

    def predict(rules: Sequence[str], disable: tuple[str, ...] = ()) -> list[list[Mention]]:
        trial = Bundle(replace(bundle.manifest, postprocess=tuple(rules)), bundle.files)
        settings = ModelSettings(disable=(*disable, "values"))
        return predict_mentions(Recognizer(trial, settings, Namer.load()), dev)

    def f1(rules: Sequence[str]) -> float:
        return score(dev, predict(rules), types).phrase.figures().f1

    plain = f1(())
    gains = {rule: f1((rule,)) - plain for rule in postprocessing.RULES}
    log.info("dev F1 %.2f; %s", plain, ", ".join(f"{r} {gain:+.2f}" for r, gain in gains.items()))
    rules = tuple(rule for rule, gain in gains.items() if gain >= 0)
    calibration = dict(UNCALIBRATED)
    for decider, disable in _DECIDERS.items():
        shares, right = np.reshape(confidences(dev, predict(rules, disable)), (-1, 2)).T
        if len(set(right)) == 2:
            fitted = LogisticRegression().fit(log_odds(shares)[:, None], right)
            line = (np.ravel(fitted.coef_)[0], np.ravel(fitted.intercept_)[0])
            calibration[decider] = (round(float(line[0]), 4), round(float(line[1]), 4))
    return Bundle(
        replace(bundle.manifest, postprocess=rules, calibration=calibration), bundle.files
    )
