import time
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchbot.errors import ProfileError
from searchbot.profile.loader import load_setup
from searchbot.profile.revisits import read_revisits
from searchbot.rules.schedule.cron import next_time, parse_cron
from searchbot.rules.schedule.durations import parse_duration
from searchbot.rules.schedule.revisit import DEFAULT_BOUNDS, next_interval

HOUR, DAY = 3600, 24 * 3600
quick = settings(max_examples=100, derandomize=True, deadline=None)


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "profile.yml").write_text(f"start_urls: [https://www.abc.com/]\n{text}")
        return load_setup(str(tmp_path))

    return load


@pytest.fixture
def berlin():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def test_the_first_matching_entry_gives_the_bounds_and_defaults_give_way(load):
    revisits = read_revisits(
        load("""\
case_insensitive_paths: true
revisit:
  - {url: /news/old/, min: 30 days}
  - {url: /News/, min: 10m, max: 1h 30min}
  - {URL: /live, Max: 90S}
  - {max: 2 Days}
  - {url: /never, min: 1s}
""")
    )
    paths = ["/news/old/1", "/news/1", "/live", "/never"]
    assert [revisits.bounds(f"https://www.abc.com{path}") for path in paths] == [
        (30 * DAY, 30 * DAY),
        (600, 1.5 * HOUR),
        (90, 90),
        (HOUR, 2 * DAY),
    ]
    assert read_revisits(load("")).bounds("https://www.abc.com/") == (HOUR, 7 * DAY)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("", None),
        ("Continuous", None),
        ("'@daily'", "0 0 * * *"),
        ("Hourly", "0 * * * *"),
        ("30  2 * * MON-FRI", "30 2 * * mon-fri"),
    ],
)
def test_schedules_are_read_as_people_write_them(load, written, meant):
    assert load(f"schedule: {written}").options.schedule == meant


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("schedule: 61 * * * *", r":2: schedule: this is not a cron expression \(bad minute\). Write"),
        ("schedule: every night", ":2: schedule: .*wrong number of fields"),
        ("schedule: 0 0 */31 2 mon#5", ":2: schedule: this time never comes"),
        ("schedule: */5 * * * *", ":2: .*single quotes"),
        ("schedule: [daily]", ":2: schedule: one piece of text"),
        ("revisit:\n- {min: 1h}\n- {url: '(', min: 1h}", ":4: revisit.url: "),
        ("revisit:\n- url: a\n  min: 10", ":4: revisit.min: this is not a length of time"),
        ("revisit: {max: -1h}", ":2: revisit.max: this is not a length of time"),
        ("revisit: {max: 0s}", ":2: revisit.max: .*above zero"),
        ("revisit: {min: 2d, max: 1d}", ":2: revisit: min is longer than max"),
    ],
)
def test_a_mistake_is_told_with_its_line(load, text, message):
    with pytest.raises(ProfileError, match=f"profile.yml{message}"):
        load(text)


@quick
@given(st.integers(1, 999), st.integers(0, 59), st.sampled_from(["", " "]), st.sampled_from(["h", "Hours", "hr"]))
def test_the_parts_of_a_duration_add_up(hours, minutes, space, unit):
    assert parse_duration(f" {hours}{space}{unit}{space}{minutes}{space}min ") == hours * HOUR + minutes * 60


@quick
@given(st.floats(2 * HOUR, 3 * DAY))
def test_the_wait_settles_near_the_time_between_a_pages_changes(period):
    now, wait, waits = 0, DEFAULT_BOUNDS.clamp(next_interval(None, changed=True, dead=False)), []
    for _ in range(60):
        changed = (now + wait) // period > now // period
        now += wait
        waits.append(wait := DEFAULT_BOUNDS.clamp(next_interval(wait, changed=changed, dead=False)))
    assert period / 10 < min(waits[20:]) <= max(waits[20:]) < period * 1.5


def test_a_dead_url_waits_twice_as_long_each_time():
    assert next_interval(HOUR, changed=True, dead=True) == next_interval(HOUR, changed=False, dead=True) == 2 * HOUR


@pytest.mark.parametrize(
    ("expression", "after", "expected"),
    [
        ("30 2 * * *", "2027-03-27T12:00+01:00", ["2027-03-28T03:00+02:00", "2027-03-29T02:30+02:00"]),
        ("30 2 * * *", "2027-10-30T12:00+02:00", ["2027-10-31T02:30+02:00", "2027-11-01T02:30+01:00"]),
        ("30 2 * * *", "2027-10-31T02:10+01:00", ["2027-11-01T02:30+01:00"]),
        ("*/30 * * * *", "2027-10-31T02:10+02:00", ["2027-10-31T02:30+02:00", "2027-10-31T02:00+01:00"]),
        ("*/30 * * * *", "2027-03-28T01:40+01:00", ["2027-03-28T03:00+02:00", "2027-03-28T03:30+02:00"]),
        ("@monthly", "2027-03-02T00:00+01:00", ["2027-04-01T00:00+02:00"]),
    ],
)
def test_cron_times_follow_the_local_clock_through_its_changes(berlin, expression, after, expected):
    moment = datetime.fromisoformat(after).timestamp()
    for text in expected:
        moment = next_time(parse_cron(expression), moment)
        assert moment == datetime.fromisoformat(text).timestamp()
