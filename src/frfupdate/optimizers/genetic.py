"""A real-coded genetic algorithm."""

from typing import Annotated

import numpy as np
from pydantic import Field

from frfupdate.core.settings import Positive, Probability
from frfupdate.optimizers.search import BOX_WIDTH, Optimizer, Scorer


class GeneticAlgorithm(Optimizer):
    """Binary tournaments, blend crossover, Gaussian mutation and one elite."""

    crossover: Probability = 0.9
    """The chance that a child blends two parents."""
    blend: Annotated[float, Field(ge=0)] = 0.5
    """How far beyond its parents a gene may lie, as a share of their distance."""
    mutation: Probability = 0.1
    """The chance for each gene."""
    mutation_width: Positive = 0.1
    """The first standard deviation as a share of the range; it falls linearly towards zero."""

    def evolve(self, scorer: Scorer, points: np.ndarray, iterations: int, rng: np.random.Generator) -> None:
        """In each generation: select, cross, mutate, and keep the elite."""
        values = scorer.score(points)
        for iteration in range(iterations):
            points = self._children(points, values, rng)
            mutated = rng.random(points.shape) < self.mutation
            width = BOX_WIDTH * self.mutation_width * (1 - iteration / iterations)
            points[mutated] += width * rng.standard_normal(np.count_nonzero(mutated))
            points = points.clip(-1, 1)
            values = scorer.score(points)
            if values.min() > scorer.value:  # the elite takes the place of the worst child
                worst = values.argmax()
                points[worst] = scorer.best
                values[worst] = scorer.value

    def _children(self, points: np.ndarray, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Each child is a blend (BLX-α) of the winners of two tournaments."""
        population = len(points)
        one, other = rng.integers(population, size=(2, 2, population))
        winners = np.where(values[one] <= values[other], one, other)
        mother, father = points[winners]
        crossed = rng.random((population, 1)) < self.crossover
        share = rng.uniform(-self.blend, 1 + self.blend, mother.shape)
        return mother + crossed * share * (father - mother)
