// Where the documents were at the scales that the collection has left.
MATCH (f:StarFit {collection: $collection})
RETURN f._layouts AS layouts
