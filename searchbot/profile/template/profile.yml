# Only start_urls is required. A commented key shows its default or an example.
# A value can read the environment: '${NAME}'.

start_urls:
  - @START_URL@

# A start URL can also be a folder. Sitemaps that robots.txt names are read automatically.
# start_url_lists: [more-starts.txt]
# single_pages: [https://partner.example.com/about]    # their links are ignored
# sitemaps: [https://www.example.com/sitemap.xml]

# Other sites to crawl when links lead there.
# hosts: [blog.example.com, "*.example.com"]

# max_depth: 5        # links from a start URL; no limit by default
# max_pages: 1000     # no limit by default
# max_bytes: 50MB

# concurrency: 4      # requests at once to a site
# delay: auto         # seconds between requests to a site; auto adapts to the server; 0 is none
# timeout: 30         # seconds for one download

# What to leave out, besides regex-urlfilter.txt.
# stay_below_start: false
# exclude: {contains: [print=1], prefixes: [/archive/], patterns: []}
# require: {prefixes: [/docs/, /news/], patterns: []}
# exclude_by_field:
#   - {field: meta, name: status, match: draft, drop: both}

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

# Fill a category, or the title, abstract, published, modified or language, from a part of the page.
# fields:
#   - {field: published, css: '.byline time', attribute: datetime}
#   - {category: Section, css: '.breadcrumb a'}

# render: auto        # auto uses a browser for pages that are empty without JavaScript; or always, never, URL patterns
# pdf_passwords: ['${PDF_PASSWORD}']

# auth: {username: crawler, password: '${SITE_PASSWORD}'}    # or token, headers, cookies or form
# ca_file: company-ca.pem

# For synonyms and stop words, add synonyms.txt and stopwords.txt to this folder.
# default_language: en    # the stemmer for pages whose language is unknown
# join_characters: '+#'   # tells C++ and C# from C

# semantic: true    # also rank by meaning, with a small model; needs the extra semantic

# A class of your own that receives additions, changes and deletions.
# sinks: [{class: mine.Table, options: {url: '${DATABASE_URL}'}}]

# export_key: docid    # the meta tag that holds a page's key in: searchbot export --format words

# When searchbot watch crawls, and how often it visits each page.
# schedule: continuous    # or a cron expression such as '30 2 * * *'
# revisit: [{url: /news/, min: 10m, max: 6h}, {min: 1h, max: 7d}]

# log: {level: info, file: crawl.log}

# Without this section, documents go to an embedded index that needs no server.
@ELASTICSEARCH@
