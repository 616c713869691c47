# The site of a fictional allotment society. serve.py serves site/ at this address while `make demo` crawls it.
start_urls:
  - http://127.0.0.1:8642/

delay: 0

# News and help pages mark their text. On other pages, menus and footers are removed automatically.
keep:
  - {begin: '<!-- story -->', end: '<!-- /story -->', url: '/news/'}
  - {css: main, url: '/(help|forum)/'}

# These sit inside the kept text, but nobody should find a page by them.
ignore:
  - {begin: '<!-- appeal -->', end: '<!-- /appeal -->'}
  - {css: .signature}
