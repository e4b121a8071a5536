// One profile for each name in a collection.
CREATE CONSTRAINT star_profile IF NOT EXISTS
FOR (p:StarProfile) REQUIRE (p.collection, p.name) IS UNIQUE
