import json

import pytest

from searchbot.backends.elastic.catalog import Catalog
from searchbot.backends.kibana.objects import build_objects
from searchbot.profile.locations import shipped_mappings


@pytest.fixture
def export(run, tmp_path):
    def objects_by_type():
        run("--output", tmp_path / "abc.ndjson")
        return {saved["type"]: saved for saved in map(json.loads, (tmp_path / "abc.ndjson").read_text().splitlines())}

    return objects_by_type


def controls_of(objects):
    controls = json.loads(objects["dashboard"]["attributes"]["controlGroupInput"]["panelsJSON"])
    return dict(sorted(controls.items(), key=lambda item: item[1]["order"]))


def inputs_of(objects, key):
    return [control["explicitInput"][key] for control in controls_of(objects).values()]


def test_the_data_view_shows_the_alias_with_links_and_no_time_field():
    view = build_objects("AbC", [])[0]["attributes"]

    assert view["title"] == Catalog(None, "AbC").profile_alias
    assert json.loads(view["fieldFormatMap"])["url"]["id"] == "url"
    assert "timeFieldName" not in view


def test_the_saved_search_is_sorted_by_score_so_that_kql_ranks():
    (search,) = (saved for saved in build_objects("abc", []) if saved["type"] == "search")

    assert search["attributes"]["sort"] == [["_score", "desc"]]


def test_each_category_gets_one_control_in_the_order_of_the_rules(project, export):
    project.configure(meta="author->Author\ndc.creator->Author", categories="/f/->Forum->Tips\n/a/->Author->Staff")

    assert inputs_of(export(), "fieldName") == ["categories.Author", "categories.Forum"]


def test_a_profile_without_categories_gets_a_dashboard_without_controls(export):
    dashboard = export()["dashboard"]

    assert "controlGroupInput" not in dashboard["attributes"]
    assert [reference["type"] for reference in dashboard["references"]] == ["search"]


def test_every_reference_has_the_name_that_kibana_looks_for_and_leads_to_an_object_in_the_file(project, export):
    project.configure(meta="author->Author\nsection->Section")
    objects = export()

    def references(kind):
        return {ref["name"]: (ref["type"], ref["id"]) for ref in objects[kind]["references"]}

    view, search = (("index-pattern", objects["index-pattern"]["id"]), ("search", objects["search"]["id"]))
    source = json.loads(objects["search"]["attributes"]["kibanaSavedObjectMeta"]["searchSourceJSON"])
    (panel,) = json.loads(objects["dashboard"]["attributes"]["panelsJSON"])
    assert references("search") == {source["indexRefName"]: view}
    assert references("dashboard") == {
        f"{panel['panelIndex']}:{panel['panelRefName']}": search,
        **{f"controlGroup_{control}:optionsListDataView": view for control in controls_of(objects)},
    }
    assert inputs_of(objects, "id") == list(controls_of(objects))


def test_every_field_exists_in_the_mapping(project, export):
    project.configure(meta="author->Author")
    objects = export()
    mappings = json.loads((shipped_mappings() / "default.json").read_text())["mappings"]
    templates = [template for named in mappings["dynamic_templates"] for template in named.values()]
    keywords = [t["path_match"].rstrip("*") for t in templates if t["mapping"].get("type") == "keyword"]

    formatted = json.loads(objects["index-pattern"]["attributes"]["fieldFormatMap"])
    assert {*objects["search"]["attributes"]["columns"], *formatted} <= mappings["properties"].keys()
    assert inputs_of(objects, "fieldName")[0].removesuffix("Author") in keywords


def test_category_names_stay_text(project, export):
    names = ['<b>"R&D"</b>', "a:b", "a b", "A b", "{{value}} \\ [x](y)", "著者"]
    project.configure(meta="\n".join(f"tag->{name}" for name in names))
    objects = export()

    assert inputs_of(objects, "title") == names
    assert inputs_of(objects, "fieldName") == [f"categories.{name}" for name in names]
    assert all(control.isascii() and control.replace("-", "").isalnum() for control in controls_of(objects))


def test_a_control_keeps_its_id_when_rules_are_added(project, export):
    project.configure(meta="author->Author")
    (before,) = controls_of(export())
    project.configure(meta="section->Section\nauthor->Author")

    assert controls_of(export())[before]["explicitInput"]["title"] == "Author"


def test_categories_beyond_kibanas_limit_are_named(project, run, export, tmp_path):
    project.configure(meta="\n".join(f"tag->C{number}" for number in range(102)))

    output = run("--output", tmp_path / "abc.ndjson")

    assert "100 controls" in output.out
    assert "get none: C100, C101." in output.err
    assert len(controls_of(export())) == 100


def test_a_file_that_kibana_would_refuse_for_its_name_is_pointed_out(run, tmp_path):
    assert ".ndjson" in run("--output", tmp_path / "abc.json").err


def test_a_file_that_cannot_be_written_is_a_wrong_command(run, tmp_path):
    assert "cannot be written" in run("--output", tmp_path / "absent" / "abc.ndjson", code=2).err
