"""Documentation sites from Debian's packages."""

from pathlib import Path

SITES = {
    "postgresql": Path("/usr/share/doc/postgresql-doc-15/html"),
    "python": Path("/usr/share/doc/python3.11/html"),
    "django": Path("/usr/share/doc/python-django-doc/html"),
    "openjdk": Path("/usr/share/doc/openjdk-17-doc/api"),
    "apache": Path("/usr/share/doc/apache2-doc/manual"),
    "apache-en": Path("/usr/share/doc/apache2-doc/manual/en"),
    "eigen": Path("/usr/share/doc/libeigen3-dev/html"),
    "gio": Path("/usr/share/gtk-doc/html/gio"),
    "git": Path("/usr/share/doc/git-doc"),
    "mkdocs": Path("/usr/share/doc/mkdocs/html"),
    "sqlite": Path("/usr/share/doc/sqlite3"),
}


def site_folder(site: str) -> Path:
    """`site` is one of the names above, or a folder."""
    folder = SITES.get(site, Path(site))
    if not (folder / "index.html").is_file():
        remedy = "Run: make benchmark-packages" if site in SITES else f"Name a folder or one of: {', '.join(SITES)}"
        raise SystemExit(f"There is no {folder / 'index.html'}. {remedy}")
    return folder
