// The properties of the documents $ids; their packed vectors only if $vectors.
UNWIND $ids AS id
MATCH (d:StarDocument {collection: $collection, id: id})
USING INDEX d:StarDocument(collection, id)
RETURN id, d {
  .*, date: toString(d.date), _terms: null, _vector: CASE WHEN $vectors THEN d._vector END
} AS node
