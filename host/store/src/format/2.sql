-- What a running turn has shown and not yet logged, so that a crash does not lose it.
CREATE TABLE streamed (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL,
    -- The call that printed the text. NULL for a piece of the model's answer.
    call_id TEXT,
    text TEXT NOT NULL
);
CREATE INDEX streamed_by_session ON streamed (session);
-- The logged message takes its place, in the same transaction.
CREATE TRIGGER streamed_logged AFTER INSERT ON entries WHEN new.kind IN ('message', 'turn-ended') BEGIN
    DELETE FROM streamed WHERE session = new.session;
END;

-- Format 1 told an interrupted turn only by its error.
UPDATE entries SET body = json_set(body, '$.interrupted', json('true'))
WHERE session IN (SELECT id FROM sessions) AND kind = 'turn-ended'
    AND CASE WHEN json_valid(body) THEN body ->> 'error' END = 'Sideroom was interrupted during this turn';

-- Orders sessions by their last turn. A clock may have been wrong, but the order of rows is not.
ALTER TABLE sessions ADD COLUMN activity INTEGER NOT NULL DEFAULT 0;
UPDATE sessions SET activity = coalesce(
    (SELECT max(rowid) FROM entries WHERE session = sessions.id AND kind IN ('turn-started', 'turn-ended')
        AND NOT instr(body, '"interrupted":true')),
    (SELECT min(rowid) FROM entries WHERE session = sessions.id),
    0
);
CREATE INDEX sessions_by_activity ON sessions (activity);

-- The answer to each send that came with a key, for a client that tries it again.
CREATE TABLE sends (
    session TEXT NOT NULL,
    key TEXT NOT NULL,
    digest TEXT NOT NULL,
    receipt TEXT NOT NULL,
    PRIMARY KEY (session, key)
) WITHOUT ROWID;

-- See images.rs.
CREATE TABLE images (id TEXT PRIMARY KEY, media_type TEXT NOT NULL, base64 TEXT NOT NULL);
CREATE TABLE image_uses (
    session TEXT NOT NULL,
    seq INTEGER NOT NULL,
    image TEXT NOT NULL,
    PRIMARY KEY (session, seq, image)
) WITHOUT ROWID;
CREATE INDEX image_uses_by_image ON image_uses (image);

-- See search/mod.rs.
CREATE TABLE search_texts (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL,
    seq INTEGER NOT NULL,
    folded TEXT NOT NULL
);
CREATE INDEX search_texts_by_session ON search_texts (session, seq);
-- The last text that the index has taken.
CREATE TABLE search_indexed (id INTEGER NOT NULL);
INSERT INTO search_indexed VALUES (0);
CREATE VIRTUAL TABLE search_index USING fts5(trigrams, content = '', detail = none, columnsize = 0, tokenize = ascii);
-- Otherwise an erased text's terms would stay in the file.
INSERT INTO search_index (search_index, rank) VALUES ('secure-delete', 1);
