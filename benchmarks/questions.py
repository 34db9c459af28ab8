"""One simulated case of each of an engineer's questions. Each returns what is scored of its answer."""

from dataclasses import replace

import numpy as np
import yaml
from simulated_tests.cases import generator
from simulated_tests.dynamics import modes
from simulated_tests.rigs import PLATE_SIDES, Rig, zone_of

from frfupdate import api

NEAR_PEAK = 0.03  # of a predicted frequency: the true peak is the highest point so near
FAULTS = ("none", "stiffness", "mass", "support")
LOSS = 0.2
ADDED_SHARE = 0.01, 0.03  # of the structure's mass, for a mass that the model lacks
CLAMP_DROP = 0.02, 0.05  # of the first frequency
MANY_ZONES = (6, 4)
# How far from the fault a suggestion's centre may lie: in the region's own size, and for a mass in m.
NEAR_REGION = 0.6
NEAR_MASS = 0.06
DAMAGE = 0.85
UNEVENNESS = 0.05
FEW_ZONES = (3, 2)
KNOWN_MASS = 0.08  # kg, on the beam of 0.85 kg
SOFT_CLAMP = 8e3  # N m/rad
UNMEASURED = {
    "beam": [((0.075, 0), "Y"), ((0.35, 0), "Y"), ((0.5, 0), "Y")],
    "frame": [((0, 0.25), "X"), ((0.25, 0.3), "Y"), ((0.1, 0.55), "Y")],
}


def saved(folder, study):
    path = folder / "study.yaml"
    path.write_text(yaml.safe_dump(study, sort_keys=False))
    return path


def what_is_wrong(folder, name, fault, seed):
    """Whether anything is suggested, and whether the fault is among the first three."""
    rig = Rig(name, generator(seed, name, fault))
    state, place, reach = with_fault(rig, fault)
    study = rig.study(folder, MANY_ZONES) | rig.write_test(folder / "frfs.parquet", state)
    table = api.suggest(saved(folder, study)).suggestions
    first = table.head(3)
    is_near = np.hypot(first["x"] - place[0], first["y"] - place[1]) <= reach
    faulty, sound = (modes(*rig.matrices(each), rig.structure.modes)[0] for each in (state, rig.sound))
    return {
        "shift": np.abs(faulty / sound - 1).max(),
        "suggested": len(table) > 0,
        "found": bool(((first["kind"] == fault) & is_near).any()),
        "explains": table["explains"].max(),
        "first": "; ".join(first["kind"] + " " + first["subject"]),
        "place": np.round(place, 3).tolist(),
    }


def with_fault(rig, fault):
    """The state, the fault's place, and how near to that a suggestion must lie."""
    structure = rig.structure
    truth = structure.truth
    place = truth.centres[rig.rng.integers(len(truth.centres))]
    if fault == "mass":
        kg = rig.rng.uniform(*ADDED_SHARE) * rig.sound.density * truth.volume
        return replace(rig.sound, masses=((place, kg),)), place, NEAR_MASS
    if fault == "support":
        return replace(rig.sound, clamp=clamp_for(rig, rig.rng.uniform(*CLAMP_DROP))), (0, 0), np.inf
    if fault == "none":
        return rig.sound, (0, 0), 0.0
    if rig.is_plate:
        inside = zone_of(truth.centres, MANY_ZONES) == zone_of(place, MANY_ZONES)
        size = (PLATE_SIDES / MANY_ZONES).min()
    else:
        member_of = np.linalg.norm(truth.centres[:, None] - structure.model.centres, axis=2).argmin(axis=1)
        inside = member_of == rig.rng.integers(len(structure.model.elements))
        size = np.linalg.norm(np.diff(structure.model.nodes[structure.model.elements[0]], axis=0))
    return rig.weakened(inside, 1 - LOSS), truth.centres[inside].mean(axis=0), NEAR_REGION * size


def clamp_for(rig, drop):
    """The rotational stiffness that lowers the first frequency by that share. Flexibilities nearly add."""

    def flexibility(state):
        return modes(*rig.matrices(state), 1)[0][0] ** -2

    rigid = flexibility(rig.sound)
    return (
        SOFT_CLAMP
        * (flexibility(replace(rig.sound, clamp=SOFT_CLAMP)) - rigid)
        / (rigid / (1 - drop) ** 2 - rigid)
    )


