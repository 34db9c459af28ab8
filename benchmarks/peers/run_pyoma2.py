"""pyOMA2's covariance-driven SSI with automatic clustering: `run_pyoma2.py FOLDER SETTINGS`.

FOLDER holds one .npz for each test. SETTINGS is a JSON list, each with `br`, `ordmax`, `step`, `pooled` and a
list of `clusterings`. It prints one JSON line for each test and clustering.
"""

import json
import logging
import os
import sys
import time
import warnings
from pathlib import Path

os.environ |= {"TQDM_DISABLE": "1", "MPLBACKEND": "Agg"}

import numpy as np
from pyoma2.algorithms.data.run_params import Clustering, SSIRunParams
from pyoma2.algorithms.ssi import SSI, SSI_MS
from pyoma2.setup.multi import MultiSetup_PreGER
from pyoma2.setup.single import SingleSetup

logging.disable()
warnings.simplefilter("ignore")


def clustered(setup, kind, settings, band):
    """For each clustering: the frequencies, the (mode, channel) shapes, and the CPU time."""
    start = time.process_time()
    keys = {key: settings[key] for key in ("br", "ordmax", "step")}
    ssi = kind(name="ssi", run_params=SSIRunParams(method="cov", **keys))
    ssi.add_clustering(*(Clustering(name=name, quick=name, freqlim=band) for name in settings["clusterings"]))
    setup.add_algorithms(ssi)
    setup.run_by_name("ssi")
    shared = time.process_time() - start
    results = {}
    for name in settings["clusterings"]:
        start = time.process_time()
        try:
            ssi.run_clustering(name)
            found = ssi.result.clustering_results[name]
            modes = list(zip(found.Fn, np.reshape(found.Phi.T, (len(found.Fn), -1)), strict=True))
        except (ValueError, IndexError, TypeError, KeyError, AttributeError):  # no cluster is left
            modes = []
        results[name] = modes, shared + time.process_time() - start
    return results


def voted(by_setup, sensors, references):
    """pyOMA2 merges only equal lists of modes. So this keeps those that half of the setups agree on."""
    groups = []
    for number, modes in enumerate(by_setup):
        for hz, shape in modes:
            costs = []
            for group in groups:
                other_hz, other = next(iter(group.values()))
                ours, theirs = shape[:references], other[:references]
                mac = abs(np.vdot(ours, theirs)) ** 2 / (np.vdot(ours, ours) * np.vdot(theirs, theirs)).real
                shift = abs(hz / other_hz - 1)
                costs.append(
                    shift + 0.1 * (1 - mac) if number not in group and shift < 0.025 and mac > 0.7 else 1
                )
            if min(costs, default=1) < 1:
                groups[int(np.argmin(costs))][number] = hz, shape
            else:
                groups.append({number: (hz, shape)})
    for group in groups:
        if len(group) >= len(by_setup) / 2:
            whole = np.full(max(map(max, sensors)) + 1, np.nan, complex)
            first = next(iter(group.values()))[1][:references]
            for number, (_, shape) in group.items():
                own = shape[:references]
                whole[sensors[number]] = shape * np.vdot(own, first) / np.vdot(own, own)
            yield np.mean([hz for hz, _ in group.values()]), whole


def identified(test, settings):
    records = [test[name] for name in test if name.startswith("record")]
    records = [record - record.mean(axis=0) for record in records]
    rate, references, band = float(test["rate"]), int(test["references"]), tuple(test["band"])
    if settings["pooled"] and len(records) > 1:
        setup = MultiSetup_PreGER(fs=rate, ref_ind=[list(range(references))] * len(records), datasets=records)
        limit = settings["br"] * references
        return clustered(
            setup, SSI_MS, settings | {"ordmax": min(settings["ordmax"], limit), "step": 1}, band
        )
    each = [clustered(SingleSetup(record, fs=rate), SSI, settings, band) for record in records]
    return {
        name: (
            list(voted([own[name][0] for own in each], test["sensors"], references)),
            sum(own[name][1] for own in each),
        )
        for name in settings["clusterings"]
    }


for path in sorted(Path(sys.argv[1]).glob("*.npz")):
    for settings in json.loads(sys.argv[2]):
        for name, (modes, seconds) in identified(np.load(path), settings).items():
            label = ", ".join(
                [name, *(f"{key} {value}" for key, value in settings.items() if key != "clusterings")]
            )
            shapes = np.array([shape for _, shape in modes], complex)
            line = {
                "hz": [float(hz) for hz, _ in modes],
                "real": shapes.real.tolist(),
                "imag": shapes.imag.tolist(),
            }
            print(json.dumps(line | {"seed": int(path.stem), "settings": label, "seconds": seconds}))
