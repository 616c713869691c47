"""One spelling for each address, and the site it belongs to."""

import os
import re
from pathlib import Path
from urllib.parse import quote, unquote, unquote_to_bytes

import ada_url

_NOISE_PARAMETER = re.compile(
    r"(?:utm_\w+|gclid|gclsrc|dclid|gbraid|wbraid|fbclid|msclkid|yclid|igshid|mc_cid|mc_eid|mkt_tok|_ga|_gl"
    r"|_hsenc|_hsmi|pk_campaign|pk_kwd|mtm_\w+|jsessionid|phpsessid|aspsessionid\w*|cfid|cftoken)(?:=.*)?"
    # These names may also number a story or a conference talk, so only a token-like value counts.
    r"|(?:sid|session_?id|sessid)=(?=.*\d)(?=.*[a-z])[a-z0-9]{16,}",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/?]*", re.IGNORECASE)
_WEB_URL = re.compile(r"(https?://)(?:[^/]*@)?([^#]*)")
_ROUTE = re.compile(r"#!?/[^#]*")


def resolve(reference: str, base: str | None = None) -> str | None:
    """The address that a browser would request, without credentials. None unless it is a web address,
    or a file that another file refers to."""
    try:
        absolute = ada_url.join_url(base, reference) if base else ada_url.normalize_url(reference)
    except ValueError:
        return None
    parts = _WEB_URL.match(absolute)
    if parts is None and base and is_file(base) and absolute.startswith("file:///"):
        path = re.split("[?#]", absolute)[0]
        return file_url(file_path(path), is_folder=path.endswith("/"))
    return parts[1] + parts[2] if parts else None


def normalize(reference: str, base: str | None = None) -> str | None:
    """A page's identity: the resolved address with its route, and without tracking and session parameters."""
    url = resolve(reference, base)
    if url is None or is_file(url):
        return url
    if "?" in url or ";" in url:
        url = resolve(_without_noise(url))
    if url and "#" in reference and (route := route_of(reference)):
        route = _without_noise(route_of(ada_url.join_url(url, route)))
        return url if route in ("#/", "#!/") else url + route  # an app opens at its root route
    return url


def _without_noise(address: str) -> str:
    path, _, query = address.partition("?")
    query = "&".join(part for part in query.split("&") if not _NOISE_PARAMETER.fullmatch(part))
    return _SESSION_IN_PATH.sub("", path) + (f"?{query}" if query else "")


def route_of(reference: str) -> str:
    """A fragment that starts with #/ or #!/ names a page of an app. Any other is an anchor, and gives ""."""
    route = _ROUTE.match(reference, max(reference.find("#"), 0))
    return route[0] if route else ""


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def without_anchor(reference: str) -> str:
    """A bare fragment stays on its page. In a rendered page, links to routes have been written out in full."""
    address, _, fragment = reference.partition("#")
    return address + route_of(reference) if "/" in fragment and address else address


def redirect_target(location: str, requested: str, page: str) -> str | None:
    """The page that a Location header leads to. A route outlasts a redirect that only respells its address."""
    target = normalize(location, requested)
    is_respelled = target and "#" not in location and same_place(target, without_fragment(page))
    return f"{target}{route_of(page)}" if is_respelled else target


def origin_of(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def path_of(url: str) -> str:
    return url[len(origin_of(url)) :].partition("?")[0]


def site_of(url: str) -> str:
    """Host and port. The scheme and a leading www. make no difference."""
    return url.split("/", 3)[2].removeprefix("www.")


def host_of(url: str) -> str:
    return re.sub(r":\d+$", "", url.partition("://")[2].partition("/")[0])


def same_place(url: str, other: str) -> bool:
    """Whether two addresses differ only in scheme, a leading www. or a final slash."""
    here, there = (address[len(origin_of(address)) :].rstrip("/") for address in (url, other))
    return here == there and site_of(url) == site_of(other)


def readable_name(url: str) -> str:
    """A title for a page that has none."""
    return words_of_file_name(unquote(path_of(url).rstrip("/").rpartition("/")[2])) or host_of(url)


def words_of_file_name(name: str) -> str:
    return re.sub(r"[\W_]+", " ", re.sub(r"\.\w{1,5}$", "", name)).strip()


def directory_of(url: str) -> str:
    """The path of the directory that a URL is in, or that it names without a final slash."""
    directory, _, name = path_of(without_fragment(url)).rpartition("/")
    return f"{directory}/" if "." in name or not name else f"{directory}/{name}/"


def sibling_of(url: str, name: str) -> str:
    """The address with another last segment in its route or, if it has none, in its path."""
    route = route_of(url)
    start, path = (without_fragment(url), route.partition("?")[0]) if route else (origin_of(url), path_of(url))
    return f"{start}{(path[:-1] if path.count('/') > 1 else path).rpartition('/')[0]}/{name}"


def with_lower_case_path(url: str) -> str:
    if is_file(url):
        return url
    origin, path = origin_of(url), path_of(without_fragment(url))
    lowered = re.sub(r"(?:%[89A-Fa-f][\dA-Fa-f])+|%\w\w|[A-Z]+", _lower_case, path)
    return origin + lowered + url[len(origin) + len(path) :]


def _lower_case(part: re.Match[str]) -> str:
    if not part[0].startswith("%"):
        return part[0].lower()
    text = unquote(part[0])
    return part[0] if text.isascii() or "\ufffd" in text else quote(text.lower())


def with_prefix(entry: str, prefix: str | None) -> str:
    """A line of a list without its comment or further columns, made whole if it is a short one."""
    entry = re.split(r"\t|\s+#", entry)[0].strip().strip('"')
    if not prefix or re.match("(https?|file):", entry, re.IGNORECASE):
        return entry
    return prefix + (entry.removeprefix("/") if prefix.endswith("/") else entry)


def is_file(url: str) -> bool:
    return url.startswith("file:")


def file_url(path: Path, *, is_folder: bool = False) -> str:
    url = Path(os.path.abspath(path)).as_uri()  # noqa: PTH100 (resolve() would follow links)
    return url.rstrip("/") + "/" if is_folder and url != "file:///" else url


def file_path(url: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(re.sub("(?i)^file:(//(localhost)?)?", "", url))))
