"""A summary made of the page's own sentences, in any script, with no language model."""

import math
import re
from collections import Counter
from itertools import chain

from lacewing.terms import terms_in

_STOP = "[.!?…؟۔।։።]"
_SENTENCE_END = re.compile(rf"{_STOP}(?<!{_STOP}.){_STOP}*+[\"'”’»)\]]*+\s++|[。！？]++[」』”）]*+")
_ABBREVIATION = re.compile(
    r"(?:\b[^\W\d]|\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Inc|Ltd|vs|No|Nr|Fig|approx|ca|bzw|al))\.\s+$"
)
_FINISHED = re.compile(r"[.!?؟۔।։።。！？][\"'”’»)\]」』）]*$")
_FULL_SENTENCE_TERMS = 10
_MAX_SENTENCE_LENGTH = 600
_MAX_CANDIDATES = 2000
# What a term is still worth once the summary has it.
_REPEAT_WORTH = 0.4


def summarize(paragraphs: list[str], sentences: int, title: str | None) -> str:
    """The sentences that best cover the page's recurring terms, in the page's order."""
    found = list(dict.fromkeys(s for paragraph in paragraphs for s in _sentences(paragraph)))
    terms = [_terms(sentence) for sentence in found]
    weights = _weights(terms, _terms(title or ""))
    fitness = {index: _fitness(found[index], terms[index], index) for index in range(len(found))}

    def score(index: int) -> float:
        # Summed exactly, since the order of a set differs from one process to the next.
        return fitness[index] * math.fsum(map(weights.__getitem__, terms[index]))

    candidates = sorted(fitness, key=score, reverse=True)[:_MAX_CANDIDATES]
    chosen: list[int] = []
    while candidates and len(chosen) < sentences:
        chosen.append(max(candidates, key=score))
        candidates.remove(chosen[-1])
        for term in terms[chosen[-1]]:
            weights[term] *= _REPEAT_WORTH
    return " ".join(_clipped(found[index]) for index in sorted(chosen))


def _sentences(paragraph: str) -> list[str]:
    text = " ".join(paragraph.split())
    sentences, start = [], 0
    for match in _SENTENCE_END.finditer(text):
        end = match.end()
        if not (text[end : end + 1].islower() or _ABBREVIATION.search(text, max(end - 12, 0), end)):
            sentences.append(text[start:end].strip())
            start = end
    return [sentence for sentence in (*sentences, text[start:].strip()) if sentence]


def _terms(text: str) -> set[str]:
    return {term for _, term in terms_in(text[:_MAX_SENTENCE_LENGTH])}


def _weights(sentences: list[set[str]], title: set[str]) -> dict[str, float]:
    """A term counts if it recurs. Short and ubiquitous ones count less, as stop words would."""
    counts = Counter(chain.from_iterable(sentences))
    return {
        term: math.log(0.5 + count)
        * math.log(1 + len(sentences) / count)
        * (0.2 if len(term) < 4 and term < "\u0590" else 1)
        * (2 if term in title else 1)
        for term, count in counts.items()
    }


def _fitness(sentence: str, terms: set[str], position: int) -> float:
    """Favours whole statements of a usual length near the start."""
    whole = 1 if _FINISHED.search(sentence[-8:]) and not sentence.endswith("?") else 0.4
    early = 1 + 1 / math.sqrt(1 + position)
    return whole * early / math.pow(max(len(terms), _FULL_SENTENCE_TERMS), 0.75)


def _clipped(sentence: str) -> str:
    if len(sentence) <= _MAX_SENTENCE_LENGTH:
        return sentence
    return sentence[:_MAX_SENTENCE_LENGTH].rsplit(" ", 1)[0] + "…"
