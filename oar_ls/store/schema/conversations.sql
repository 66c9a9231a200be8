-- A `data` column holds the object as the protocol's JSON. The columns beside it are for finding it.

CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    folder TEXT NOT NULL,
    archived INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    data TEXT NOT NULL,
    revision INTEGER NOT NULL,       -- grows, across all conversations, when the list has to be redrawn
    seq INTEGER NOT NULL DEFAULT 0,  -- of the last event
    owner TEXT,                      -- the last server to take its lock
    busy INTEGER NOT NULL DEFAULT 0, -- it has work that only a live owner can finish
    agent TEXT NOT NULL DEFAULT '{}',
    draft TEXT NOT NULL DEFAULT ''
);
CREATE INDEX conversations_by_time ON conversations (archived, updated_at, id);
CREATE INDEX conversations_by_folder ON conversations (folder, archived, updated_at, id);
CREATE INDEX conversations_by_revision ON conversations (revision);
CREATE INDEX busy_conversations ON conversations (id) WHERE busy;

CREATE TABLE deletions (revision INTEGER PRIMARY KEY, conversation TEXT NOT NULL);

CREATE TABLE turns (
    number INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    id TEXT NOT NULL,
    data TEXT NOT NULL
);
CREATE UNIQUE INDEX turns_by_id ON turns (conversation, id);
CREATE INDEX turns_in_order ON turns (conversation, number);

CREATE TABLE items (
    number INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    id TEXT NOT NULL,
    position INTEGER NOT NULL,
    turn TEXT,
    parent TEXT,
    open INTEGER NOT NULL, -- waiting, running or pending
    seq INTEGER NOT NULL,  -- `append` events after this one are not in `data` yet
    data TEXT NOT NULL,
    UNIQUE (conversation, id)
);
CREATE INDEX items_in_order ON items (conversation, parent, position);
CREATE INDEX open_items ON items (conversation) WHERE open;

CREATE TABLE tasks (
    number INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    id TEXT NOT NULL,
    running INTEGER NOT NULL,
    data TEXT NOT NULL,
    UNIQUE (conversation, id)
);

CREATE TABLE events (
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (conversation, seq)
) WITHOUT ROWID;

-- The folded text of finished items, by `items.number`.
CREATE VIRTUAL TABLE search USING fts5 (text, prefix = '3 4');
CREATE TRIGGER unindex AFTER DELETE ON items BEGIN DELETE FROM search WHERE rowid = old.number; END;

-- Requests from one server to a conversation's owner, or to another server.
CREATE TABLE commands (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    address TEXT NOT NULL,
    sender TEXT NOT NULL,
    method TEXT NOT NULL,
    params TEXT NOT NULL,
    result TEXT
);

CREATE TABLE windows (server TEXT PRIMARY KEY, editor INTEGER NOT NULL);
CREATE TABLE followers (
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    server TEXT NOT NULL REFERENCES windows ON DELETE CASCADE,
    PRIMARY KEY (conversation, server)
) WITHOUT ROWID;
CREATE TABLE unsaved (
    path TEXT NOT NULL,
    server TEXT NOT NULL REFERENCES windows ON DELETE CASCADE,
    PRIMARY KEY (path, server)
) WITHOUT ROWID;

CREATE TABLE trust (folder TEXT PRIMARY KEY, trusted INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE ungated (folder TEXT NOT NULL, provider TEXT NOT NULL, PRIMARY KEY (folder, provider)) WITHOUT ROWID;
CREATE TABLE rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    folder TEXT NOT NULL,
    pattern TEXT NOT NULL,
    label TEXT NOT NULL,
    UNIQUE (folder, pattern)
);
