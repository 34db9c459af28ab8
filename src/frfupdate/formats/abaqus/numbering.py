"""One number for each node and element of an assembly, whose instances each count from 1."""

from collections.abc import Iterable

STRIDE = 10_000_000
ASSEMBLY = ""  # the name of the nodes and elements that belong to no instance


def offsets_of(instances: Iterable[str]) -> dict[str, int]:
    """What is added to the numbers within each instance: 0, `STRIDE` and so on, in the order of their names.

    The assembly's own follow the last. Result files list no other order that could be relied on.
    """
    names = sorted(set(instances) - {ASSEMBLY})
    return {name: position * STRIDE for position, name in enumerate([*names, ASSEMBLY])}
