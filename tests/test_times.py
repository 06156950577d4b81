import pytest

from lacewing.times import parse_duration


@pytest.mark.parametrize(
    ("given", "seconds"),
    [
        (1.5, 1.5),
        ("250ms", 0.25),
        (" 2  Hours ", 7200),
        ("90 min", 5400),
        ("1h30m", 5400),
        ("1 day, 2 hours and 1 second", 93_601),
        ("1 week", 604_800),
    ],
)
def test_a_duration_is_read_as_people_write_it(given, seconds):
    assert parse_duration(given) == seconds


@pytest.mark.parametrize("given", ["", "h", "-1h", "1 month", "1h 30", "1,5h", True, "9" * 400])
def test_what_is_no_duration_is_refused(given):
    with pytest.raises(ValueError, match="such as"):
        parse_duration(given)
