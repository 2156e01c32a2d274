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
