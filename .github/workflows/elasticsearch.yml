# The test suite runs against OpenSearch. This runs what it cannot: the Compose file, Elasticsearch, Kibana and the image.
name: Elasticsearch and Kibana

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  compose:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: '3.11'

      - name: Install searchbot
        run: |
          make demo .venv/installed-dev
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"

      - name: Start Elasticsearch and Kibana
        run: |
          for name in ELASTIC_PASSWORD KIBANA_PASSWORD KIBANA_ENCRYPTION_KEY; do
            secret=$(openssl rand -hex 16)
            echo "::add-mask::$secret"
            echo "$name=$secret" | tee -a .env >> "$GITHUB_ENV"
          done
          docker compose up -d --wait

      - name: Follow the tutorial
        run: |
          python -m http.server 8000 --bind 127.0.0.1 --directory config/demo/site > /dev/null 2>&1 &
          curl -fsS -o /dev/null --retry 10 --retry-connrefused http://127.0.0.1:8000/
          searchbot init wrenmoor http://127.0.0.1:8000/ --elasticsearch http://localhost:9200
          echo '.->wrenmoor_pages' >> config/wrenmoor/index-name-mapping.txt
          searchbot check wrenmoor
          scrapy crawl site -a profile=wrenmoor
          searchbot search wrenmoor surcharge --json | jq -e '.total == 1'

          echo '-/drafts/' >> config/wrenmoor/regex-urlfilter.txt
          echo "/(news|help|forum)/->Section->\$1" >> config/wrenmoor/regex-url-to-category-mapping.txt
          searchbot apply wrenmoor
          searchbot search wrenmoor surcharge --exact --json | jq -e '.total == 0'
          curl -fsS -u "elastic:$ELASTIC_PASSWORD" -H 'Content-Type: application/json' \
              'http://localhost:9200/searchbot-wrenmoor/_search?q=compost' \
              -d '{"aggs": {"Section": {"terms": {"field": "categories.Section"}}}}' \
            | jq -e '[.aggregations.Section.buckets[].key] | sort == ["forum", "help", "news"]'

      - name: Check that Kibana holds the dashboard
        run: |
          searchbot kibana wrenmoor
          curl -fsS -u "elastic:$ELASTIC_PASSWORD" -H 'Content-Type: application/json' -H 'kbn-xsrf: true' \
              http://localhost:5601/api/saved_objects/_export \
              -d '{"objects": [{"type": "dashboard", "id": "searchbot-wrenmoor"}], "includeReferencesDeep": true}' \
            | jq -se '(.[] | select(.type == "dashboard") | .attributes.title == "Search wrenmoor")
                and .[-1].missingRefCount == 0'

      - name: Search from the image
        run: |
          docker build --tag searchbot .
          docker run --rm --network host --env ELASTIC_PASSWORD --volume "$PWD/config:/project/config:ro" \
              searchbot search wrenmoor compost --json \
            | jq -e '.total > 0'

      - name: Run the back end's tests against Elasticsearch
        run: SEARCHBOT_TEST_ELASTICSEARCH_URL="http://elastic:$ELASTIC_PASSWORD@localhost:9200" pytest -n 2 tests/backends

      - name: Show the servers' logs
        if: failure()
        run: docker compose logs --tail 200
