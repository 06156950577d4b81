"""Fits a network with one hidden layer, by AdamW with dropout."""

from typing import NamedTuple

import numpy as np
from scipy import special

from lacewing.reading.content.model import Network
from lacewing.reading.content.words import Array
from training.sampling import Sample


class Hyperparameters(NamedTuple):
    units: int
    steps: int
    learning_rate: float = 4e-3
    decay: float = 0.5
    # The share of features hidden from each block, so that none is leant on alone.
    dropout: float = 0.15


_BLOCKS_A_STEP = 512


def fit_network(table: Array, sample: Sample, given: Hyperparameters) -> Network:
    chance = np.random.default_rng(0)
    middle, spread = table.mean(1), table.std(1) + 0.1
    rows = np.ascontiguousarray((table.T - middle) / spread)
    shapes = (len(table), given.units), given.units, given.units, 1
    network = Network(*(chance.normal(0, 0.05, shape).astype(np.float32) for shape in shapes))
    moments = [(np.zeros_like(part), np.zeros_like(part)) for part in network]
    drawn = chance.choice(
        len(rows), (given.steps, _BLOCKS_A_STEP), p=sample.weights / sample.weights.sum()
    )
    # Drawing new masks would take longer than the rest of a step.
    masks = chance.random((8 * _BLOCKS_A_STEP, len(table))) > given.dropout
    masks = (masks / (1 - given.dropout)).astype(np.float32)
    for step, blocks in enumerate(drawn):
        first = chance.integers(7 * _BLOCKS_A_STEP)
        inputs = rows[blocks] * masks[first : first + _BLOCKS_A_STEP]
        slopes = _slopes(network, inputs, sample.labels[blocks].astype(np.float32))
        rate = given.learning_rate * (1 - step / given.steps)
        for part, slope, (mean, square) in zip(network, slopes, moments, strict=True):
            mean += 0.1 * (slope - mean)
            square += max(0.01, 1 / (step + 1)) * (slope**2 - square)
            part -= rate * (mean / (np.sqrt(square) + 1e-6) + given.decay * part)
    hidden = network.hidden / spread[:, None]
    return network._replace(hidden=hidden, hidden_bias=network.hidden_bias - middle @ hidden)


def _slopes(network: Network, inputs: Array, labels: Array) -> Network:
    """Of the cross-entropy, by each weight."""
    units = np.maximum(inputs @ network.hidden + network.hidden_bias, 0)
    errors = special.expit(units @ network.output + network.output_bias) - labels
    unit_errors = errors[:, None] * network.output * (units > 0)
    return Network(inputs.T @ unit_errors, unit_errors.sum(0), errors @ units, errors.sum())
