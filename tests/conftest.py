import os

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _no_outside_settings(monkeypatch, tmp_path):
    """No test sees the developer's own namyab.toml or NAMYAB_* settings."""
    for name in list(os.environ):
        if name.startswith("NAMYAB_") and not name.startswith(("NAMYAB_TEST_", "NAMYAB_DATA")):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("NAMYAB_TEST_NO_SKIPS") and reporter.stats.get("skipped"):
        reporter.write_line("\nA test was skipped, and NAMYAB_TEST_NO_SKIPS is set.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
