// One document for each id in a collection.
CREATE CONSTRAINT star_document IF NOT EXISTS
FOR (d:StarDocument) REQUIRE (d.collection, d.id) IS UNIQUE
