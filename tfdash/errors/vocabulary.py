"""Telling, without compiling a pattern, that a log cannot match it.

There are over a thousand patterns, and a log has the words of only a few. Digits are left out on
both sides, so that a long log's times and addresses fold into a short list of words.
"""

import re
from collections.abc import Iterable

_NO_DIGITS = str.maketrans("", "", "0123456789")
_SET_OR_CLASS = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]")
_INNER_GROUP = re.compile(r"\([^()]*+\)")
_NOT_PLAIN = re.compile(r".(?:[?*]|\{[\d,]*\})|[.^$+?]")


def words_needed(pattern: str) -> tuple[str, ...]:
    """Runs of characters that every match contains, the longest first."""
    if re.match(r"\(\?[a-z]+\)", pattern):  # a flag may make case or spaces not matter
        return ()
    plain, groups = _SET_OR_CLASS.sub(".", pattern), 1
    while groups:
        plain, groups = _INNER_GROUP.subn(".", plain)
    if "|" in plain:
        return ()
    words = _NOT_PLAIN.sub(" ", plain).translate(_NO_DIGITS).split()
    return tuple(sorted(words, key=len, reverse=True))


class Sieve:
    """Many patterns, filed under their longest word, so that one search rules out most."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._by_longest_word: dict[str, list[tuple[int, list[str]]]] = {}
        for number, pattern in enumerate(patterns):
            longest, *others = words_needed(pattern) or [""]
            self._by_longest_word.setdefault(longest, []).append((number, others))

    def may_match(self, text: str) -> list[int]:
        """The numbers of the patterns whose words the text has, in order."""
        words = " ".join(set(text.translate(_NO_DIGITS).split()))
        return sorted(
            number
            for longest in self._by_longest_word
            if longest in words
            for number, others in self._by_longest_word[longest]
            if all(word in words for word in others)
        )
