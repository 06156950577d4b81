def test_a_machine_with_nothing_is_told_how_to_get_each_program(lacewing, tmp_path):
    bare = dict.fromkeys(["PATH", "HOME", "PLAYWRIGHT_BROWSERS_PATH"], str(tmp_path))
    result = lacewing("doctor", env=bare)
    assert result.returncode == 1
    for name, cure in [
        ("Redis", "install redis"),
        ("Chromium", "-m playwright install chromium"),
        ("Tesseract", "install tesseract"),
    ]:
        assert f"missing  {name}" in result.stdout and cure in result.stdout


def test_programs_that_run_are_named_with_their_versions(lacewing):
    result = lacewing("doctor")
    assert "ok       Redis: /" in result.stdout and "ok       Chromium: /" in result.stdout
    assert result.returncode == ("missing" in result.stdout)


def test_a_program_that_is_there_but_does_not_run_is_missing(lacewing, tmp_path):
    stand_in = tmp_path / "chromium-browser"
    stand_in.write_text("#!/bin/sh\necho 'requires the chromium snap' >&2; exit 1\n")
    stand_in.chmod(0o755)
    result = lacewing("doctor", env={"LACEWING_CHROMIUM": str(stand_in)})
    assert result.returncode == 1 and "does not run: requires the chromium snap" in result.stdout


def test_an_outside_redis_is_tried(lacewing, redis_url, tmp_path):
    assert "ok       Redis" in lacewing("doctor", env={"LACEWING_REDIS_URL": redis_url}).stdout
    gone = lacewing("doctor", env={"LACEWING_REDIS_URL": f"unix://{tmp_path}/none.sock"})
    assert gone.returncode == 1 and "LACEWING_REDIS_URL cannot be used" in gone.stdout
