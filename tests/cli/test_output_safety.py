"""Crawled text stays text."""

import csv
import io

from searchbot.report.formats import write_csv, write_text
from searchbot.report.sections import Row, Section

SECTIONS = [Section("skipped", "Skipped", [Row("=1+1", "red\x1b[31m")])]


def test_a_csv_cell_is_never_a_formula():
    write_csv(SECTIONS, file := io.StringIO())

    assert list(csv.reader(file.getvalue().splitlines()))[1] == ["skipped", "'=1+1", "red\ufffd[31m", "", ""]


def test_text_cannot_steer_a_terminal():
    write_text(SECTIONS, file := io.StringIO(), None)

    assert file.getvalue() == "Skipped\n  =1+1  red\ufffd[31m\n\n"


def test_no_formula_follows_a_semicolon():
    write_csv([Section("skipped", "Skipped", [Row("https://www.abc.com/a;=1+1", "")])], file := io.StringIO())

    assert "/a;'=1+1" in file.getvalue()
