"""What is asked of the back end before a run."""

from searchbot.backends.contract import Backend
from searchbot.indexing.documents import index_of
from searchbot.indexing.ownership import claim_profile_name
from searchbot.profile.loader import Profile
from searchbot.rules.urls.addresses import origin_of
from searchbot.rules.urls.roles import LISTS, Role


def check_backend(backend: Backend, profile: Profile) -> None:
    """Raises unless it answers, and the profile's name and every index name known in advance are free to use."""
    starts = {
        origin_of(url): (url, start.role) for url, start in profile.admission.starts.items() if start.role not in LISTS
    }
    defaults = (index_of(profile, url, Role.ROW if role is Role.DATABASE else role)[0] for url, role in starts.values())
    backend.check(sorted({*defaults, *(index for _, index in profile.routes)}))
    claim_profile_name(backend, profile)
