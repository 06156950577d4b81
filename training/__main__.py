"""`python -m training fit` retrains the model, and `python -m training measure` tests it."""

import argparse
from pathlib import Path

import numpy as np

from lacewing.reading.content.model import MODEL_FILE
from training import fitting
from training.corpus import examples_of, labelled_pages, parse_source
from training.measuring import cross_validate, summary

SHARED = Path(__file__).parents[2] / "shared"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("command", choices=["fit", "measure"])
    parser.add_argument("--shared", type=Path, default=SHARED, help="holds the corpora")
    parser.add_argument("--worst", type=int, default=0, help="how many pages `measure` lists")
    given = parser.parse_args()
    try:
        pages = list(labelled_pages(given.shared))
    except FileNotFoundError as error:
        hint = "Give --shared the folder that holds wcxb/, news/ and languages/."
        raise SystemExit(f"{error.filename} is missing. {hint}") from None
    examples = [one for page in pages for one in examples_of(page, parse_source(page.source))]
    if given.command == "fit":
        np.savez_compressed(str(MODEL_FILE), allow_pickle=False, **fitting.fit(examples))
        print(f"Wrote {MODEL_FILE}")
        return
    results = list(cross_validate(pages, examples))
    print(summary(results))
    for result in sorted(results, key=lambda result: result.f1)[: given.worst]:
        page = result.page
        print(f"{result.f1:.3f} {page.page_type or '':14} {page.file} {page.url}")


if __name__ == "__main__":
    main()
