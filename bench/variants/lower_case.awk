BEGIN { FS = ","; }
{ total[tolower($3) " " tolower($4)] += 1; }
END { for (key in total) printf "%s %.0f\n", key, total[key]; }
