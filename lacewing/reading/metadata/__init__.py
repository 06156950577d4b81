"""What a page says about itself: its title, author, dates and structured data."""

from lacewing.reading.metadata.declared import Declared
from lacewing.reading.metadata.fields import read_metadata
from lacewing.reading.metadata.structured import read_structured_data

__all__ = ["Declared", "read_metadata", "read_structured_data"]
