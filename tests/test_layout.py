import ast

import pytest

from support.shared import ROOT

BELOW_PIPELINES = {"schemas", "text", "models", "sources", "stores", "monitoring"}
MAY_IMPORT = {
    "schemas": set(),
    "text": {"schemas"},
    "models": {"schemas", "text"},
    "training": {"schemas", "text", "models"},
    "sources": {"schemas", "text"},
    "stores": {"schemas", "text"},
    "monitoring": {"schemas", "text", "stores"},
    "beam_jobs": BELOW_PIPELINES,
    "workers": BELOW_PIPELINES | {"beam_jobs"},
    "web": BELOW_PIPELINES - {"sources"},
}


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_run_one_way(package):
    ours, others = set(), set()
    for file in (ROOT / package).glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                others |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and node.level != 1:
                (ours if node.level else others).add(node.module.split(".")[0])
    assert others
    assert ours <= MAY_IMPORT[package]
    assert "namyab" not in others
    assert package == "training" or not others & {"torch", "gensim", "transformers"}
