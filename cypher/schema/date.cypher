// Finds recent and expired documents.
CREATE INDEX star_date IF NOT EXISTS FOR (d:StarDocument) ON (d.collection, d.date)
