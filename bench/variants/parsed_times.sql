SELECT epoch(strptime(stamp, '[%d/%b/%Y:%H:%M:%S'))::BIGINT // 60, count(*)
FROM read_csv('INPUT', header=false, auto_detect=false, delim=' ', quote='"', columns={'ip':'VARCHAR','ident':'VARCHAR','usr':'VARCHAR','stamp':'VARCHAR','zone':'VARCHAR','request':'VARCHAR','status':'INT','size':'BIGINT','referer':'VARCHAR','agent':'VARCHAR'})
GROUP BY ALL;
