"""When to use the browser, and what to do in it."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from lacewing.options.declare import Options, option, required
from lacewing.options.selectors import check_selector
from lacewing.problems import invalid

Mode = Literal["smart", "static", "dynamic", "union"]
ResourceKind = Literal["image", "font", "media", "stylesheet", "script"]
ActionType = Literal[
    "wait_ms", "wait_selector", "click", "type", "press", "scroll_down", "scroll_to_bottom",
    "evaluate",
]  # fmt: skip

# For each action: the fields that it needs, and those that it may also have.
_ACTION_FIELDS: dict[ActionType, tuple[set[str], set[str]]] = {
    "wait_ms": ({"ms"}, set()),
    "wait_selector": ({"selector"}, set()),
    "click": ({"selector"}, set()),
    "type": ({"selector", "text"}, set()),
    "press": ({"key"}, {"selector"}),
    "scroll_down": (set(), set()),
    "scroll_to_bottom": (set(), set()),
    "evaluate": ({"script"}, set()),
}


@dataclass(frozen=True, kw_only=True)
class Action(Options):
    type: ActionType = required("What to do.")
    selector: str | None = option(None, "The element to act on.", clean=check_selector)
    ms: int | None = option(None, "How long to wait.", least=0, most=60_000)
    text: str | None = option(None, "The text to type.", secret=True)
    key: str | None = option(None, "The key to press, such as Enter.")
    script: str | None = option(
        None,
        "JavaScript to run in the page. Its value goes to `script_results`.",
        most=100_000,
        secret=True,
    )

    def __post_init__(self) -> None:
        needed, allowed = _ACTION_FIELDS[self.type]
        given = set(self.differing_from_default("selector", "ms", "text", "key", "script"))
        if missing := sorted(needed - given):
            raise invalid(f"The action `{self.type}` needs `{missing[0]}`.")
        if extra := sorted(given - needed - allowed):
            raise invalid(f"The action `{self.type}` takes no `{extra[0]}`.")


@dataclass(frozen=True, kw_only=True)
class ScreenshotOptions(Options):
    width: int = option(1280, "The viewport's width.", least=100, most=3840)
    height: int = option(800, "The viewport's height.", least=100, most=3840)
    full_page: bool = option(False, "Capture the whole page, not only the viewport.")
    format: Literal["jpeg", "png"] = option("jpeg", "The image format.")
    quality: int = option(80, "JPEG quality.", least=1, most=100)
    wait_selector: str | None = option(None, "Wait for this element first.", clean=check_selector)

    def __post_init__(self) -> None:
        if self.format == "png" and self.differing_from_default("quality"):
            raise invalid("`quality` applies only to JPEG.", "Drop it, or use format=jpeg.")


@dataclass(frozen=True, kw_only=True)
class BrowserOptions(Options):
    switches: ClassVar = {
        "render": ("mode", "dynamic"),
        "js_render": ("mode", "dynamic"),
        "complete": ("mode", "union"),
    }

    mode: Mode = option(
        "smart",
        "`static`: plain HTTP. `dynamic`: the browser. `union`: both, merged."
        " `smart`: the browser only where the page or an option needs it.",
    )
    screenshot: bool = option(False, "Take a screenshot.")
    screenshot_opts: ScreenshotOptions | None = option(None, "How to take the screenshot.")
    actions: list[Action] = option([], "Steps to run in the browser before reading.", most=50)
    wait_for: str | None = option(None, "Wait for this CSS selector.", clean=check_selector)
    block_resources: list[ResourceKind] = option([], "Kinds of resource not to load.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.screenshot_opts and not self.screenshot:
            raise invalid("`screenshot_opts` needs `screenshot`.", "Add screenshot=true.")
        if self.mode == "static" and (given := self.browser_options_given):
            raise invalid(
                f"`{given[0]}` needs the browser, which mode=static never uses.",
                f"Drop `{given[0]}`, or use mode=smart.",
            )

    @property
    def browser_options_given(self) -> list[str]:
        return self.differing_from_default("screenshot", "actions", "wait_for", "block_resources")

    @property
    def always_renders(self) -> bool:
        return self.mode in ("dynamic", "union") or bool(self.browser_options_given)
