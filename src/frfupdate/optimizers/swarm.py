"""Particle swarm optimization."""

from typing import Annotated

import numpy as np
from pydantic import Field

from frfupdate.core.settings import Positive
from frfupdate.optimizers.search import BOX_WIDTH, Optimizer, Scorer

# A particle bounces off a wall at half its speed. If it only stopped, the whole swarm would settle there.
_BOUNCE = -0.5


class ParticleSwarm(Optimizer):
    """PSO with an inertia weight and a global best."""

    inertia: Annotated[float, Field(ge=0)] = 0.7298
    """The share of its velocity that a particle keeps."""
    cognitive: Annotated[float, Field(ge=0)] = 1.49618
    """The pull towards the particle's own best point."""
    social: Annotated[float, Field(ge=0)] = 1.49618
    """The pull towards the swarm's best point."""
    speed_limit: Positive = 0.2
    """The longest step in each dimension, as a share of the range."""

    def evolve(self, scorer: Scorer, points: np.ndarray, iterations: int, rng: np.random.Generator) -> None:
        """Fly the particles, which start at rest."""
        max_speed = BOX_WIDTH * self.speed_limit
        velocity = np.zeros_like(points)
        own_best = points.copy()
        own_value = scorer.score(points)
        for _ in range(iterations):
            r1, r2 = rng.random((2, *points.shape))
            cognitive_pull = self.cognitive * r1 * (own_best - points)
            social_pull = self.social * r2 * (scorer.best - points)
            acceleration = cognitive_pull + social_pull
            velocity = (self.inertia * velocity + acceleration).clip(-max_speed, max_speed)
            points = points + velocity
            velocity[np.abs(points) > 1] *= _BOUNCE
            points = points.clip(-1, 1)
            values = scorer.score(points)
            better = values < own_value
            own_best[better] = points[better]
            own_value[better] = values[better]
