"""The keys of profile.yml that say when pages are visited again."""

from typing import Annotated, Self

from pydantic import BeforeValidator, field_validator, model_validator

from searchbot.profile.options.sections import Many, Section, UrlPattern
from searchbot.rules.schedule.cron import parse_cron
from searchbot.rules.schedule.durations import parse_duration

Duration = Annotated[float, BeforeValidator(parse_duration)]


class RevisitSection(Section):
    url: UrlPattern | None = None
    min: Duration | None = None
    max: Duration | None = None

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.min and self.max and self.min > self.max:
            raise ValueError("min is longer than max. Swap the two")
        return self


class ScheduleOptions(Section):
    schedule: str | None = None  # a cron expression; None is continuous
    revisit: Many[RevisitSection] = []

    @field_validator("schedule")
    @classmethod
    def _read_schedule(cls, text: str) -> str | None:
        if text.strip().lower() in ("continuous", "continuously"):
            return None
        try:
            return parse_cron(text)
        except ValueError as error:
            remedy = "Write continuous, daily, or minute, hour, day, month and weekday, as in '30 2 * * mon-fri'"
            raise ValueError(f"{error}. {remedy}") from None
