-- What was last learned from a vendor or its program: statuses, model lists, versions and meters.
CREATE TABLE cache (name TEXT PRIMARY KEY, data TEXT NOT NULL) WITHOUT ROWID;

-- Each settings page's latest install or sign-in.
CREATE TABLE jobs (
    page TEXT PRIMARY KEY,
    id TEXT NOT NULL,
    server TEXT NOT NULL,
    data TEXT NOT NULL
);

-- Rows outlive their conversation: deleting one must not give its spend back to the cap.
CREATE TABLE ledger (
    conversation TEXT NOT NULL,
    turn TEXT NOT NULL,
    id TEXT NOT NULL,
    at INTEGER NOT NULL,
    provider TEXT NOT NULL,
    folder TEXT NOT NULL,
    model TEXT NOT NULL,
    input INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cache_read INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    cost REAL,      -- in dollars; NULL while unknown
    price_list TEXT, -- where the price is still to be looked up
    on_plan INTEGER NOT NULL,
    note TEXT,
    PRIMARY KEY (conversation, turn, id)
);
CREATE INDEX ledger_by_time ON ledger (at);
CREATE INDEX ledger_costs ON ledger (provider, at, cost);
CREATE INDEX ledger_unpriced ON ledger (price_list, model) WHERE cost IS NULL;
