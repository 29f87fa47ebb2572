SELECT substr(stamp, 2, 14), status, sum(size)
FROM read_csv('INPUT', header=false, auto_detect=false, delim=' ', quote='"', columns={'ip':'VARCHAR','ident':'VARCHAR','usr':'VARCHAR','stamp':'VARCHAR','zone':'VARCHAR','request':'VARCHAR','status':'INT','size':'BIGINT','referer':'VARCHAR','agent':'VARCHAR'})
GROUP BY ALL;
