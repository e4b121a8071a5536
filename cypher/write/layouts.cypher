// Stores $layouts: where the documents were at the scales that the collection has left.
MERGE (f:StarFit {collection: $collection})
SET f._layouts = $layouts
