import pytest

from frfupdate.report.stills import Image, Still


@pytest.fixture
def without_stills(monkeypatch):
    """For tests of a page's text. Drawing takes most of its time, and test_figures.py tests that."""
    monkeypatch.setattr(Still, "image", lambda still: Image("data:,", 1, 1))
