// Finds the largest stars, and the singletons.
CREATE INDEX star_center IF NOT EXISTS FOR (c:StarCenter) ON (c.collection, c.degree)
