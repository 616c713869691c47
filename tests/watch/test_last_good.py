import shutil

import pytest

from searchbot.cli.validation import load_valid_profile
from searchbot.errors import ProfileError
from searchbot.watch.last_good import LastGood


@pytest.fixture
def versions(project):
    project.configure(start_urls="https://www.abc.com/", max_depth=1)
    return LastGood(str(project.profile), load_valid_profile)


def settle(versions):
    for _ in range(4):
        versions.follow_edits()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("profile.yml", "max_depht: 2"),
        ("profile.yml", ""),
        ("Profile.yaml", "max_depth: 2"),
        ("index-name-mapping.txt", "no arrow"),
        ("meta-tag-mapping.txt", "no arrow"),
        ("overrides.yml", "- {urll: a}"),
        ("synonyms.txt", "tv"),
        ("stopwords.txt", "\0"),
    ],
)
def test_a_mistake_in_any_file_is_told_once_and_changes_nothing(project, versions, capsys, name, text):
    good = versions.current
    (project.profile / name).write_text(text)
    settle(versions)
    (project.profile / ".editor.swp").touch()
    settle(versions)

    said = capsys.readouterr().err
    assert said.count("the edit is invalid") == 1
    assert name in said
    assert versions.current is good
    with good.files.in_use():
        assert load_valid_profile(str(project.profile)).options.max_depth == 1


def test_the_folder_may_vanish_and_come_back(project, versions, capsys):
    kept = shutil.move(project.profile, project.folder / "away")
    settle(versions)
    with versions.current.files.in_use():
        assert load_valid_profile(str(project.profile)).location.state == project.state
    shutil.move(kept, project.profile)
    settle(versions)

    assert versions.fault is None
    assert "valid again" in capsys.readouterr().err


def test_a_list_outside_the_folder_is_followed_even_before_it_exists(project, versions):
    project.configure(single_page_lists="../../pages.txt")
    settle(versions)
    assert "pages.txt" in versions.fault
    for path in "ab":
        (project.folder / "pages.txt").write_text(f"https://www.abc.com/{path}{path}")
        settle(versions)
        assert f"https://www.abc.com/{path}{path}" in versions.current.profile.admission.starts


def test_saving_the_same_text_is_no_edit(project, versions, capsys):
    before = versions.current
    project.configure()
    settle(versions)

    assert versions.current is before
    assert capsys.readouterr().err == ""


def test_an_edit_that_a_run_refuses_is_set_aside_until_the_old_profile_is_refused_too(project, versions):
    old = versions.current
    project.configure(max_depth=2)
    settle(versions)

    assert versions.note_run(versions.current, refused=True)
    versions.read_again()
    assert versions.current is old
    assert versions.fault

    assert not versions.note_run(old, refused=True)
    versions.read_again()
    assert (versions.current.profile.options.max_depth, versions.fault) == (2, None)


def test_at_the_start_there_is_no_good_profile_to_keep(project):
    with pytest.raises(ProfileError, match="nowhere to start"):
        LastGood(str(project.profile), load_valid_profile)
