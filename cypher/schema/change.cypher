// Finds the log's entries since a version.
CREATE INDEX star_change IF NOT EXISTS FOR (l:StarChange) ON (l.collection, l.version)
