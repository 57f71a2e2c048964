CREATE SCHEMA IF NOT EXISTS recalld;

CREATE TABLE recalld.cluster (
    id text PRIMARY KEY,
    format integer NOT NULL,
    secret text NOT NULL,  -- By which the nodes know each other.
    keys_version bigint NOT NULL DEFAULT 0
);

CREATE TABLE recalld.nodes (
    name text PRIMARY KEY,
    address text NOT NULL,
    is_draining boolean NOT NULL DEFAULT false
);

-- A lease ends when its row is deleted, which frees its teams in the same statement. So a renewal
-- and a takeover cannot both succeed.
CREATE TABLE recalld.leases (
    node text PRIMARY KEY REFERENCES recalld.nodes,
    token text NOT NULL,
    until timestamptz NOT NULL,
    keys_seen bigint NOT NULL
);

CREATE TABLE recalld.teams (
    key bytea PRIMARY KEY,  -- The fingerprint of the name.
    name bytea NOT NULL,
    owner text REFERENCES recalld.leases ON DELETE SET NULL,
    epoch bigint NOT NULL DEFAULT 0,  -- Raised whenever an owner opens the team.
    replicas text[] NOT NULL DEFAULT '{}',
    heir text,  -- The node that is getting ready to own it.
    position bigint NOT NULL DEFAULT 0,  -- Of the last entry of the log, or of a drop.
    state bytea,  -- The TeamState there. Null if the team has been dropped, or never written.
    is_unfinished boolean NOT NULL DEFAULT false,  -- An erasure or a reembedding is under way.
    snapshot bytea,
    base bigint NOT NULL DEFAULT 0,  -- The position of the snapshot, or of a drop.
    erased bigint NOT NULL DEFAULT 0,  -- A copy that began before this may hold erased bytes.
    generation bigint NOT NULL DEFAULT 0,  -- Only this one can still become the snapshot.
    is_unswept boolean NOT NULL DEFAULT false  -- The object store may hold older generations.
) WITH (fillfactor = 50);
CREATE INDEX ON recalld.teams (owner);
CREATE INDEX ON recalld.teams USING gin (replicas);
CREATE INDEX ON recalld.teams (key) WHERE is_unfinished OR is_unswept OR replicas <> '{}';

CREATE TABLE recalld.log (
    team bytea,
    position bigint,
    epoch bigint NOT NULL,
    change bytea NOT NULL,
    PRIMARY KEY (team, position)
) WITH (toast_tuple_target = 8160);
ALTER TABLE recalld.log ALTER change SET STORAGE EXTERNAL;  -- Vectors do not compress.

-- A node has a row here for as long as its disk may hold any of the team.
CREATE TABLE recalld.copies (
    team bytea,
    node text REFERENCES recalld.nodes ON DELETE CASCADE,
    since bigint NOT NULL,  -- The team's `erased` when the copy began, or was last purged.
    PRIMARY KEY (team, node)
);
CREATE INDEX ON recalld.copies (node);

CREATE TABLE recalld.uses (team bytea, name bytea, value bytea NOT NULL, PRIMARY KEY (team, name));

-- The teams that came from single stores, as they were then.
CREATE TABLE recalld.adopted (uid bytea PRIMARY KEY, sequence bigint NOT NULL);

CREATE TABLE recalld.keys (id text PRIMARY KEY, stored bytea NOT NULL);

CREATE TABLE recalld.acts (number bigserial PRIMARY KEY, act bytea NOT NULL);
