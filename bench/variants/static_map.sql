SELECT CASE country WHEN 'AA' THEN 'north' WHEN 'AB' THEN 'south' WHEN 'AC' THEN 'east' WHEN 'BA' THEN 'west' ELSE 'other' END, sum(size)
FROM read_csv('INPUT', header=false, auto_detect=false, columns={'ts':'BIGINT','usr':'VARCHAR','country':'VARCHAR','method':'VARCHAR','path':'VARCHAR','status':'INT','size':'BIGINT','latency':'INT','lat':'DOUBLE','lon':'DOUBLE'})
GROUP BY ALL;
