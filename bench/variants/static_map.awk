BEGIN { FS = ","; region["AA"] = "north"; region["AB"] = "south"; region["AC"] = "east"; region["BA"] = "west"; }
{ total[($3 in region) ? region[$3] : "other"] += $7; }
END { for (key in total) printf "%s %.0f\n", key, total[key]; }
