// One area for each id in a collection.
CREATE CONSTRAINT star_area IF NOT EXISTS
FOR (t:StarArea) REQUIRE (t.collection, t.id) IS UNIQUE
