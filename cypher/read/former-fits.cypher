// The earlier fits by which some edges still stand.
MATCH (s:StarStaged {collection: $collection, kind: 'fit'})
RETURN s.vocabulary AS vocabulary, s.threshold AS threshold, s.measure AS measure,
  s.weighting AS weighting
