BEGIN { FS = ","; }
{ total[sprintf("%s/%s/%04d", $3, $4, $6)] += 1; }
END { for (key in total) printf "%s %.0f\n", key, total[key]; }
