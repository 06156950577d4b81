"""`python -m training fit` retrains the model, and `python -m training measure` tests it."""

import argparse
from pathlib import Path

import numpy as np

from lacewing.reading.content.model import MODEL_FILE
from training import fitting
from training.corpus import Example, LabelledPage, examples_of, labelled_pages, parse_source
from training.measuring import cross_validate, summary

SHARED = Path(__file__).parents[2] / "shared"


def fit(shared: Path) -> None:
    """Train on every labelled page, and replace the model in the package."""
    arrays = fitting.fit(_examples(_pages(shared)))
    np.savez_compressed(str(MODEL_FILE), allow_pickle=False, **arrays)
    print(f"Wrote {MODEL_FILE}")


def measure(shared: Path, worst: int) -> None:
    """Print accuracy by 5-fold cross-validation, grouped by site, and the `worst` pages."""
    pages = _pages(shared)
    results = list(cross_validate(pages, _examples(pages)))
    print(summary(results))
    for result in sorted(results, key=lambda result: result.f1)[:worst]:
        print(f"{result.f1:.3f} {result.page.page_type:14} {result.page.file} {result.page.url}")


def _pages(shared: Path) -> list[LabelledPage]:
    try:
        return list(labelled_pages(shared))
    except FileNotFoundError as error:
        raise SystemExit(
            f"{error.filename} is missing. Give --shared the folder that holds wcxb/ and news/."
        ) from None


def _examples(pages: list[LabelledPage]) -> list[Example]:
    return [example for page in pages for example in examples_of(page, parse_source(page.source))]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("command", choices=["fit", "measure"])
    parser.add_argument("--shared", type=Path, default=SHARED, help="holds wcxb/ and news/")
    parser.add_argument("--worst", type=int, default=0, help="how many pages `measure` lists")
    given = parser.parse_args()
    if given.command == "fit":
        fit(given.shared)
    else:
        measure(given.shared, given.worst)


if __name__ == "__main__":
    main()
