"""The options of a search over a job's pages."""

from dataclasses import dataclass

from lacewing.options.declare import Options, option, required


@dataclass(frozen=True, kw_only=True)
class PassageQuery(Options):
    query: str = required("A question or some words. It has no operators.", synonyms=["q"])
    limit: int = option(5, "The most passages.", least=1, most=100)
