CREATE TABLE sink_documents (
    sink TEXT NOT NULL,
    id TEXT NOT NULL,
    url_id INTEGER NOT NULL,
    url TEXT NOT NULL,
    delivered TEXT,
    in_doubt INTEGER NOT NULL,
    PRIMARY KEY (sink, id)
);
