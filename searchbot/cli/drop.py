"""Remove a retired or renamed profile's documents from a cluster."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing

from searchbot.backends.connection import Connection, address_of
from searchbot.errors import DONE, INCOMPLETE, UsageError
from searchbot.terminal import counted, show, tell


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the profile's name; its folder need not exist any more")
    parser.add_argument("--cluster-of", metavar="PROFILE", help="the profile that names the cluster and its login")
    parser.add_argument("--dry-run", action="store_true", help="only say how many documents there are")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask, even on a terminal")


def run(arguments: Namespace) -> int:
    from searchbot.backends.elastic import ElasticBackend
    from searchbot.profile.locations import check_name, shipped_mappings

    name = arguments.name
    check_name(name)
    with closing(ElasticBackend(name, _find_cluster(name, arguments.cluster_of), shipped_mappings())) as backend:
        if not (counts := backend.count_by_index()):
            raise UsageError(f"There is no profile {name} in {backend.location}. Check the name.")
        documents = counted(sum(counts.values()), "document")
        show(f"{name} has {documents} in {backend.location}:")
        for index, count in counts.items():
            show(f"  {index}: {count:,}")
        if arguments.dry_run:
            return DONE
        if not (arguments.yes or _is_confirmed()):
            tell("Nothing was removed.")
            return INCOMPLETE
        backend.remove_profile()
    show(f"Removed {documents}.")
    return DONE


def _is_confirmed() -> bool:
    """A script has said what it wants by naming the profile."""
    if not (sys.stdin and sys.stdin.isatty()):
        return True
    sys.stdout.flush()
    print("Remove them? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _find_cluster(name: str, reference: str | None) -> Connection:
    """That of the named profile, or else the only one that the project uses."""
    from searchbot.backends.opening import connection_of
    from searchbot.errors import ProfileError
    from searchbot.profile.environment import variable
    from searchbot.profile.loader import CLUSTER_VARIABLE, load_setup
    from searchbot.profile.locations import config_folder

    remedy = f"Name a profile that uses the cluster: searchbot drop {name} --cluster-of PROFILE"
    folders = [folder for folder in sorted(config_folder().glob("[!.]*")) if any(folder.glob("[pP]rofile.y*"))]
    chosen = [reference] if reference else [str(folder) for folder in folders if folder.name == name]
    try:
        setups = [load_setup(each) for each in chosen or map(str, folders)]
    except ProfileError as error:  # it may name another cluster, and a guess could remove the wrong documents
        raise (error if reference else UsageError(f"{error}\n{remedy}")) from None
    clusters = {address_of(connection): connection for connection in map(connection_of, setups) if connection}
    if not setups and (url := variable(CLUSTER_VARIABLE)):
        return Connection(url)
    if len(clusters) > 1:
        raise UsageError(f"The project's profiles use {len(clusters)} clusters. {remedy}")
    if not clusters:
        raise UsageError(f"No cluster is named for {name}. An embedded index goes with data/{name}. {remedy}")
    return clusters.popitem()[1]
