"""A test with many channels is searched on some of them, and ends where a search of them all does."""

from dataclasses import replace

import numpy as np
import pytest
from prepared import Prepared

from frfupdate import api
from frfupdate.estimation.search import magnitude_residual
from frfupdate.estimation.search.descent import descend
from frfupdate.estimation.search.multistart import search
from frfupdate.estimation.search.objective import Objective
from frfupdate.estimation.search.problem import Problem

NODES = range(1, 51)


@pytest.fixture(scope="module")
def problem():
    """A bent cantilever, with three directions at every node."""
    model = {
        "kind": "structure",
        "materials": {"steel": {"E": "modulus", "density": 7850}},
        "sections": {"strip": {"shape": "rectangle", "width": 0.03, "height": 0.01}},
        "nodes": {node: [0.02 * node, 2e-4 * node**2] for node in (0, *NODES)},
        "groups": {"beam": {"element": "euler_bernoulli", "members": [0, *NODES]}},
        "masses": [{"nodes": 50, "mass": "tip"}],
        "supports": [{"nodes": 0, "hold": "all"}],
        "damping": {"modal": 0.01},
    }
    simulated = {
        "truth": {"modulus": 1.8e11, "tip": 0.25},
        "channels": [f"{node}{direction}/50Y" for node in NODES for direction in ("X", "Y", "RZ")],
        "lines": {"start": 2, "stop": 200, "step": 2},
        "noise": 0.05,
    }
    parameters = {
        "modulus": {"initial": 2.1e11, "bounds": [1.5e11, 2.5e11]},
        "tip": {"initial": 0.1, "bounds": [0, 0.5]},
    }
    study = {"model": model, "parameters": parameters, "measurements": [{"simulated": simulated}]}
    return Prepared(api.load(study)).problem()


def test_the_chosen_channels_hold_every_direction(problem):
    (block,) = problem.thinned().blocks
    assert len(block.grid.channels) == 75
    assert {channel.response.direction for channel in block.grid.channels} == {"X", "Y", "RZ"}


def test_the_answer_and_the_starts_are_those_of_all_channels(problem, monkeypatch):
    thinned = search(problem, starts=2)
    monkeypatch.setattr(Problem, "thinned", lambda self: self)
    whole = search(problem, starts=2)
    assert thinned.point == pytest.approx(whole.point, abs=1e-5)
    assert thinned.variance == pytest.approx(whole.variance, rel=1e-4)
    assert thinned.best_start.cost == pytest.approx(whole.best_start.cost, rel=1e-4)
    assert problem.space.to_values(thinned.point) == pytest.approx(np.array([1.8e11, 0.25]), rel=0.005)


def test_derivatives_in_parts_give_the_same_answer(problem, monkeypatch):
    start = problem.space.to_point(np.array([1.82e11, 0.24]))
    whole, _ = descend(Objective(problem), start, 1e-9)
    monkeypatch.setattr(magnitude_residual, "_DERIVATIVES_AT_ONCE", 4000)
    in_parts = replace(problem)
    assert len(in_parts.levels[0].parts) == 8  # of 20 channels, and the last 10
    assert descend(Objective(in_parts), start, 1e-9)[0] == pytest.approx(whole, abs=1e-8)
