CREATE TABLE page_vectors (
    url_id INTEGER PRIMARY KEY,
    text_digest TEXT NOT NULL,              -- of the source that they were made from
    model TEXT NOT NULL,
    unread_language TEXT,                   -- the page's, if the model does not know it
    packed BLOB                             -- as they are sent with its document
);
CREATE TABLE passage_vectors (
    digest TEXT NOT NULL,                   -- of the model and the passage's text
    url_id INTEGER NOT NULL,                -- this and the next two name the row of page_vectors that uses it
    text_digest TEXT NOT NULL,
    model TEXT NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (digest, url_id, text_digest, model)
);
