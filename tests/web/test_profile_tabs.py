def test_a_profiles_tab_leaves_the_filters_of_another_behind(server):
    page = server.get("/?q=compost&profile=abc&facet=Section=news&index=abc_news")
    assert "shed" in page.texts("//a[@href='?q=compost&profile=shed']")
