"""Validate a profile and its connection, and point out lines that do nothing."""

from argparse import Namespace
from contextlib import closing

from searchbot.cli.arguments import add_profile
from searchbot.errors import DONE
from searchbot.terminal import counted, show

add_arguments = add_profile


def run(arguments: Namespace) -> int:
    from searchbot.backends.opening import open_backend
    from searchbot.cli.project_settings import check_own_components, load_settings
    from searchbot.cli.validation import load_valid_profile
    from searchbot.indexing.preflight import check_backend
    from searchbot.indexing.sink_classes import load_sink_classes
    from searchbot.ledger.opening import open_ledger
    from searchbot.report.idle_lines import find_idle_lines
    from searchbot.report.readers import warnings_about_readers
    from searchbot.spiders.refused_settings import refuse_ineffective_settings

    profile = load_valid_profile(arguments.profile)
    settings = load_settings(arguments.profile)
    check_own_components(settings, arguments.profile)
    refuse_ineffective_settings(settings, profile.options)
    load_sink_classes(profile)
    with closing(open_ledger(profile)) as ledger:
        warnings = sorted(find_idle_lines(profile, ledger).items())
        exposures = list(warnings_about_readers(profile, ledger))
        if profile.options.semantic:
            from searchbot.indexing.embedding.stage import load_first_model

            show(f"Search by meaning uses {load_first_model(profile, ledger).name}.")
    for line, warning in warnings:
        show(f"{profile.location.folder / line.place}: {warning}\n    {line.text}")
    for exposure in exposures:
        show(exposure)
    count = len(warnings) + len(exposures)
    remark = f", with {counted(count, 'warning')}" if count else ""
    show(f"The profile {profile.name} is valid{remark}.")
    with closing(open_backend(profile)) as backend:
        check_backend(backend, profile)
        show(f"Documents go to {backend.location}.")
    return DONE
