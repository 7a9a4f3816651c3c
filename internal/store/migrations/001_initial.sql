-- Times are Unix microseconds unless a comment says otherwise. Each dialect fills in the {types}.
-- MySQL can't roll back a half-made schema, so every statement must be safe to repeat.

-- An erased user keeps a row, without an id, until their last record is removed.
CREATE TABLE IF NOT EXISTS tf_users (
	num {int} NOT NULL PRIMARY KEY,
	id {name},
	state {small} NOT NULL,       -- a UserState
	erased_at {int} NOT NULL,     -- the id's row in tf_erasures, or 0, which spares writers a lookup
	placeholder {small} NOT NULL, -- only mentioned by an import, which may still supply the profile
	nickname {text} NOT NULL,
	avatar {text} NOT NULL,
	bio {text} NOT NULL,
	tags {text} NOT NULL,
	UNIQUE (id)
) {wide};
CREATE INDEX tf_users_state ON tf_users (state);

CREATE TABLE IF NOT EXISTS tf_erasures (
	id {name} NOT NULL PRIMARY KEY,
	erased_at {int} NOT NULL -- in seconds
) {narrow};

-- No row means all zero.
CREATE TABLE IF NOT EXISTS tf_totals (
	num {int} NOT NULL PRIMARY KEY,
	followings {int} NOT NULL,
	followers {int} NOT NULL,
	posts {int} NOT NULL,
	likes {int} NOT NULL,
	favs {int} NOT NULL
) {wide};

CREATE TABLE IF NOT EXISTS tf_posts (
	id {int} NOT NULL PRIMARY KEY,
	num {int} NOT NULL,
	author {int} NOT NULL,
	visibility {small} NOT NULL,
	draft {small} NOT NULL,
	taken_down {small} NOT NULL,
	pinned {small} NOT NULL,
	revision {int} NOT NULL,
	create_time {int} NOT NULL,
	publish_time {int} NOT NULL,
	title {text} NOT NULL,
	description {text} NOT NULL,
	tags {text} NOT NULL,   -- a JSON array, or empty
	images {text} NOT NULL, -- the same
	custom {text} NOT NULL
) {wide};

-- No row means no text.
CREATE TABLE IF NOT EXISTS tf_bodies (
	post {int} NOT NULL PRIMARY KEY,
	content {text} NOT NULL
) {wide};

-- No row means no reactions.
CREATE TABLE IF NOT EXISTS tf_counts (
	post {int} NOT NULL PRIMARY KEY,
	likes {int} NOT NULL,
	favs {int} NOT NULL
) {wide};

-- The author is 0 if unknown.
CREATE TABLE IF NOT EXISTS tf_deleted (
	id {int} NOT NULL PRIMARY KEY,
	author {int} NOT NULL
) {wide};

-- Deleted posts whose reactions, reports and uploads are yet to be removed.
CREATE TABLE IF NOT EXISTS tf_purges (
	post {int} NOT NULL PRIMARY KEY,
	num {int} NOT NULL,
	author {int} NOT NULL
) {wide};

-- Every list of every kind.
CREATE TABLE IF NOT EXISTS tf_entries (
	list {name} NOT NULL,
	place {int} NOT NULL, -- the rank, which is a reserved word
	id {int} NOT NULL,
	mark {int} NOT NULL,
	PRIMARY KEY (list, place, id)
) {narrow};

CREATE TABLE IF NOT EXISTS tf_reactions (
	holder {int} NOT NULL,
	slot {int} NOT NULL, -- twice the post's num, plus 1 for a fav
	post {int} NOT NULL,
	made {int} NOT NULL, -- for a fav, also its rank among the holder's favourites
	PRIMARY KEY (holder, slot)
) {narrow};
CREATE INDEX tf_reactions_slot ON tf_reactions (slot, holder);

CREATE TABLE IF NOT EXISTS tf_follows (
	actor {int} NOT NULL,
	target {int} NOT NULL,
	made {int} NOT NULL, -- also the rank in both users' lists
	PRIMARY KEY (actor, target)
) {narrow};

CREATE TABLE IF NOT EXISTS tf_blocks (
	actor {int} NOT NULL,
	target {int} NOT NULL,
	PRIMARY KEY (actor, target)
) {narrow};
CREATE INDEX tf_blocks_target ON tf_blocks (target, actor);

CREATE TABLE IF NOT EXISTS tf_reports (
	made {int} NOT NULL PRIMARY KEY,
	post {int} NOT NULL,
	reporter {int} NOT NULL,
	reason {text} NOT NULL,
	UNIQUE (post, reporter)
) {wide};
CREATE INDEX tf_reports_reporter ON tf_reports (reporter);

-- Idempotency keys. The name and the request are digests.
CREATE TABLE IF NOT EXISTS tf_receipts (
	author {int} NOT NULL,
	name {name} NOT NULL,
	request {name} NOT NULL,
	post {int} NOT NULL,
	expires {int} NOT NULL,
	PRIMARY KEY (author, name)
) {narrow};
CREATE INDEX tf_receipts_expires ON tf_receipts (expires);

CREATE TABLE IF NOT EXISTS tf_uploads (
	name {name} NOT NULL PRIMARY KEY,
	owner {int} NOT NULL,
	post {int} NOT NULL,    -- 0 for an avatar
	state {small} NOT NULL, -- an UploadState
	due {int} NOT NULL,     -- when the sweep next looks at it
	size {int} NOT NULL,
	content_type {name} NOT NULL,
	sha256 {name} NOT NULL,
	content {text} NOT NULL -- empty for an image
) {wide};
CREATE INDEX tf_uploads_owner ON tf_uploads (owner, post);
CREATE INDEX tf_uploads_due ON tf_uploads (due);
