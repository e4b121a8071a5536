// Asks big work to take no step for some $milliseconds. With a $gap, it does so only if the last
// pause ended that long ago, so that no run of brief commands can keep the work from its steps.
MATCH (w:StarWork {collection: $collection})
WITH w, datetime.realtime().epochMillis AS now
WHERE w.token IS NOT NULL AND ($gap IS NULL OR now > w.pause + $gap)
SET w.pause = now + $milliseconds
