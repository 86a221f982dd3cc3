"""The words that spare a log most patterns must never spare it one that matches."""

import re
from re import _parser

import pytest

from tfdash.errors.anchors import ANCHORS
from tfdash.errors.vocabulary import Sieve, words_needed


def plain_runs(pattern):
    """The pattern's fixed text as Python's own parser sees it, with a space for all else."""
    text = "".join(
        chr(value) if kind is _parser.LITERAL else " " for kind, value in _parser.parse(pattern)
    )
    return re.sub(r"\d", "", text)


def test_every_needed_word_is_fixed_text_of_its_pattern():
    for anchor in ANCHORS:
        runs = plain_runs(anchor.pattern)
        assert all(word in runs for word in words_needed(anchor.pattern)), anchor.pattern


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"colou?r (?:of|in) sm_\d+", "the color in sm_86"),
        (r"one|two", "two"),
        (r"(?i)loud", "LOUD"),
        (r"a[)|\]]b\.c{0,2}d", "a]b.d"),
        (r"cudart64_110\.dll", "'cudart64_110.dll'"),
    ],
)
def test_a_text_that_matches_is_let_through(pattern, text):
    assert re.search(pattern, text) and Sieve([pattern]).may_match(text) == [0]


def test_a_text_without_the_words_is_not():
    assert Sieve([r"create cudnn handle: (\w+)"]).may_match("cublas handle") == []
