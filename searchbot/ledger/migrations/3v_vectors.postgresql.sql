CREATE TABLE page_vectors (
    url_id BIGINT PRIMARY KEY,
    text_digest TEXT COLLATE "C" NOT NULL,
    model TEXT COLLATE "C" NOT NULL,
    unread_language TEXT COLLATE "C",
    packed BYTEA
);
CREATE TABLE passage_vectors (
    digest TEXT COLLATE "C" NOT NULL,
    url_id BIGINT NOT NULL,
    text_digest TEXT COLLATE "C" NOT NULL,
    model TEXT COLLATE "C" NOT NULL,
    vector BYTEA NOT NULL,
    PRIMARY KEY (digest, url_id, text_digest, model)
);
