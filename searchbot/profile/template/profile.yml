# Only start_urls is required. A commented key shows its default or an example.
# A value can read the environment: '${NAME}'.

start_urls:
  - @START_URL@

# Other sites to crawl when links lead there.
# hosts: [blog.example.com, "*.example.com"]

# max_depth: 5        # links from a start URL; no limit by default
# max_pages: 1000     # no limit by default
# max_bytes: 50MB

# concurrency: 4      # requests at once to a site
# delay: auto         # seconds between requests to a site; auto adapts to the server; 0 is none
# timeout: 30         # seconds for one download

# How regex-urlfilter.txt is read: all, or first-match for a file from Nutch.
# url_filter_mode: all

# Index only these parts of a page...
# keep:
#   - {begin: '<!-- content -->', end: '<!-- /content -->'}
#   - {css: main, url: '/docs/'}

# ...and never these.
# ignore:
#   - {css: .cookie-banner}
#   - {begin: '<aside\b', end: '</aside>', regex: true}

# Where no keep rule matches, menus and footers are removed automatically. off indexes all visible text.
# boilerplate: auto

# log: {level: info, file: crawl.log}

# Without this section, documents go to an embedded index that needs no server.
@ELASTICSEARCH@
