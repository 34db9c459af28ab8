import pytest

from frfupdate.report.stills import Image, Still


@pytest.fixture
def without_stills(monkeypatch):
    """For tests of a page's text. Its pictures and scripts are slow, and have tests of their own."""
    monkeypatch.setattr("frfupdate.report.page.scripts", tuple)
    monkeypatch.setattr(Still, "image", lambda still: Image("data:,", 1, 1))
