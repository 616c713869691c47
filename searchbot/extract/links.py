"""Where a page leads."""

from turbohtml import Document

from searchbot.rules.urls import normalize, resolve


def links_and_canonical(document: Document, url: str) -> tuple[list[str], str | None]:
    base_element = document.select_one("base[href]")
    base = (base_element and resolve(base_element.attr("href") or "", url)) or url
    # Most of a large page's links differ only in their fragments, so they are thinned out before they are resolved.
    references = dict.fromkeys(
        (element.attr("href") or element.attr("src") or "").partition("#")[0]
        for element in document.select("a[href], area[href], frame[src], iframe[src]")
    )
    canonical_element = document.select_one("link[rel~=canonical i][href]")
    canonical = normalize(canonical_element.attr("href") or "", base) if canonical_element else None
    links = dict.fromkeys([*(normalize(reference, base) for reference in references), canonical])
    return [link for link in links if link and link != url], canonical if canonical != url else None
