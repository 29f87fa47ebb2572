SELECT word, count(*)
FROM (SELECT rtrim(unnest(string_split(line, ' ')), ',.') AS word FROM read_csv('INPUT', header=false, auto_detect=false, delim='\x01', quote='', escape='', columns={'line':'VARCHAR'}))
GROUP BY ALL;
