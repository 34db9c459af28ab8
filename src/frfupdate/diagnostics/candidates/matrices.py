"""The candidates of exported matrices: each file that has no parameter yet."""

from dataclasses import replace

import numpy as np

from frfupdate.diagnostics.candidates.candidate import Candidate, Parts, factor_name
from frfupdate.diagnostics.candidates.lines import NEW, Edit, factor_from, parameter_name
from frfupdate.models.expression import Expression, scalar
from frfupdate.models.matrices.section import MatricesModel
from frfupdate.models.system import KINDS, System


def matrix_parts(model: MatricesModel, system: System) -> Parts:
    """The system's first terms are the model's entries, in their order."""
    terms = list(system.terms)
    candidates = []
    entries = [(row, entry) for kind in KINDS for row, entry in enumerate(model.terms(kind), 1)]
    for number, (row, entry) in enumerate(entries):
        term = terms[number]
        if term.kind == "viscous" or isinstance(term.factor, Expression):
            continue
        factor = factor_name(term.kind, number)
        terms[number] = replace(term, factor=term.factor * scalar(factor))
        stated = entry.model_dump(exclude_defaults=True, exclude={"power"})
        subject = " ".join(filter(None, [entry.file, entry.matrix]))
        if isinstance(entry.factor, str):
            edit = Edit(freed=[entry.factor])
        elif entry.factor == 1 and any(term.kind in each.exports() for each in model.perturbed):
            edit = Edit(by_hand="This baseline of `perturbed` takes no factor. Export it with that change")
        else:
            in_model = {f"{term.kind}[{row}]": stated | {"factor": NEW}}
            edit = Edit(parameter_name(subject), factor_from(term.factor), in_model)
        candidates.append(
            Candidate(term.kind, subject, np.full(3, np.nan), np.empty(0, int), (factor,), edit)
        )
    return Parts(replace(system, terms=tuple(terms)), candidates)
