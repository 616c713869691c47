"""Which of several installed browsers is taken."""

import pytest

from searchbot.fetch.rendering.executables import installed_browser, is_headless_shell

PLAYWRIGHTS_CHROMIUM = "ms-playwright/chromium-1200/chrome-linux64/chrome"
BY_PREFERENCE = [
    "ms-playwright/chromium_headless_shell-1200/chrome-headless-shell-linux64/chrome-headless-shell",
    "bin/chromium-headless-shell",
    PLAYWRIGHTS_CHROMIUM,
    "bin/chromium",
]


def test_a_headless_shell_comes_first_unless_a_window_is_wanted(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    programs, own = [tmp_path / name for name in BY_PREFERENCE], str(tmp_path / PLAYWRIGHTS_CHROMIUM)
    for program in programs:
        program.parent.mkdir(parents=True, exist_ok=True)
        program.touch(mode=0o755)

    assert list(map(is_headless_shell, programs)) == [True, True, False, False]
    assert installed_browser(own, headless=False) == own
    for program in programs:
        assert installed_browser(own, headless=True) == str(program)
        program.unlink()
    with pytest.raises(FileNotFoundError):
        installed_browser(own, headless=True)
