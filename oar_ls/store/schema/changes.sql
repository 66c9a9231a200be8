-- Who was writing where, and when, so that a turn can tell its own changes from those of others.
CREATE TABLE writes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT,        -- none for the user's own save or undo
    server TEXT NOT NULL,
    path BLOB NOT NULL,       -- a file, or the folder of a command
    command TEXT,             -- set when anything under the path may be written
    started INTEGER NOT NULL, -- nanoseconds since the epoch
    ended INTEGER
);
CREATE INDEX writes_by_end ON writes (ended);
