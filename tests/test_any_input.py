"""Any input gives a result or our own error."""

import random

import pytest

from tests.readers import READERS, seeds
from tfdash import InputError

PIECES = [
    b"{",
    b"}",
    b"[",
    b'"',
    b"'",
    b"\\",
    b"\n",
    b"\0",
    b"\xff",
    b"9" * 5000,
    b"-",
    b"nan",
    b"\\ud800",
    b",",
    "٣".encode(),
]


def mutated(data, dice):
    for _ in range(dice.randint(1, 3)):
        start = dice.randrange(len(data) + 1)
        piece = dice.choice(
            [*PIECES, b"", dice.randbytes(2), data[dice.randrange(len(data) + 1) :][:30]]
        )
        data = data[:start] + piece + data[start + dice.choice([0, 1, 1, 8, len(data)]) :]
    return data


@pytest.mark.parametrize("reader", READERS)
def test_mutated_input(reader):
    dice, inputs, outcomes = random.Random(0), seeds(reader), set()
    for _ in range(500):
        try:
            reader(mutated(dice.choice(inputs), dice))
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
