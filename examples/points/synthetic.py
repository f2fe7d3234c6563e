"""Writes the synthetic arrays of docs/points.md to the working folder."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
rng = np.random.default_rng(0)


def covariances(y: NDArray[np.int64], side: int, states: int) -> Array:
    """Covariances in V² of mixed sources, of which a class changes four.

    With several states, a class has that many unrelated patterns.
    """
    mixing = rng.normal(size=(side, side))
    patterns = 0.25 * states * rng.normal(size=(y.max() + 1, states, 4))
    power = 0.2 * rng.normal(size=(len(y), side))
    power[:, :4] += patterns[y, rng.integers(states, size=len(y))]
    sources = rng.normal(size=(len(y), side, 256)) * np.exp(power / 2)[..., None]
    signals = 1e-6 * mixing @ sources
    return np.asarray(signals @ signals.transpose(0, 2, 1) / 256)


def fields(y: NDArray[np.int64], side: int) -> Array:
    """Smooth random fields, and a swelling at the centre that grows with y."""
    axis = np.linspace(-1, 1, side)
    place = np.stack(np.meshgrid(axis, axis, axis, indexing="ij"), axis=-1)
    swelling = place * np.exp(-2 * (place**2).sum(axis=-1, keepdims=True))
    result = np.empty((len(y), side, side, side, 3))
    for i, age in enumerate(y + 0.2 * rng.normal(size=len(y))):
        waves = np.sin(place @ rng.normal(0, 6, (3, 30)) + rng.uniform(0, 7, 30))
        result[i] = 2 * age * swelling + waves @ rng.normal(0, 0.06, (30, 3))
    return result


if __name__ == "__main__":
    labels = np.arange(400) % 4
    np.save("y.npy", labels)
    for name, side, states in ("8", 8, 1), ("22", 22, 1), ("22x3", 22, 3), ("64", 64, 1):
        np.save(f"spd{name}.npy", covariances(labels, side, states))
    ages = np.arange(416) % 3
    np.save("ages.npy", np.array(["young", "middle", "old"])[ages])
    np.save("fields.npy", fields(ages, 20).astype(np.float32))
