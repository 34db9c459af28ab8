"""The measured and the predicted channels as the page lists them."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from frfupdate.core.results import Results
from frfupdate.report import configurations
from frfupdate.report.curves import Curves, split_curves
from frfupdate.report.numbers import with_interval

_UNITS = {"receptance": "m/N", "mobility": "(m/s)/N", "accelerance": "(m/s²)/N"}

Channel = dict[Any, Any]


def measured_channels(results: Results) -> list[Channel]:
    """The worst first, and those left out of the study last."""
    channels = results.fit.to_dict("records")
    curves = split_curves(results.curves)
    _name(results, channels)
    for number, channel in enumerate(channels):
        channel |= {"number": number, "id": f"channel-{number}", "curves": curves.get(number)}
        channel.setdefault("inside", np.nan)
    error = "rms_db" if results.updated else "rms_db_initial"
    return sorted(channels, key=lambda each: (each["role"] == "left_out", -np.nan_to_num(each[error])))


def predicted_channels(results: Results) -> list[Channel]:
    """In the order in which they were asked for. `width` is the median width of the band in dB."""
    table = results.predictions
    if table.empty:
        return []
    keys = [key for key in ("configuration", "response", "reference", "quantity") if key in table]
    peaks = dict(list(results.peaks.groupby(keys))) if len(results.peaks) else {}
    channels = []
    for number, (labels, rows) in enumerate(table.groupby(keys, sort=False)):
        values = rows["real"].to_numpy() + 1j * rows["imag"].to_numpy()
        model = "updated" if results.updated else "initial"
        curves = Curves(
            rows["frequency_hz"].to_numpy(),
            {model: values},
            (rows["db_low"].to_numpy(), rows["db_high"].to_numpy()),
        )
        channel = {"id": f"prediction-{number}", "curves": curves}
        channel["width"] = (rows["db_high"] - rows["db_low"]).median()
        channel["peaks"] = _peak_rows(peaks[labels]) if labels in peaks else []
        channels.append(channel | dict(zip(keys, labels, strict=True)))
    _name(results, channels)
    return channels


def _peak_rows(peaks: pd.DataFrame) -> list[tuple[str, ...]]:
    """The mode, its frequency, and the magnitude in the channel's unit; the last two with their intervals."""
    rows: list[tuple[str, ...]] = []
    for peak in peaks.to_dict("records"):
        hz = [peak[key] for key in ("frequency_hz", "hz_low", "hz_high")]
        magnitude = [10 ** (peak[key] / 20) for key in ("db", "db_low", "db_high")]
        rows.append((str(peak["mode"]), *with_interval(*hz), *with_interval(*magnitude)))
    return rows


def _name(results: Results, channels: list[Channel]) -> None:
    """Give each its configuration, its unit, and a name that tells it from the others."""
    for channel in channels:
        channel.setdefault("configuration", configurations.names_of(results)[0])
    keys = [(channel["response"], channel["reference"], channel["configuration"]) for channel in channels]
    counts = Counter(keys)
    for channel, key in zip(channels, keys, strict=True):
        response, reference, configuration = key
        label = f"{response}/{reference}"
        if counts[key] > 1:
            label += f" {channel['quantity']}"
        channel["name"] = configurations.label(results, label, configuration)
        channel["unit"] = _unit(channel["quantity"], response, reference)


def _unit(quantity: str, response: str, reference: str) -> str:
    unit = _UNITS[quantity]
    if "R" in response:  # a rotation
        unit = unit.replace("m", "rad")
    if "R" in reference:  # a moment
        unit = unit.replace("N", "(N m)")
    return unit
