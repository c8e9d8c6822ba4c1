"""onnxruntime, with its telemetry off: a newsroom's machine must not call out."""

import os
from collections.abc import Sequence
from typing import Any

from ..schemas.errors import SettingsError

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime


def open_session(
    model: bytes, threads: int = 1, providers: Sequence[str] = ("CPUExecutionProvider",)
) -> Any:
    available = onnxruntime.get_available_providers()
    if missing := [provider for provider in providers if provider not in available]:
        raise SettingsError(
            f"model.providers: this onnxruntime has no {missing[0]}; it has {', '.join(available)}"
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.log_severity_level = 3
    # A plan of memory is kept for each input shape, and ours seldom recur.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(model, options, providers=list(providers))
