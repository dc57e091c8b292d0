"""Slow, obvious references, written from the definitions."""

from collections import Counter

import numpy as np
from scipy.stats import norm


def mvmd(channels, modes=4, alpha=2000.0, tolerance=1e-7, max_sweeps=500):
    """ADMM on the positive frequencies of the mirrored signal, with tau = 0."""
    length = channels.shape[1]
    spectrum = np.fft.fft(np.hstack([channels, channels[:, ::-1]]))[:, :length]
    frequency = np.arange(length) / (2 * length)
    found = np.zeros((modes, *spectrum.shape), complex)
    centers = np.arange(modes) / (2 * modes)
    for _ in range(max_sweeps):
        before = found.copy()
        for k in range(modes):
            others = found.sum(axis=0) - found[k]
            found[k] = (spectrum - others) / (1 + alpha * (frequency - centers[k]) ** 2)
            power = abs(found[k]) ** 2
            centers[k] = (frequency * power).sum() / power.sum()
        change = (abs(found - before) ** 2).sum(axis=(1, 2)) / (abs(found) ** 2).sum(axis=(1, 2))
        if change.sum() < tolerance:
            break
    order = np.argsort(centers)
    return np.fft.irfft(found[order], 2 * length)[..., :length], centers[order]


def rcmde(x, scales=20, dimension=4, classes=6, delay=1):
    mean, deviation = x.mean(), x.std(ddof=1)
    entropies = []
    for scale in range(1, scales + 1):
        blocks = (len(x) - scale + 1) // scale
        probabilities = Counter()
        for offset in range(scale):
            coarse = x[offset : offset + blocks * scale].reshape(blocks, scale).mean(axis=1)
            ranks = np.minimum(np.floor(classes * norm.cdf(coarse, mean, deviation)), classes - 1)
            count = blocks - (dimension - 1) * delay
            for start in range(count):
                pattern = tuple(ranks[start : start + (dimension - 1) * delay + 1 : delay])
                probabilities[pattern] += 1 / count / scale
        entropies.append(-sum(p * np.log(p) for p in probabilities.values()))
    return np.array(entropies)


def fuzzy_entropy(x, dimension=2, tolerance=0.15):
    def similarity(length):
        vectors = np.array([x[i : i + length] for i in range(len(x) - dimension)])
        vectors -= vectors.mean(axis=1, keepdims=True)
        distances = abs(vectors[:, None] - vectors[None]).max(axis=2)
        membership = np.exp(-((distances / (tolerance * x.std(ddof=1))) ** 2))
        return membership[~np.eye(len(vectors), dtype=bool)].mean()

    return np.log(similarity(dimension) / similarity(dimension + 1))
