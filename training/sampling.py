"""Which blocks are trained on."""

from typing import NamedTuple
from zlib import crc32

import numpy as np

from lacewing.reading.content.words import Array
from training.corpus import Example

# A lighter block is drawn by lot, and then stands for those that were not.
_LIGHTEST = 1 / 120


class Sample(NamedTuple):
    positions: Array
    labels: Array
    weights: Array


def sample_of(example: Example) -> Sample:
    weights = example.weights
    lots = np.random.default_rng(crc32(example.page.file.name.encode())).random(len(weights))
    drawn = (lots * _LIGHTEST < weights).nonzero()[0]
    return Sample(drawn, example.labels[drawn], np.maximum(weights[drawn], _LIGHTEST))


def joined(samples: list[Sample]) -> Sample:
    return Sample(*map(np.concatenate, zip(*samples, strict=True)))
