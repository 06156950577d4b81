"""The settings that name the language model."""

from dataclasses import dataclass

from lacewing.options.declare import option
from lacewing.problems import Code, Problem
from lacewing.settings import Settings, check_address, check_key


@dataclass(frozen=True, kw_only=True)
class ModelSettings(Settings):
    model_url: str | None = option(
        None, "The base of an OpenAI-compatible API.", secret=True, clean=check_address
    )
    model_name: str | None = option(None, "The model to ask for there.")
    model_api_key: str | None = option(None, "A key for it.", secret=True, clean=check_key)
    model_max_chars: int = option(24_000, "The most of a page's text that is sent.", least=100)
    model_max_tokens: int = option(4096, "The most tokens in an answer.", least=16)

    def require(self) -> None:
        if not self.model_url:
            raise Problem(
                Code.NOT_CONFIGURED,
                "The format `json` needs a language model, and LACEWING_MODEL_URL is not set.",
                hint="The formats `product` and `records` need none, nor does an `extract_schema`"
                " from `lacewing learn` or /v1/learn. Or set LACEWING_MODEL_URL and"
                " LACEWING_MODEL_NAME for an OpenAI-compatible API, such as Ollama's.",
            )
