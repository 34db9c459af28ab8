"""What each column of our Parquet files means. The files carry it in their metadata."""

from typing import NamedTuple


class Column(NamedTuple):
    """A column's unit, and a description."""

    unit: str
    description: str


TEXT = "text"
COUNT = "1"
OF_PARAMETER = "that of the parameter, in SI"
OF_FRF = "m/N, (m/s)/N or (m/s²)/N, by the quantity; rad and N m for rotations"
LEVEL = "log10 of the FRF's magnitude in SI"
UNIT_BOX = "1, where the bounds lie at -1 and 1"

_PARAMETERS = {
    "parameter": Column(TEXT, "The parameter's name"),
    "initial": Column(OF_PARAMETER, "Its value before updating"),
    "updated": Column(OF_PARAMETER, "Its value after updating"),
    "true": Column(OF_PARAMETER, "The value that the measurement was simulated with"),
    "interval_low": Column(OF_PARAMETER, "The lower end of the 95 % interval"),
    "interval_high": Column(OF_PARAMETER, "The upper end of the 95 % interval"),
    "status": Column(TEXT, "identified, at_bound or unidentifiable"),
    "bound_low": Column(OF_PARAMETER, "The lower bound"),
    "bound_high": Column(OF_PARAMETER, "The upper bound"),
    "scale": Column(TEXT, "linear or log"),
    "value": Column(OF_PARAMETER, "The parameter's value"),
    "point": Column(UNIT_BOX, "The same value, scaled"),
    "other": Column(TEXT, "The second parameter's name"),
    "correlation": Column(COUNT, "The correlation of the two parameters' errors"),
    "db": Column("dB", "The channel's rms change for 1 % of the parameter's range"),
}
_FRFS = {
    "frequency_hz": Column("Hz", "The frequency"),
    "response": Column(TEXT, "The sensor's DOF, such as 12Z+"),
    "reference": Column(TEXT, "The force's DOF"),
    "quantity": Column(TEXT, "receptance, mobility or accelerance"),
    "real": Column(OF_FRF, "The FRF's real part"),
    "imag": Column(OF_FRF, "The FRF's imaginary part"),
    "coherence": Column(COUNT, "The coherence, from 0 to 1"),
    "channel": Column(COUNT, "The channel's number; in a study's results, its row in fit.parquet from 0"),
    "record": Column(COUNT, "The FRF's position among all that were read, from 0"),
    "weight": Column(COUNT, "The line's weight in the fit"),
    "level": Column(LEVEL, "The FRF's level"),
    "curve": Column(TEXT, "experiment, initial or updated"),
    **{
        f"{model}_{part}": Column(OF_FRF, f"The {model} FRF's {name} part")
        for model in ("measured", "identified", "initial", "updated")
        for part, name in (("real", "real"), ("imag", "imaginary"))
    },
}
_FIT = {
    "role": Column(TEXT, "fitted, held_out or left_out"),
    "rms_db_initial": Column("dB", "The initial model's rms error"),
    "rms_db": Column("dB", "The updated model's rms error"),
    "frac_initial": Column(COUNT, "The initial model's frequency response assurance criterion"),
    "frac": Column(COUNT, "The updated model's frequency response assurance criterion"),
    "code": Column(TEXT, "The kind of finding"),
    "subject": Column(TEXT, "The DOF, channel, parameter or file that it is about"),
    "message": Column(TEXT, "What was found, and what to do"),
    "severity": Column(TEXT, "What it does to the verdict: unsupported, caution or note"),
    "start": Column(COUNT, "The number of the search's start"),
    "origin": Column(TEXT, "Where that start came from"),
    "cost": Column(COUNT, "The cost at its end, over that of the best start"),
    "agrees": Column("true or false", "Whether it fits as well as the best start"),
    "kind": Column(TEXT, "Whether a band or channels were left out"),
    "left_out": Column(TEXT, "The part of the data that was left out"),
    "significant": Column("true or false", "Whether the value moved further than noise explains"),
}
_MODES = {
    "mode": Column(COUNT, "The mode's number, from 1"),
    "dof": Column(TEXT, "The DOF, such as 12Z+"),
    "initial_hz": Column("Hz", "The initial model's natural frequency"),
    "updated_hz": Column("Hz", "The updated model's natural frequency"),
    "true_hz": Column("Hz", "The true model's natural frequency"),
}
_PAIRS = {
    "test_mode": Column(COUNT, "The measured mode's number, from 1"),
    "test_hz": Column("Hz", "Its natural frequency"),
    "test_hz_std": Column("Hz", "The standard deviation of that"),
    "test_damping": Column(COUNT, "Its damping ratio, without the share of a known or estimated window"),
    "test_damping_std": Column(COUNT, "The standard deviation of that"),
    "test_share": Column(COUNT, "Its share of the response over the band, if it was identified from FRFs"),
    "test_weak": Column("true or false", "Whether it is too slight to affect the verdict without a partner"),
    "test_added": Column("true or false", "Whether `identification.add` asked for it"),
    "stated": Column("true or false", "Whether `pairs` states its partner, or that it has none"),
    "mode_initial": Column(COUNT, "The number of its partner in the initial model"),
    "mac_initial": Column(COUNT, "The modal assurance criterion with the initial model's mode"),
    "mode_exported": Column(COUNT, "The number of its partner in the updated model as it is exported"),
    "exported_hz": Column("Hz", "That partner's frequency, without the test's sensors, masses and supports"),
    "mac_exported": Column(COUNT, "The modal assurance criterion with that partner"),
    "mac": Column(COUNT, "The modal assurance criterion"),
    "model": Column(TEXT, "initial or updated"),
    "test_shape": Column(COUNT, "The measured shape at that DOF, scaled to a length of one"),
    "model_shape": Column(COUNT, "Its partner's there, scaled likewise and with the same sign"),
}
_UNCERTAINTY = {
    "error": Column(
        TEXT, "gain, sensor_mass, roving_mass, added_mass, support_flexibility, window_decay or delay"
    ),
    "applied": Column("true or false", "Whether the model as tested has it; the exported one never does"),
    "seen": Column("true or false", "Whether the data show the error, and do not merely allow it"),
    "source": Column(TEXT, "The source of uncertainty"),
    "std": Column(OF_PARAMETER, "The standard deviation that it gives the parameter"),
    "combination": Column(TEXT, "A product or ratio of two parameters"),
}
_GEOMETRY = {
    **{axis: Column("m", f"The place along the model's {axis.upper()} axis") for axis in "xyz"},
    **{f"d{axis}": Column(COUNT, f"The motion along {axis.upper()}, on any scale") for axis in "xyz"},
    **{corner: Column(COUNT, "A corner's row in vertices.parquet; -1 for none") for corner in "abc"},
    "gap": Column("m", "The point's distance from the model's surface"),
    "node": Column(COUNT, "The number of a node or a test point"),
    "element": Column(COUNT, "The number of an element, or of a structure's member from 1"),
    "side": Column(TEXT, "test or model; at the points, model_at_points as measured, and unmeasured"),
}
_DECISIONS = {
    "configuration": Column(TEXT, "The configuration's name"),
    "changed": Column(
        "true or false", "Whether the ratio differs from one, or from `uniform` if there is one"
    ),
    "uniform": Column(COUNT, "The ratio that all stiffnesses share, as with temperature; missing if none"),
    "singular": Column("(m/s²)²/Hz, or as the records", "A singular value of the spectral density matrix"),
    "db_low": Column("dB, of the FRF's SI unit", "The lower edge of the 95 % band"),
    "db_high": Column("dB, of the FRF's SI unit", "The upper edge of the 95 % band"),
    "hz_low": Column("Hz", "The lower end of the natural frequency's 95 % interval"),
    "hz_high": Column("Hz", "The upper end of that interval"),
    "inside": Column(COUNT, "The share of a held-out channel's lines that lie inside its band"),
    "expected_std": Column(OF_PARAMETER, "The standard deviation that this test would leave"),
    "determinable": Column("true or false", "Whether this test can determine it"),
    "rank": Column(COUNT, "From 1, the best"),
    "explains": Column(COUNT, "The share of the remaining misfit that it would explain"),
    "change": Column(
        "1 for a factor, kg for a point mass, m/N or rad/(N m) for a structure's support",
        "A first estimate of the change that would do so. A loss of stiffness d is given as d / (1 - d), the "
        "gain in flexibility with the same effect",
    ),
    "group": Column(COUNT, "Candidates that the test cannot tell apart share this number"),
    "lines": Column(TEXT, "What to paste at the end of the study"),
}
_ARRAYS = {
    "term": Column(COUNT, "Which of the model's matrices, from 0"),
    "array": Column(TEXT, "The array's name"),
    "row": Column(COUNT, "The entry's row, from 0"),
    "column": Column(COUNT, "The entry's column, from 0"),
    "vector": Column("m or rad, per coordinate", "A vector of the reduction's basis"),
}
_SURROGATES = {
    "sample": Column(COUNT, "The sample's number, from 0"),
    "split": Column(TEXT, "train or held_out"),
    "design": Column(COUNT, "The design's number; -1 is held out"),
    "surrogate": Column(TEXT, "The surrogate or method"),
    "run": Column(COUNT, "The independent run or draw of noise, from 0"),
    "samples": Column(COUNT, "How many samples were scored"),
    "rmse": Column(LEVEL, "The rms error"),
    "rmse_median_sample": Column(LEVEL, "The rms error of the median sample"),
    "rmse_inside_hull": Column(
        LEVEL, "The rms error of the samples inside the training samples' convex hull"
    ),
    "samples_inside_hull": Column(COUNT, "How many samples lie inside that hull"),
    "r2": Column(COUNT, "R², as the study defines it"),
    "r2_per_line": Column(COUNT, "R² about each line's own mean"),
    "r2_pooled": Column(COUNT, "R² about the mean of all lines"),
    "r2_per_line_inside_hull": Column(COUNT, "R² about each line's own mean, inside the hull"),
    "r2_pooled_inside_hull": Column(COUNT, "R² about the mean of all lines, inside the hull"),
    "first_level": Column(LEVEL, "The model's level at the first sample"),
    "first_predicted": Column(LEVEL, "The first run's prediction of it"),
    "iteration": Column(COUNT, "The tuning's iteration; 0 is the first population"),
    "fitness": Column(LEVEL, "The least rms error so far"),
}
_PAPER = {
    "case": Column(TEXT, "The level of noise, or the optimizer that stands in for the study's"),
    "largest_error": Column(COUNT, "The largest relative error of a parameter"),
    "fe_runs": Column(COUNT, "How often the FE model was solved"),
    "claim": Column(TEXT, "The paper's claim"),
    "paper": Column(TEXT, "The paper's figure"),
    "reading": Column(TEXT, "How the choices that the paper leaves open are made"),
    "ours": Column(TEXT, "Our figure; in claims.parquet, under the study's settings and on training samples"),
    "verdict": Column(TEXT, "reproduced or not reproduced"),
    "ours_held_out": Column(TEXT, "Our figure on all the held-out samples"),
    "verdict_held_out": Column(TEXT, "The verdict on those"),
    "rule": Column(TEXT, "The name of the rule that gives the verdict"),
    "holds_under": Column(TEXT, "all, some or none of the readings"),
    "readings_held": Column(COUNT, "Under how many readings the claim holds"),
    "readings": Column(COUNT, "How many readings bear on it"),
}
_OF_MEASURE = "that of the measure"
_AUDIT = {
    "damping": Column(COUNT, "The damping ratio of every mode"),
    "parameters": Column(COUNT, "How many parameters there are"),
    "setting": Column(TEXT, "The setting that is varied"),
    "rmse_train": Column(LEVEL, "The rms error on the training samples"),
    "rmse_held_out": Column(LEVEL, "The rms error on the held-out samples"),
    "update_error": Column(COUNT, "The largest relative error of a parameter, by the study's optimizer"),
    "update_error_pso": Column(COUNT, "The same, by PSO"),
    "measure": Column(TEXT, "The column of the audit's table that is summed up"),
    "lower_quartile": Column(_OF_MEASURE, "Its lower quartile over the runs"),
    "median": Column(_OF_MEASURE, "Its median"),
    "upper_quartile": Column(_OF_MEASURE, "Its upper quartile"),
    "better": Column(TEXT, "The method with the lower errors"),
    "worse": Column(TEXT, "The other method"),
    "ratio": Column(COUNT, "The median ratio of their errors"),
    "wins": Column(COUNT, "In how many runs the better one wins"),
    "runs": Column(COUNT, "How many runs there are"),
    "p": Column(COUNT, "The p-value of a paired Wilcoxon test"),
}

COLUMNS = (
    _PARAMETERS
    | _FRFS
    | _FIT
    | _MODES
    | _PAIRS
    | _UNCERTAINTY
    | _GEOMETRY
    | _DECISIONS
    | _ARRAYS
    | _SURROGATES
    | _PAPER
    | _AUDIT
)