def what_changed(folder, state, element, seed):
    """The model lacks the specimen's soft clamp and uneven stiffness. With S4 shells its mesh locks, too."""
    rig = Rig("plate", generator(seed, "changes", state))
    centres = rig.structure.truth.centres
    waves = np.sin(2 * np.pi * (centres / PLATE_SIDES * 1.5 + rig.rng.uniform(size=2))).prod(axis=1)
    clamp = clamp_for(rig, rig.rng.uniform(*CLAMP_DROP))
    rig.sound = replace(rig.sound, factors=rig.sound.factors * (1 + UNEVENNESS * waves), clamp=clamp)
    names = [f"k{zone}" for zone in range(np.prod(FEW_ZONES))]
    zone = rig.rng.integers(len(names))
    truth = np.where(np.arange(len(names)) == zone, DAMAGE if state == "damaged" else 1.0, 1.0)
    later = rig.weakened(zone_of(centres, FEW_ZONES) == zone, truth[zone])
    study = rig.study(folder, FEW_ZONES, element)
    study["model"]["properties"] = [{"material": "STEEL", "density": "density"}]
    study["model"]["properties"] += [
        {"elements": f"ZONE{name[1:]}", "stiffness_factor": name} for name in names
    ]
    del study["parameters"]["modulus"]
    study["parameters"] |= {name: {"initial": 1.0, "bounds": [0.5, 1.5]} for name in names}
    study["configurations"] = {
        "before": rig.write_test(folder / "before.parquet", rig.sound),
        "after": rig.write_test(folder / "after.parquet", later) | {"own": names, "remounted": False},
    }
    results = api.update(saved(folder, study))
    changes = results.changes
    before = np.array([results.values[name] for name in names])
    return {
        "error": changes["ratio"][zone] - truth[zone],
        "marked": bool(changes["changed"][zone]),
        "false_alarm": bool(changes["changed"][truth == 1].any()),
        "half_width": (changes["interval_high"] - changes["interval_low"]).median() / 2,
        "false_damage_alone": 1 - before.min() / np.median(before),
    }


def what_a_second_test_adds(folder, second, seed):
    """`second` is free or loaded. Gives each interval's width over that without it, and if it holds."""
    rig = Rig("beam", generator(seed, "second test", second))
    clamped = replace(rig.sound, clamp=SOFT_CLAMP * rig.rng.uniform(0.6, 1.6))
    study = rig.study(folder)
    along_only = [{"nodes": "all", "hold": "X"}]
    free_model = study["model"] | {"supports": along_only}
    study["model"] = study["model"] | {
        "supports": [*along_only, {"nodes": [1], "hold": "Y"}],
        "springs": [{"nodes": [1], "direction": "RZ", "stiffness": "clamp"}],
    }
    study["parameters"]["clamp"] = {"initial": SOFT_CLAMP, "bounds": [1e3, 1e5], "scale": "log"}
    first = rig.write_test(folder / "clamped.parquet", clamped)
    if second == "free":
        later = rig.write_test(folder / "free.parquet", replace(clamped, clamp=None)) | {"model": free_model}
    else:
        place = (0.5, 0)
        fixed_at = rig.rng.normal(place, 0.001)
        later = rig.write_test(folder / "loaded.parquet", replace(clamped, masses=((fixed_at, KNOWN_MASS),)))
        later["masses"] = [{"point": rig.structure.model.node_at(place), "mass": KNOWN_MASS}]
    alone, both = (
        api.update(saved(folder, study | keys)).parameters.set_index("parameter")
        for keys in (first, {"configurations": {"clamped": first, second: later}})
    )
    scored = {}
    for name, truth in ("modulus", rig.modulus), ("density", clamped.density), ("clamp", clamped.clamp):
        widths = [table["interval_high"][name] - table["interval_low"][name] for table in (alone, both)]
        scored[f"{name}_narrowing"] = widths[1] / widths[0]
        scored[f"{name}_holds"] = bool(both["interval_low"][name] <= truth <= both["interval_high"][name])
    return scored


def what_will_it_do(folder, name, seed):
    """The share of the true FRFs' lines that the bands hold, and that of a held-out channel's data."""
    rig = Rig(name, generator(seed, name, "predictions"))
    structure = rig.structure
    responses = [structure.forces[number] for number in (5, 10, 19)] if rig.is_plate else UNMEASURED[name]
    references = [structure.forces[-1], responses[0]]
    study = rig.study(folder) | rig.write_test(folder / "frfs.parquet", rig.sound)
    study["predict"] = [
        f"{rig.label(response)}/{rig.label(reference)}" for response in responses for reference in references
    ]
    study["held_out"] = [
        f"*/{rig.label(structure.forces[9])}" if rig.is_plate else rig.label(structure.sensors[1])
    ]
    results = api.update(saved(folder, study))
    bands = results.predictions
    truth = 20 * np.log10(np.abs(rig.true_frfs(rig.sound, responses, references))).ravel()
    return {
        "inside": ((bands["db_low"] <= truth) & (truth <= bands["db_high"])).mean(),
        "width_db": (bands["db_high"] - bands["db_low"]).median(),
        "held_out_inside": results.fit["inside"].mean(),
        **_peaks_inside(rig, results.peaks, responses, references),
    }


def _peaks_inside(rig, peaks, responses, references):
    """The shares of the true peaks' frequencies and heights that their intervals hold."""
    near = np.linspace(1 - NEAR_PEAK, 1 + NEAR_PEAK, 401)
    lines = np.outer(peaks["frequency_hz"].unique(), near)
    true = np.abs(rig.true_frfs(rig.sound, responses, references, lines.ravel()))
    true = true.reshape(len(responses), len(references), *lines.shape)
    held = []
    for peak in peaks.itertuples():
        mode = np.flatnonzero(peaks["frequency_hz"].unique() == peak.frequency_hz)[0]
        response = list(map(rig.label, responses)).index(peak.response)
        curve = true[response, list(map(rig.label, references)).index(peak.reference), mode]
        hz, db = lines[mode, curve.argmax()], 20 * np.log10(curve.max())
        held.append((peak.hz_low <= hz <= peak.hz_high, peak.db_low <= db <= peak.db_high))
    return dict(zip(("peak_hz_inside", "peak_db_inside"), np.mean(held, axis=0), strict=True))
