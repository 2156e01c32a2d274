-- Format 1, as it was released. A change is a further step in mod.rs.

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    -- A fork refers to its parent's entries up to `cut`, and numbers its own on from there.
    parent TEXT,
    cut INTEGER NOT NULL,
    -- The plugin whose fork it is, with that plugin's idempotency key and data.
    owner TEXT,
    key TEXT,
    data TEXT,
    title TEXT NOT NULL,
    -- A copy of its last `settings` entry.
    settings TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    -- It remains only for the entries that its forks refer to.
    deleted INTEGER NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX sessions_by_parent ON sessions (parent, owner, key);
CREATE INDEX sessions_by_workspace ON sessions (workspace);

CREATE TABLE entries (
    session TEXT NOT NULL,
    seq INTEGER NOT NULL,
    kind TEXT NOT NULL,
    version INTEGER NOT NULL,
    author TEXT NOT NULL,
    at INTEGER NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (session, seq)
);
CREATE INDEX entries_by_kind ON entries (session, kind, seq);

-- Each waits here until it becomes an entry, so that a process can leave one for a session that
-- another process drives.
CREATE TABLE notices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL,
    plugin TEXT NOT NULL,
    key TEXT,
    text TEXT NOT NULL,
    UNIQUE (session, plugin, key)
);

CREATE TABLE storage (
    -- The session that the row ends with, or ''.
    holder TEXT NOT NULL,
    plugin TEXT NOT NULL,
    scope TEXT NOT NULL,
    key TEXT NOT NULL,
    -- NULL hides a durable value from an ephemeral session.
    value BLOB,
    bytes INTEGER NOT NULL,
    UNIQUE (holder, plugin, scope, key)
);

CREATE TABLE storage_used (plugin TEXT PRIMARY KEY, bytes INTEGER NOT NULL) WITHOUT ROWID;
CREATE TRIGGER storage_added AFTER INSERT ON storage BEGIN
    INSERT INTO storage_used VALUES (new.plugin, new.bytes)
    ON CONFLICT DO UPDATE SET bytes = bytes + new.bytes;
END;
CREATE TRIGGER storage_removed AFTER DELETE ON storage BEGIN
    UPDATE storage_used SET bytes = bytes - old.bytes WHERE plugin = old.plugin;
END;
-- A plugin's own entries count too, each with as much besides as a row of storage.
CREATE TRIGGER entry_added AFTER INSERT ON entries WHEN new.kind = 'plugin' BEGIN
    INSERT INTO storage_used VALUES (new.author, 64 + octet_length(new.body))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
CREATE TRIGGER entry_removed AFTER DELETE ON entries WHEN old.kind = 'plugin' BEGIN
    UPDATE storage_used SET bytes = bytes - 64 - octet_length(old.body) WHERE plugin = old.author;
END;

CREATE TABLE disabled_plugins (id TEXT PRIMARY KEY) WITHOUT ROWID;
