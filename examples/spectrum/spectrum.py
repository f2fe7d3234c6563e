#!/usr/bin/python3
"""A streamcode plugin that describes a block by how its power spreads over rings and sectors
of its spectrum. The square roots of those shares are a point on the sphere."""

import functools

import numpy as np
from numpy.typing import NDArray

import extractor_pb2 as pb
import kit

DEFAULTS = {"rings": "5", "sectors": "6"}
WINDOW = np.outer(np.hamming(kit.BLOCK), np.hamming(kit.BLOCK))
BATCH = 128  # blocks transformed at once: they stay in the cache


def describe(given: kit.Settings) -> pb.Spec:
    settings = {name: given.get(name, default) for name, default in DEFAULTS.items()}
    for name, value in settings.items():
        if not (value.isdecimal() and 2 <= int(value) <= 8):
            raise ValueError(f"{name} is a whole number from 2 to 8, not {value!r}")
    size = int(settings["rings"]) * int(settings["sectors"])
    return pb.Spec(
        name="spectrum",
        version="1",
        settings=settings,
        pixels="grey",
        manifold="sphere",
        size=size,
        points=1,
    )


@functools.cache
def cells(rings: int, sectors: int) -> NDArray[np.intp]:
    """Returns the cell of each frequency of a block's real Fourier transform."""
    v, u = np.meshgrid(np.fft.fftfreq(kit.BLOCK, 1), np.fft.rfftfreq(kit.BLOCK, 1), indexing="ij")
    ring = np.minimum(2 * rings * np.hypot(u, v), rings - 1).astype(np.intp)
    sector = np.round(np.arctan2(v, u) / np.pi * sectors).astype(np.intp) % sectors
    return np.ravel(ring * sectors + sector)


def extract(frame: kit.Pixels, settings: kit.Settings) -> kit.Points:
    rings, sectors = int(settings["rings"]), int(settings["sectors"])
    blocks, size = kit.blocks(frame), rings * sectors
    points = np.empty((len(blocks), size), np.float32)
    for start in range(0, len(blocks), BATCH):
        part = slice(start, start + BATCH)
        batch = blocks[part]
        spectra = np.fft.rfft2((batch - batch.mean(axis=(1, 2), keepdims=True)) * WINDOW)
        cell = np.add.outer(size * np.arange(len(batch)), cells(rings, sectors))
        power = spectra.real**2 + spectra.imag**2
        sums = np.bincount(cell.ravel(), power.ravel(), len(batch) * size)
        shares = sums.reshape(-1, size) + 1  # a flat block has no power to share
        points[part] = np.sqrt(shares / shares.sum(axis=1, keepdims=True))
    return points


if __name__ == "__main__":
    kit.serve(describe, extract)
