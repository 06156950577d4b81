"""The base of all schemas, and schema.org's commonest types, with its names in snake_case."""

import re
from datetime import date, datetime
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    computed_field,
    model_validator,
)

from lacewing.reading.metadata.dates import iso_date

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_YEAR = re.compile(r"\d{1,4}")

WebUrl = Annotated[str, Field(pattern=r"^https?://")]
# A member of one of schema.org's enumerations, without the address before it: `InStock`.
Term = Annotated[str, AfterValidator(lambda term: term.rpartition("/")[2])]


def _as_iso(written: Any) -> Any:
    """pydantic knows no "5 January 2024", and takes "2024" for so many seconds after 1970."""
    if not isinstance(written, str | int) or _ISO_DAY.match(text := str(written).strip()):
        return written
    return None if _YEAR.fullmatch(text) else iso_date(text) or written


Moment = Annotated[date | datetime | None, BeforeValidator(_as_iso)]


class Schema(BaseModel):
    """A pydantic model in which blank text counts as absent.

    So a selector that finds nothing fails a required field, and leaves another at its default.
    """

    model_config = ConfigDict(
        extra="forbid",
        revalidate_instances="always",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _blank_is_absent(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()}
        return {
            name: None if _is_blank(value) else value
            for name, value in given.items()
            if not (_is_blank(value) and name in optional)
        }


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


class Thing(Schema):
    """A schema.org type, named by the class that extends this one directly."""

    @classmethod
    def type_name(cls) -> str:
        return next((kind for kind in cls.__mro__ if Thing in kind.__bases__), Thing).__name__

    @computed_field(alias="@type")  # type: ignore[prop-decorator]
    @property
    def at_type(self) -> str:
        return self.type_name()


class Person(Thing):
    name: str
    url: WebUrl | None = None


class Organization(Thing):
    name: str
    url: WebUrl | None = None


class Article(Thing):
    headline: str
    article_body: str
    """In Markdown."""
    description: str | None = None
    abstract: str | None = None
    url: WebUrl | None = None
    image: WebUrl | None = None
    author: list[Person | Organization] = []
    publisher: Organization | None = None
    date_published: Moment = None
    date_modified: Moment = None
    in_language: str | None = None
    keywords: list[str] = []


class Brand(Thing):
    name: str


class Offer(Thing):
    price: float | None = Field(default=None, ge=0)
    low_price: float | None = Field(default=None, ge=0)
    high_price: float | None = Field(default=None, ge=0)
    price_currency: str | None = None
    availability: Term | None = None
    url: WebUrl | None = None


class AggregateRating(Thing):
    rating_value: float | None = None
    best_rating: float | None = None
    rating_count: int | None = None
    review_count: int | None = None


class Product(Thing):
    name: str
    description: str | None = None
    url: WebUrl | None = None
    image: list[WebUrl] = []
    sku: str | None = None
    gtin: str | None = None
    brand: Brand | None = None
    category: str | None = None
    offers: list[Offer] = []
    aggregate_rating: AggregateRating | None = None


class ListItem(Thing):
    name: str
    url: WebUrl
    description: str | None = None
    image: WebUrl | None = None


ItemList = Annotated[list[ListItem], Field(title="ItemList")]
