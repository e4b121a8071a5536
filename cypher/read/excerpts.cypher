// What a map shows of the documents $ids: no fields, and at most $characters of title and text.
UNWIND $ids AS id
MATCH (d:StarDocument {collection: $collection, id: id})
USING INDEX d:StarDocument(collection, id)
RETURN id, d {
  .id, .terms, title: left(d.title, $characters), text: left(d.text, $characters),
  date: toString(d.date), _json: [name IN d._json WHERE name = 'terms']
} AS node
