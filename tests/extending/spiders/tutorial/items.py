from dataclasses import dataclass
from datetime import datetime


@dataclass
class Heading:
    text: str
    scraped_at: datetime
