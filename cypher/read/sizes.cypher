// About how many bytes the properties of each of the documents $ids hold.
UNWIND $ids AS id
MATCH (d:StarDocument {collection: $collection, id: id})
USING INDEX d:StarDocument(collection, id)
RETURN id, reduce(total = 0, value IN [name IN keys(d) WHERE name <> '_terms' | d[name]] |
  total + CASE
    WHEN value IS :: STRING THEN size(value)
    WHEN value IS :: LIST<STRING> THEN reduce(letters = 0, one IN value | letters + 8 + size(one))
    WHEN value IS :: LIST<ANY> THEN 8 * size(value)
    ELSE 8
  END) AS size
