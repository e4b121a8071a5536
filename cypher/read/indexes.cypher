// graphstar's indexes, those of its constraints among them.
SHOW INDEXES YIELD name, state WHERE name STARTS WITH 'star_'
