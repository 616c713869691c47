FROM python:3.11-slim-bookworm

# For pages that need JavaScript, and for OCR. --build-arg DEBIAN_PACKAGES= leaves both out.
ARG DEBIAN_PACKAGES="chromium chromium-headless-shell tesseract-ocr"
RUN apt-get update \
    && apt-get install --yes --no-install-recommends $DEBIAN_PACKAGES \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml requirements.txt README.md /usr/src/searchbot/
COPY es_mappings /usr/src/searchbot/es_mappings
COPY searchbot /usr/src/searchbot/searchbot
RUN cd /usr/src/searchbot && pip install --no-cache-dir --constraint requirements.txt '.[postgresql,mysql,semantic]'

RUN useradd --create-home --uid 1000 searchbot && install -d -o searchbot /project/data
USER 1000
# Mount the profiles at /project/config.
WORKDIR /project
VOLUME /project/data
ENTRYPOINT ["searchbot"]
