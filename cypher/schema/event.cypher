// Finds the events since a version.
CREATE INDEX star_event IF NOT EXISTS FOR (e:StarEvent) ON (e.collection, e.version)
